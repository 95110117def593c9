#include "graph/op_traits.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace opsmith::graph {
namespace {

struct TraitsRow {
  std::string_view type;
  OpTraits traits;
};

namespace rows {
using enum Pattern;
constexpr auto kTraits = std::to_array<TraitsRow>({
    {"Abs", {Elementwise, kNeverRounds}},
    {"Acos", {Elementwise, kHasPoles}},
    {"Acosh", {Elementwise, kHasPoles}},
    {"Add", {Elementwise, kAdds}},
    {"AffineGrid", {.pattern = Opaque, .shape_like = {1}}},
    {"And", {Elementwise}},
    {"ArgMax", {Rowwise, kNeverOverflows | kSearches}},
    {"ArgMin", {Rowwise, kNeverOverflows | kSearches}},
    {"Asin", {Elementwise, kHasPoles | kVanishesAtZero}},
    {"Asinh", {Elementwise, kVanishesAtZero}},
    {"Atan", {Elementwise, kVanishesAtZero}},
    {"Atanh", {Elementwise, kHasPoles | kVanishesAtZero}},
    {"Attention", {Attention}},
    {"AveragePool", {Window}},
    {"BatchNormalization", {Opaque, kNormalizes}},
    {"Bernoulli", {Opaque, kRandom}},
    {"BitShift", {Elementwise, kNeverOverflows}},
    {"BitwiseAnd", {Elementwise, kNeverOverflows}},
    {"BitwiseNot", {Elementwise, kNeverOverflows}},
    {"BitwiseOr", {Elementwise, kNeverOverflows}},
    {"BitwiseXor", {Elementwise, kNeverOverflows}},
    {"Cast", {Elementwise, kConverts}},
    {"CastLike", {Elementwise}},
    {"Ceil", {Elementwise, kNeverRounds | kHasPoles}},
    {"Celu", {Elementwise, kVanishesAtZero}},
    {"CenterCropPad", {.pattern = Layout, .traits = kCopies, .shape_like = {1}}},
    {"Clip", {Elementwise, kNeverRounds | kNeverOverflows}},
    {"Col2Im", {.pattern = Window, .traits = kAdds, .shape_like = {1, 2}}},
    {"Concat", {Layout, kCopies}},
    {"Constant", {Elementwise, kCopies}},
    {"ConstantOfShape", {.pattern = Opaque, .shape_like = {0}}},
    {"Conv", {Convolution}},
    {"ConvInteger", {.pattern = Convolution, .zero_points = {2, 3}}},
    {"ConvTranspose", {Convolution}},
    {"Cos", {Elementwise, kPeriodic}},
    {"Cosh", {Elementwise}},
    {"CumProd", {.pattern = Rowwise, .shape_like = {1}}},
    {"CumSum", {.pattern = Rowwise, .traits = kAdds, .shape_like = {1}}},
    {"DFT", {.pattern = Opaque, .shape_like = {1, 2}}},
    {"DeformConv", {Convolution}},
    {"DepthToSpace", {Layout, kCopies}},
    {"DequantizeLinear",
     {.pattern = Elementwise, .traits = kOpensBracket, .scales = {1}, .zero_points = {2}}},
    {"Div", {Elementwise, kMultiplies}},
    {"Dropout", {Elementwise, kRandom}},
    {"DynamicQuantizeLinear", {Opaque, kConverts | kQuantizes}},
    {"Einsum", {Opaque}},
    {"Elu", {Elementwise, kVanishesAtZero}},
    {"Equal", {Elementwise, kNeverOverflows | kHasPoles}},
    {"Erf", {Elementwise, kVanishesAtZero}},
    {"Exp", {Elementwise}},
    {"Expand", {.pattern = Layout, .traits = kRearranges, .shape_like = {1}}},
    {"Flatten", {Layout, kReshapes}},
    {"Floor", {Elementwise, kNeverRounds | kHasPoles}},
    {"GRU", {Recurrent}},
    {"Gather", {.pattern = Indexing, .traits = kRearranges, .indices = {1}}},
    {"GatherElements", {.pattern = Indexing, .traits = kCopies, .indices = {1}}},
    {"GatherND", {.pattern = Indexing, .traits = kCopies | kIndexesByTuples, .indices = {1}}},
    {"Gelu", {Elementwise}},
    {"Gemm", {MatMul}},
    {"GlobalAveragePool", {Rowwise}},
    {"GlobalLpPool", {Rowwise}},
    {"GlobalMaxPool", {Rowwise, kNeverRounds | kSearches}},
    {"Greater", {Elementwise, kNeverOverflows | kHasPoles}},
    {"GreaterOrEqual", {Elementwise, kNeverOverflows | kHasPoles}},
    {"GridSample", {Window}},
    {"GroupNormalization", {Rowwise, kNormalizes | kSubtractsMean}},
    {"HardSigmoid", {Elementwise}},
    {"HardSwish", {Elementwise}},
    {"Hardmax", {Rowwise, kSearches}},
    {"Identity", {Elementwise, kReshapes}},
    {"InstanceNormalization", {Rowwise, kNormalizes | kSubtractsMean}},
    {"IsInf", {Elementwise}},
    {"IsNaN", {Elementwise}},
    {"LRN", {Window}},
    {"LSTM", {Recurrent}},
    {"LayerNormalization", {Rowwise, kNormalizes | kSubtractsMean}},
    {"LeakyRelu", {Elementwise}},
    {"Less", {Elementwise, kNeverOverflows | kHasPoles}},
    {"LessOrEqual", {Elementwise, kNeverOverflows | kHasPoles}},
    {"Log", {Elementwise, kHasPoles}},
    {"LogSoftmax", {Rowwise, kSumsExponentials}},
    {"Loop", {.pattern = Opaque, .shape_like = {0, 1}}},
    {"LpNormalization", {Rowwise, kNormalizes}},
    {"LpPool", {Window}},
    {"MatMul", {MatMul}},
    {"MatMulInteger", {.pattern = MatMul, .zero_points = {2, 3}}},
    {"Max", {Elementwise, kNeverRounds | kNeverOverflows}},
    {"MaxPool", {Window, kNeverRounds | kSearches}},
    {"MaxUnpool", {.pattern = Indexing, .traits = kCopies, .shape_like = {2}, .indices = {1}}},
    {"Mean", {Elementwise}},
    {"MeanVarianceNormalization", {Rowwise, kNormalizes | kSubtractsMean}},
    {"Min", {Elementwise, kNeverRounds | kNeverOverflows}},
    {"Mish", {Elementwise}},
    {"Mod", {Elementwise, kHasPoles | kPeriodic}},
    {"Mul", {Elementwise, kMultiplies}},
    {"Multinomial", {Opaque, kRandom}},
    {"Neg", {Elementwise, kNeverRounds}},
    {"Not", {Elementwise}},
    {"OneHot", {.pattern = Indexing, .traits = kCopies, .shape_like = {1, 2}}},
    {"Or", {Elementwise}},
    {"PRelu", {Elementwise}},
    {"Pad", {.pattern = Layout, .traits = kCopies, .shape_like = {1, 2, 3}}},
    {"Pow", {Elementwise}},
    {"QLinearConv", {.pattern = Convolution, .scales = {1, 4, 6}, .zero_points = {2, 5, 7}, .weights = 3}},
    {"QLinearMatMul", {.pattern = MatMul, .scales = {1, 4, 6}, .zero_points = {2, 5, 7}, .weights = 3}},
    {"QuantizeLinear",
     {.pattern = Elementwise,
      .traits = kConverts | kQuantizes | kClosesBracket,
      .scales = {1},
      .zero_points = {2}}},
    {"RMSNormalization", {Rowwise, kNormalizes}},
    {"RNN", {Recurrent}},
    {"RandomNormal", {Opaque, kRandom}},
    {"RandomNormalLike", {Opaque, kRandom}},
    {"RandomUniform", {Opaque, kRandom}},
    {"RandomUniformLike", {Opaque, kRandom}},
    {"Reciprocal", {Elementwise, kHasPoles}},
    {"ReduceL1", {.pattern = Rowwise, .traits = kReduces, .shape_like = {1}}},
    {"ReduceL2", {.pattern = Rowwise, .traits = kReduces, .shape_like = {1}}},
    {"ReduceLogSum", {.pattern = Rowwise, .traits = kReduces, .shape_like = {1}}},
    {"ReduceLogSumExp", {.pattern = Rowwise, .traits = kReduces | kSumsExponentials, .shape_like = {1}}},
    {"ReduceMax",
     {.pattern = Rowwise,
      .traits = kReduces | kNeverRounds | kNeverOverflows | kSearches,
      .shape_like = {1}}},
    {"ReduceMean", {.pattern = Rowwise, .traits = kReduces | kAdds, .shape_like = {1}}},
    {"ReduceMin",
     {.pattern = Rowwise,
      .traits = kReduces | kNeverRounds | kNeverOverflows | kSearches,
      .shape_like = {1}}},
    {"ReduceProd", {.pattern = Rowwise, .traits = kReduces, .shape_like = {1}}},
    {"ReduceSum", {.pattern = Rowwise, .traits = kReduces | kAdds, .shape_like = {1}}},
    {"ReduceSumSquare", {.pattern = Rowwise, .traits = kReduces, .shape_like = {1}}},
    {"Relu", {Elementwise, kNeverRounds | kNeverOverflows}},
    {"Reshape", {.pattern = Layout, .traits = kReshapes, .shape_like = {1}}},
    {"Resize", {.pattern = Window, .shape_like = {1, 2, 3}}},
    {"ReverseSequence", {Indexing, kCopies}},
    {"RoiAlign", {Window}},
    {"RotaryEmbedding", {Opaque}},
    {"Round", {Elementwise, kNeverRounds | kHasPoles}},
    {"STFT", {.pattern = Opaque, .shape_like = {1, 3}}},
    {"Scan", {Opaque}},
    {"Scatter", {.pattern = Indexing, .traits = kCopies | kScatters, .indices = {1}}},
    {"ScatterElements", {.pattern = Indexing, .traits = kCopies | kScatters, .indices = {1}}},
    {"ScatterND", {.pattern = Indexing, .traits = kCopies | kScatters | kIndexesByTuples, .indices = {1}}},
    {"Selu", {Elementwise, kVanishesAtZero}},
    {"Shrink", {Elementwise, kHasPoles}},
    {"Sigmoid", {Elementwise}},
    {"Sign", {Elementwise, kNeverRounds | kNeverOverflows | kHasPoles}},
    {"Sin", {Elementwise, kPeriodic | kVanishesAtZero}},
    {"Sinh", {Elementwise, kVanishesAtZero}},
    {"Slice", {.pattern = Layout, .traits = kRearranges, .shape_like = {1, 2, 3, 4}}},
    {"Softmax", {Rowwise, kSumsExponentials}},
    {"SoftmaxCrossEntropyLoss", {Rowwise, kSumsExponentials}},
    {"Softplus", {Elementwise}},
    {"Softsign", {Elementwise}},
    {"SpaceToDepth", {Layout, kCopies}},
    {"Split", {.pattern = Layout, .traits = kRearranges, .shape_like = {1}}},
    {"Sqrt", {Elementwise, kHasPoles}},
    {"Squeeze", {.pattern = Layout, .traits = kReshapes, .shape_like = {1}}},
    {"Sub", {Elementwise, kAdds}},
    {"Sum", {Elementwise, kAdds}},
    {"Swish", {Elementwise}},
    {"Tan", {Elementwise, kHasPoles | kPeriodic | kVanishesAtZero}},
    {"Tanh", {Elementwise, kVanishesAtZero}},
    {"TensorScatter", {Indexing, kCopies | kScatters}},
    {"ThresholdedRelu", {Elementwise, kHasPoles}},
    {"Tile", {.pattern = Layout, .traits = kRearranges, .shape_like = {1}}},
    {"TopK", {.pattern = Rowwise, .traits = kNeverRounds | kNeverOverflows | kSearches, .shape_like = {1}}},
    {"Transpose", {Layout, kRearranges}},
    {"Trilu", {.pattern = Layout, .traits = kCopies, .shape_like = {1}}},
    {"Unsqueeze", {.pattern = Layout, .traits = kReshapes, .shape_like = {1}}},
    {"Upsample", {.pattern = Window, .shape_like = {1}}},
    {"Where", {Elementwise, kCopies}},
    {"Xor", {Elementwise}},
    {"com.amd.quark.BFPQuantizeDequantize", {Rowwise, kRoundsBlocks | kNeverRounds | kHasPoles}},
    {"com.amd.quark.ExtendedDequantizeLinear",
     {.pattern = Elementwise, .traits = kOpensBracket, .scales = {1}}},
    {"com.amd.quark.ExtendedInstanceNormalization", {Rowwise, kNormalizes | kSubtractsMean}},
    {"com.amd.quark.ExtendedQuantizeLinear",
     {.pattern = Elementwise, .traits = kConverts | kClosesBracket, .scales = {1}}},
    {"com.amd.quark.MXQuantizeDequantize", {Rowwise, kRoundsBlocks | kNeverRounds | kHasPoles}},
    {"com.microsoft.GroupQueryAttention", {Attention}},
    {"com.microsoft.MatMulNBits", {.pattern = MatMul, .zero_points = {3}}},
    {"com.microsoft.MultiHeadAttention", {Attention}},
});
}  // namespace rows

using rows::kTraits;
static_assert(std::ranges::is_sorted(kTraits, {}, &TraitsRow::type));

const TraitsRow* find_row(std::string_view type) {
  const auto* row = std::ranges::lower_bound(kTraits, type, {}, &TraitsRow::type);
  return row != kTraits.end() && row->type == type ? row : nullptr;
}

/// A scatter with a reduction computes.
bool has_reduction(const Node& node) {
  const auto reduction = node.attributes.find("reduction");
  return reduction != node.attributes.end() && reduction->second != Attribute("none");
}

}  // namespace

std::string standard_type(const Node& node) {
  const bool is_twin = node.domain == "com.microsoft" &&
                       (node.op_type == "QuantizeLinear" || node.op_type == "DequantizeLinear");
  return is_twin ? node.op_type : qualified_type(node);
}

const OpTraits& traits_of(const Node& node) {
  static constexpr OpTraits kOpaque{};
  const TraitsRow* row = find_row(standard_type(node));
  return row != nullptr ? row->traits : kOpaque;
}

bool has_traits_row(const std::string& type) {
  return find_row(type) != nullptr;
}

bool has_trait(const Node& node, Trait trait) {
  return (traits_of(node).traits & trait) == trait;
}

bool is_elementwise(const Node& node) {
  return traits_of(node).pattern == Pattern::Elementwise;
}

bool only_moves_data(const Node& node) {
  return has_trait(node, kCopies) && !has_reduction(node);
}

bool rearranges(const Node& node) {
  return has_trait(node, kRearranges);
}

bool never_rounds(const Node& node) {
  return only_moves_data(node) || has_trait(node, kNeverRounds);
}

bool is_periodic(const Node& node) {
  return has_trait(node, kPeriodic);
}

bool quantizes_floats(const Node& node) {
  return has_trait(node, kQuantizes);
}

bool requantizes(const Node& node) {
  return !is_elementwise(node) && !traits_of(node).scales.empty();
}

bool keeps_elements_apart(const Node& node) {
  return only_moves_data(node) || (is_elementwise(node) && !has_trait(node, kConverts));
}

}  // namespace opsmith::graph
