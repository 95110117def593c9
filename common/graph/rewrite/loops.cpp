// Rules for the bodies of Scan and Loop.

#include "graph/analysis/loops.h"

#include <algorithm>

#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/shapes.h"
#include "graph/rewrite/rewrite.h"
#include "graph/rewrite/rules.h"

namespace opsmith::graph::rules {
namespace {

/// By the name that a body has for it, a tensor of the model.
using TensorsOfStep = std::unordered_map<std::string, std::string>;

/// Adds the body's nodes, and returns its outputs. `names` has its inputs and its constants.
std::vector<std::string> add_body_nodes(Edit& edit, const Model& body, TensorsOfStep names,
                                        std::int64_t step) {
  for (onnx::NodeProto node : body.data().draft.graph().node()) {
    for (const std::string& output : node.output())
      names[output] = edit.new_name(sformat("{}/{}/{}", edit.label(), step, output));
    rename_tensors(node,
                   [&](const std::string& name) { return names.contains(name) ? names.at(name) : name; });
    node.set_name(node.output(0));
    edit.adopt(std::move(node));
  }
  std::vector<std::string> results;
  for (const std::string& output : body.outputs()) results.push_back(names.at(output));
  return results;
}

}  // namespace

void unrolled_loop(Edit& edit) {
  const std::optional<LoopForm> form = loop_form(edit.model(), edit.index());
  if (!form) return;
  const std::int64_t steps = form->steps.value_or(0);
  Edit::require(steps >= 1 && steps <= kMostUnrolledSteps && !form->has_batch);
  const Model& body = form->body;
  TensorsOfStep names;
  for (const auto& stored : body.data().draft.graph().initializer())
    names[stored.name()] = edit.constant(constant_value(body, stored.name()).value());

  std::vector<std::string> states = form->initial;
  std::vector<std::vector<std::string>> slices(form->stacked.size());
  for (std::int64_t step = 0; step < steps; ++step) {
    auto input = body.inputs().begin();
    for (const std::string& state : states) names[*input++] = state;
    for (const auto& [tensor, axis, is_reversed] : form->scanned) {
      const std::int64_t place = is_reversed ? steps - 1 - step : step;
      names[*input++] = edit.squeeze(edit.slice(tensor, axis, place, place + 1), {axis});
    }
    if (form->has_counter)
      names[*input] =
          edit.constant(make_tensor(require_static_type(body, *input), {static_cast<double>(step)}));
    const std::vector<std::string> results = add_body_nodes(edit, body, names, step);
    std::copy_n(results.begin(), states.size(), states.begin());
    for (std::size_t place = 0; place < slices.size(); ++place)
      slices[place].push_back(edit.unsqueeze(results[states.size() + place], {form->stacked[place].axis}));
  }
  for (std::size_t place = 0; place < states.size(); ++place) edit.replace_output(place, states[place]);
  for (std::size_t place = 0; place < slices.size(); ++place) {
    if (form->stacked[place].is_reversed) std::ranges::reverse(slices[place]);
    edit.replace_output(states.size() + place, edit.concat(slices[place], form->stacked[place].axis));
  }
}

void loop_weights(Edit& edit) {
  if (!is_loop(edit.node())) return;
  onnx::NodeProto node = edit.model().data().node_proto(edit.index());
  TensorsOfStep moved;
  const auto moves_out = [&](onnx::TensorProto tensor, const std::string& name) {
    const std::optional<Tensor> value = decode_tensor(tensor);
    if (!value || !is_float(value->type.dtype) || element_count(value->type.shape) <= 1) return false;
    tensor.set_name(moved[name] = edit.new_name(edit.label() + "/" + name));
    edit.adopt(std::move(tensor));
    return true;
  };
  for (onnx::GraphProto* body : mutable_bodies_of(node)) {
    // A body's output must be its own.
    const auto is_inner = [&](const std::string& name) {
      return std::ranges::count(body->output(), name, &onnx::ValueInfoProto::name) == 0;
    };
    erase_items(*body->mutable_initializer(), [&](const auto& tensor) {
      return is_inner(tensor.name()) && moves_out(tensor, tensor.name());
    });
    erase_items(*body->mutable_node(), [&](const onnx::NodeProto& inner) {
      return inner.op_type() == "Constant" && inner.attribute_size() == 1 && inner.output_size() == 1 &&
             is_inner(inner.output(0)) && moves_out(inner.attribute(0).t(), inner.output(0));
    });
    erase_items(*body->mutable_value_info(), [&](const auto& info) { return moved.contains(info.name()); });
  }
  if (moved.empty()) return;
  rename_tensors(node, [&](const std::string& name) { return moved.contains(name) ? moved.at(name) : name; });
  edit.replace_by(std::move(node));
}

}  // namespace opsmith::graph::rules
