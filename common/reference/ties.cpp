#include "reference/ties.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/elements.h"
#include "golden/golden.h"
#include "graph/analysis/sources.h"
#include "graph/op_traits.h"
#include "graph/spec/spec.h"

namespace opsmith::reference {
namespace {

/// How far a value may move: 2^-6 of a step, if the values fill their type. Saturated ones say nothing of
/// that.
double reach_of(const std::vector<double>& values, const Tensor& codes) {
  constexpr double kHuge = std::numeric_limits<double>::max();
  const std::vector<double> ends = to_doubles(make_tensor({codes.type.dtype, {2}}, {-kHuge, kHuge}));
  const std::vector<double> steps = to_doubles(codes);
  double largest = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (ends[0] < steps[i] && steps[i] < ends[1]) largest = std::max(largest, std::abs(values[i]));
  }
  return largest / (ends[1] - ends[0]) / 64;
}

}  // namespace

const graph::Node* quantizer_of(const graph::Model& spec, std::string tensor) {
  while (const auto producer = spec.producer(tensor)) {
    const graph::Node& node = spec.nodes()[*producer];
    if ((quantizes_floats(node) || requantizes(node)) && tensor == node.outputs.front()) return &node;
    if (!only_moves_data(node) || node.inputs.empty()) break;
    tensor = node.inputs.front();
  }
  return nullptr;
}

bool quantizes_sums(const graph::Model& spec, const graph::Node& quantizer) {
  return std::ranges::any_of(graph::with_sources(spec, {quantizer.inputs.front()}), [&](const auto& tensor) {
    const auto producer = spec.producer(tensor);
    return producer && !is_elementwise(spec.nodes()[*producer]) && !never_rounds(spec.nodes()[*producer]);
  });
}

std::vector<bool> near_ties(const graph::Model& spec, double largest, std::vector<Tensor> inputs,
                            std::size_t output, const Tensor& golden) {
  const graph::Node* quantizer = quantizer_of(spec, spec.outputs().at(output));
  if (quantizer == nullptr || requantizes(*quantizer)) return {};
  const std::string& real = quantizer->inputs.front();
  const std::string& codes = quantizer->outputs.front();
  const ort::Session session =
      golden::open_precise_session(golden::float32_form(spec, largest, {real}), {real, codes});
  const auto run_with = [&](const Tensor& factors) {
    std::vector<const Tensor*> pointers;
    for (const Tensor& input : inputs) pointers.push_back(&input);
    pointers.push_back(&factors);
    return session.run(pointers);
  };
  const std::vector<Tensor> plain = run_with(make_tensor({DType::Float32, {}}, {1}));
  const auto tapped = [&](const std::string& name) -> const Tensor& {
    return plain.at(std::ranges::find(session.output_names(), name) - session.output_names().begin());
  };
  const std::vector<double> values = to_doubles(tapped(real));
  const double reach = reach_of(values, tapped(codes));

  const std::vector<double> goldens = to_doubles(golden);
  std::vector<bool> ties(goldens.size());
  for (const double shift : {-reach, reach}) {
    const Tensor factors = generate_tensor(
        tapped(real).type, [&](std::size_t i) { return values[i] == 0 ? 1 : 1 + shift / values[i]; });
    const std::vector<double> moved = to_doubles(run_with(factors).at(output));
    for (std::size_t i = 0; i < ties.size(); ++i) ties[i] = ties[i] || moved[i] != goldens[i];
  }
  return ties;
}

}  // namespace opsmith::reference
