// The activation functions that are no primitives. ONNX's own bodies for them cancel or overflow.

#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

/// `negative` where x is below 0, and x elsewhere.
Term below_zero(Term x, Term negative) {
  return call("where", {call("less", {x, x.number(0)}), negative, x});
}

Term between_0_and_1(Term x) {
  return call("min", {call("relu", {x}), x.number(1)});
}

Term softplus(Term x) {
  return call("relu", {x}) + call("log1p", {call("exp", {-call("abs", {x})})});
}

Term celu(const Lowering& node, Term x) {
  const double alpha = node.number("alpha");
  return below_zero(x, alpha * call("expm1", {x / x.number(alpha)}));
}

Term elu(const Lowering& node, Term x) {
  return below_zero(x, node.number("alpha") * call("expm1", {x}));
}

Term gelu(const Lowering& node, Term x) {
  return call(node.word("approximate") == "tanh" ? "gelu_tanh" : "gelu", {x});
}

Term hard_sigmoid(const Lowering& node, Term x) {
  return between_0_and_1(node.number("alpha") * x + node.number("beta"));
}

Term hard_swish(const Lowering& /*node*/, Term x) {
  return x * between_0_and_1((x + 3) * x.number(1.0F / 6));
}

Term leaky_relu(const Lowering& node, Term x) {
  return below_zero(x, node.number("alpha") * x);
}

Term mish(const Lowering& /*node*/, Term x) {
  return x * call("tanh", {softplus(x)});
}

Term parametric_relu(const Lowering& node, Term x) {
  return below_zero(x, node.operand(1) * x);
}

Term relu(const Lowering& /*node*/, Term x) {
  return is_float(x.dtype()) ? call("relu", {x}) : call("max", {x, x.number(0)});
}

Term selu(const Lowering& node, Term x) {
  return node.number("gamma") * elu(node, x);
}

Term shrink(const Lowering& node, Term operand) {
  const Term x = cast(operand, DType::Float32);
  const double bias = node.number("bias");
  const double limit = node.number("lambd");
  const Term from_above = call("where", {call("less", {x.number(limit), x}), x - bias, x.number(0)});
  const Term shrunk = call("where", {call("less", {x, x.number(-limit)}), x + bias, from_above});
  return is_float(operand.dtype()) ? shrunk : cast(shrunk, operand.dtype());
}

Term softsign(const Lowering& /*node*/, Term x) {
  return x / (call("abs", {x}) + 1);
}

Term swish(const Lowering& node, Term x) {
  return x * call("sigmoid", {node.number("alpha") * x});
}

Term thresholded_relu(const Lowering& node, Term x) {
  return call("where", {call("less", {x.number(node.number("alpha")), x}), x, x.number(0)});
}

}  // namespace

Rules activation_rules() {
  const std::map<std::string, Term (*)(const Lowering&, Term)> activations{
      {"Celu", celu},
      {"Elu", elu},
      {"Gelu", gelu},
      {"HardSigmoid", hard_sigmoid},
      {"HardSwish", hard_swish},
      {"LeakyRelu", leaky_relu},
      {"Mish", mish},
      {"PRelu", parametric_relu},
      {"Relu", relu},
      {"Selu", selu},
      {"Shrink", shrink},
      {"Softplus", [](const Lowering& /*node*/, Term x) { return softplus(x); }},
      {"Softsign", softsign},
      {"Swish", swish},
      {"ThresholdedRelu", thresholded_relu},
  };
  Rules rules;
  for (const auto& [type, activation] : activations)
    rules[type] = [activation](const Lowering& node) { return Terms{activation(node, node.operand())}; };
  return rules;
}

}  // namespace opsmith::ir
