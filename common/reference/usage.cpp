#include "reference/usage.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "reference/loop_values.h"
#include "reference/product_values.h"
#include "reference/rounding.h"
#include "reference/uses.h"

namespace opsmith::reference {
namespace {

/// Its operands are scores with the classes along axis 1, each sample's class, and each class's weight.
bool is_loss(const graph::Node& node) {
  return node.op_type == "NegativeLogLikelihoodLoss" || node.op_type == "SoftmaxCrossEntropyLoss";
}

/// A free extent is only known to be at least 1.
std::int64_t least_extent(const graph::Model& model, const std::string& tensor, std::size_t axis) {
  const auto dimensions = graph::value_info(model, tensor).dimensions;
  return dimensions && axis < dimensions->size() ? (*dimensions)[axis].extent.value_or(1) : 1;
}

/// Of the first operand, counted from the front.
std::size_t axis_of(const graph::Model& model, const graph::Node& node, const std::string& name,
                    std::int64_t otherwise) {
  const auto found = node.attributes.find(name);
  const auto* written = found == node.attributes.end() ? nullptr : std::get_if<std::int64_t>(&found->second);
  const auto dimensions = graph::value_info(model, node.inputs.at(0)).dimensions;
  const std::int64_t rank = dimensions && !dimensions->empty() ? std::ssize(*dimensions) : 1;
  return ((written == nullptr ? otherwise : *written) % rank + rank) % rank;
}

/// The least of the extents that a tuple indexes.
std::int64_t tuple_index_count(const graph::Model& model, const graph::Node& node, std::size_t rank) {
  const auto tuples = graph::value_info(model, node.inputs.at(1)).dimensions;
  const std::size_t length = tuples && !tuples->empty() ? tuples->back().extent.value_or(rank) : rank;
  const std::size_t first = axis_of(model, node, "batch_dims", 0);
  std::int64_t fewest = least_extent(model, node.inputs[0], first);
  for (std::size_t axis = first; axis < std::min(rank, first + length); ++axis)
    fewest = std::min(fewest, least_extent(model, node.inputs[0], axis));
  return fewest;
}

/// How many values an index may take at this use.
std::optional<std::int64_t> index_count(const graph::Model& model, const Use& use) {
  const graph::Node& node = *use.node;
  if (node.op_type == "OneHot" && use.position == 0) {
    const std::optional<Tensor> depth = graph::constant_value(model, node.inputs.at(1));
    return depth ? static_cast<std::int64_t>(to_doubles(*depth).at(0)) : 1;
  }
  if (is_operand(use, "RotaryEmbedding", 3)) return least_extent(model, node.inputs.at(1), 0);
  if (is_operand(use, "RoiAlign", 2)) return least_extent(model, node.inputs[0], 0);
  if (is_loss(node) && use.position == 1) {
    const std::int64_t classes = least_extent(model, node.inputs[0], 1);
    const bool has_weights = node.inputs.size() > 2 && !node.inputs[2].empty();
    // ONNX's shape inference does not tie their number to the classes.
    return has_weights ? std::min(classes, least_extent(model, node.inputs[2], 0)) : classes;
  }
  if (is_operand(use, "TensorScatter", 2)) {
    const std::size_t axis = axis_of(model, node, "axis", -2);
    const std::int64_t length = least_extent(model, node.inputs[0], axis);
    const auto mode = node.attributes.find("mode");
    if (mode != node.attributes.end() && mode->second == graph::Attribute("circular")) return 3 * length;
    return std::max<std::int64_t>(1, length - least_extent(model, node.inputs[1], axis) + 1);
  }
  if (!traits_of(node).indices.contains(use.position) || node.op_type == "MaxUnpool") return std::nullopt;
  const auto dimensions = graph::value_info(model, node.inputs[0]).dimensions;
  if (!dimensions || dimensions->empty()) return 1;
  if (has_trait(node, graph::kIndexesByTuples)) return tuple_index_count(model, node, dimensions->size());
  return least_extent(model, node.inputs[0], axis_of(model, node, "axis", 0));
}

/// The elements of a tensor's axes behind its batch and channels.
double plane_size(const graph::Model& model, const std::string& tensor) {
  const std::optional<TensorType> type = graph::static_type(model, tensor);
  if (!type || type->shape.size() < 2) return 1;
  return static_cast<double>(
      std::max<std::int64_t>(1, element_count({type->shape.begin() + 2, type->shape.end()})));
}

std::optional<std::int64_t> fewest_indices(const graph::Model& model, const std::vector<Use>& uses) {
  std::optional<std::int64_t> fewest;
  for (const Use& use : uses) {
    if (const auto count = index_count(model, use)) fewest = std::min(*count, fewest.value_or(*count));
  }
  return fewest;
}

/// Factors of which `count` have a product that is neither lost nor overflows.
Values factors_for(DType dtype, std::int64_t count) {
  constexpr std::int64_t kMostSmallIntegers = 12;
  const Values::Kind kind = plain_values(dtype).numbers.front() < 0 || is_float(dtype)
                                ? Values::Kind::Signed
                                : Values::Kind::Uniform;
  if (!is_float(dtype)) return {kind, {1, count <= kMostSmallIntegers ? 3.0 : 1.0}};
  // A power of two, so that it is short in cases.yaml.
  const double reach =
      std::min(0.5, std::exp2(std::floor(std::log2(2 / std::sqrt(static_cast<double>(count))))));
  return {kind, {1 - reach, 1 + reach}};
}

/// Corners within the image, whose samples keep clear of the step to 0 that lies a pixel outside it.
Values corners_for(const graph::Model& model, const graph::Node& node) {
  const auto found = node.attributes.find("spatial_scale");
  const float* scale = found == node.attributes.end() ? nullptr : std::get_if<float>(&found->second);
  const std::int64_t side =
      std::min(least_extent(model, node.inputs[0], 2), least_extent(model, node.inputs[0], 3));
  const double reach = static_cast<double>(side) / (scale != nullptr && *scale > 0 ? *scale : 1);
  return {Values::Kind::Boxes, {0, shortened(reach)}};
}

std::optional<Values> required_at(const graph::Model& model, const Use& use, DType dtype) {
  const graph::Node& node = *use.node;
  if (is_operand(use, "ReduceProd", 0)) {
    const auto all = graph::static_type(model, node.inputs[0]);
    const auto products = graph::static_type(model, node.outputs.at(0));
    return factors_for(dtype, all && products ? element_count(all->shape) /
                                                    std::max<std::int64_t>(1, element_count(products->shape))
                                              : 4096);
  }
  if (is_operand(use, "CumProd", 0)) {
    const auto all = graph::static_type(model, node.inputs[0]);
    const auto axis = graph::constant_value(model, node.inputs.at(1));
    if (!all || !axis) return factors_for(dtype, 4096);
    const std::int64_t rank = std::ssize(all->shape);
    return factors_for(dtype,
                       all->shape.at((static_cast<std::int64_t>(to_doubles(*axis).at(0)) + rank) % rank));
  }
  if (node.op_type == "Pow" && !is_float(dtype_of(model, node.outputs.at(0))))
    return use.position == 0 ? uniform_values(1, 9) : uniform_values(0, 5);
  // A mean divides by the sum of these.
  if (is_loss(node) && use.position == 2) return uniform_values(0.25, 2);
  if (is_operand(use, "RoiAlign", 1)) return corners_for(model, node);
  if (is_operand(use, "Dropout", 1)) return uniform_values(0, 0.75);
  if (is_float(dtype)) {
    const bool is_scale = traits_of(node).scales.contains(use.position);
    return is_scale ? std::optional(uniform_values(0.01, 0.05)) : std::nullopt;
  }
  if (is_operand(use, "MaxUnpool", 1))
    return Values{Values::Kind::Planes,
                  {plane_size(model, node.inputs[0]), plane_size(model, node.outputs.at(0))}};
  if (is_operand(use, "ReverseSequence", 1))
    return uniform_values(
        1, static_cast<double>(least_extent(model, node.inputs[0], axis_of(model, node, "time_axis", 0))));
  if (is_operand(use, "Div", 1) || is_operand(use, "Mod", 1)) return uniform_values(1, 10);
  if (is_operand(use, "BitShift", 1)) return uniform_values(0, static_cast<double>(8 * size_of(dtype) - 1));
  // Only large codes show whether a kernel keeps enough bits.
  if (is_operand(use, "DequantizeLinear", 0) && size_of(dtype) == 2)
    return dtype == DType::Int16 ? uniform_values(-32768, 32767) : uniform_values(0, 65535);
  if (is_operand(use, "DequantizeLinear", 2) && dtype == DType::Int32) return uniform_values(0, 0);
  return std::nullopt;
}

}  // namespace

std::optional<Values> required_values(const graph::Model& model, const std::string& input) {
  std::optional<Values> values = decay_values(model, input);
  if (!values) values = product_values(model, input);
  return values ? values : valid_values(model, input);
}

std::optional<Values> valid_values(const graph::Model& model, const std::string& input) {
  const std::vector<Use> uses = final_uses(model, input);
  const DType dtype = dtype_of(model, input);
  if (const std::optional<std::int64_t> count = fewest_indices(model, uses)) {
    // Rounding to bfloat16 could lift a larger float beyond the last index.
    constexpr std::int64_t kWholeInBfloat16 = 256;
    return uniform_values(
        0, static_cast<double>((is_float(dtype) ? std::min(*count, kWholeInBfloat16) : *count) - 1));
  }
  for (const Use& use : uses) {
    if (std::optional<Values> values = required_at(model, use, dtype)) return values;
  }
  return std::nullopt;
}

std::optional<Values> values_for_shapes(const graph::Model& bound, const std::string& input) {
  constexpr int kFirstWithNegativeIndices = 11;
  std::optional<Values> values = required_values(bound, input);
  const std::vector<Use> uses = final_uses(bound, input);
  const DType dtype = dtype_of(bound, input);
  const bool is_signed = !is_float(dtype) && plain_values(dtype).numbers.front() < 0;
  const auto all_are = [&](const auto& predicate) {
    return !uses.empty() && std::ranges::all_of(uses, predicate);
  };
  const auto is_one_hot = [](const Use& use) { return is_operand(use, "OneHot", 0); };
  const auto counts_back = [&](const Use& use) {
    return (traits_of(*use.node).indices.contains(use.position) && use.node->op_type != "MaxUnpool") ||
           is_one_hot(use);
  };
  if (!is_signed || bound.opset() < kFirstWithNegativeIndices || !all_are(counts_back)) return values;
  std::vector<double>& range = values.value().numbers;
  // OneHot gives no hot element for an index beyond its depth.
  if (all_are(is_one_hot)) ++range.back();
  range.front() = -range.back() - 1;
  return values;
}

bool is_parameter(const graph::Model& model, const std::string& input) {
  return std::ranges::all_of(final_uses(model, input), [](const Use& use) {
    return use.position > 0 && (has_trait(*use.node, graph::kNormalizes) ||
                                (is_elementwise(*use.node) && !traits_of(*use.node).scales.empty()));
  });
}

bool is_used_as_mask(const graph::Model& model, const std::string& input) {
  const DType dtype = dtype_of(model, input);
  // Floats and bytes may as well be pixels or samples.
  if (is_float(dtype) || dtype == DType::Int8 || dtype == DType::UInt8) return false;
  return std::ranges::any_of(final_uses(model, input), [&](const Use& use) {
    const graph::Node& node = *use.node;
    if (node.op_type == "Sub") return use.position == 1 && is_constant_one(model, node.inputs[0]);
    if (node.op_type == "Mul") return is_float(dtype_of(model, node.outputs.at(0)));
    return node.op_type == "And" || node.op_type == "Not" || (node.op_type == "Where" && use.position == 0);
  });
}

std::set<std::string> centred_tensors(const graph::Model& model) {
  const bool subtracts = std::ranges::count(model.nodes(), "Sub", &graph::Node::op_type) > 0;
  std::set<std::string> centred;
  for (const graph::Node& node : model.nodes()) {
    if (has_trait(node, graph::kSubtractsMean) || (subtracts && node.op_type == "ReduceMean"))
      centred.insert(node.inputs.at(0));
  }
  return centred;
}

Values plain_values(DType dtype) {
  if (is_float(dtype)) return {};
  switch (dtype) {
    case DType::Bool:
      return {Values::Kind::Uniform, {0, 1}};
    case DType::Int8:
      return {Values::Kind::Uniform, {-128, 127}};
    case DType::UInt8:
      return {Values::Kind::Uniform, {0, 255}};
    case DType::Int16:
    case DType::Int32:
    case DType::Int64:
      return {Values::Kind::Uniform, {-10, 10}};
    default:
      return {Values::Kind::Uniform, {0, 10}};
  }
}

}  // namespace opsmith::reference
