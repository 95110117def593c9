#include "ir/attention.h"

#include "ir/maps.h"

namespace opsmith::ir {
namespace {

/// The kernel fuses no work into its loads. Behind a view that changes nothing, such work is a step of its
/// own.
Term as_queries(Term x) {
  const bool is_pointwise = x.formula->values[x.id].kind == Value::Kind::Apply;
  return is_pointwise ? map("expand", {x}, {{"shape", Axes{}}}) : x;
}

bool is_view_of_input(const Formula& formula, ValueId id) {
  const Value& value = formula.values[id];
  if (value.kind != Value::Kind::Map) return value.kind == Value::Kind::Input;
  const MapKind& kind = find_map(value.primitive);
  return kind.family == Family::Layout && kind.handling == Handling::MovesFirst &&
         is_view_of_input(formula, value.arguments.front());
}

/// The cached rows and the new ones, if `x` joins two such. Both must be inputs, to be stored in one type.
Terms cache_and_fresh(Term x) {
  const Value& value = x.formula->values[x.id];
  if (value.kind != Value::Kind::Map || value.primitive != "concat" || value.arguments.size() != 2) return {};
  const Value& cache = x.formula->values[value.arguments.front()];
  const int rank = cache.kind == Value::Kind::Input ? x.formula->declared_input(cache.input).rank : 0;
  const std::int64_t axis = std::get<std::int64_t>(value.settings.at("axis"));
  if (axis != -2 && axis != rank - 2) return {};
  const Terms both{{x.formula, value.arguments[0]}, {x.formula, value.arguments[1]}};
  const bool are_stored =
      is_view_of_input(*x.formula, both[0].id) && is_view_of_input(*x.formula, both[1].id);
  return are_stored && both[0].dtype() == both[1].dtype() ? both : Terms{};
}

/// The same for keys that are columns.
Terms cache_and_fresh_keys(Term columns) {
  const Value& value = columns.formula->values[columns.id];
  const bool is_turned = value.kind == Value::Kind::Map && value.primitive == "transpose" &&
                         value.settings.at("order") == Setting(Axes{0, 1, 3, 2});
  return is_turned ? cache_and_fresh({columns.formula, value.arguments.front()}) : Terms{};
}

}  // namespace

Term attend(const Attention& attention) {
  Terms operands{as_queries(attention.query), attention.key, attention.value};
  if (attention.mask) operands.push_back(*attention.mask);
  if (attention.is_causal && attention.past) operands.push_back(*attention.past);

  Settings settings;
  // The kernel reads a cache where it lies, which spares a copy.
  const Terms keys = cache_and_fresh_keys(attention.key);
  const Terms values = cache_and_fresh(attention.value);
  if (!keys.empty() && !values.empty()) {
    operands[1] = keys[1];
    operands[2] = values[1];
    operands.insert(operands.end(), {keys[0], values[0]});
    settings["cached"] = std::int64_t{1};
  }
  if (attention.scale) settings["scale"] = *attention.scale;
  if (attention.later_score) settings["later_score"] = *attention.later_score;
  if (attention.cap != 0) settings["cap"] = attention.cap;
  for (const auto& [name, holds] : {std::pair{"masked", attention.mask.has_value()},
                                    {"mask_ends_keys", attention.mask_ends_keys},
                                    {"causal", attention.is_causal},
                                    {"zeroes_empty_rows", attention.zeroes_empty_rows}}) {
    if (holds) settings[name] = std::int64_t{1};
  }
  return map("attention", operands, settings,
             {attention.mask ? "masked" : "unmasked", attention.cap != 0 ? "capped" : "uncapped"});
}

Term mask_from(Term is_seen, double fill) {
  const Term zero{is_seen.formula, is_seen.formula->constant(0)};
  return cast(call("where", {is_seen, zero, zero.number(fill)}), DType::BFloat16);
}

}  // namespace opsmith::ir
