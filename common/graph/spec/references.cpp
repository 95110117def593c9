#include "graph/spec/references.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/shapes.h"
#include "graph/io/io.h"
#include "graph/op_traits.h"
#include "graph/rewrite/opset.h"
#include "graph/spec/spec.h"

namespace opsmith::graph {
namespace {

/// For TensorRT's plugins, which are written as if they were ONNX's own. No function can be.
constexpr const char* kPluginDomain = "plugin";
constexpr int kFirstIrWithFunctions = 8;

using NodesByType = std::map<std::string, std::vector<NodeIndex>>;

/// Only ONNX Runtime has the list of its own operators, and says so before it looks at the operands.
bool is_registered(const Model& model, const Node& node) try {
  Draft draft = empty_like(model.data().draft, "node");
  onnx::NodeProto& call = *draft.graph().add_node() = make_node(node.op_type, {}, "y");
  call.set_domain(node.domain);
  draft.graph().add_output()->set_name("y");
  static_cast<void>(load_draft(std::move(draft), {}));
  return true;
} catch (const ort::Failure& failure) {
  return failure.message.find("not a registered function/op") == std::string::npos &&
         failure.message.find("No Op registered") == std::string::npos;
}

NodesByType unknown_nodes(const Model& model) {
  const Model::Data& data = model.data();
  NodesByType found;
  for (NodeIndex index = 0; index < model.nodes().size(); ++index) {
    const Node& node = model.nodes()[index];
    if (onnx::OpSchemaRegistry::Schema(node.op_type, node.domain) == nullptr &&
        !has_traits_row(standard_type(node)) && function_called_by(data, data.node_proto(index)) == nullptr &&
        !declared_output_type(node, 0))
      found[qualified_type(node)].push_back(index);
  }
  std::erase_if(found,
                [&](const auto& entry) { return is_registered(model, model.nodes()[entry.second.front()]); });
  return found;
}

InputError unfit_reference(const Model& reference, std::string what, std::string fix) {
  return InputError(
      {.rule = "REF001", .where = reference.origin(), .what = std::move(what), .fix = std::move(fix)});
}

/// How a reference for the node starts, in ONNX's text form.
std::string signature_of(const Model& model, const Node& node) {
  const auto declared = [&](const std::vector<std::string>& tensors, const std::string& stem) {
    std::vector<std::string> parts;
    for (const std::string& tensor : tensors) {
      std::string type = to_text(value_info(model, tensor));
      if (type.starts_with("float32")) type.erase(std::string_view("float").size(), 2);
      parts.push_back(sformat("{} {}{}", type, stem, parts.size() + 1));
    }
    return join(parts);
  };
  return sformat("{} ({}) => ({})", node.op_type, declared(node.inputs, "x"), declared(node.outputs, "y"));
}

onnx::FunctionProto function_of_graph(const Model& source) {
  const Model reference = inline_functions(source);
  onnx::FunctionProto function;
  *function.mutable_opset_import() = reference.data().draft.proto.opset_import();
  function.mutable_input()->Add(reference.inputs().begin(), reference.inputs().end());
  function.mutable_output()->Add(reference.outputs().begin(), reference.outputs().end());
  const onnx::GraphProto& graph = reference.data().draft.graph();
  for (const onnx::TensorProto& tensor : graph.initializer()) {
    const std::optional<Tensor> value = constant_value(reference, tensor.name());
    if (!value)
      throw unfit_reference(reference,
                            sformat("the type of the constant {} is not supported", quote(tensor.name())),
                            "store it as a float or an integer of 8 bits or more");
    *function.add_node() = make_node("Constant", {}, tensor.name(), {{"value", *value}});
  }
  function.mutable_node()->Add(graph.node().begin(), graph.node().end());
  return function;
}

/// Whether the fixed extents agree, counted from the end.
bool ends_alike(const std::vector<Dimension>& declared, const std::vector<Dimension>& given) {
  const auto agree = [](const Dimension& a, const Dimension& b) {
    return !a.extent || !b.extent || a.extent == b.extent;
  };
  const auto [own, other] =
      std::mismatch(declared.rbegin(), declared.rend(), given.rbegin(), given.rend(), agree);
  return own == declared.rend() || other == given.rend();
}

/// A function has no types, so a graph for other operands would be applied to these unnoticed. Floats of any
/// width mean the same, and so does pointwise work at any rank.
void require_declared_operands(const Model& reference, const Model& model, const Node& node) {
  const bool is_pointwise = std::ranges::all_of(reference.nodes(), is_elementwise);
  if (reference.inputs().size() != node.inputs.size()) return;
  for (std::size_t position = 0; position < node.inputs.size(); ++position) {
    const ValueInfo declared = value_info(reference, reference.inputs()[position]);
    const ValueInfo given = value_info(model, node.inputs[position]);
    const bool dtype_fits =
        !declared.dtype || !given.dtype || is_float(*declared.dtype) == is_float(*given.dtype);
    const bool shape_fits = !declared.dimensions || !given.dimensions ||
                            ((is_pointwise || declared.dimensions->size() == given.dimensions->size()) &&
                             ends_alike(*declared.dimensions, *given.dimensions));
    if (dtype_fits && shape_fits) continue;
    throw unfit_reference(
        reference,
        sformat("it does not take its node's operands: its input {} is {}, where {} takes {}",
                quote(declared.name), to_text(declared), describe(node), to_text(given)),
        sformat("make its graph {}; for several nodes, use symbols where their extents differ, "
                "or add a function {} to the file, which has no types",
                signature_of(model, node), node.op_type));
  }
}

/// The functions that the reference gives, by the qualified type of the nodes that they are for.
std::map<std::string, onnx::FunctionProto> functions_in(const Model& reference, const Model& model,
                                                        const NodesByType& unknown) {
  const onnx::ModelProto& proto = reference.data().draft.proto;
  std::map<std::string, onnx::FunctionProto> functions;
  const auto take_graph_for = [&](const std::string& type) {
    for (const NodeIndex index : unknown.at(type))
      require_declared_operands(reference, model, model.nodes()[index]);
    functions[type] = function_of_graph(reference);
  };
  std::vector<std::string> names;
  for (const auto& [type, nodes] : unknown) {
    const std::string& name = names.emplace_back(model.nodes()[nodes.front()].op_type);
    const auto own = std::ranges::find(proto.functions(), name, &onnx::FunctionProto::name);
    if (own != proto.functions().end())
      functions[type] = *own;
    else if (proto.graph().name() == name)
      take_graph_for(type);
  }
  if (functions.empty() && unknown.size() == 1) take_graph_for(unknown.begin()->first);
  if (!functions.empty()) return functions;
  if (unknown.empty())
    throw unfit_reference(reference, sformat("no node of {} is left that needs a reference", model.origin()),
                          "leave this file out, also of `references` in release.yaml");
  throw unfit_reference(
      reference,
      sformat("its graph is called {}, which is none of the unknown operators", quote(proto.graph().name())),
      sformat("call it by the one that it is for: {}", join(names)));
}

/// A function has its caller's opset.
std::pair<Model, Model> in_one_opset(const Model& model, const Model& reference) {
  if (model.opset() == reference.opset()) return {model, reference};
  if (reference.data().draft.proto.functions().empty()) {
    if (const std::optional<Model> moved = with_opset(reference, model.opset())) return {model, *moved};
  }
  if (model.opset() < reference.opset()) {
    if (const std::optional<Model> raised = with_opset(model, reference.opset())) return {*raised, reference};
  }
  throw unfit_reference(reference,
                        sformat("it has opset {} and the model {}, and neither converts to the other",
                                reference.opset(), model.opset()),
                        sformat("write it in opset {}", model.opset()));
}

/// The model's declarations only fill gaps, so a reference that contradicts them would prevail unnoticed.
void require_declared_results(const Model& before, const Model& after, const Node& node,
                              const Model& reference) {
  const std::string fix = "make its graph " + signature_of(before, node);
  for (const std::string& output : node.outputs) {
    const std::optional<TensorType> declared = static_type(before, output);
    const std::optional<TensorType> given = static_type(after, output);
    if (declared && given && *declared != *given)
      throw unfit_reference(reference,
                            sformat("it gives {}, where {} gives {}", opsmith::to_text(*given),
                                    describe(node), opsmith::to_text(*declared)),
                            fix);
  }
}

/// With only the imports that it uses, which the model must share.
void add_function(Draft& draft, onnx::FunctionProto function) {
  std::set<std::string> domains{""};
  for (const onnx::NodeProto& outer : function.node())
    visit_nodes(outer, [&](const onnx::NodeProto& node) { domains.insert(node.domain()); });
  erase_items(*function.mutable_opset_import(),
              [&](const auto& import) { return !domains.contains(import.domain()); });
  for (const auto& import : function.opset_import())
    import_opset(draft.proto, import.domain(), static_cast<int>(import.version()));
  *draft.proto.add_functions() = std::move(function);
}

Model with_plugin_domain(const Model& model) {
  Draft draft = model.data().draft;
  for (const auto& [type, nodes] : unknown_nodes(model)) {
    for (const NodeIndex index : nodes) {
      onnx::NodeProto& node = *draft.graph().mutable_node(static_cast<int>(index));
      if (node.domain().empty()) node.set_domain(kPluginDomain);
      import_opset(draft.proto, node.domain(), 1);
    }
  }
  return finish(std::move(draft));
}

Model with_reference(const Model& model, const Model& reference) {
  check_model(reference);
  if (const NodesByType inner = unknown_nodes(reference); !inner.empty())
    throw unfit_reference(reference,
                          sformat("ONNX Runtime does not know its {} either", inner.begin()->first),
                          "write what that computes in standard operators");
  const NodesByType unknown = unknown_nodes(model);
  Draft draft = model.data().draft;
  std::vector<NodeIndex> callers;
  for (auto [type, function] : functions_in(reference, model, unknown)) {
    const Node& first = model.nodes()[unknown.at(type).front()];
    function.set_name(first.op_type);
    function.set_domain(first.domain);
    std::set<std::string> attributes(function.attribute().begin(), function.attribute().end());
    for (const onnx::AttributeProto& with_default : function.attribute_proto())
      attributes.insert(with_default.name());
    for (const NodeIndex index : unknown.at(type)) {
      const Node& node = model.nodes()[index];
      if (std::ssize(node.inputs) != function.input_size() ||
          std::ssize(node.outputs) > function.output_size())
        throw unfit_reference(
            reference,
            sformat("it has {} and {}, and {} has {} and {}", counted(function.input_size(), "input"),
                    counted(function.output_size(), "output"), describe(node), node.inputs.size(),
                    node.outputs.size()),
            "make its graph " + signature_of(model, node));
      if (attributes.empty() && node.attributes != first.attributes)
        throw unfit_reference(
            reference,
            sformat("one graph cannot stand for both {} and {}, whose attributes differ", describe(first),
                    describe(node)),
            sformat("add a function {} to the file, which reads them as @name", node.op_type));
      callers.push_back(index);
    }
    for (const NodeIndex index : unknown.at(type)) {
      for (const auto& attribute : model.nodes()[index].attributes) {
        if (attributes.insert(attribute.first).second) function.add_attribute(attribute.first);
      }
    }
    add_function(draft, function);
  }
  // The functions for nodes may call the file's others.
  for (const onnx::FunctionProto& helper : reference.data().draft.proto.functions()) {
    const auto has_name = [&](const onnx::FunctionProto& each) { return each.name() == helper.name(); };
    if (std::ranges::none_of(draft.proto.functions(), has_name)) add_function(draft, helper);
  }
  draft.proto.set_ir_version(std::max<std::int64_t>(draft.proto.ir_version(), kFirstIrWithFunctions));
  Model result = finish(std::move(draft));
  for (const NodeIndex index : callers)
    require_declared_results(model, result, model.nodes()[index], reference);
  const std::optional<std::string> complaint = checker_complaint(result.data().draft, /*infer=*/true);
  if (complaint && !checker_complaint(model.data().draft, /*infer=*/true))
    throw unfit_reference(reference, "it does not take its node's operands: " + *complaint,
                          "make its graph " + signature_of(model, model.nodes()[callers.front()]));
  return result;
}

}  // namespace

Model with_references(Model model, const std::vector<fs::path>& files) {
  if (files.empty()) return model;
  model = with_plugin_domain(model);
  std::vector<Model> references;
  // A model that has functions keeps its opset, so this comes first.
  for (const fs::path& file : files)
    model = in_one_opset(model, references.emplace_back(load_model(file))).first;
  for (const Model& reference : references)
    model = with_reference(model, in_one_opset(model, reference).second);
  return model;
}

void require_known_nodes(const Model& model) {
  const NodesByType unknown = unknown_nodes(model);
  if (unknown.empty()) return;
  std::vector<std::string> types;
  for (const auto& entry : unknown) types.push_back(entry.first);
  const Node& node = model.nodes()[unknown.begin()->second.front()];
  const std::string what =
      sformat("ONNX Runtime does not know {}, so nothing says what {} computes", join(types), describe(node));
  throw ort::Failure({.rule = "REF002",
                      .where = model.origin(),
                      .what = what,
                      .fix = sformat("write that as an ONNX graph, {}, and pass it to offload or new-op with "
                                     "--reference FILE (REFERENCE=)",
                                     signature_of(model, node))},
                     what);
}

}  // namespace opsmith::graph
