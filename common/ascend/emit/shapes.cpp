#include "ascend/emit/shapes.h"

#include <algorithm>
#include <map>
#include <set>

#include "ascend/emit/kernel.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

using ValueKind = ir::Value::Kind;

std::string view_expression(const ir::Formula& formula, const ir::Value& view) {
  const std::string source = shape_expression(formula, view.arguments.front());
  const auto setting = [&](const std::string& name) { return ir::to_text(view.settings.at(name)); };
  if (view.primitive == "reshape_like") return shape_expression(formula, view.arguments.back());
  if (view.primitive == "flatten") return sformat("Flattened({}, {})", source, setting("axis"));
  if (view.primitive == "split_axis")
    return sformat("SplitAxis({}, {}, {})", source, setting("axis"), setting("count"));
  if (view.primitive == "reshape")
    return sformat("Reshaped({}, {})", source, list_of(view.settings.at("shape")));
  return sformat("{}d({}, {})", camel_case(view.primitive), source, list_of(view.settings.at("axes")));
}

/// That of the shape which the arguments of a pointwise value broadcast to.
std::string broadcast_expression(const ir::Formula& formula, ir::ValueId pointwise) {
  std::vector<ir::ValueId> shaping;
  for (const ir::ValueId id : ir::values_needed(formula, {pointwise})) {
    const ValueKind kind = formula.values[id].kind;
    if (kind == ValueKind::Input || kind == ValueKind::Map || kind == ValueKind::Reduce)
      shaping.push_back(id);
  }
  std::set<std::string> shapes;
  for (const ir::ValueId id : ir::values_needed(formula, {pointwise}, shaping)) {
    if (std::ranges::count(shaping, id) == 0) continue;
    // A reduction adds nothing to the shape of what it reduces, which comes earlier.
    const ir::Value& value = formula.values[id];
    if (value.kind != ValueKind::Reduce ||
        !shapes.contains(shape_expression(formula, value.arguments.front())))
      shapes.insert(shape_expression(formula, id));
  }
  if (shapes.empty()) return "Shape{}";
  return shapes.size() == 1 ? *shapes.begin() : sformat("Broadcast({{{}}})", join(shapes));
}

bool is_variable(const ir::Formula& formula, ir::ValueId id) {
  const std::vector<ir::ValueId> needed = ir::values_needed(formula, {id});
  return std::ranges::any_of(needed,
                             [&](ir::ValueId each) { return formula.values[each].kind == ValueKind::Input; });
}

/// Adds a value whose arguments have their views outside already.
ir::ValueId add_with_views_outside(ir::Formula& formula, ir::Value value) {
  const auto at = [&](ir::ValueId id) { return formula.values[id]; };
  if (value.primitive == "unsqueeze" && at(value.arguments.front()).kind == ValueKind::Apply) {
    const ir::Axes& axes = std::get<ir::Axes>(value.settings.at("axes"));
    // Only axes at the end mean the same for operands of all ranks.
    if (axes.front() != -std::ssize(axes)) return formula.add(value);
    ir::Value function = at(value.arguments.front());
    for (ir::ValueId& argument : function.arguments) {
      value.arguments = {argument};
      value.dtype = at(argument).dtype;
      if (is_variable(formula, argument)) argument = add_with_views_outside(formula, value);
    }
    return formula.add(function);
  }
  if (value.kind != ValueKind::Apply) return formula.add(value);

  ir::Value inner = value;
  std::optional<ir::Value> squeeze;
  for (ir::ValueId& argument : inner.arguments) {
    if (!is_variable(formula, argument)) continue;
    if (at(argument).primitive != "squeeze" || (squeeze && squeeze->settings != at(argument).settings))
      return formula.add(value);
    squeeze = at(argument);
    argument = squeeze->arguments.front();
  }
  if (!squeeze) return formula.add(value);
  squeeze->arguments = {formula.add(inner)};
  squeeze->dtype = value.dtype;
  return formula.add(*squeeze);
}

}  // namespace

bool is_view(const ir::Value& value) {
  static const std::set<std::string> views{"flatten",    "reshape", "reshape_like",
                                           "split_axis", "squeeze", "unsqueeze"};
  return value.kind == ValueKind::Map && views.contains(value.primitive);
}

ir::ValueId viewed(const ir::Formula& formula, ir::ValueId id) {
  while (is_view(formula.values[id])) id = formula.values[id].arguments.front();
  return id;
}

std::string shape_expression(const ir::Formula& formula, ir::ValueId id) {
  const ir::Value& value = formula.values[id];
  if (value.kind == ValueKind::Input) return sformat("inputs[{}]", value.input);
  if (value.kind == ValueKind::Map) return view_expression(formula, value);
  if (value.kind != ValueKind::Reduce) return broadcast_expression(formula, id);
  return sformat("Reduced({}, {})", shape_expression(formula, value.arguments.front()), list_of(value.axes));
}

ir::Formula with_views_outside(ir::Formula formula) {
  std::map<ir::ValueId, ir::ValueId> renewed;
  for (const ir::ValueId old : ir::values_needed(formula, formula.results)) {
    ir::Value value = formula.values[old];
    for (ir::ValueId& argument : value.arguments) argument = renewed.at(argument);
    renewed[old] = add_with_views_outside(formula, value);
  }
  for (ir::ValueId& result : formula.results) result = renewed.at(result);
  return formula;
}

}  // namespace opsmith::ascend
