#include "reference/cases.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "graph/shapes.h"
#include "reference/case_shapes.h"
#include "reference/domain.h"
#include "reference/usage.h"

namespace opsmith::reference {
namespace {

constexpr std::size_t kFewestCases = 30;

/// Elsewhere one NaN or infinity spreads over a whole row, and the case would then prove nothing.
bool keeps_elements_apart(const graph::Node& node) {
  static const std::set<std::string> mixing{
      "ArgMax", "ArgMin", "Attention",  "Cast",    "CumSum",  "DFT",  "Einsum",
      "Gemm",   "GRU",    "GridSample", "Hardmax", "LRN",     "LSTM", "QuantizeLinear",
      "Resize", "RNN",    "RoiAlign",   "TopK",    "Upsample"};
  const auto has = [&](std::string_view part) { return node.op_type.find(part) != std::string::npos; };
  return node.domain.empty() && !mixing.contains(node.op_type) &&
         std::ranges::none_of(std::array{"Conv", "MatMul", "Normalization", "Pool", "Reduce", "Softmax"},
                              has);
}

Values scaled(Values values, double factor) {
  for (double& number : values.numbers) number *= factor;
  return values;
}

/// The cases that keep `typical`'s shapes and vary its data.
std::vector<Case> data_cases(const graph::Model& spec, const DomainProbe& probe, const Case& typical) {
  const auto variant = [&](const std::string& name, const auto& change) {
    Case next{name, typical.shapes, typical.values};
    for (std::size_t input = 0; input < next.values.size(); ++input) {
      if (probe.is_free(input)) next.values[input] = change(next.values[input]);
    }
    return next;
  };
  const auto everywhere = [&](const std::string& name, const Values& values) {
    return variant(name, [&](const Values&) { return values; });
  };

  using enum Values::Kind;
  std::vector<Case> cases{variant("wide", [](const Values& values) { return scaled(values, 4); }),
                          variant("narrow", [](const Values& values) { return scaled(values, 1.0 / 64); }),
                          everywhere("positive", {Uniform, {0.25, 8}}),
                          everywhere("around_zero", {Uniform, {-2, 2}})};
  std::erase_if(cases, [&](const Case& next) {
    return next.values == typical.values || probe.faults(next.values) > 0;
  });

  if (std::ranges::all_of(spec.nodes(), keeps_elements_apart)) {
    cases.push_back(everywhere("boundary", {Boundary, {}}));
  }
  cases.push_back(everywhere("round_numbers", {Choice, {-2, -1, -0.5, 0, 0.5, 1, 2}}));
  cases.push_back(everywhere("ones", {Choice, {1}}));
  Case all_zeros{"zeros", typical.shapes, typical.values};
  for (std::size_t input = 0; input < all_zeros.values.size(); ++input) {
    if (!required_values(spec, spec.inputs()[input])) all_zeros.values[input] = {Zeros, {}};
  }
  cases.push_back(all_zeros);
  std::erase_if(cases, [&](const Case& next) { return next.values == typical.values; });
  return cases;
}

}  // namespace

std::vector<Case> default_cases(const graph::Model& spec, bool rank_free,
                                const std::vector<std::vector<Shape>>& production) {
  const std::vector<NamedShapes> shapes = shapes_to_test(spec, rank_free, production);
  const DomainProbe probe(spec, shapes.front().shapes);
  const std::vector<Values> ordinary = probe.ordinary_values();

  std::vector<Case> cases;
  for (const NamedShapes& next : shapes) cases.push_back({next.name, next.shapes, ordinary});
  for (Case& next : data_cases(spec, probe, cases.front())) cases.push_back(std::move(next));
  for (int draw = 2; cases.size() < kFewestCases; ++draw) {
    cases.push_back({sformat("draw_{}", draw), shapes.front().shapes, ordinary});
  }
  return cases;
}

}  // namespace opsmith::reference
