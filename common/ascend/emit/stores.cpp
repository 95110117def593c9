#include "ascend/emit/stores.h"

#include <algorithm>
#include <set>

#include "ascend/emit/shapes.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

using StoreKind = ir::Value::Kind;

/// One position has at most this many queue buffers.
constexpr std::size_t kMostStores = 8;

/// What a store reads, and whether it reads that in rows that are wider than its own.
using Loads = std::set<std::pair<ir::ValueId, bool>>;

Loads loads_of_store(const ir::Formula& formula, const Store& store) {
  Loads loads;
  for (Loads pending{{store.value, false}}; !pending.empty();) {
    const auto [id, is_wider] = pending.extract(std::prev(pending.end())).value();
    const ir::Value& value = formula.values[id];
    if (value.kind == StoreKind::Input || value.kind == StoreKind::Map) {
      loads.emplace(id, is_wider);
      continue;
    }
    for (const ir::ValueId argument : value.arguments)
      pending.emplace(argument, is_wider || (store.cuts_rows && value.kind == StoreKind::Reduce));
  }
  return loads;
}

/// Whether slices keep what the store's last pass reads apart from what it reduces, so their widths may
/// differ.
bool reduces_other_columns(const ir::Formula& formula, Store store) {
  store.cuts_rows = true;
  const Loads loads = loads_of_store(formula, store);
  const auto is_in_both = [&](const auto& load) { return loads.contains({load.first, !load.second}); };
  const auto is_sliced = [&](const auto& load) { return is_strided(formula.values[load.first]); };
  const auto spans_other_axes = [&](ir::ValueId id) {
    return !formula.values[id].axes.empty() && formula.values[id].axes != ir::Axes{-1};
  };
  return std::ranges::none_of(loads, is_in_both) && std::ranges::any_of(loads, is_sliced) &&
         std::ranges::any_of(loads, &Loads::value_type::second) &&
         std::ranges::none_of(ir::values_needed(formula, {store.value}), spans_other_axes);
}

/// Whether a value has a slice of something that depends on a reduction.
bool follows_cut(const ir::Formula& formula, ir::ValueId root) {
  std::set<ir::ValueId> reduced;
  for (const ir::ValueId id : ir::values_needed(formula, {root})) {
    const ir::Value& value = formula.values[id];
    const bool follows =
        std::ranges::any_of(value.arguments, [&](ir::ValueId each) { return reduced.contains(each); });
    if (follows && is_strided(value)) return true;
    if (follows || value.kind == StoreKind::Reduce) reduced.insert(id);
  }
  return false;
}

class Placer {
 public:
  Placer(ir::Formula& formula, std::size_t output) : formula_(formula), output_(output) {}

  std::vector<Store> stores() {
    const ir::ValueId result = formula_.results[output_];
    place(result, shape_expression(formula_, result), true);
    for (Store& store : stores_) store.cuts_rows = cuts_rows_ || reduces_other_columns(formula_, store);
    return stores_;
  }

 private:
  [[nodiscard]] ir::Value at(ir::ValueId id) const { return formula_.values[id]; }

  /// Stores a value in `view`, which has its shape.
  void place(ir::ValueId id, const std::string& view, bool is_dense) {
    const ir::Value value = at(id);
    const bool is_copy = at(laid_out(formula_, id)).kind == StoreKind::Input;
    if (is_view(value) && is_dense) {
      place(value.arguments.front(), shape_expression(formula_, value.arguments.front()), true);
    } else if (!is_copy && (value.primitive == "squeeze" || value.primitive == "unsqueeze")) {
      const ir::ValueId inner = value.arguments.front();
      place(inner, sformat("WithUnitAxes({}, {})", view, shape_expression(formula_, inner)), false);
    } else if (!is_copy && value.primitive == "transpose") {
      const auto& order = std::get<ir::Axes>(value.settings.at("order"));
      ir::Axes back(order.size());
      for (std::int64_t axis = 0; axis < std::ssize(order); ++axis)
        back.at((order[axis] + std::ssize(order)) % std::ssize(order)) = axis;
      place(value.arguments.front(), sformat("Transposed({}, {})", view, list_of(back)), false);
    } else if (const ir::ValueId moved = moved_back(id); const auto concat = concat_in(moved)) {
      for (std::size_t index = 0; index < at(*concat).arguments.size(); ++index) {
        const ir::Value piece = piece_of(formula_, *concat, index);
        std::map<ir::ValueId, ir::ValueId> known{{*concat, at(*concat).arguments[index]}};
        place(in_piece(moved, *concat, piece, known), layout_call(piece, view), false);
      }
    } else {
      stores_.push_back({output_, view, is_dense, moved});
    }
  }

  /// A Concat of which the value is a pointwise function.
  [[nodiscard]] std::optional<ir::ValueId> concat_in(ir::ValueId root) const {
    for (std::set<ir::ValueId> pending{root}; !pending.empty();) {
      const ir::ValueId id = pending.extract(std::prev(pending.end())).value();
      const ir::Value value = at(id);
      if (value.primitive == "concat") return id;
      if (value.kind == StoreKind::Apply) pending.insert(value.arguments.begin(), value.arguments.end());
    }
    return std::nullopt;
  }

  ir::ValueId in_piece(ir::ValueId id, ir::ValueId concat, const ir::Value& piece,
                       std::map<ir::ValueId, ir::ValueId>& known) {
    if (known.contains(id)) return known.at(id);
    ir::Value value = at(id);
    if (value.kind != StoreKind::Apply)
      return known[id] = pushed(piece, id, is_along_last_axis(formula_, concat));
    for (ir::ValueId& argument : value.arguments) argument = in_piece(argument, concat, piece, known);
    return known[id] = formula_.add(value);
  }

  ir::ValueId moved_back(ir::ValueId id) {
    if (moved_.contains(id)) return moved_.at(id);
    ir::Value value = at(id);
    if (is_strided(value))
      return moved_[id] =
                 pushed(value, moved_back(value.arguments.front()), is_along_last_axis(formula_, id));
    if (value.primitive == "concat" || value.arguments.empty()) return id;
    // All reductions of a loop have one width.
    if (!value.axes.empty() && follows_cut(formula_, id)) return id;
    for (ir::ValueId& argument : value.arguments) argument = moved_back(argument);
    return moved_[id] = formula_.add(value);
  }

  /// `layout` of a value, applied to what that is a pointwise function of. A row's reduction stays as it is
  /// if the layout `keeps_rows`.
  ir::ValueId pushed(ir::Value layout, ir::ValueId id, bool keeps_rows) {
    ir::Value value = at(id);
    if (!is_variable(formula_, id)) return id;
    if (keeps_rows && value.kind == StoreKind::Reduce && value.axes == ir::Axes{-1}) {
      cuts_rows_ = true;
      return id;
    }
    layout.arguments = {id};
    layout.dtype = value.dtype;
    const ir::ValueId plain = formula_.add(layout);
    if (value.kind != StoreKind::Apply) return plain;
    if (const auto found = pushed_.find({plain, keeps_rows}); found != pushed_.end()) return found->second;

    const std::string shape = shape_expression(formula_, id);
    const bool broadcasts = layout.primitive == "expand" || layout.primitive == "piece";
    for (ir::ValueId& argument : value.arguments) {
      if (!broadcasts && shape_expression(formula_, argument) != shape)
        argument = pushed(expansion_to(shape), argument, true);
      argument = pushed(layout, argument, keeps_rows);
    }
    return pushed_[{plain, keeps_rows}] = formula_.add(value);
  }

  ir::Formula& formula_;
  std::size_t output_;
  std::vector<Store> stores_;
  bool cuts_rows_ = false;
  std::map<ir::ValueId, ir::ValueId> moved_;
  std::map<std::pair<ir::ValueId, bool>, ir::ValueId> pushed_;
};

}  // namespace

std::vector<std::vector<Store>> grouped_stores(ir::Formula& formula) {
  std::vector<Store> stores;
  for (std::size_t output = 0; output < formula.results.size(); ++output)
    std::ranges::move(Placer(formula, output).stores(), std::back_inserter(stores));
  std::ranges::stable_sort(stores, std::greater{},
                           [&](const Store& store) { return loads_of_store(formula, store).size(); });

  // A store that reads nothing but what another reads has a shape that broadcasts to the other's.
  std::vector<std::vector<Store>> groups;
  for (const Store& store : stores) {
    const auto found = std::ranges::find_if(groups, [&](const std::vector<Store>& group) {
      return group.size() < kMostStores && group.front().cuts_rows == store.cuts_rows &&
             std::ranges::includes(loads_of_store(formula, group.front()), loads_of_store(formula, store));
    });
    (found == groups.end() ? groups.emplace_back() : *found).push_back(store);
  }
  for (std::vector<Store>& group : groups) std::ranges::stable_sort(group, {}, &Store::output);
  return groups;
}

}  // namespace opsmith::ascend
