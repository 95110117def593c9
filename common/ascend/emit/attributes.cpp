#include "ascend/emit/attributes.h"

#include <algorithm>
#include <set>

#include "ascend/emit/shapes.h"
#include "base/letter_case.h"

namespace opsmith::ascend {
namespace {

/// A larger constant under a root is part of the function, as in sqrt(x * x + 1).
constexpr float kLargestEps = 1e-2F;

std::vector<ir::ValueId> readers_of(const ir::Formula& formula, ir::ValueId id) {
  std::vector<ir::ValueId> readers = ir::values_needed(formula, formula.results);
  std::erase_if(
      readers, [&](ir::ValueId each) { return std::ranges::count(formula.values[each].arguments, id) == 0; });
  return readers;
}

std::optional<float> eps_in(const ir::Formula& formula) {
  const auto is_root = [&](ir::ValueId id) {
    return formula.applies(id, "sqrt") || formula.applies(id, "rsqrt");
  };
  const auto is_sum_under_root = [&](ir::ValueId id) {
    return formula.applies(id, "add") && std::ranges::any_of(readers_of(formula, id), is_root);
  };
  std::vector<ir::ValueId> constants = ir::values_needed(formula, formula.results);
  std::erase_if(constants,
                [&](ir::ValueId id) { return formula.values[id].kind != ir::Value::Kind::Constant; });
  std::set<float> found;
  std::set<float> others;
  for (const ir::ValueId id : constants) {
    const float number = formula.values[id].number;
    const bool is_eps = number > 0 && number <= kLargestEps &&
                        std::ranges::all_of(readers_of(formula, id), is_sum_under_root);
    (is_eps ? found : others).insert(number);
  }
  if (found.size() != 1 || others.contains(*found.begin())) return std::nullopt;
  return *found.begin();
}

std::optional<std::int64_t> only_axis_of(const ir::Formula& formula) {
  std::set<ir::Axes> found;
  for (const ir::ValueId id : ir::values_needed(formula, formula.results)) {
    const ir::Value& value = formula.values[id];
    if (value.kind != ir::Value::Kind::Map) {
      if (!value.axes.empty()) found.insert(value.axes);
    } else if (value.primitive == "top_k" || value.primitive == "take_along") {
      found.insert({std::get<std::int64_t>(value.settings.at("axis"))});
    } else if (value.primitive == "squeeze" && readers_of(formula, id).empty()) {
      found.insert(std::get<ir::Axes>(value.settings.at("axes")));
    } else {
      return std::nullopt;
    }
  }
  if (formula.inputs.size() != 1 || found.size() != 1 || found.begin()->size() != 1) return std::nullopt;
  return found.begin()->front();
}

}  // namespace

RunTimeAttributes run_time_attributes(const ir::Formula& formula) {
  const auto is_free = [&](std::string_view name) {
    return std::ranges::none_of(formula.inputs,
                                [&](const std::string& input) { return lower_case(input) == name; });
  };
  RunTimeAttributes attributes;
  for (const ir::ValueId id : ir::values_needed(formula, formula.results)) {
    if (formula.values[id].primitive == "top_k" && is_free("k"))
      attributes.k = std::get<std::int64_t>(formula.values[id].settings.at("k"));
  }
  if (is_free("eps")) attributes.eps = eps_in(formula);
  if (is_free("dim")) attributes.dim = only_axis_of(with_views_outside(formula));
  attributes.default_dim = attributes.dim.value_or(0);
  return attributes;
}

}  // namespace opsmith::ascend
