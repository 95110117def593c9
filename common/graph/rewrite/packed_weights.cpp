// Dequantised constant weights as MatMulNBits, the one form in which a spec can take 4-bit codes.

#include <numeric>

#include "graph/analysis/analysis.h"
#include "graph/analysis/shapes.h"
#include "graph/rewrite/rewrite.h"
#include "graph/rewrite/rules.h"

namespace opsmith::graph {
namespace rules {
namespace {

/// ONNX Runtime's least block, and the largest that a kernel gains by.
constexpr std::int64_t kLeastPackedBlock = 16;
constexpr std::int64_t kLargestPackedBlock = 64;

/// A constant's elements, by ONNX Runtime, since DType lacks the 4-bit types.
std::vector<double> codes_of(const Model& model, const std::string& constant) {
  Draft draft = empty_like(model.data().draft, "codes");
  model.data().analysis().copy_constant(constant, draft, "codes");
  *draft.graph().add_initializer() = encode_tensor(make_tensor({DType::Float32, {}}, {1}), "one");
  *draft.graph().add_node() = make_node("DequantizeLinear", {"codes", "one"}, "values");
  draft.graph().add_output()->set_name("values");
  return to_doubles(open_draft(std::move(draft), {}).run(TensorMap{}).at("values"));
}

/// Each row of `length` codes as bytes, with the first of two nibbles in the low half.
std::vector<std::byte> packed_rows(std::int64_t rows, std::int64_t length, std::int64_t bits,
                                   const auto& code_at) {
  const std::int64_t pitch = (length * bits + 7) / 8;
  std::vector<std::byte> bytes(rows * pitch);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t place = 0; place < length; ++place)
      bytes[row * pitch + place * bits / 8] |= static_cast<std::byte>(code_at(row, place))
                                               << place * bits % 8;
  }
  return bytes;
}

/// A DequantizeLinear of a constant matrix, as the right factor of a product.
struct DequantizedWeights {
  Node node;
  /// The axis of its codes that the product sums over.
  std::int64_t depth_axis = 0;
  std::int64_t depth = 0;
  std::int64_t columns = 0;
  std::int64_t bits = 0;
  bool is_signed = false;
  /// The codes of a column that share a scale, and whether all columns share theirs.
  std::int64_t block = 0;
  bool has_one_scale = false;

  /// The place of a code among the node's, if `span` is 1, or of its scale or zero point, if it is `block`.
  [[nodiscard]] std::int64_t place(std::int64_t column, std::int64_t deep, std::int64_t span) const {
    const std::int64_t index = std::min(deep, depth - 1) / span;
    return depth_axis == 0 ? index * columns + column : column * ((depth + span - 1) / span) + index;
  }
};

DequantizedWeights dequantized_weights(const Edit& edit) {
  const Model& model = edit.model();
  const auto source_of = [&](const std::string& tensor) {
    const std::optional<NodeIndex> producer = model.producer(tensor);
    Edit::require(producer && is_constant(model, tensor));
    return plain_form(model, producer.value());
  };
  DequantizedWeights weights{source_of(edit.input(1)), edit.integer("transB") != 0 ? 1 : 0};
  Node& node = weights.node;
  if (qualified_type(node) == "Transpose") {
    Edit::require(!node.attributes.contains("perm") || node.attributes.at("perm") == Attribute(Shape{1, 0}));
    weights.depth_axis = 1 - weights.depth_axis;
    node = source_of(node.inputs.at(0));
  }
  Edit::require(qualified_type(node) == "DequantizeLinear");
  const Shape shape = edit.shape(node.outputs.at(0), 2);
  weights.depth = shape[weights.depth_axis];
  weights.columns = shape[1 - weights.depth_axis];

  using Proto = onnx::TensorProto;
  const int type = model.data().analysis().type(node.inputs.at(0)).tensor_type().elem_type();
  weights.is_signed = type == Proto::INT4 || type == Proto::INT8;
  Edit::require(weights.is_signed || type == Proto::UINT4 || type == Proto::UINT8);
  weights.bits = type == Proto::INT4 || type == Proto::UINT4 ? 4 : 8;

  const std::int64_t block = std::get<std::int64_t>(node.attributes.at("block_size"));
  const bool is_along_depth =
      (std::get<std::int64_t>(node.attributes.at("axis")) + 2) % 2 == weights.depth_axis;
  weights.has_one_scale = element_count(edit.shape(node.inputs.at(1))) == 1;
  Edit::require(weights.has_one_scale || is_along_depth == (block > 0));
  weights.block = block > 0 ? block : weights.depth;
  return weights;
}

}  // namespace

void packed_weights(Edit& edit) {
  if (!may_have_dequantized_weights(edit.model(), edit.node())) return;
  const DequantizedWeights weights = dequantized_weights(edit);
  const auto [columns, bits] = std::pair(weights.columns, weights.bits);
  const std::string bias = edit.input(2);
  const DType dtype = edit.dtype(edit.input(0));
  Edit::require((dtype == DType::Float32 || dtype == DType::Float16) && edit.integer("transA") == 0 &&
                edit.attribute("alpha", 1.0F) == 1);
  Edit::require(bias.empty() || (edit.attribute("beta", 1.0F) == 1 && edit.shape(bias) == Shape{columns}));
  const std::int64_t block =
      weights.block >= weights.depth ? kLargestPackedBlock : std::gcd(weights.block, kLargestPackedBlock);
  Edit::require(block >= kLeastPackedBlock);
  const std::int64_t blocks = (weights.depth + block - 1) / block;

  const std::vector<std::string>& operands = weights.node.inputs;
  const std::vector<double> codes = codes_of(edit.model(), operands[0]);
  const std::vector<double> scales = to_doubles(edit.value(operands[1]));
  const std::vector<double> zeros =
      operands.size() > 2 ? codes_of(edit.model(), operands[2]) : std::vector<double>(scales.size());
  const auto of_block = [&](const std::vector<double>& values, std::int64_t column, std::int64_t index) {
    return values.at(weights.has_one_scale ? 0 : weights.place(column, index * block, weights.block));
  };
  const int middle = 1 << (bits - 1);
  const auto unsigned_code = [&](double code) {
    return static_cast<int>(code) + (weights.is_signed ? middle : 0);
  };

  std::vector<double> block_scales;
  for (std::int64_t each = 0; each < columns * blocks; ++each)
    block_scales.push_back(of_block(scales, each / blocks, each % blocks));
  std::vector<std::byte> bytes = packed_rows(columns, blocks * block, bits, [&](auto column, auto deep) {
    return unsigned_code(codes[weights.place(column, deep, 1)]);
  });
  const TensorType codes_type{DType::UInt8, {columns, blocks, block * bits / 8}};
  std::vector<std::string> inputs{edit.input(0),
                                  edit.constant({codes_type, std::move(bytes)}),
                                  edit.constant(make_tensor({dtype, {columns, blocks}}, block_scales)),
                                  "",
                                  "",
                                  bias};
  if (std::ranges::any_of(zeros, [&](double zero) { return unsigned_code(zero) != middle; })) {
    bytes = packed_rows(columns, blocks, bits, [&](auto column, auto index) {
      return unsigned_code(of_block(zeros, column, index));
    });
    const TensorType zeros_type{DType::UInt8, {columns, std::ssize(bytes) / columns}};
    inputs[3] = edit.constant({zeros_type, std::move(bytes)});
  }
  while (inputs.back().empty()) inputs.pop_back();

  const std::string name = edit.new_name(edit.label() + "/MatMulNBits");
  onnx::NodeProto node =
      make_node("MatMulNBits", inputs, name,
                {{"K", weights.depth}, {"N", columns}, {"bits", bits}, {"block_size", block}});
  node.set_name(name);
  node.set_domain("com.microsoft");
  edit.adopt(std::move(node));
  edit.replace(name);
}

}  // namespace rules

bool may_have_dequantized_weights(const Model& model, const Node& node) {
  const auto source_type = [&](const std::string& tensor) {
    const std::optional<NodeIndex> producer = model.producer(tensor);
    return producer ? model.nodes()[*producer].op_type : "";
  };
  const std::string type = qualified_type(node);
  if ((type != "MatMul" && type != "Gemm") || node.inputs.size() < 2 || node.outputs.empty()) return false;
  // With two dequantised factors it is a product of integers.
  return source_type(node.inputs[0]) != "DequantizeLinear" && is_constant(model, node.inputs[1]) &&
         (source_type(node.inputs[1]) == "DequantizeLinear" || source_type(node.inputs[1]) == "Transpose");
}

}  // namespace opsmith::graph
