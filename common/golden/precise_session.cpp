#include "golden/golden.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "golden/exact_products.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/respell.h"
#include "graph/analysis/shapes.h"
#include "graph/missing_kernels.h"
#include "graph/run.h"
#include "graph/spec/spec.h"
#include "graph/surgery/adapter.h"

namespace opsmith::golden {

using namespace graph;

namespace {

using NodeProtos = std::vector<onnx::NodeProto>;

/// In float32, ONNX Runtime's running sums and products drift over long rows.
bool needs_float64(const Node& node) {
  static const std::set<std::string> types{"CumSum",    "LayerNormalization", "LpNormalization", "ReduceL1",
                                           "ReduceL2",  "ReduceLogSum",       "ReduceMean",      "ReduceProd",
                                           "ReduceSum", "ReduceSumSquare"};
  return types.contains(qualified_type(node));
}

Model with_sums_in_float64(const Model& model) {
  return with_wider_types(model, [&](NodeIndex index) {
    const Node& node = model.nodes()[index];
    return needs_float64(node) && value_info(model, node.inputs.at(0)).dtype == DType::Float32;
  });
}

/// An integer Div or Mod that divides by 1 in place of 0 or -1, and then gives what the kernels do: for 0, a
/// quotient of 0 and the dividend as the remainder; for -1, a quotient that wraps.
NodeProtos guarded_division(onnx::NodeProto node, DType dtype, FreshNames& names) {
  const std::string result = node.output(0);
  NodeProtos nodes;
  const auto fresh = [&] { return names.take(result + "/guard"); };
  const auto add = [&](onnx::NodeProto next) { return nodes.emplace_back(std::move(next)).output(0); };
  const std::string is_nonzero = add(cast_node(node.input(1), fresh(), DType::Bool));
  const std::string is_zero = add(make_node("Not", {is_nonzero}, fresh()));
  const std::string one_at_zeros = add(cast_node(is_zero, fresh(), dtype));
  const std::string dividend_at_zeros = add(make_node("Mul", {node.input(0), one_at_zeros}, fresh()));
  node.set_input(1, add(make_node("Add", {node.input(1), one_at_zeros}, fresh())));
  // Narrower integers are divided in 32 bits, which hold every quotient.
  if (dtype == DType::Int32 || dtype == DType::Int64) {
    const std::string ones =
        add(make_node("Add", {add(cast_node(is_nonzero, fresh(), dtype)), one_at_zeros}, fresh()));
    const std::string next = add(make_node("Add", {node.input(1), ones}, fresh()));
    const std::string is_minus_one =
        add(make_node("Not", {add(cast_node(next, fresh(), DType::Bool))}, fresh()));
    const std::string flags = add(cast_node(is_minus_one, fresh(), dtype));
    const std::string signs =
        add(make_node("Sub", {add(make_node("Sub", {ones, flags}, fresh())), flags}, fresh()));
    for (const int operand : {0, 1})
      node.set_input(operand, add(make_node("Mul", {node.input(operand), signs}, fresh())));
  }
  node.set_output(0, fresh());
  const std::string divided = add(node);
  add(make_node(node.op_type() == "Div" ? "Sub" : "Add", {divided, dividend_at_zeros}, result));
  return nodes;
}

/// ONNX Runtime's process dies when it divides an integer by 0, or the lowest one by -1.
Model with_guarded_divisions(const Model& model) {
  Draft draft = model.data().draft;
  draft.graph().clear_node();
  FreshNames names(model);
  for (NodeIndex index = 0; index < model.nodes().size(); ++index) {
    const Node& node = model.nodes()[index];
    NodeProtos nodes{model.data().node_proto(index)};
    if (qualified_type(node) == "Div" || qualified_type(node) == "Mod") {
      const std::optional<DType> dtype = value_info(model, node.inputs.at(1)).dtype;
      const std::optional<Tensor> divisor = constant_value(model, node.inputs[1]);
      if (dtype && !is_float(*dtype) && (!divisor || std::ranges::count(to_doubles(*divisor), 0.0) > 0))
        nodes = guarded_division(nodes.front(), *dtype, names);
    }
    draft.graph().mutable_node()->Add(nodes.begin(), nodes.end());
  }
  return finish(std::move(draft));
}

/// ONNX Runtime lacks some operators, such as LpNormalization, from opset 22 on, which only gave them
/// bfloat16. The model stays as it is if the opset before cannot say the same.
Model in_earlier_opset(const Model& model) {
  constexpr int kOpset = 21;
  if (model.opset() <= kOpset) return model;
  const Model source = expand_functions(model, [](const Node& node) {
    return onnx::OpSchemaRegistry::Schema(node.op_type, kOpset) == nullptr;
  });
  Draft draft = source.data().draft;
  for (NodeIndex index = 0; index < source.nodes().size(); ++index) {
    const std::optional<Respelled> respelled = respell(source, index, kOpset);
    if (!respelled) return model;
    onnx::NodeProto& node = *draft.graph().mutable_node(static_cast<int>(index)) = respelled->node;
    for (const auto& [position, value] : respelled->new_operands) {
      node.set_input(static_cast<int>(position), sformat("{}/operand{}", node.output(0), position));
      *draft.graph().add_initializer() = encode_tensor(value, node.input(static_cast<int>(position)));
    }
  }
  erase_items(*draft.proto.mutable_opset_import(), [](const auto& opset) { return opset.domain().empty(); });
  import_opset(draft.proto, "", kOpset);
  return finish(std::move(draft));
}

bool has_faulty_kernel(const Node& node) {
  // Its sum drifts over a long row. That of its body is done in float64.
  if (node.op_type == "RMSNormalization") return true;
  // It masks the scores before it caps them, so that hidden keys count, and gives them out in that order.
  const auto cap = node.attributes.find("softcap");
  return qualified_type(node) == "Attention" &&
         ((cap != node.attributes.end() && cap->second != Attribute(0.0F)) ||
          (node.outputs.size() > 3 && !node.outputs[3].empty()));
}

}  // namespace

ort::Session open_precise_session(const Model& model, const std::vector<std::string>& taps) {
  const Model source =
      with_exact_products(with_guarded_divisions(expand_functions(model, has_faulty_kernel)));
  try {
    return open_session(with_sums_in_float64(source), {}, taps);
  } catch (const ort::Failure&) {
    return open_session(with_missing_kernels_replaced(with_sums_in_float64(in_earlier_opset(source))), {},
                        taps);
  }
}

}  // namespace opsmith::golden
