#include "reference/oracle.h"

#include <pmmintrin.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/elements.h"
#include "golden/golden.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "graph/spec/exact_inputs.h"
#include "graph/spec/spec.h"
#include "reference/cases.h"
#include "reference/rounding.h"
#include "reference/selection.h"
#include "reference/ties.h"

namespace opsmith::reference {
namespace {

double largest_finite(DType device) {
  const Tensor largest = make_tensor({DType::Float32, {}}, {std::numeric_limits<float>::max()});
  return to_doubles(round_to_device(largest, device)).front();
}

std::vector<Tensor> as_the_device_sees(const std::vector<Tensor>& inputs, DType device,
                                       const std::vector<bool>& is_exact) {
  std::vector<Tensor> seen;
  for (const Tensor& input : inputs) {
    seen.push_back(is_exact.at(seen.size()) ? input : round_to_device(input, device));
    if (is_float(input.type.dtype) && input.type.dtype != DType::Float32)
      seen.back() = cast(seen.back(), DType::Float32);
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

/// Moves each tensor that is rounded before a pole or a step up and down by one rounding, and gives
/// Leeway::sway. A float may land anywhere beyond a pole. An integer gets the steps of two such roundings.
std::vector<double> sway_of(const graph::Model& spec, DType device, std::vector<Tensor> inputs,
                            std::size_t output, const Tensor& golden, const Verdict& verdict) {
  const std::vector<std::string> rounded = rounded_before_poles(spec);
  if (rounded.empty()) return {};
  const ort::Session session =
      golden::open_precise_session(golden::float32_form(spec, largest_finite(device), rounded));
  const auto factor = [](double value) { return make_tensor({DType::Float32, {}}, {value}); };
  const std::size_t first_factor = inputs.size();
  inputs.resize(first_factor + rounded.size(), factor(1));

  constexpr double kAnyDistance = std::numeric_limits<double>::infinity();
  const double rounding = threshold_of(device) / 2;
  const std::vector<double> goldens = to_doubles(golden);
  std::vector<double> sway(goldens.size());
  for (std::size_t position = first_factor; position < inputs.size(); ++position) {
    for (const double scale : {1 - rounding, 1 + rounding}) {
      inputs[position] = factor(scale);
      const std::vector<double> moved = to_doubles(run_on(session, inputs).at(output));
      for (std::size_t i = 0; i < std::min(moved.size(), goldens.size()); ++i) {
        if (same_value(moved[i], goldens[i])) continue;
        const double allowed =
            verdict.exact ? 0 : 10 * verdict.threshold * (std::abs(goldens[i]) + verdict.eps);
        const double distance = std::abs(moved[i] - goldens[i]);
        if (distance < allowed) continue;
        sway[i] = std::max(sway[i], is_float(golden.type.dtype) ? kAnyDistance : 2 * distance);
      }
    }
    inputs[position] = factor(1);
  }
  return sway;
}

/// Candidates that are compared as bfloat16 change places only within 2 of its T, not the gate's 10.
Verdict judge_selected(const Tensor& actual, const Tensor& golden, GateOptions options) {
  // The eps of positions says nothing about values.
  options.eps.reset();
  const double farthest = 2 * threshold_of(DType::BFloat16);
  Verdict verdict = judge(actual, golden, options);
  if (!verdict.passed || options.tolerance.threshold || verdict.standard.mare < farthest) return verdict;
  options.tolerance.threshold = farthest / 10;
  return judge(actual, golden, options);
}

}  // namespace

Oracle::Oracle(const graph::Model& spec, DType device)
    : spec_(graph::inline_functions(spec)), device_(device), is_exact_(graph::exact_inputs(spec_)) {}

const ort::Session& Oracle::session() const {
  const std::scoped_lock lock(opening_);
  if (!session_)
    session_ = golden::open_precise_session(golden::float32_form(spec_, largest_finite(device_)));
  return *session_;
}

std::vector<Tensor> Oracle::golden(const std::vector<Tensor>& inputs) const {
  return run_on(session(), as_the_device_sees(inputs, device_, is_exact_));
}

GateOptions Oracle::gate_for(std::size_t output, const Tolerance& tolerance,
                             std::optional<double> eps) const {
  const std::string& name = spec_.outputs().at(output);
  const DType dtype = graph::value_info(spec_, name).dtype.value_or(DType::Float32);
  return {.device = is_float(dtype) ? stored_dtype(dtype, device_) : device_,
          .tolerance = tolerance,
          .eps = eps,
          .exact = std::ranges::all_of(spec_.nodes(),
                                       [](const graph::Node& node) {
                                         return graph::only_moves_data(node) ||
                                                has_trait(node, graph::kRoundsBlocks);
                                       }),
          .quantized = quantizer_of(spec_, name) != nullptr};
}

Verdict Oracle::judge(const std::vector<Tensor>& inputs, const Tensor& actual, const Tensor& golden,
                      const Tolerance& tolerance, std::optional<double> eps, std::size_t output) const {
  GateOptions options = gate_for(output, tolerance, eps);
  Verdict verdict = reference::judge(actual, golden, options);
  if (verdict.passed) return verdict;

  const std::vector<Tensor> seen = as_the_device_sees(inputs, device_, is_exact_);
  if (const std::optional<Selection> selection = selection_among_rounded(spec_, spec_.outputs()[output])) {
    const ort::Session tapped = golden::open_precise_session(
        golden::float32_form(spec_, largest_finite(device_)), {selection->candidates});
    const auto& names = tapped.output_names();
    const Tensor candidates =
        run_on(tapped, seen).at(std::ranges::find(names, selection->candidates) - names.begin());
    if (ties_throughout(spec_, *selection, candidates)) return verdict;
    return judge_selected(selected_values(*selection, candidates, actual),
                          selected_values(*selection, candidates, golden), options);
  }
  Leeway leeway{.sway = sway_of(spec_, device_, seen, output, golden, verdict)};
  if (const graph::Node* quantizer = quantizer_of(spec_, spec_.outputs()[output])) {
    leeway.ties = near_ties(spec_, largest_finite(device_), seen, output, golden);
    leeway.ties_repeat = !quantizes_sums(spec_, *quantizer);
  }
  if (const std::optional<graph::Model> reordered = golden::with_halves_first(spec_)) {
    const ort::Session halving_first =
        golden::open_precise_session(golden::float32_form(*reordered, largest_finite(device_)));
    const Tensor other = run_on(halving_first, seen).at(output);
    if (other.type == golden.type) leeway.halved_first = to_doubles(other);
  }
  {
    // The session runs on the calling thread.
    const FlushSubnormals flush;
    const Tensor flushed = run_on(session(), seen).at(output);
    if (flushed.type == golden.type) leeway.flushed = to_doubles(flushed);
  }
  options.eps = verdict.eps;
  return reference::judge(actual, golden, options, leeway);
}

}  // namespace opsmith::reference
