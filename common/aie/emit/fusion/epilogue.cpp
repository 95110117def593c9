#include "aie/emit/fusion/epilogue.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>

#include "aie/emit/fusion/fusion.h"
#include "ir/maps.h"

namespace opsmith::aie::fusion {
namespace {

/// Zero points count too.
constexpr std::size_t kMostExtras = 8;
constexpr std::int64_t kSumBytes = 4;

/// How many of a value's last axes are known to have one element.
int unit_axes(const Formula& formula, ValueId id) {
  const Value& value = formula.values[id];
  if (value.kind == Value::Kind::Input) return formula.declared_input(value.input).unit_axes;
  if (value.kind <= Value::Kind::Apply) {
    int fewest = kAnyAxes;
    for (const ValueId argument : value.arguments) fewest = std::min(fewest, unit_axes(formula, argument));
    return fewest;
  }
  if (value.primitive != "unsqueeze" && value.primitive != "reshape") return 0;
  const Axes& list = std::get<Axes>(value.settings.begin()->second);
  const auto is_unit = [&](int place) {
    if (value.primitive == "unsqueeze") return std::ranges::count(list, -1 - place) > 0;
    return place < std::ssize(list) && list.rbegin()[place] == 1;
  };
  int count = 0;
  while (is_unit(count)) ++count;
  return count;
}

class EpilogueFinder {
 public:
  explicit EpilogueFinder(const Formula& formula)
      : formula_(formula), needed_(values_needed(formula, formula.results)) {}

  std::map<ValueId, Epilogue> found() {
    // Of two products that are added, the later takes the earlier as an extra.
    for (const ValueId id : needed_ | std::views::reverse) {
      if (contracts(formula_.values[id])) extend(id);
    }
    return found_;
  }

 private:
  /// Takes the longest epilogue of the product, if it has one.
  void extend(ValueId product) {
    std::set<ValueId> inside{product};
    std::set<ValueId> beyond;
    std::optional<std::pair<ValueId, Epilogue>> longest;
    for (const ValueId id : needed_) {
      const Value& value = formula_.values[id];
      const auto reads = [&](const std::set<ValueId>& values) {
        return std::ranges::any_of(value.arguments, [&](ValueId each) { return values.contains(each); });
      };
      if (!reads(inside) && !reads(beyond)) continue;
      const bool joins = value.kind == Value::Kind::Apply && !reads(beyond) && !taken_.contains(id);
      (joins ? inside : beyond).insert(id);
      if (!joins) continue;
      if (const auto epilogue = ending_in(id, product, inside)) longest = {id, *epilogue};
    }
    if (!longest) return;
    found_.insert(*longest);
    taken_.insert(longest->second.values.begin(), longest->second.values.end());
  }

  [[nodiscard]] std::optional<Epilogue> ending_in(ValueId end, ValueId product,
                                                  const std::set<ValueId>& inside) const {
    const std::vector<ValueId> elsewhere = values_needed(formula_, formula_.results, {end});
    if (std::ranges::count(elsewhere, product) > 0 || size_of(formula_.values[end].dtype) > kSumBytes)
      return {};
    Epilogue epilogue{product};
    for (const ValueId id : values_needed(formula_, {end}, {product})) {
      if (id == product || !inside.contains(id)) continue;
      epilogue.values.push_back(id);
      for (const ValueId argument : formula_.values[id].arguments) {
        if (!inside.contains(argument)) add_extra(epilogue, argument);
      }
    }
    const Value& map = formula_.values[product];
    const bool fits = map.arguments.size() - 2 + epilogue.extras.size() <= kMostExtras &&
                      std::ranges::all_of(epilogue.extras, [&](ValueId id) { return can_travel(id, map); });
    return fits ? std::optional(epilogue) : std::nullopt;
  }

  /// All but a cast is computed once, in a step of its own, as an extra is mostly far smaller than the
  /// result.
  void add_extra(Epilogue& epilogue, ValueId id) const {
    const auto is_constant = [&](ValueId each) {
      const Value::Kind kind = formula_.values[each].kind;
      return kind == Value::Kind::Constant || kind == Value::Kind::Apply;
    };
    if (std::ranges::all_of(values_needed(formula_, {id}), is_constant)) return;
    const auto is_product = [&](ValueId each) { return contracts(formula_.values[each]); };
    while (formula_.applies(id, "cast") && std::ranges::none_of(values_needed(formula_, {id}), is_product))
      id = formula_.values[id].arguments.front();
    if (std::ranges::count(epilogue.extras, id) == 0) epilogue.extras.push_back(id);
  }

  /// An extra shares a port with the right factor. A convolution's has one value for each channel.
  [[nodiscard]] bool can_travel(ValueId extra, const Value& map) const {
    const std::int64_t bytes = size_of(exact_storage(formula_, extra));
    if (bytes > kSumBytes || (is_float(map.dtype) && bytes == 1)) return false;
    // The one sum of two vectors would be computed again for each element of an extra.
    const auto is_vector = [&](ValueId id) {
      const Value& factor = formula_.values[id];
      return factor.kind == Value::Kind::Input && formula_.declared_input(factor.input).rank == 1;
    };
    if (is_vector(map.arguments[0]) && is_vector(map.arguments[1])) return false;
    // Records of codes leave no room for blocks that differ by row.
    const auto is_row = [&](ValueId id) {
      const Value& value = formula_.values[id];
      return value.kind <= Value::Kind::Apply &&
             (value.kind != Value::Kind::Input || formula_.declared_input(value.input).rank <= 1);
    };
    if (map.primitive == "packed_matmul")
      return std::ranges::all_of(values_needed(formula_, {extra}), is_row);
    const auto kernel = map.settings.find("kernel");
    return kernel == map.settings.end() ||
           unit_axes(formula_, extra) >= std::ssize(std::get<Axes>(kernel->second));
  }

  const Formula& formula_;
  std::vector<ValueId> needed_;
  std::set<ValueId> taken_;
  std::map<ValueId, Epilogue> found_;
};

}  // namespace

std::map<ValueId, Epilogue> find_epilogues(const Formula& formula) {
  return EpilogueFinder(formula).found();
}

}  // namespace opsmith::aie::fusion
