#include "reference/domain.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "graph/precise_session.h"
#include "graph/shapes.h"
#include "graph/spec.h"
#include "reference/usage.h"

namespace opsmith::reference {
namespace {

constexpr std::int64_t kSampleElements = 4096;
constexpr std::int64_t kMostSampleRuns = 64;
constexpr float kNearPole = 1.0F / 32;
constexpr float kNearOverflow = 1e12F;

/// Most general first.
const std::vector<Values>& candidate_ranges() {
  using enum Values::Kind;
  static const std::vector<Values> ranges{
      {Normal, {0, 1}},        {Signed, {0.25, 4}},   {Uniform, {0.25, 4}},   {Uniform, {-2, 2}},
      {Uniform, {-0.9, 0.9}},  {Uniform, {0.1, 0.9}}, {Uniform, {1.25, 4}},   {Uniform, {-4, -0.25}},
      {Uniform, {5, 10}},      {Uniform, {-10, -5}},  {Uniform, {-0.1, 0.1}}, {Uniform, {20, 200}},
      {Uniform, {0.001, 0.01}}};
  return ranges;
}

/// A large case reaches further into a normal's tails than a sample would.
Values with_tails(const Values& values) {
  constexpr double kDeviations = 5.5;
  if (values.kind != Values::Kind::Normal) return values;
  const double reach = kDeviations * values.numbers[1];
  return {Values::Kind::Uniform, {values.numbers[0] - reach, values.numbers[0] + reach}};
}

ort::Session session_with_inner_floats(const graph::Model& spec) {
  std::vector<std::string> taps;
  for (const graph::Node& node : spec.nodes()) {
    for (const std::string& output : node.outputs) {
      const std::optional<DType> dtype = graph::value_info(spec, output).dtype;
      if (dtype && is_float(*dtype)) taps.push_back(output);
    }
  }
  return graph::open_precise_session(graph::float32_form(spec, std::numeric_limits<float>::max()), taps);
}

std::span<const float> floats_named(const TensorMap& tensors, const std::string& name) {
  const auto found = tensors.find(name);
  if (found == tensors.end() || found->second.type.dtype != DType::Float32) return {};
  return found->second.as<float>();
}

/// A divisor that is small but keeps its sign, as a variance does, is near no pole.
std::int64_t count_near_pole(std::span<const float> divisors) {
  if (divisors.empty() || std::ranges::min(divisors) > 0 || std::ranges::max(divisors) < 0) return 0;
  return std::ranges::count_if(divisors, [](float value) { return std::abs(value) < kNearPole; });
}

}  // namespace

DomainProbe::DomainProbe(const graph::Model& spec, std::vector<Shape> shapes)
    : spec_(spec), shapes_(std::move(shapes)), session_(session_with_inner_floats(spec)) {
  for (const std::string& input : spec.inputs()) {
    const DType dtype = graph::value_info(spec, input).dtype.value();
    const std::optional<Values> required = required_values(spec, input);
    initial_.push_back(required.value_or(plain_values(dtype)));
    free_.push_back(is_float(dtype) && !required);
  }
}

std::int64_t DomainProbe::faults_in(const TensorMap& tensors) const {
  std::int64_t count = 0;
  for (const graph::Node& node : spec_.nodes()) {
    const bool grows_fast =
        node.op_type == "Exp" || node.op_type == "Pow" || node.op_type == "Sinh" || node.op_type == "Cosh";
    const float limit = grows_fast ? kNearOverflow : std::numeric_limits<float>::max();
    for (const std::string& output : node.outputs) {
      count += std::ranges::count_if(floats_named(tensors, output),
                                     [&](float value) { return !(std::abs(value) <= limit); });
    }
    if (node.op_type == "Div" || node.op_type == "Reciprocal")
      count += count_near_pole(floats_named(tensors, node.inputs.back()));
  }
  return count;
}

std::int64_t DomainProbe::faults(const std::vector<Values>& values) const {
  std::int64_t largest = 1;
  for (const Shape& shape : shapes_) largest = std::max(largest, element_count(shape));
  std::int64_t count = 0;
  for (std::int64_t round = 0;
       round < std::clamp<std::int64_t>(kSampleElements / largest, 1, kMostSampleRuns); ++round) {
    TensorMap tensors;
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
      const DType dtype = graph::value_info(spec_, spec_.inputs()[i]).dtype.value();
      tensors[spec_.inputs()[i]] = draw({is_float(dtype) ? DType::Float32 : dtype, shapes_[i]},
                                        with_tails(values[i]), std::to_string(round), i);
    }
    tensors.merge(session_.run(tensors));
    count += faults_in(tensors);
  }
  return count;
}

std::vector<Values> DomainProbe::ordinary_values() const {
  std::vector<Values> best = initial_;
  std::int64_t fewest = faults(best);
  const auto keep_if_better = [&](const std::vector<Values>& trial, std::int64_t margin) {
    const std::int64_t count = faults(trial);
    if (count >= fewest + margin) return false;
    best = trial;
    fewest = count;
    return true;
  };
  const auto with = [&](std::vector<Values> values, std::size_t input, const Values& range) {
    if (free_[input]) values[input] = range;
    return values;
  };

  // Log(a * b) needs both inputs to change at once, and Sqrt(a - b) needs them to differ.
  for (const Values& range : candidate_ranges()) {
    std::vector<Values> trial = best;
    for (std::size_t input = 0; input < trial.size(); ++input) trial = with(trial, input, range);
    if (fewest > 0) keep_if_better(trial, 0);
  }
  for (std::size_t step = 0; step < 2 * best.size() && fewest > 0; ++step) {
    for (const Values& range : candidate_ranges()) {
      if (fewest > 0) keep_if_better(with(best, step % best.size(), range), 0);
    }
  }
  // Then each input widens again as far as it can.
  for (std::size_t input = 0; input < best.size(); ++input) {
    for (const Values& range : candidate_ranges()) {
      if (!free_[input] || range == best[input] || keep_if_better(with(best, input, range), 1)) break;
    }
  }
  return best;
}

}  // namespace opsmith::reference
