#include "aie/emit/fusion/weights.h"

#include <algorithm>
#include <ranges>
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

/// A port carries one size of element, so the codes travel in pairs of bytes, beside 16-bit floats.
void take_out_packed_parts(Formula& formula, Value& product, std::vector<WeightFactor>& factors) {
  std::vector<Value> views;
  if (const Value& given = formula.values[product.arguments[1]]; is_matrix_view(given)) {
    views = {given};
    product.arguments[1] = given.arguments[0];
  }
  PackedPart part{formula.values[product.arguments[1]].input,
                  std::get<std::int64_t>(product.settings.at("bits")),
                  std::get<std::int64_t>(product.settings.at("block_size"))};
  factors.push_back({part.codes, views, part});
  formula.values[product.arguments[1]].dtype = DType::UInt16;
  DType dtype = DType::Float32;
  for (const ValueId id : product.arguments | std::views::drop(2)) {
    Value& parameter = formula.values[id];
    if (is_float(parameter.dtype)) dtype = parameter.dtype;
    parameter.dtype = part.dtype = dtype;
    factors.push_back({parameter.input, {}, part});
  }
}

/// For a left factor that is a real signal, or its frames.
void take_out_unit_axis(Formula& formula, ValueId product, const std::multiset<ValueId>& uses,
                        std::vector<WeightFactor>& factors) {
  const ValueId left = formula.values[product].arguments[0];
  const ValueId signal =
      formula.values[left].primitive == "frames" ? formula.values[left].arguments[0] : left;
  const Value view = formula.values[signal];
  if (view.primitive != "squeeze" || std::get<Axes>(view.settings.at("axes")) != Axes{-1}) return;
  const ValueId source = view.arguments[0];
  const Value& input = formula.values[source];
  if (input.kind != Value::Kind::Input || uses.count(source) > 1 ||
      formula.declared_input(input.input).is_exact)
    return;
  factors.push_back({.input = input.input, .views = {view}, .is_in_panels = false});
  for (Value& reader : formula.values) std::ranges::replace(reader.arguments, signal, source);
  std::ranges::replace(formula.results, signal, source);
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
    if (formula.values[id].primitive == "packed_matmul") {
      take_out_packed_parts(formula, formula.values[id], factors);
      continue;
    }
    take_out_unit_axis(formula, id, uses, factors);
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
