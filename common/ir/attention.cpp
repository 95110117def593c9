#include "ir/attention.h"

namespace opsmith::ir {
namespace {

/// The kernel fuses no work into its loads. Behind a view that changes nothing, such work is a step of its
/// own.
Term as_queries(Term x) {
  const bool is_pointwise = x.formula->values[x.id].kind == Value::Kind::Apply;
  return is_pointwise ? map("expand", {x}, {{"shape", Axes{}}}) : x;
}

}  // namespace

Term attend(const Attention& attention) {
  Terms operands{as_queries(attention.query), attention.key, attention.value};
  if (attention.mask) operands.push_back(*attention.mask);
  if (attention.is_causal && attention.past) operands.push_back(*attention.past);

  Settings settings;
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
