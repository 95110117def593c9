// Finds attention as exporters spell it out.

#include <algorithm>
#include <cmath>

#include "ir/attention.h"
#include "ir/maps.h"

namespace opsmith::ir {
namespace {

/// Adding this much to a score leaves nothing of it, so a sum does what a choice does.
constexpr float kAbsorbingFill = -1e30F;
/// A score this low has no weight beside any that is not masked.
constexpr float kHidingFill = -1e4F;

/// cap * tanh(scale * product) + mask, or without a cap scale * product + mask.
struct Scores {
  ValueId product = 0;
  double scale = 1;
  double cap = 0;
  std::optional<Term> mask;
  /// The mask stands for a fill that is too small to absorb what might be added later.
  bool is_final = false;
};

class AttentionFinder {
 public:
  AttentionFinder(Formula& formula, std::set<ValueId> products)
      : formula_(formula), products_(std::move(products)) {}

  /// Renews each value from its renewed arguments. One that has not changed keeps its id.
  void fuse() {
    std::map<ValueId, ValueId> renewed;
    for (const ValueId old : values_needed(formula_, formula_.results)) {
      Value value = at(old);
      for (ValueId& argument : value.arguments) argument = renewed.at(argument);
      const ValueId id = formula_.add(value);
      renewed[old] = id;
      if (!products_.contains(old)) continue;
      products_.insert(id);
      // Only the old values tell what else needs the scores.
      if (!has_scores_to_itself(old)) continue;
      if (const std::optional<Attention> attention = attention_in(id)) renewed[old] = attend(*attention).id;
    }
    for (ValueId& result : formula_.results) result = renewed.at(result);
  }

 private:
  /// A copy, as adding a value moves the others.
  [[nodiscard]] Value at(ValueId id) const { return formula_.values[id]; }
  [[nodiscard]] Term term(ValueId id) const { return {&formula_, id}; }
  [[nodiscard]] ValueId argument(ValueId id, int position = 0) const { return at(id).arguments.at(position); }

  [[nodiscard]] bool is_map(ValueId id, std::string_view name) const {
    return at(id).kind == Value::Kind::Map && at(id).primitive == name;
  }
  [[nodiscard]] Axes setting(ValueId id, const std::string& name) const {
    return std::get<Axes>(at(id).settings.at(name));
  }
  [[nodiscard]] bool reduces_rows(ValueId id, std::string_view reduction) const {
    const Value value = at(id);
    return value.kind == Value::Kind::Reduce && value.primitive == reduction && value.axes == Axes{-1};
  }
  [[nodiscard]] std::optional<float> constant(ValueId id) const {
    const Value value = at(id);
    if (value.kind != Value::Kind::Constant || !is_float(value.dtype)) return std::nullopt;
    return value.number;
  }

  [[nodiscard]] ValueId without_casts(ValueId id) const {
    while (formula_.applies(id, "cast") && is_float(at(id).dtype) && is_float(at(argument(id)).dtype))
      id = argument(id);
    return id;
  }

  /// The other factor and the constant, if the value is such a product.
  [[nodiscard]] std::optional<std::pair<ValueId, float>> scaling(ValueId id) const {
    for (int side = 0; side < 2 && formula_.applies(id, "mul"); ++side) {
      const float factor = constant(argument(id, side)).value_or(0);
      if (std::isnormal(factor)) return std::pair{argument(id, 1 - side), factor};
    }
    return std::nullopt;
  }

  /// p, if the value is where(is_nan(p), 0, p).
  [[nodiscard]] std::optional<ValueId> guarded(ValueId id) const {
    if (!formula_.applies(id, "where") || !formula_.is_constant(argument(id, 1), 0)) return std::nullopt;
    const bool guards = formula_.applies(argument(id), "is_nan") && argument(argument(id)) == argument(id, 2);
    return guards ? std::optional(argument(id, 2)) : std::nullopt;
  }

  /// x, if the value is Softmax's form of it along the last axis.
  [[nodiscard]] std::optional<ValueId> softmax_argument(ValueId id) const {
    if (!formula_.applies(id, "mul_finite") || !formula_.applies(argument(id, 1), "reciprocal")) return {};
    const ValueId powers = argument(id);
    const ValueId sum = argument(argument(id, 1));
    if (!reduces_rows(sum, "sum") || argument(sum) != powers || !formula_.applies(powers, "exp")) return {};
    const ValueId shifted = argument(powers);
    if (!formula_.applies(shifted, "sub") || !reduces_rows(argument(shifted, 1), "max")) return {};
    return argument(shifted);
  }

  std::optional<Scores> scores_in(ValueId cast_id) {
    const ValueId id = without_casts(cast_id);
    if (products_.contains(id)) return Scores{.product = id};
    if (const auto scaled = scaling(id)) return scaled_scores(scaled->first, scaled->second);
    if (formula_.applies(id, "where")) return chosen_scores(id);
    if (formula_.applies(id, "sub")) return biased_scores(argument(id), -term(argument(id, 1)));
    if (formula_.applies(id, "add")) {
      const std::optional<Scores> scores = biased_scores(argument(id), term(argument(id, 1)));
      return scores ? scores : biased_scores(argument(id, 1), term(argument(id)));
    }
    std::optional<Scores> scores = formula_.applies(id, "tanh") ? scores_in(argument(id)) : std::nullopt;
    if (!scores || scores->mask || scores->cap != 0) return std::nullopt;
    scores->cap = 1;
    return scores;
  }

  std::optional<Scores> scaled_scores(ValueId id, float factor) {
    std::optional<Scores> scores = scores_in(id);
    if (!scores || scores->is_final) return std::nullopt;
    (scores->cap != 0 ? scores->cap : scores->scale) *= factor;
    if (scores->mask) scores->mask = factor * *scores->mask;
    return scores;
  }

  std::optional<Scores> biased_scores(ValueId id, Term bias) {
    std::optional<Scores> scores = scores_in(id);
    if (!scores || scores->is_final) return std::nullopt;
    // Softmax is the same for all scores moved alike.
    const std::vector<ValueId> needed = values_needed(formula_, {bias.id});
    if (std::ranges::none_of(needed, [&](ValueId each) { return at(each).kind == Value::Kind::Input; }))
      return scores;
    scores->mask = scores->mask ? *scores->mask + bias : bias;
    return scores;
  }

  std::optional<Scores> chosen_scores(ValueId id) {
    const int kept = constant(argument(id, 1)) ? 2 : 1;
    const float fill = constant(argument(id, 3 - kept)).value_or(0);
    const Term condition = term(argument(id));
    std::optional<Scores> scores = scores_in(argument(id, kept));
    if (!scores || scores->is_final || !(fill <= kHidingFill) ||
        at(condition.id).kind == Value::Kind::Constant)
      return std::nullopt;
    const Term is_seen = kept == 1 ? condition : call("logical_not", {condition});
    scores->is_final = fill > kAbsorbingFill;
    if (!scores->mask) {
      scores->mask = mask_from(is_seen, std::min(fill, kAbsorbingFill));
    } else if (scores->is_final) {
      return std::nullopt;
    } else {
      scores->mask = call("where", {is_seen, *scores->mask, term(argument(id, 3 - kept))});
    }
    return scores;
  }

  /// The value without the constant factors before or after its views. They go into `scale`.
  ValueId unscaled(ValueId id, double& scale) {
    if (const auto scaled = scaling(id)) {
      scale *= scaled->second;
      return unscaled(scaled->first, scale);
    }
    Value view = at(id);
    if (view.kind != Value::Kind::Map || find_map(view.primitive).family != Family::Layout ||
        view.arguments.size() > 1)
      return id;
    view.arguments = {unscaled(view.arguments.front(), scale)};
    view.dtype = at(view.arguments.front()).dtype;
    return formula_.add(view);
  }

  /// The heads themselves, if the value repeats each by Unsqueeze, Expand and Reshape, which would be a copy.
  ValueId ungrouped(ValueId id) {
    if (is_map(id, "transpose") && setting(id, "order") == Axes{0, 1, 3, 2})
      return map("transpose", {term(ungrouped(argument(id)))}, at(id).settings).id;
    if (!is_map(id, "reshape") || !is_map(argument(id), "expand")) return id;
    const ValueId single = argument(argument(id));
    const Axes wide = setting(argument(id), "shape");
    if (!is_map(single, "unsqueeze") || wide.size() != 5) return id;
    const bool adds_group_axis = setting(single, "axes") == Axes{2} || setting(single, "axes") == Axes{-3};
    const bool joins_heads = setting(id, "shape") == Axes{wide[0], wide[1] * wide[2], wide[3], wide[4]};
    return adds_group_axis && joins_heads ? argument(single) : id;
  }

  std::optional<Scores> scores_weighing(ValueId product) {
    const ValueId weights = without_casts(argument(product));
    const std::optional<ValueId> x = softmax_argument(without_casts(guarded(weights).value_or(weights)));
    return x ? scores_in(*x) : std::nullopt;
  }

  bool has_scores_to_itself(ValueId product) {
    const std::optional<Scores> scores = scores_weighing(product);
    if (!scores) return false;
    std::vector<ValueId> others = formula_.results;
    others.push_back(argument(product, 1));
    if (scores->mask) others.push_back(scores->mask->id);
    return std::ranges::count(values_needed(formula_, others, {product}), scores->product) == 0;
  }

  std::optional<Attention> attention_in(ValueId product) {
    const std::optional<Scores> scores = scores_weighing(product);
    if (!scores) return std::nullopt;
    double scale = scores->scale * (scores->cap != 0 ? scores->cap : 1);
    const Term query = term(unscaled(argument(scores->product), scale));
    const Term key = term(ungrouped(unscaled(argument(scores->product, 1), scale)));
    return Attention{.query = query,
                     .key = key,
                     .value = term(ungrouped(argument(product, 1))),
                     .scale = scale,
                     .cap = scores->cap,
                     .mask = scores->mask,
                     .zeroes_empty_rows = guarded(without_casts(argument(product))).has_value()};
  }

  Formula& formula_;
  std::set<ValueId> products_;
};

}  // namespace

void fuse_attention(Formula& formula, const std::set<ValueId>& products) {
  if (products.size() >= 2) AttentionFinder(formula, products).fuse();
}

}  // namespace opsmith::ir
