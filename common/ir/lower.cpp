#include "ir/lower.h"

#include <algorithm>
#include <set>

#include "base/diagnostic.h"
#include "base/text.h"
#include "graph/shapes.h"
#include "graph/spec.h"
#include "ir/primitives.h"
#include "ir/simplify.h"

namespace opsmith::ir {
namespace {

/// A node in its plain form, with the values of its operands; none for an operand that is left out.
struct Application {
  Formula& formula;
  const graph::Node& node;
  std::vector<std::optional<ValueId>> operands;

  [[nodiscard]] ValueId fold(std::string_view primitive) const {
    ValueId result = *operands.front();
    for (std::size_t index = 1; index < operands.size(); ++index) {
      result = apply_simplified(formula, primitive, {result, *operands[index]});
    }
    return result;
  }

  /// An operand that may also be spelled as a float attribute.
  [[nodiscard]] std::optional<ValueId> operand(std::size_t position, const std::string& attribute) const {
    if (node.attributes.contains(attribute))
      return formula.constant(std::get<float>(node.attributes.at(attribute)));
    return position < operands.size() ? operands[position] : std::nullopt;
  }
};

ValueId lower_clip(const Application& clip) {
  ValueId result = *clip.operands.front();
  if (const auto low = clip.operand(1, "min")) result = clip.formula.apply("max", {result, *low});
  if (const auto high = clip.operand(2, "max")) result = clip.formula.apply("min", {result, *high});
  return result;
}

ValueId lower_gelu(const Application& gelu) {
  const bool by_tanh = std::get<std::string>(gelu.node.attributes.at("approximate")) == "tanh";
  return gelu.formula.apply(by_tanh ? "gelu_tanh" : "gelu", {*gelu.operands.front()});
}

/// The operators that are not simply one primitive.
const std::map<std::string, ValueId (*)(const Application&)> kComposites{
    {"Clip", lower_clip},
    {"Gelu", lower_gelu},
    {"Identity", [](const Application& identity) { return *identity.operands.front(); }},
    {"Sum", [](const Application& sum) { return sum.fold("add"); }},
};

ValueId lower_node(const Application& application) {
  const std::string& type = application.node.op_type;
  if (kComposites.contains(type)) return kComposites.at(type)(application);
  const Primitive& primitive = *std::ranges::find(kPrimitives, type, &Primitive::onnx);
  if (primitive.arity == 2) return application.fold(primitive.name);
  return apply_simplified(application.formula, primitive.name, {*application.operands.front()});
}

std::optional<float> scalar_value(const graph::Model& spec, const std::string& tensor) {
  const std::optional<Tensor> value = graph::constant_value(spec, tensor);
  if (!value || element_count(value->type.shape) != 1) return std::nullopt;
  return cast(*value, DType::Float32).as<float>().front();
}

/// What in `spec` the generator lacks, each as the subject of a sentence.
std::set<std::string> obstacles(const graph::Model& spec) {
  const std::vector<std::string> supported = supported_operators();
  std::set<std::string> found;
  for (const graph::Node& node : spec.nodes()) {
    if (scalar_value(spec, node.outputs.front())) continue;
    const std::string type = graph::qualified_type(node);
    if (!std::ranges::binary_search(supported, type)) found.insert(type);
  }
  if (!found.empty()) return found;

  for (const auto* tensors : {&spec.inputs(), &spec.outputs()}) {
    for (const std::string& tensor : *tensors) {
      const std::optional<DType> dtype = graph::value_info(spec, tensor).dtype;
      if (dtype == DType::Float32 || dtype == DType::BFloat16) continue;
      found.insert(sformat("{} tensors", dtype ? name_of(*dtype) : "non-numeric"));
    }
  }
  if (spec.inputs().empty()) found.insert("an operator without inputs");
  return found;
}

InputError refusal(const graph::Model& spec, const std::string& obstacle) {
  return InputError({.rule = "GEN001",
                     .where = spec.origin(),
                     .what = sformat("cannot generate {}; the generator takes chains of {} on float tensors",
                                     obstacle, join(supported_operators())),
                     .fix =
                         "leave those nodes out, or add --by-hand (BY_HAND=1) to get the operator's folder, "
                         "tests and tiler with a kernel to fill in"});
}

}  // namespace

std::vector<std::string> supported_operators() {
  std::set<std::string> names;
  for (const Primitive& primitive : kPrimitives) names.emplace(primitive.onnx);
  for (const auto& composite : kComposites) names.insert(composite.first);
  names.erase("");
  return {names.begin(), names.end()};
}

Formula lower(const graph::Model& source) {
  const graph::Model spec = graph::inline_functions(source);
  if (const std::set<std::string> found = obstacles(spec); !found.empty()) throw refusal(spec, join(found));

  Formula formula;
  formula.inputs = spec.inputs();
  formula.outputs = spec.outputs();
  std::map<std::string, ValueId> values;
  for (int position = 0; position < std::ssize(spec.inputs()); ++position) {
    values[spec.inputs()[position]] = formula.input(position);
  }
  const auto value_of = [&](const std::string& tensor) {
    if (values.contains(tensor)) return values.at(tensor);
    const std::optional<float> scalar = scalar_value(spec, tensor);
    if (!scalar)
      throw refusal(spec, sformat("the constant tensor {}, which should be an input", quote(tensor)));
    return formula.constant(*scalar);
  };

  for (graph::NodeIndex index = 0; index < spec.nodes().size(); ++index) {
    const graph::Node node = graph::plain_form(spec, index);
    if (scalar_value(spec, node.outputs.front())) continue;
    Application application{formula, node};
    for (const std::string& input : node.inputs) {
      application.operands.push_back(input.empty() ? std::nullopt : std::optional(value_of(input)));
    }
    values[node.outputs.front()] = lower_node(application);
  }
  for (const std::string& output : spec.outputs()) formula.results.push_back(value_of(output));
  return formula;
}

}  // namespace opsmith::ir
