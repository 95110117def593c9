#include "graph/spec/spec.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "graph/analysis/einsum.h"
#include "graph/analysis/loops.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shaped_node.h"

namespace opsmith::graph {
namespace {

bool keeps_element_count(const ShapedNode& node) {
  return element_count(node.operand()) == element_count(node.result());
}

bool parameters_broadcast(const ShapedNode& node) {
  const Shape data = node.operand();
  return node.all_parameters([&](const Shape& shape) { return broadcasts_to(shape, data); });
}

bool parameters_are_per_channel(const ShapedNode& node) {
  const Shape data = node.operand();
  const std::int64_t channels = data.size() > 1 ? data[1] : 1;
  const auto groups = node.attribute<std::int64_t>("num_groups", 1);
  const bool per_group = node.node.op_type == "GroupNormalization" && node.model.opset() < 21;
  return channels % groups == 0 && node.all_parameters([&](const Shape& shape) {
    return shape == Shape{per_group ? groups : channels};
  });
}

bool scales_fit(const ShapedNode& node) {
  if (node.all_parameters([](const Shape& shape) { return element_count(shape) == 1; })) return true;
  Shape wanted = node.operand();
  if (node.axis() >= wanted.size()) return false;
  if (const std::int64_t block = node.integer("block_size"); block > 0) {
    wanted[node.axis()] = (wanted[node.axis()] + block - 1) / block;
  } else {
    wanted = Shape{wanted[node.axis()]};
  }
  return node.all_parameters([&](const Shape& shape) { return shape == wanted; });
}

bool windows_fit(const ShapedNode& node) {
  const Shape data = node.operand();
  const Shape kernel = node.attribute("kernel_shape", Shape{});
  const Shape pads = node.attribute("pads", Shape(2 * kernel.size(), 0));
  const Shape dilations = node.attribute("dilations", Shape(kernel.size(), 1));
  const bool pads_to_fit = node.attribute<std::string>("auto_pad", "").starts_with("SAME");
  const Shape strides = node.attribute("strides", Shape(kernel.size(), 1));
  // Before opset 22, shape inference counts a window that starts in the end's padding, and no runtime does.
  const bool infers_empty_windows =
      node.attribute<std::int64_t>("ceil_mode", 0) != 0 && node.model.opset() < 22;
  for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
    const std::int64_t extent = data.at(axis + 2);
    const std::int64_t span = (kernel[axis] - 1) * dilations.at(axis) + 1;
    // A dilated window could step over a shorter axis and see nothing but padding.
    if (extent < dilations[axis]) return false;
    if (pads_to_fit) continue;
    const std::int64_t room = extent + pads.at(axis) + pads.at(axis + kernel.size()) - span;
    if (room < 0) return false;
    const std::int64_t last_start = (room + strides.at(axis) - 1) / strides[axis] * strides[axis];
    if (infers_empty_windows && last_start >= pads[axis] + extent) return false;
  }
  return true;
}

bool pads_fit(const ShapedNode& node) {
  if (node.has_operand(2) && element_count(node.operand(2)) != 1) return false;
  const std::string mode = node.attribute<std::string>("mode", "constant");
  const Shape data = node.operand();
  const Shape pads = node.attribute("pads", Shape{});
  const std::optional<Tensor> listed =
      node.has_operand(3) ? constant_value(node.model, node.node.inputs[3]) : std::nullopt;
  for (std::size_t i = 0; i < pads.size() / 2; ++i) {
    const std::size_t axis =
        listed ? node.from_front(static_cast<std::int64_t>(to_doubles(*listed).at(i))) : i;
    const auto [less, more] = std::minmax(pads[i], pads[i + pads.size() / 2]);
    const std::int64_t kept =
        data.at(axis) + std::min<std::int64_t>(less, 0) + std::min<std::int64_t>(more, 0);
    if (kept < 1 || (mode == "reflect" && more >= kept)) return false;
  }
  return true;
}

bool constant_indices_fit(const ShapedNode& node) {
  const std::optional<Tensor> indices = constant_value(node.model, node.node.inputs.at(1));
  const auto extent = static_cast<double>(node.operand().at(node.axis()));
  return !indices || std::ranges::all_of(to_doubles(*indices),
                                         [&](double index) { return -extent <= index && index < extent; });
}

bool element_indices_fit(const ShapedNode& node) {
  const Shape data = node.operand();
  const Shape indices = node.operand(1);
  if (indices.size() != data.size()) return false;
  for (std::size_t axis = 0; axis < data.size(); ++axis) {
    if (axis != node.axis() && indices[axis] > data[axis]) return false;
  }
  return constant_indices_fit(node);
}

bool element_updates_fit(const ShapedNode& node) {
  return element_indices_fit(node) && node.operand(2) == node.operand(1);
}

bool tuples_fit(const ShapedNode& node) {
  const Shape data = node.operand();
  const Shape indices = node.operand(1);
  const std::int64_t batch = node.integer("batch_dims");
  if (std::ssize(indices) <= batch || batch + indices.back() > std::ssize(data)) return false;
  if (!node.has_operand(2)) return std::equal(data.begin(), data.begin() + batch, indices.begin());
  Shape updates(indices.begin(), indices.end() - 1);
  updates.insert(updates.end(), data.begin() + indices.back(), data.end());
  return node.operand(2) == updates;
}

bool cache_rows_fit(const ShapedNode& node) {
  Shape cache = node.operand();
  const Shape fresh = node.operand(1);
  if (fresh.size() != cache.size() || node.axis() == 0 || node.axis() >= cache.size()) return false;
  cache[node.axis()] = std::min(cache[node.axis()], fresh[node.axis()]);
  return fresh == cache && (!node.has_operand(2) || node.operand(2) == Shape{cache.front()});
}

bool unpooled_fits(const ShapedNode& node) {
  const Shape pooled = node.operand();
  const Shape result = node.result();
  return node.operand(1) == pooled && result.size() == pooled.size() && result.at(0) == pooled[0] &&
         result.at(1) == pooled[1] && element_count(result) >= element_count(pooled);
}

bool columns_fit(const ShapedNode& node) {
  const Shape image = node.result();
  const std::vector<double> block = to_doubles(constant_value(node.model, node.node.inputs.at(2)).value());
  const std::size_t axes = block.size();
  const Shape pads = node.attribute("pads", Shape(2 * axes, 0));
  const Shape dilations = node.attribute("dilations", Shape(axes, 1));
  const Shape strides = node.attribute("strides", Shape(axes, 1));
  Shape columns{image.at(0), image.at(1), 1};
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const auto taps = static_cast<std::int64_t>(block[axis]);
    const std::int64_t room =
        image.at(axis + 2) + pads.at(axis) + pads.at(axes + axis) - (taps - 1) * dilations.at(axis) - 1;
    if (room < 0 || strides.at(axis) < 1) return false;
    columns[1] *= taps;
    columns[2] *= room / strides[axis] + 1;
  }
  return node.operand() == columns;
}

bool grid_fits(const ShapedNode& node) {
  const Shape image = node.operand();
  const Shape grid = node.operand(1);
  return grid.size() == image.size() && grid.front() == image.front() && grid.back() == std::ssize(image) - 2;
}

bool boxes_fit(const ShapedNode& node) {
  const Shape boxes = node.operand(1);
  return node.operand().size() == 4 && boxes == Shape{boxes.at(0), 4} && node.operand(2) == Shape{boxes[0]};
}

bool offsets_fit(const ShapedNode& node) {
  const Shape filters = node.operand(1);
  const std::int64_t groups = node.integer("offset_group");
  Shape mask = node.result();
  if (groups < 1 || filters.size() < 3 || node.operand().at(1) % groups != 0) return false;
  mask[1] = groups * element_count({filters.begin() + 2, filters.end()});
  Shape offsets = mask;
  offsets[1] *= std::ssize(filters) - 2;
  return node.operand(2) == offsets && (!node.has_operand(3) || node.operand(3) == Shape{filters[0]}) &&
         (!node.has_operand(4) || node.operand(4) == mask);
}

bool matrices_fit(const ShapedNode& node) {
  const Shape grid = node.result();
  return node.operand() == Shape{grid.front(), grid.back(), grid.back() + 1};
}

bool angles_fit(const ShapedNode& node) {
  const Shape data = node.operand();
  if (data.size() < 3) return false;
  const std::int64_t heads = data.size() == 3 ? std::max<std::int64_t>(1, node.integer("num_heads")) : 1;
  const std::int64_t head_size = data.back() / heads;
  const std::int64_t chosen = node.integer("rotary_embedding_dim");
  const std::int64_t rotated = chosen > 0 ? chosen : head_size;
  const Shape tokens{data.front(), data[data.size() - 2]};
  const Shape angles = node.operand(1);
  if (data.back() % heads != 0 || rotated > head_size || rotated % 2 != 0 || node.operand(2) != angles)
    return false;
  if (!node.has_operand(3)) return angles == Shape{tokens[0], tokens[1], rotated / 2};
  return node.operand(3) == tokens && angles.size() == 2 && angles[0] >= tokens[1] &&
         angles[1] == rotated / 2;
}

/// ONNX's inference does not compare the extents of one letter.
bool letters_agree(const ShapedNode& node) {
  std::map<char, std::int64_t> extents;
  const Equation equation = equation_of(node.model, node.node).value_or(Equation{});
  for (const auto& [tensor, letters] : equation.factors) {
    const Shape shape = require_static_type(node.model, tensor).shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (extents.try_emplace(letters[axis], shape[axis]).first->second != shape[axis]) return false;
    }
  }
  return true;
}

bool has_real_or_complex_values(const ShapedNode& node) {
  const Shape signal = node.operand();
  return signal.size() >= 2 && signal.back() <= 2;
}

bool frames_fit(const ShapedNode& node) {
  const auto given = node.has_operand(3) ? constant_value(node.model, node.node.inputs[3]) : std::nullopt;
  const std::int64_t window = node.has_operand(2) ? element_count(node.operand(2)) : 0;
  const std::int64_t length = given ? static_cast<std::int64_t>(to_doubles(*given).at(0)) : window;
  return has_real_or_complex_values(node) && (window == 0 || window == length) && length <= node.operand()[1];
}

const std::map<std::string, bool (*)(const ShapedNode&)> kShapeRules{
    {"AffineGrid", matrices_fit},
    {"AveragePool", windows_fit},
    {"BatchNormalization", parameters_are_per_channel},
    {"Clip",
     [](const ShapedNode& node) {
       return node.all_parameters([](const Shape& shape) { return element_count(shape) == 1; });
     }},
    {"DeformConv", offsets_fit},
    {"Col2Im", columns_fit},
    {"DFT", has_real_or_complex_values},
    {"DepthToSpace", keeps_element_count},
    {"DequantizeLinear", scales_fit},
    {"Einsum", letters_agree},
    {"Gather", constant_indices_fit},
    {"GatherElements", element_indices_fit},
    {"GatherND", tuples_fit},
    {"GridSample", grid_fits},
    {"GroupNormalization", parameters_are_per_channel},
    {"InstanceNormalization", parameters_are_per_channel},
    {"LayerNormalization", parameters_broadcast},
    {"LpPool", windows_fit},
    {"MaxPool", windows_fit},
    {"MaxUnpool", unpooled_fits},
    {"OneHot", [](const ShapedNode& node) { return node.operand(2) == Shape{2}; }},
    {"PRelu", parameters_broadcast},
    {"Pad", pads_fit},
    {"QuantizeLinear", scales_fit},
    {"RMSNormalization", parameters_broadcast},
    {"Reshape", keeps_element_count},
    {"RoiAlign", boxes_fit},
    {"ReverseSequence",
     [](const ShapedNode& node) {
       return node.operand(1) == Shape{node.operand().at(node.integer("batch_axis"))};
     }},
    {"RotaryEmbedding", angles_fit},
    {"STFT", frames_fit},
    {"Scatter", element_updates_fit},
    {"ScatterElements", element_updates_fit},
    {"ScatterND", tuples_fit},
    {"SpaceToDepth", keeps_element_count},
    {"TensorScatter", cache_rows_fit},
    {"TopK",
     [](const ShapedNode& node) { return element_count(node.result()) <= element_count(node.operand()); }},
};

bool has_sound_shapes(const Model& bound) {
  for (NodeIndex index = 0; index < bound.nodes().size(); ++index) {
    const Node& node = bound.nodes()[index];
    for (const std::string& output : node.outputs) {
      if (output.empty() || is_constant(bound, output)) continue;
      const std::optional<TensorType> type = static_type(bound, output);
      if (!type || element_count(type->shape) == 0) return false;
    }
    const auto rule = kShapeRules.find(qualified_type(node));
    if (rule != kShapeRules.end() && !rule->second({bound, plain_form(bound, index)})) return false;
    if (product_kind(node) && !product_operands_fit(bound, index)) return false;
    const std::optional<LoopForm> loop = loop_form(bound, index);
    // From opset 9 on, only its shapes can deny a Scan that form.
    if (loop ? !has_sound_shapes(loop->body) : qualified_type(node) == "Scan" && bound.opset() >= 9)
      return false;
  }
  return true;
}

}  // namespace

std::optional<Model> soundly_bound(const Model& spec, const std::vector<Shape>& shapes, bool rank_free) {
  try {
    Model bound = bind_spec(spec, shapes, rank_free);
    if (has_sound_shapes(bound)) return bound;
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace opsmith::graph
