#include "ir/formula.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "ir/primitives.h"

namespace opsmith::ir {
namespace {

/// A longer expression gets a name and a line of its own.
constexpr std::size_t kLongestExpression = 60;

struct Expression {
  std::string text;
  bool needs_brackets = false;
};

std::string float_text(double number) {
  if (!std::isfinite(number)) return sformat("float(\"{}\")", number);
  const std::string digits = sformat("{}", number);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0" : "");
}

/// What a call shows after its arguments.
std::vector<std::string> details_of(const Value& value) {
  std::vector<std::string> details = value.variant;
  if (value.primitive == "cast") details.emplace_back(name_of(value.dtype));
  if (!value.axes.empty()) details.push_back(sformat("axes=[{}]", join(value.axes)));
  for (const auto& [name, setting] : value.settings) details.push_back(name + "=" + to_text(setting));
  if (value.body) details.push_back(sformat("{{{}}}", join(to_lines(*value.body), "; ")));
  return details;
}

Expression expression_of(const Formula& formula, const Value& value,
                         const std::map<ValueId, Expression>& known) {
  if (value.kind == Value::Kind::Input) return {formula.inputs[value.input]};
  if (value.kind == Value::Kind::Constant)
    return {is_float(value.dtype) ? sformat("{}", value.number) : sformat("{}", value.integer)};
  const std::string_view symbol =
      value.kind == Value::Kind::Apply ? find_primitive(value.primitive).symbol : std::string_view();
  std::vector<std::string> arguments;
  for (const ValueId id : value.arguments) {
    const Expression& argument = known.at(id);
    arguments.push_back(argument.needs_brackets && !symbol.empty() ? sformat("({})", argument.text)
                                                                   : argument.text);
  }
  for (const std::string& detail : details_of(value)) arguments.push_back(detail);
  if (symbol.empty()) return {sformat("{}({})", value.primitive, join(arguments))};
  if (arguments.size() == 1) return {sformat("{}{}", symbol, arguments.front()), true};
  return {join(arguments, sformat(" {} ", symbol)), true};
}

}  // namespace

ValueId Formula::add(Value value) {
  const std::string key =
      sformat("{} {} {} {:a} {} {} {} {}", static_cast<int>(value.kind), name_of(value.dtype), value.input,
              value.number, value.integer, value.primitive, join(value.arguments), join(details_of(value)));
  const auto [entry, is_new] = known_.emplace(key, std::ssize(values));
  if (is_new) values.push_back(std::move(value));
  return entry->second;
}

ValueId Formula::input(int position, DType dtype) {
  return add({.kind = Value::Kind::Input, .dtype = dtype, .input = position});
}

ValueId Formula::constant(float number) {
  return add({.kind = Value::Kind::Constant, .number = number});
}

ValueId Formula::integer(std::int64_t number, DType dtype) {
  return add({.kind = Value::Kind::Constant, .dtype = dtype, .integer = number});
}

ValueId Formula::apply(std::string_view primitive, std::vector<ValueId> arguments) {
  const Gives gives = find_primitive(primitive).gives;
  DType dtype = values[gives == Gives::Last ? arguments.back() : arguments.front()].dtype;
  if (is_float(dtype)) dtype = DType::Float32;
  if (gives == Gives::Short) dtype = DType::Int16;
  return add({.kind = Value::Kind::Apply,
              .dtype = gives == Gives::Truth ? DType::Bool : dtype,
              .primitive = std::string(primitive),
              .arguments = std::move(arguments)});
}

ValueId Formula::cast(ValueId id, DType dtype) {
  const DType from = values[id].dtype;
  if (from == dtype || (is_float(from) && dtype == DType::Float32)) return id;
  return add({.kind = Value::Kind::Apply, .dtype = dtype, .primitive = "cast", .arguments = {id}});
}

DeclaredInput Formula::declared_input(int position) const {
  return position < std::ssize(declared_inputs) ? declared_inputs[position] : DeclaredInput{};
}

bool Formula::is_constant(ValueId id, float number) const {
  const Value& value = values[id];
  return value.kind == Value::Kind::Constant && is_float(value.dtype) && value.number == number;
}

bool Formula::applies(ValueId id, std::string_view primitive) const {
  return values[id].kind == Value::Kind::Apply && values[id].primitive == primitive;
}

bool Formula::is_pointwise() const {
  return std::ranges::all_of(values, [](const Value& value) { return value.kind <= Value::Kind::Apply; });
}

std::string to_text(const Setting& setting) {
  if (const auto* integer = std::get_if<std::int64_t>(&setting)) return sformat("{}", *integer);
  if (const auto* number = std::get_if<double>(&setting)) return float_text(*number);
  if (const auto* word = std::get_if<std::string>(&setting)) return quote(*word);
  if (const auto* integers = std::get_if<Axes>(&setting)) return sformat("[{}]", join(*integers));
  std::vector<std::string> numbers;
  for (const double number : std::get<std::vector<double>>(setting)) numbers.push_back(float_text(number));
  return sformat("[{}]", join(numbers));
}

std::vector<ValueId> values_needed(const Formula& formula, const std::vector<ValueId>& roots,
                                   const std::vector<ValueId>& given) {
  std::vector<bool> is_needed(formula.values.size());
  for (const ValueId root : roots) is_needed[root] = true;
  std::vector<ValueId> needed;
  for (ValueId id = std::ssize(formula.values) - 1; id >= 0; --id) {
    if (!is_needed[id]) continue;
    needed.push_back(id);
    if (std::ranges::find(given, id) != given.end()) continue;
    for (const ValueId argument : formula.values[id].arguments) is_needed[argument] = true;
  }
  std::ranges::reverse(needed);
  return needed;
}

bool is_light_function(const Formula& formula, ValueId source, ValueId factor) {
  constexpr int kMostSteps = 3;
  static const std::set<std::string> light{"abs", "add", "cast", "max", "min", "mul", "neg", "relu", "sub"};
  int steps = 0;
  for (const ValueId id : values_needed(formula, {factor}, {source})) {
    const Value& value = formula.values[id];
    if (id == source || value.kind == Value::Kind::Constant) continue;
    if (!light.contains(value.primitive) || ++steps > kMostSteps) return false;
  }
  return true;
}

std::vector<ValueId> quantizers_of(const Formula& formula) {
  std::vector<ValueId> ids = values_needed(formula, formula.results);
  std::erase_if(ids, [&](ValueId id) {
    return !formula.applies(id, "quantize") && formula.values[id].primitive != "block_format";
  });
  return ids;
}

std::vector<std::string> to_lines(const Formula& formula) {
  const std::vector<ValueId> needed = values_needed(formula, formula.results);
  std::map<ValueId, int> uses;
  for (const ValueId id : needed) {
    for (const ValueId argument : formula.values[id].arguments) ++uses[argument];
  }

  std::vector<std::string> lines;
  std::map<ValueId, Expression> known;
  for (const ValueId id : needed) {
    const Value& value = formula.values[id];
    Expression& expression = known[id] = expression_of(formula, value, known);
    const bool is_unwieldy = uses[id] > 1 || (uses[id] == 1 && expression.text.size() > kLongestExpression);
    if (value.arguments.empty() || !is_unwieldy) continue;
    const std::string name = unused_name(formula, sformat("t{}", lines.size() + 1));
    lines.push_back(sformat("{} = {}", name, expression.text));
    expression = {name};
  }
  for (std::size_t index = 0; index < formula.results.size(); ++index) {
    lines.push_back(sformat("{} = {}", formula.outputs[index], known.at(formula.results[index]).text));
  }
  return lines;
}

std::string unused_name(const Formula& formula, std::string wanted) {
  while (std::ranges::count(formula.inputs, wanted) + std::ranges::count(formula.outputs, wanted) > 0)
    wanted += '_';
  return wanted;
}

}  // namespace opsmith::ir
