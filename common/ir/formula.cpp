#include "ir/formula.h"

#include <algorithm>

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

Expression expression_of(const Formula& formula, const Value& value,
                         const std::map<ValueId, Expression>& known) {
  if (value.kind == Value::Kind::Input) return {formula.inputs[value.input]};
  if (value.kind == Value::Kind::Constant) return {sformat("{}", value.number)};
  const std::string_view symbol = find_primitive(value.primitive).symbol;
  std::vector<std::string> arguments;
  for (const ValueId id : value.arguments) {
    const Expression& argument = known.at(id);
    arguments.push_back(argument.needs_brackets && !symbol.empty() ? sformat("({})", argument.text)
                                                                   : argument.text);
  }
  if (symbol.empty()) return {sformat("{}({})", value.primitive, join(arguments))};
  if (arguments.size() == 1) return {sformat("{}{}", symbol, arguments.front()), true};
  return {join(arguments, sformat(" {} ", symbol)), true};
}

}  // namespace

ValueId Formula::intern(Value value) {
  const std::string key = sformat("{} {} {:a} {} {}", static_cast<int>(value.kind), value.input, value.number,
                                  value.primitive, join(value.arguments));
  const auto [entry, is_new] = known_.emplace(key, std::ssize(values));
  if (is_new) values.push_back(std::move(value));
  return entry->second;
}

ValueId Formula::input(int position) {
  return intern({.kind = Value::Kind::Input, .input = position});
}

ValueId Formula::constant(float number) {
  return intern({.kind = Value::Kind::Constant, .number = number});
}

ValueId Formula::apply(std::string_view primitive, std::vector<ValueId> arguments) {
  return intern(
      {.kind = Value::Kind::Apply, .primitive = std::string(primitive), .arguments = std::move(arguments)});
}

bool Formula::is_constant(ValueId id, float number) const {
  return values[id].kind == Value::Kind::Constant && values[id].number == number;
}

bool Formula::applies(ValueId id, std::string_view primitive) const {
  return values[id].primitive == primitive;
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
    if (value.kind != Value::Kind::Apply || !is_unwieldy) continue;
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
