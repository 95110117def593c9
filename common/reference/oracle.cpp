#include "reference/oracle.h"

#include <pmmintrin.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "graph/run.h"
#include "graph/shapes.h"
#include "graph/spec.h"
#include "reference/cases.h"

namespace opsmith::reference {
namespace {

double largest_finite(DType device) {
  const Tensor largest = make_tensor({DType::Float32, {}}, {std::numeric_limits<float>::max()});
  return to_doubles(round_to_device(largest, device)).front();
}

std::vector<Tensor> as_the_device_sees(const std::vector<Tensor>& inputs, DType device) {
  std::vector<Tensor> seen;
  for (const Tensor& input : inputs) {
    const bool widen = is_float(input.type.dtype) && input.type.dtype != DType::Float32;
    seen.push_back(widen ? round_to_device(cast(input, DType::Float32), device)
                         : round_to_device(input, device));
  }
  return seen;
}

std::vector<Tensor> run_on(const ort::Session& session, const std::vector<Tensor>& inputs) {
  std::vector<const Tensor*> pointers;
  for (const Tensor& input : inputs) pointers.push_back(&input);
  return session.run(pointers);
}

/// While it lives, this thread treats subnormals as zeros, as the device does.
class FlushSubnormals {
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
};

bool only_moves_data(const graph::Node& node) {
  static const std::set<std::string> movers{
      "Concat",   "Constant", "DepthToSpace", "Expand",  "Flatten",   "Gather",       "GatherElements",
      "GatherND", "Identity", "Pad",          "Reshape", "Slice",     "SpaceToDepth", "Split",
      "Squeeze",  "Tile",     "Transpose",    "Trilu",   "Unsqueeze", "Where"};
  return movers.contains(graph::qualified_type(node));
}

bool never_rounds(const graph::Node& node) {
  static const std::set<std::string> exact{"Abs", "Ceil", "Clip", "Floor", "Max",
                                           "Min", "Neg",  "Relu", "Round", "Sign"};
  return only_moves_data(node) || exact.contains(node.op_type);
}

/// The operands in which the node has a pole or a step, or at which its domain ends.
std::vector<std::string> critical_operands(const graph::Model& spec, const graph::Node& node) {
  static const std::set<std::string> in_all{
      "Acos", "Acosh",          "Asin", "Atanh", "Ceil",       "Equal", "Floor",  "Greater", "GreaterOrEqual",
      "Less", "LessOrEqual",    "Log",  "Mod",   "Reciprocal", "Round", "Shrink", "Sign",    "Sqrt",
      "Tan",  "ThresholdedRelu"};
  if (node.op_type == "Div") return {node.inputs.at(1)};
  if (node.op_type == "Pow") {
    // A positive whole power is a polynomial.
    const auto exponent = graph::constant_value(spec, node.inputs.at(1));
    const auto whole = [](double power) { return power >= 0 && power == std::floor(power); };
    if (exponent && std::ranges::all_of(to_doubles(*exponent), whole)) return {};
    return {node.inputs.at(0)};
  }
  const bool truncates =
      node.op_type == "Cast" &&
      !is_float(graph::value_info(spec, node.outputs.at(0)).dtype.value_or(DType::Float32));
  return truncates || in_all.contains(node.op_type) ? node.inputs : std::vector<std::string>{};
}

/// The float tensors that a kernel has to round on the way to a critical operand.
std::vector<std::string> rounded_before_poles(const graph::Model& spec) {
  std::set<std::string> critical;
  std::vector<std::string> rounded;
  for (std::size_t index = spec.nodes().size(); index-- > 0;) {
    const graph::Node& node = spec.nodes()[index];
    for (const std::string& output : node.outputs) {
      if (!critical.contains(output)) continue;
      critical.insert(node.inputs.begin(), node.inputs.end());
      const std::optional<DType> dtype = graph::value_info(spec, output).dtype;
      if (dtype && is_float(*dtype) && !never_rounds(node)) rounded.push_back(output);
    }
    for (const std::string& operand : critical_operands(spec, node)) critical.insert(operand);
  }
  return rounded;
}

/// Moves each of those tensors up and down by one rounding, and marks the elements that then leave the gate.
std::vector<bool> unstable_elements(const graph::Model& spec, DType device, std::vector<Tensor> inputs,
                                    std::size_t output, const Tensor& golden, const Verdict& verdict) {
  const std::vector<std::string> rounded = rounded_before_poles(spec);
  if (rounded.empty()) return {};
  const ort::Session session =
      graph::open_session(graph::float32_form(spec, largest_finite(device), rounded));
  const auto factor = [](double value) { return make_tensor({DType::Float32, {}}, {value}); };
  const std::size_t first_factor = inputs.size();
  inputs.resize(first_factor + rounded.size(), factor(1));

  const double rounding = threshold_of(device) / 2;
  const std::vector<double> goldens = to_doubles(golden);
  std::vector<bool> unstable(goldens.size());
  for (std::size_t position = first_factor; position < inputs.size(); ++position) {
    for (const double scale : {1 - rounding, 1 + rounding}) {
      inputs[position] = factor(scale);
      const std::vector<double> moved = to_doubles(run_on(session, inputs).at(output));
      for (std::size_t i = 0; i < std::min(moved.size(), goldens.size()); ++i) {
        if (moved[i] == goldens[i] || (std::isnan(moved[i]) && std::isnan(goldens[i]))) continue;
        const double allowed =
            verdict.exact ? 0 : 10 * verdict.threshold * (std::abs(goldens[i]) + verdict.eps);
        if (!(std::abs(moved[i] - goldens[i]) < allowed)) unstable[i] = true;
      }
    }
    inputs[position] = factor(1);
  }
  return unstable;
}

bool is_requantized(const graph::Model& spec, std::string tensor) {
  while (const auto producer = spec.producer(tensor)) {
    const graph::Node& node = spec.nodes()[*producer];
    if (node.op_type == "QuantizeLinear" || node.op_type.starts_with("QLinear")) return true;
    if (!only_moves_data(node) || node.inputs.empty()) break;
    tensor = node.inputs.front();
  }
  return false;
}

}  // namespace

Oracle::Oracle(const graph::Model& spec, DType device)
    : spec_(graph::inline_functions(spec)),
      device_(device),
      session_(graph::open_session(graph::float32_form(spec_, largest_finite(device)))) {}

std::vector<Tensor> Oracle::golden(const std::vector<Tensor>& inputs) const {
  return run_on(session_, as_the_device_sees(inputs, device_));
}

Verdict Oracle::judge(const std::vector<Tensor>& inputs, const Tensor& actual, const Tensor& golden,
                      const Tolerance& tolerance, std::optional<double> eps, std::size_t output) const {
  GateOptions options{.device = device_,
                      .tolerance = tolerance,
                      .eps = eps,
                      .exact = std::ranges::all_of(spec_.nodes(), only_moves_data),
                      .integer_slack = is_requantized(spec_, spec_.outputs().at(output)) ? 1 : 0};
  Verdict verdict = reference::judge(actual, golden, options);
  if (verdict.passed) return verdict;

  const std::vector<Tensor> seen = as_the_device_sees(inputs, device_);
  Leeway leeway{.unstable = unstable_elements(spec_, device_, seen, output, golden, verdict)};
  {
    // The session runs on the calling thread.
    const FlushSubnormals flush;
    const Tensor flushed = run_on(session_, seen).at(output);
    if (flushed.type == golden.type) leeway.flushed = to_doubles(flushed);
  }
  options.eps = verdict.eps;
  return reference::judge(actual, golden, options, leeway);
}

}  // namespace opsmith::reference
