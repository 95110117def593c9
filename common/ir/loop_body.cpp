#include "ir/loop_body.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "base/diagnostic.h"
#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "ir/lower.h"

namespace opsmith::ir {
namespace {

using KnownRank = std::optional<std::int64_t>;

const Axes& list_of(const Value& map, const std::string& setting) {
  return std::get<Axes>(map.settings.at(setting));
}

/// The maps that keep their rank, and work along the axes that a setting names, or along the last.
bool works_along_axes(const Value& map) {
  static const std::set<std::string> maps{"concat",      "reverse", "running_product",
                                          "running_sum", "slice",   "split_part"};
  return maps.contains(map.primitive);
}

KnownRank rank_from(const Value& value, const Axes& ranks) {
  if (value.kind != Value::Kind::Map) return ranks.empty() ? 0 : std::ranges::max(ranks);
  const std::string& name = value.primitive;
  if (works_along_axes(value) || name == "transpose") return ranks[0];
  if (name == "unsqueeze") return ranks[0] + std::ssize(list_of(value, "axes"));
  if (name == "squeeze") return ranks[0] - std::ssize(list_of(value, "axes"));
  if (name == "split_axis") return ranks[0] + 1;
  if (name == "reshape") return std::ssize(list_of(value, "shape"));
  if (name == "expand") return std::max(ranks[0], std::ssize(list_of(value, "shape")));
  if (name == "take") return ranks[0] + ranks[1] - 1;
  if (name == "matmul") return std::ranges::max(ranks) - (std::ranges::min(ranks) == 1 ? 1 : 0);
  return std::nullopt;
}

/// Notes the change and the rank of the values that have none yet. Requires those of the inputs.
void classify_new_values(LoopBody& body) {
  for (std::size_t id = body.changes.size(); id < body.formula.values.size(); ++id) {
    const Value& value = body.formula.values[id];
    Change change = Change::Constant;
    Axes ranks;
    for (const ValueId argument : value.arguments) {
      change = std::max(change, body.changes[argument]);
      if (const KnownRank rank = body.ranks[argument]) ranks.push_back(*rank);
    }
    const bool mixes_elements = value.kind > Value::Kind::Apply;
    body.changes.push_back(change == Change::Recurrent && mixes_elements ? Change::Following : change);
    body.ranks.push_back(ranks.size() == value.arguments.size() ? rank_from(value, ranks) : std::nullopt);
  }
}

Term with_last_two_swapped(Term x, std::int64_t rank) {
  Axes order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[rank - 1], order[rank - 2]);
  return map("transpose", {x}, {{"order", order}});
}

/// A state times a vector or a column, as a sum that the recurrence can take along.
std::optional<Term> as_weighted_sum(LoopBody& body, const Value& product) {
  if (product.primitive != "matmul" || body.changes[product.arguments[0]] != Change::Recurrent) return {};
  const Term left{&body.formula, product.arguments[0]};
  const Term right{&body.formula, product.arguments[1]};
  const std::int64_t rank = body.rank(right.id);
  if (rank == 1) return squeeze(reduce("sum", left * right, {-1}), {-1});
  const Value view = body.formula.values[right.id];
  const auto is_last = [&](std::int64_t axis) { return axis == -1 || axis == rank - 1; };
  const bool is_column =
      (view.primitive == "unsqueeze" && std::ranges::any_of(list_of(view, "axes"), is_last)) ||
      (view.primitive == "reshape" && list_of(view, "shape").back() == 1);
  if (!is_column || body.rank(left.id) < 2) return {};
  return reduce("sum", left * with_last_two_swapped(right, rank), {-1});
}

/// With the new axes given to the operands of a sum or a product, which then need not go through memory.
std::optional<Term> with_axes_first(LoopBody& body, Value view) {
  if (view.primitive != "unsqueeze") return {};
  const ValueId id = view.arguments.front();
  Value function = body.formula.values[id];
  const auto is_like_it = [&](ValueId operand) {
    return body.formula.values[operand].kind == Value::Kind::Input && body.ranks[operand] == body.ranks[id];
  };
  const bool is_cheap = body.formula.applies(id, "mul") || body.formula.applies(id, "add");
  if (!is_cheap || body.changes[id] != Change::Streamed ||
      !std::ranges::all_of(function.arguments, is_like_it))
    return {};
  for (ValueId& operand : function.arguments) {
    view.arguments = {operand};
    view.dtype = body.formula.values[operand].dtype;
    operand = body.formula.add(view);
  }
  return Term{&body.formula, body.formula.add(function)};
}

Formula formula_of_step(const graph::Model& body) try {
  return lower(body);
} catch (const InputError& error) {
  // A counter, for one, is a constant once the steps are apart.
  throw NeedsUnrolling(sformat("because of its body ({})", error.diagnostics().front().what));
}

Term matmul_for_all_steps(const LoopBody& body, const Value& product, Terms factors) {
  const std::int64_t rank =
      std::max({std::int64_t{2}, body.rank(product.arguments[0]), body.rank(product.arguments[1])});
  Axes added;
  for (const int side : {0, 1}) {
    const std::int64_t own = body.rank(product.arguments[side]);
    if (own == 1) factors[side] = with_axes(factors[side], {added.emplace_back(side - 2)});
    if (body.changes[product.arguments[side]] >= Change::Streamed)
      factors[side] = with_step_rank(factors[side], std::max<std::int64_t>(own, 2), rank);
  }
  return squeeze(matmul(factors[0], factors[1]), added);
}

/// Makes the settings of a map hold with one more axis in front. False if it has no such form.
bool shift_settings(Value& map) {
  const auto shifted = [](std::int64_t axis) { return axis < 0 ? axis : axis + 1; };
  static const std::set<std::string> views{"expand",  "reshape",   "split_axis",
                                           "squeeze", "transpose", "unsqueeze"};
  for (auto& [name, setting] : map.settings) {
    if (name == "axis") setting = shifted(std::get<std::int64_t>(setting));
    auto* list = std::get_if<Axes>(&setting);
    if (name == "axes" || name == "order") std::ranges::transform(*list, list->begin(), shifted);
    if (name == "order" || map.primitive == "reshape") list->insert(list->begin(), 0);
  }
  return works_along_axes(map) || views.contains(map.primitive);
}

}  // namespace

std::int64_t LoopBody::rank(ValueId id) const {
  if (const KnownRank known = ranks[id]) return *known;
  throw NeedsUnrolling("whose body has an operator that takes one step at a time");
}

LoopBody lower_body(const graph::LoopForm& loop) {
  const Formula given = formula_of_step(loop.body);
  if (!given.wide.empty() || !quantizers_of(given).empty())
    throw NeedsUnrolling("whose body has a quantiser, or values that 16 bits cannot hold");
  LoopBody body{inputs_of(loop.body), static_cast<int>(loop.initial.size())};
  const auto changing = static_cast<int>(given.inputs.size() - loop.captured.size());
  std::map<ValueId, ValueId> copies;
  for (int input = 0; input < std::ssize(given.inputs); ++input) {
    body.changes.push_back(input < body.states ? Change::Recurrent
                           : input < changing  ? Change::Streamed
                                               : Change::Invariant);
    body.ranks.emplace_back(given.declared_input(input).rank);
  }
  for (const ValueId id : values_needed(given, given.results)) {
    Value value = given.values[id];
    for (ValueId& argument : value.arguments) argument = copies.at(argument);
    std::optional<Term> better = as_weighted_sum(body, value);
    if (!better) better = with_axes_first(body, value);
    copies[id] = better ? better->id : body.formula.add(value);
    classify_new_values(body);
  }
  for (std::size_t place = 0; place < given.results.size(); ++place) {
    const ValueId result = body.formula.results.emplace_back(copies.at(given.results[place]));
    if (std::cmp_less(place, body.states) && body.changes[result] == Change::Following)
      throw NeedsUnrolling("whose next state is no pointwise function of its states");
    const auto dimensions = graph::value_info(loop.body, loop.body.outputs()[place]).dimensions;
    if (!dimensions || std::ssize(*dimensions) != body.rank(result))
      throw NeedsUnrolling("in whose body a constant adds axes");
  }
  return body;
}

Term with_step_rank(Term x, std::int64_t rank, std::int64_t wanted) {
  if (wanted <= rank) return x;
  Axes added(wanted - rank);
  std::iota(added.begin(), added.end(), 1);
  return with_axes(x, added);
}

Term for_all_steps(const LoopBody& body, ValueId id, Terms arguments) {
  Value value = body.formula.values[id];
  if (value.primitive == "matmul") return matmul_for_all_steps(body, value, arguments);
  const bool is_map = value.kind == Value::Kind::Map;
  const auto changes = [&](ValueId argument) { return body.changes[argument] >= Change::Streamed; };
  if (is_map && (!std::ranges::all_of(value.arguments, changes) || !shift_settings(value)))
    throw NeedsUnrolling("whose body has an operator that takes one step at a time");
  const bool broadcasts = !is_map || value.primitive == "expand";
  for (std::size_t place = 0; place < arguments.size(); ++place) {
    ValueId& argument = value.arguments[place];
    const bool aligns = broadcasts && changes(argument);
    argument =
        (aligns ? with_step_rank(arguments[place], body.rank(argument), body.rank(id)) : arguments[place]).id;
  }
  return {arguments.front().formula, arguments.front().formula->add(value)};
}

}  // namespace opsmith::ir
