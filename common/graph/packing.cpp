// Several outputs in a custom node's one result.

#include <algorithm>

#include "base/text.h"
#include "graph/adapter.h"

namespace opsmith::graph {
namespace {

Shape with_rank(Shape shape, std::size_t rank) {
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

Shape stacked_shape(const Site& site, const CustomOp& op, const std::vector<TensorType>& types) {
  // A DMA moves whole words, so even a scalar's plane is a row, which can be padded.
  Shape plane{1};
  for (const TensorType& type : types) {
    plane = with_rank(plane, std::max(plane.size(), type.shape.size()));
    const Shape shape = with_rank(type.shape, plane.size());
    for (std::size_t axis = 0; axis < plane.size(); ++axis) {
      if (plane[axis] == 1) plane[axis] = shape[axis];
      if (shape[axis] == 1 || shape[axis] == plane[axis]) continue;
      throw cannot_stitch(site.model, op,
                          sformat("its outputs are stacked, but {} does not broadcast with {}",
                                  opsmith::to_text(type.shape), opsmith::to_text(plane)));
    }
  }
  plane.insert(plane.begin(), std::ssize(types));
  return plane;
}

/// Adds a node whose integer lists are operands from opset `operands_since` on, and attributes before it.
void add_with_lists(const Site& site, const std::string& op_type, int operands_since,
                    const std::string& input, const std::vector<std::pair<std::string, Shape>>& lists,
                    const std::string& output) {
  std::vector<std::string> inputs{input};
  Attributes attributes;
  for (const auto& [role, values] : lists) {
    if (site.model.opset() < operands_since) {
      attributes[role] = values;
      continue;
    }
    inputs.push_back(site.names.take(site.node_name + "/" + role));
    const Tensor tensor = make_tensor({DType::Int64, {std::ssize(values)}}, {values.begin(), values.end()});
    *site.draft.graph().add_initializer() = encode_tensor(tensor, inputs.back());
  }
  *site.draft.graph().add_node() = make_node(op_type, inputs, output, attributes);
}

}  // namespace

TensorType packed_type(const Site& site, const CustomOp& op, const Match& match) {
  TensorType packed{match.output_types.at(0).dtype, {0}};
  for (const TensorType& type : match.output_types) {
    if (type.dtype != packed.dtype) {
      throw cannot_stitch(site.model, op,
                          sformat("a custom node has one output, which cannot hold both {} and {} tensors",
                                  name_of(packed.dtype), name_of(type.dtype)));
    }
    packed.shape[0] += element_count(type.shape);
  }
  if (op.packing == Packing::Stack) packed.shape = stacked_shape(site, op, match.output_types);
  return packed;
}

void unpack(const Site& site, Packing packing, const Match& match, const NodeResult& result) {
  const bool is_stack = packing == Packing::Stack;
  Shape starts(result.type.shape.size(), 0);
  for (std::size_t i = 0; i < match.outputs.size(); ++i) {
    const Shape& shape = match.output_types[i].shape;
    Shape ends = is_stack ? with_rank(shape, starts.size()) : Shape{element_count(shape)};
    ends[0] += starts[0];
    const std::string part = site.names.take(sformat("{}/part{}", site.node_name, i));
    add_with_lists(site, "Slice", 10, result.name, {{"starts", starts}, {"ends", ends}}, part);
    add_with_lists(site, "Reshape", 5, part, {{"shape", shape}}, match.outputs[i]);
    starts[0] = ends[0];
  }
}

}  // namespace opsmith::graph
