#include "ascend/emit/shapes.h"

#include <algorithm>
#include <map>
#include <set>

#include "ascend/emit/kernel.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

using ValueKind = ir::Value::Kind;

/// The shapes of a Concat's arguments, and its axis.
std::string concat_arguments(const ir::Formula& formula, const ir::Value& concat) {
  Lines shapes;
  for (const ir::ValueId piece : concat.arguments) shapes.push_back(shape_expression(formula, piece));
  return sformat("{{{}}}, {}", join(shapes), ir::to_text(concat.settings.at("axis")));
}

std::string map_shape(const ir::Formula& formula, const ir::Value& view) {
  if (view.primitive == "concat") return sformat("Concatenated({})", concat_arguments(formula, view));
  const std::string source = shape_expression(formula, view.arguments.front());
  if (is_strided(view)) return layout_call(view, source) + ".shape";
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

/// For the shapes that the spec declares.
std::int64_t rank_of(const ir::Formula& formula, ir::ValueId root) {
  std::map<ir::ValueId, std::int64_t> ranks;
  for (const ir::ValueId id : ir::values_needed(formula, {root})) {
    const ir::Value& value = formula.values[id];
    const auto listed = [&](const char* name) {
      const auto* list = std::get_if<ir::Axes>(&value.settings.at(name));
      return list != nullptr ? std::ssize(*list) : 0;
    };
    std::int64_t rank = value.kind == ValueKind::Input ? formula.declared_input(value.input).rank : 0;
    for (const ir::ValueId argument : value.arguments) rank = std::max(rank, ranks.at(argument));
    if (value.primitive == "flatten") rank = 2;
    if (value.primitive == "reshape") rank = listed("shape");
    if (value.primitive == "reshape_like") rank = ranks.at(value.arguments.back());
    if (value.primitive == "expand") rank = std::max(rank, listed("shape"));
    if (value.primitive == "split_axis") ++rank;
    if (value.primitive == "squeeze") rank -= listed("axes");
    if (value.primitive == "unsqueeze") rank += listed("axes");
    ranks[id] = rank;
  }
  return ranks.at(root);
}

/// A pair of a scale and a zero point saves AIE a stream. Here each is read by itself.
std::optional<ir::ValueId> unpaired(const ir::Formula& formula, const ir::Value& value) {
  if (value.primitive != "scale_of" && value.primitive != "zero_of") return std::nullopt;
  if (!formula.applies(value.arguments.front(), "scale_and_zero")) return std::nullopt;
  return formula.values[value.arguments.front()].arguments[value.primitive == "scale_of" ? 0 : 1];
}

/// Adds a value whose arguments have their views outside already.
ir::ValueId add_with_views_outside(ir::Formula& formula, ir::Value value) {
  const auto at = [&](ir::ValueId id) { return formula.values[id]; };
  if (const auto part = unpaired(formula, value)) return *part;
  if (value.primitive == "cast" && !is_float(value.dtype) && at(value.arguments.front()).dtype == value.dtype)
    return value.arguments.front();
  if (value.primitive == "unsqueeze" && at(value.arguments.front()).primitive == "squeeze" &&
      at(value.arguments.front()).settings == value.settings)
    return at(value.arguments.front()).arguments.front();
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

bool is_strided(const ir::Value& value) {
  static const std::set<std::string> strided{"expand", "piece", "slice", "split_part", "transpose"};
  return value.kind == ValueKind::Map && strided.contains(value.primitive);
}

ir::ValueId laid_out(const ir::Formula& formula, ir::ValueId id) {
  while (is_view(formula.values[id]) || is_strided(formula.values[id]))
    id = formula.values[id].arguments.front();
  return id;
}

bool is_variable(const ir::Formula& formula, ir::ValueId id) {
  const std::vector<ir::ValueId> needed = ir::values_needed(formula, {id});
  return std::ranges::any_of(needed,
                             [&](ir::ValueId each) { return formula.values[each].kind == ValueKind::Input; });
}

bool is_along_last_axis(const ir::Formula& formula, ir::ValueId id) {
  const ir::Settings& settings = formula.values[id].settings;
  ir::Axes axes;
  if (settings.contains("axes")) axes = std::get<ir::Axes>(settings.at("axes"));
  if (settings.contains("axis")) axes = {std::get<std::int64_t>(settings.at("axis"))};
  return axes == ir::Axes{-1} || axes == ir::Axes{rank_of(formula, id) - 1};
}

ir::Value expansion_to(const std::string& shape) {
  return {.kind = ValueKind::Map, .primitive = "expand", .settings = {{"shape", shape}}};
}

ir::Value piece_of(const ir::Formula& formula, ir::ValueId concat, std::size_t index) {
  const std::string which = sformat("{}, {}", concat_arguments(formula, formula.values[concat]), index);
  return {.kind = ValueKind::Map, .primitive = "piece", .settings = {{"which", which}}};
}

std::string layout_call(const ir::Value& map, std::string view) {
  const auto setting = [&](const char* name) {
    const ir::Setting& value = map.settings.at(name);
    if (std::holds_alternative<std::string>(value)) return std::get<std::string>(value);
    return std::holds_alternative<ir::Axes>(value) ? list_of(value) : ir::to_text(value);
  };
  if (map.primitive == "expand") return sformat("Expanded({}, {})", view, setting("shape"));
  if (map.primitive == "piece") return sformat("Piece({}, {})", view, setting("which"));
  if (map.primitive == "transpose") return sformat("Transposed({}, {})", view, setting("order"));
  if (map.primitive == "split_part")
    return sformat("EqualPart({}, {}, {}, {})", view, setting("axis"), setting("index"), setting("count"));
  for (std::size_t place = 0; place < std::get<ir::Axes>(map.settings.at("axes")).size(); ++place) {
    Lines numbers;
    for (const char* name : {"axes", "starts", "ends", "steps"}) {
      // The least int64_t has no literal.
      const std::int64_t number = std::max(std::get<ir::Axes>(map.settings.at(name)).at(place), -INT64_MAX);
      numbers.push_back(number == INT64_MAX ? "INT64_MAX" : sformat("{}", number));
    }
    view = sformat("Sliced({}, {})", view, join(numbers));
  }
  return view;
}

std::optional<std::string> view_expression(const ir::Formula& formula, ir::ValueId id) {
  if (formula.values[viewed(formula, id)].kind == ValueKind::Input) return shape_expression(formula, id);
  const ir::Value& map = formula.values[id];
  const bool adds_or_drops_units = map.primitive == "squeeze" || map.primitive == "unsqueeze";
  if (!is_strided(map) && !adds_or_drops_units && map.primitive != "split_axis") return std::nullopt;
  const std::optional<std::string> inner = view_expression(formula, map.arguments.front());
  if (!inner) return std::nullopt;
  if (is_strided(map)) return layout_call(map, *inner);
  if (adds_or_drops_units) return sformat("WithUnitAxes({}, {})", *inner, shape_expression(formula, id));
  return sformat("SplitAxis({}, {}, {})", *inner, ir::to_text(map.settings.at("axis")),
                 ir::to_text(map.settings.at("count")));
}

std::string shape_expression(const ir::Formula& formula, ir::ValueId id) {
  const ir::Value& value = formula.values[id];
  if (value.kind == ValueKind::Input) return sformat("inputs[{}]", value.input);
  if (value.kind == ValueKind::Map) return map_shape(formula, value);
  if (value.kind != ValueKind::Reduce) return broadcast_expression(formula, id);
  return sformat("Reduced({}, {})", shape_expression(formula, value.arguments.front()), list_of(value.axes));
}

Lines name_repeated_shapes(Lines& lines) {
  Lines definitions;
  std::string text = join(lines, "\n");
  // Backwards, so that a call comes after those among its arguments.
  for (std::size_t list = text.rfind("({"); list != std::string::npos; list = text.rfind("({", list - 1)) {
    const std::size_t start = text.find_last_of("\n ({", list - 1) + 1;
    std::size_t end = list + 1;
    for (int depth = 1; depth > 0; ++end) depth += text.at(end) == '(' ? 1 : text[end] == ')' ? -1 : 0;
    const std::string call = text.substr(start, end - start);
    if (text.find(call) == start) continue;
    const std::string name = sformat("shape{}", definitions.size() + 1);
    definitions.push_back(sformat("const Shape {} = {};", name, call));
    for (std::size_t at = text.find(call); at != std::string::npos; at = text.find(call, at))
      text.replace(at, call.size(), name);
    list = text.size();
  }
  lines = split(text, '\n');
  return definitions;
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
