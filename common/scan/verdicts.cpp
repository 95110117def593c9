// Where each node runs.

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "graph/analysis/node_facts.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "scan/limits.h"
#include "scan/stages.h"
#include "scan/tensors.h"

namespace opsmith::scan {
namespace {

using graph::Model;
using graph::Node;
using graph::NodeIndex;

const Verdict kOnNpu{.place = Place::Npu, .category = Category::Npu};

Verdict on_cpu(Reason reason, std::string detail, std::optional<Category> category = std::nullopt) {
  return {Place::Cpu, category, reason, std::move(detail)};
}

Verdict uncertain(Reason reason, std::string detail) {
  return {Place::Uncertain, std::nullopt, reason, std::move(detail)};
}

/// The nodes that are left when constants are folded and unused results dropped.
std::vector<bool> running_nodes(const Model& model) {
  std::unordered_set<std::string> needed(model.outputs().begin(), model.outputs().end());
  std::vector<bool> runs(model.nodes().size());
  for (NodeIndex index = runs.size(); index-- > 0;) {
    const Node& node = model.nodes()[index];
    runs[index] = std::ranges::any_of(node.outputs, [&](const std::string& output) {
      return needed.contains(output) && !graph::is_constant(model, output);
    });
    if (!runs[index]) continue;
    for (const std::string& tensor : graph::reads_of(node)) needed.insert(tensor);
  }
  return runs;
}

/// The nodes that only work out a shape, and that would be folded if it were static.
std::vector<bool> shape_arithmetic(const Model& model) {
  std::vector<bool> marked(model.nodes().size());
  for (NodeIndex index = 0; index < marked.size(); ++index) {
    const Node& node = model.nodes()[index];
    const std::vector<std::string> inputs = live_inputs(model, node);
    const auto is_shape = [&](const std::string& input) {
      const std::optional<NodeIndex> producer = model.producer(input);
      return producer && marked[*producer];
    };
    marked[index] = !inputs.empty() && (node.op_type == "Shape" || node.op_type == "Size" ||
                                        std::ranges::all_of(inputs, is_shape));
  }
  return marked;
}

/// The dtypes that choose a node's kernel: that of its first operand, and those of the operators that make
/// another.
std::vector<DType> kernel_dtypes(const Model& model, const Node& node) {
  std::vector<std::string> tensors;
  if (!node.inputs.empty() && node.op_type != "ConstantOfShape") tensors.push_back(node.inputs.front());
  if (node.op_type == "Cast" || tensors.empty()) tensors.push_back(node.outputs.front());
  std::vector<DType> dtypes;
  for (const std::string& tensor : tensors) {
    if (const std::optional<DType> dtype = graph::value_info(model, tensor).dtype) dtypes.push_back(*dtype);
  }
  return dtypes;
}

std::optional<Verdict> dtype_objection(const Model& model, const Node& node, const OperatorSupport& entry) {
  const auto takes = [&](DType dtype) {
    return entry.dtypes.empty() || std::ranges::find(entry.dtypes, dtype) != entry.dtypes.end();
  };
  const std::optional<DType> quantized = quantized_dtype(model, node);
  for (const DType dtype : quantized ? std::vector{*quantized} : kernel_dtypes(model, node)) {
    if (takes(dtype)) continue;
    if (quantized == DType::UInt8 && takes(DType::Int8))
      return uncertain(Reason::DataType, "quantised to uint8, and listed for int8");
    const std::string unlisted = sformat("not listed for {}", name_of(dtype));
    if (std::ranges::count(entry.uncertain_dtypes, dtype) > 0)
      return uncertain(Reason::DataType, entry.note.empty() ? unlisted : unlisted + ", " + entry.note);
    // AMD's tables have no column for bools and wide integers. Only for Reshape is the compiler's refusal
    // known.
    const bool is_inferred = !quantized && !is_float(dtype) && node.op_type != "Reshape";
    return on_cpu(Reason::DataType, is_inferred ? unlisted + " (fallback inferred)" : unlisted);
  }
  return std::nullopt;
}

/// DType has no name for types of fewer than 8 bits, nor for float8.
std::optional<Verdict> weights_objection(const Model& model, const Node& node) {
  for (const std::string& input : node.inputs) {
    const std::optional<NodeIndex> producer = model.producer(input);
    if (!producer || !is_dequantize(model.nodes()[*producer])) continue;
    const std::string& codes = model.nodes()[*producer].inputs.front();
    if (graph::is_constant(model, codes) && !graph::value_info(model, codes).dtype)
      return uncertain(Reason::DataType, "its weights have a type, such as int4, that AMD does not list");
  }
  return std::nullopt;
}

std::optional<Verdict> opset_objection(const Model& model, const Node& node, const Support& support) {
  const std::optional<graph::OperatorVersions> versions = graph::operator_versions(model, node);
  if (!versions) return std::nullopt;
  if (versions->introduced > support.partial_opset) {
    return on_cpu(Reason::Opset,
                  sformat("new in opset {}; support ends at {}", versions->introduced, support.partial_opset),
                  Category::Unsupported);
  }
  if (versions->defined > support.partial_opset) {
    return uncertain(Reason::Opset, sformat("revised in opset {}; support ends at {}", versions->defined,
                                            support.partial_opset));
  }
  if (support.last_opset > 0 && model.opset() > support.last_opset)
    return uncertain(Reason::Opset,
                     sformat("in opset {}; support ends at {}", model.opset(), support.last_opset));
  if (versions->introduced > support.complete_opset)
    return uncertain(Reason::Opset,
                     sformat("new in opset {}, whose support is partial", versions->introduced));
  return std::nullopt;
}

Verdict by_operator(const Model& model, const Node& node, const Support& support) {
  const auto entry = support.operators.find(graph::qualified_type(node));
  if (entry != support.operators.end()) {
    const OperatorSupport& listed = entry->second;
    if (listed.place == Place::Npu) return kOnNpu;
    return {listed.place, listed.category, Reason::Operator,
            listed.note.empty() ? "the support file says so" : listed.note};
  }
  if (node.domain == graph::kQuarkDomain)
    return uncertain(Reason::Operator, "one of Quark's, whose models AMD's compiler takes");
  if (graph::declares_its_output(node))
    return uncertain(Reason::Operator, "a custom node that the config's custom_ops do not list");
  if (graph::calls_local_function(model, node))
    return uncertain(Reason::Operator, "a local function; inline it to have its nodes judged");
  const Place place = node.domain.empty() ? support.unlisted : Place::Cpu;
  return place == Place::Npu ? kOnNpu
                             : Verdict{place, std::nullopt, Reason::Operator, "not listed for the NPU"};
}

Verdict dynamic_verdict() {
  return on_cpu(Reason::DynamicShape, "a shape is not static", Category::Unsupported);
}

/// The first objection that sends the node to the CPU, else the first that leaves it uncertain.
Verdict judge_node(const Model& model, NodeIndex index, const Support& support) {
  const Node& node = model.nodes()[index];
  const bool is_static = has_static_shapes(model, node);
  std::vector<std::optional<Verdict>> objections{opset_objection(model, node, support),
                                                 by_operator(model, node, support)};
  if (!is_static) objections.emplace_back(dynamic_verdict());
  if (const auto entry = support.operators.find(graph::qualified_type(node));
      entry != support.operators.end())
    objections.push_back(dtype_objection(model, node, entry->second));
  objections.push_back(weights_objection(model, node));
  if (is_static) objections.push_back(broken_limit(model, index, support));

  for (const Place place : {Place::Cpu, Place::Uncertain}) {
    for (std::optional<Verdict>& objection : objections) {
      if (!objection || objection->place != place) continue;
      if (!is_static && !objection->category) objection->category = Category::Unsupported;
      return *objection;
    }
  }
  return kOnNpu;
}

/// A quantiser becomes part of the kernel beside it.
Verdict judge_bracket(const Model& model, const Node& node, const std::vector<Verdict>& verdicts,
                      const std::vector<bool>& in_bracket) {
  if (!has_static_shapes(model, node)) return dynamic_verdict();
  const bool rounds_blocks = has_trait(node, graph::kRoundsBlocks);
  std::vector<NodeIndex> kernels = model.readers(node.outputs.front());
  if (is_quantize(node)) {
    const std::optional<NodeIndex> producer = model.producer(node.inputs.front());
    if (!producer) return on_cpu(Reason::Operator, "quantises an input of the model");
    kernels = {*producer};
  }
  std::erase_if(kernels, [&](NodeIndex kernel) { return verdicts[kernel].place == Place::Folded; });
  const auto all_kernels = [&](auto holds) {
    return !kernels.empty() && std::ranges::all_of(kernels, holds);
  };
  if (all_kernels([&](NodeIndex kernel) { return verdicts[kernel].place == Place::Cpu; }))
    return on_cpu(Reason::Operator,
                  rounds_blocks ? "rounds the operand of a CPU node" : "in a QDQ pair around a CPU node");
  if (rounds_blocks) {
    return all_kernels(
               [&](NodeIndex kernel) { return graph::product_kind(model.nodes()[kernel]).has_value(); })
               ? kOnNpu
               : uncertain(Reason::Operator, "a block format, which AMD shows only before products");
  }
  if (all_kernels([&](NodeIndex kernel) { return in_bracket[kernel]; })) return kOnNpu;
  return uncertain(Reason::Operator, "not part of a QDQ pair; alone it may fall back");
}

}  // namespace

std::vector<Verdict> judge_nodes(const Model& model, const Support& support,
                                 const std::vector<std::string>& custom_types) {
  const std::vector<bool> runs = running_nodes(model);
  const std::vector<bool> computes_shape = shape_arithmetic(model);
  std::vector<Verdict> verdicts(runs.size());
  std::vector<NodeIndex> brackets;
  for (NodeIndex index = 0; index < runs.size(); ++index) {
    const Node& node = model.nodes()[index];
    const std::string type = graph::qualified_type(node);
    if (!runs[index]) {
      verdicts[index].place = Place::Folded;
    } else if (computes_shape[index]) {
      verdicts[index] =
          on_cpu(Reason::DynamicShape, "computed from a shape that is not static", Category::Unsupported);
    } else if (std::ranges::find(custom_types, type) != custom_types.end()) {
      verdicts[index].category = Category::Custom;
    } else if (is_quantizer(node) && !support.operators.contains(type)) {
      brackets.push_back(index);
    } else {
      verdicts[index] = judge_node(model, index, support);
    }
  }
  if (brackets.empty()) return verdicts;
  std::vector<bool> in_bracket;
  for (NodeIndex index = 0; index < runs.size(); ++index) in_bracket.push_back(is_in_bracket(model, index));
  for (const NodeIndex index : brackets)
    verdicts[index] = judge_bracket(model, model.nodes()[index], verdicts, in_bracket);
  return verdicts;
}

}  // namespace opsmith::scan
