#include "ir/lower.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/wide_chains.h"
#include "graph/op_traits.h"
#include "graph/rewrite/rewrite.h"
#include "graph/spec/exact_inputs.h"
#include "graph/spec/spec.h"
#include "ir/attention.h"
#include "ir/loop_body.h"
#include "ir/lowering.h"
#include "ir/maps.h"

namespace opsmith::ir {
namespace {

const Rules& all_rules() {
  static const Rules rules = [] {
    Rules all;
    for (const auto family : {
             attention_rules,
             convolution_rules,
             // Its Mul comes before the plain one.
             dynamic_quantization_rules,
             elementwise_rules,
             fourier_rules,
             gather_rules,
             layout_rules,
             loop_rules,
             matmul_rules,
             normalization_rules,
             quark_rules,
             recurrent_rules,
             reduction_rules,
             sampling_rules,
             scatter_rules,
             window_rules,
         })
      all.merge(family());
    return all;
  }();
  return rules;
}

bool gives_constants(const graph::Model& spec, const graph::Node& node) {
  return graph::is_constant(spec, node.outputs.front());
}

/// What in `spec` the generator lacks, each as the end of the sentence "cannot generate ...".
std::set<std::string> obstacles(const graph::Model& spec) {
  std::set<std::string> found;
  for (const graph::Node& node : spec.nodes()) {
    const std::string type = graph::standard_type(node);
    if (!all_rules().contains(type) && !gives_constants(spec, node)) found.insert(type);
  }
  if (!found.empty()) return found;

  for (const auto* tensors : {&spec.inputs(), &spec.outputs()}) {
    for (const std::string& tensor : *tensors) {
      const std::optional<DType> dtype = graph::value_info(spec, tensor).dtype;
      if (!dtype) found.insert("tensors of strings, sequences or types under 8 bits, or of 8-bit floats");
      if (dtype == DType::Float64) found.insert("float64 tensors");
    }
  }
  const auto is_empty = [&](const std::string& tensor) {
    const std::optional<TensorType> type = graph::static_type(spec, tensor);
    return type && element_count(type->shape) == 0;
  };
  // An empty input is the fault of a shape, not of the nodes.
  for (const std::string& output : spec.outputs()) {
    if (is_empty(output) && std::ranges::none_of(spec.inputs(), is_empty))
      found.insert("the empty tensor " + quote(output));
  }
  if (spec.inputs().empty()) found.insert("an operator without inputs");
  return found;
}

/// The spec with ONNX's own bodies for the nodes that have no rule, if that leaves no obstacle. Otherwise a
/// refusal should name the user's nodes. A body that reads extents would fix them in the formula.
graph::Model with_bodies_for_missing_rules(const graph::Model& spec) {
  if (obstacles(spec).empty()) return spec;
  const graph::Model expanded = graph::expand_functions(
      spec, [](const graph::Node& node) { return !all_rules().contains(graph::standard_type(node)); });
  const bool reads_extents = std::ranges::any_of(expanded.nodes(), [](const graph::Node& node) {
    return node.op_type == "Shape" || node.op_type == "Size";
  });
  return reads_extents || !obstacles(expanded).empty() ? spec : expanded;
}

/// The values of the MatMul nodes that have no vector for an operand.
std::set<ValueId> matrix_products(const graph::Model& spec, const std::map<std::string, Term>& known) {
  const auto is_matrix = [&](const std::string& tensor) {
    const auto dimensions = graph::value_info(spec, tensor).dimensions;
    return dimensions && dimensions->size() >= 2;
  };
  std::set<ValueId> products;
  for (const graph::Node& node : spec.nodes()) {
    if (node.op_type == "MatMul" && known.contains(node.outputs.front()) &&
        std::ranges::all_of(node.inputs, is_matrix))
      products.insert(known.at(node.outputs.front()).id);
  }
  return products;
}

/// No kernel of these families keeps a float's bits, so too many codes would differ from ONNX Runtime's.
void require_exact_codes(const graph::Model& spec, const Formula& formula) {
  for (const ValueId id : values_needed(formula, quantizers_of(formula))) {
    const Value& value = formula.values[id];
    if (value.kind != Value::Kind::Map) continue;
    const Family family = find_map(value.primitive).family;
    if (family == Family::Attention || family == Family::Recurrent)
      throw refusal(spec,
                    "a quantiser after attention or a recurrent layer, whose kernels are not precise enough");
  }
}

Formula lower_nodes(const graph::Model& spec) {
  if (const std::set<std::string> found = obstacles(spec); !found.empty()) throw refusal(spec, join(found));

  Formula formula = inputs_of(spec);
  formula.outputs = spec.outputs();
  std::map<std::string, Term> known;
  for (ValueId id = 0; id < std::ssize(formula.inputs); ++id) known[formula.inputs[id]] = {&formula, id};
  for (graph::NodeIndex index = 0; index < spec.nodes().size(); ++index) {
    const graph::Node& node = spec.nodes()[index];
    if (gives_constants(spec, node)) continue;
    const Lowering lowering(spec, index, formula, known);
    const Terms results = all_rules().at(graph::standard_type(node))(lowering);
    for (std::size_t position = 0; position < node.outputs.size(); ++position) {
      if (!lowering.wants_result(position)) continue;
      if (position >= results.size()) throw lowering.refusal(sformat("with its output {}", position + 1));
      known[node.outputs[position]] = results[position];
    }
  }
  for (const std::string& output : spec.outputs()) {
    if (!known.contains(output)) throw refusal(spec, sformat("the constant output {}", quote(output)));
    formula.results.push_back(known.at(output).id);
    formula.result_dtypes.push_back(graph::value_info(spec, output).dtype.value());
  }
  for (const graph::WideChain& chain : graph::wide_chains(spec)) {
    for (const std::string& operand : chain.operands) formula.wide.push_back(known.at(operand).id);
  }
  // Separate steps keep more bits than the fused one.
  if (quantizers_of(formula).empty()) fuse_attention(formula, matrix_products(spec, known));

  require_exact_codes(spec, formula);
  // Only a tensor in memory can be mapped or reduced, and a constant is none.
  for (const ValueId id : values_needed(formula, formula.results)) {
    const Value& value = formula.values[id];
    const auto is_constant = [&](ValueId each) { return formula.values[each].kind == Value::Kind::Constant; };
    if (value.kind > Value::Kind::Apply && std::ranges::any_of(value.arguments, is_constant))
      throw refusal(spec, "a non-elementwise operator on a constant, which should be an input");
  }
  return formula;
}

graph::Model unrolled(const graph::Model& spec, const NeedsUnrolling& need) {
  graph::RewriteStep step{graph::kUnrolledLoopRule};
  for (const graph::Node& node : spec.nodes()) {
    if (node.outputs.front() != need.loop) step.except.push_back(node.outputs.front());
  }
  const graph::Rewritten rewritten = graph::apply_rewrites(spec, {step});
  if (rewritten.applied.front().instances > 0) return rewritten.model;
  throw refusal(spec, sformat("{} {}; only a fixed number of up to {} steps is unrolled, from opset 11 on",
                              spec.nodes()[spec.producer(need.loop).value()].op_type, need.what(),
                              graph::kMostUnrolledSteps));
}

}  // namespace

std::vector<std::string> supported_operators() {
  std::vector<std::string> names;
  for (const auto& rule : all_rules()) names.push_back(rule.first);
  return names;
}

Formula inputs_of(const graph::Model& spec) {
  Formula formula;
  formula.inputs = spec.inputs();
  const std::vector<bool> is_exact = graph::exact_inputs(spec);
  for (int position = 0; position < std::ssize(spec.inputs()); ++position) {
    const std::string& input = spec.inputs()[position];
    formula.input(position, graph::value_info(spec, input).dtype.value_or(DType::Float32));
    formula.declared_inputs.push_back(declared_shape(spec, input));
    formula.declared_inputs.back().is_exact = is_exact[position];
  }
  return formula;
}

Formula lower(const graph::Model& source) {
  graph::Model spec = graph::inline_functions(source);
  bool is_rank_free = true;
  while (true) {
    const graph::Rewritten plain = graph::apply_rewrites(spec, {{graph::kEinsumRule}});
    is_rank_free &= plain.applied.front().instances == 0;
    spec = with_bodies_for_missing_rules(plain.model);
    try {
      Formula formula = lower_nodes(spec);
      formula.is_rank_free &= is_rank_free;
      return formula;
    } catch (const NeedsUnrolling& need) {
      spec = unrolled(spec, need);
      is_rank_free = false;
    }
  }
}

bool can_lower(const graph::Model& spec) try {
  static_cast<void>(lower(spec));
  return true;
} catch (const InputError&) {
  return false;
}

}  // namespace opsmith::ir
