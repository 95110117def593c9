#include "aie/emit/fusion/weights.h"

#include <algorithm>
#include <set>

#include "graph/spec/exact_inputs.h"
#include "ir/maps.h"

namespace opsmith::aie::fusion {
namespace {

bool is_weight_matrix(const Formula& formula, const Value& value) {
  if (value.kind != Value::Kind::Input) return false;
  return graph::is_weight_name(formula.inputs[value.input]) && formula.declared_input(value.input).rank >= 2;
}

/// Whether it only rearranges its argument, and leaves a matrix at least that.
bool is_matrix_view(const Value& value) {
  static const std::set<std::string> views{"reverse", "split_axis", "transpose", "unsqueeze"};
  if (value.kind != Value::Kind::Map) return false;
  return views.contains(value.primitive) ||
         (value.primitive == "reshape" && std::get<Axes>(value.settings.at("shape")).size() >= 2);
}

}  // namespace

std::vector<WeightFactor> take_out_weight_views(Formula& formula) {
  const std::vector<ValueId> needed = values_needed(formula, formula.results);
  std::multiset<ValueId> uses(formula.results.begin(), formula.results.end());
  for (const ValueId id : needed)
    uses.insert(formula.values[id].arguments.begin(), formula.values[id].arguments.end());

  std::vector<WeightFactor> factors;
  for (const ValueId id : needed) {
    if (!contracts(formula.values[id])) continue;
    std::vector<Value> views;
    ValueId source = formula.values[id].arguments[1];
    for (; uses.count(source) == 1 && is_matrix_view(formula.values[source]);
         source = views.front().arguments[0])
      views.insert(views.begin(), formula.values[source]);
    if (uses.count(source) > 1 || !is_weight_matrix(formula, formula.values[source])) continue;
    formula.values[id].arguments[1] = source;
    factors.push_back({formula.values[source].input, views});
  }
  return factors;
}

}  // namespace opsmith::aie::fusion
