#include "ascend/emit/lanes.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "base/text.h"

namespace opsmith::ascend {
namespace {

std::optional<float> worked_out(const LaneValue& call, float a, float b) {
  if (call.name == "Add") return a + b;
  if (call.name == "Sub") return a - b;
  if (call.name == "Mul") return a * b;
  if (call.name == "Div") return a / b;
  if (call.name == "Abs") return std::abs(a);
  if (call.mode == "CAST_FLOOR") return std::floor(a);
  return std::nullopt;
}

bool compares(float a, std::string_view mode, float b) {
  return mode == "LT" ? a < b : mode == "GT" ? a > b : mode == "GE" ? a >= b : (mode == "EQ") == (a == b);
}

}  // namespace

Lanes Lanes::number(float constant) const {
  return add_value(*program, {.number = constant});
}

Lanes add_value(LaneProgram& program, LaneValue value) {
  using Kind = LaneValue::Kind;
  const auto all_are = [&](auto holds) {
    return std::ranges::all_of(value.arguments,
                               [&](LaneId id) { return std::invoke(holds, program.values[id]); });
  };
  if (value.kind == Kind::Call && all_are(&LaneValue::is_number)) {
    const float first = program.values[value.arguments.front()].number;
    if (const auto number = worked_out(value, first, program.values[value.arguments.back()].number))
      return add_value(program, {.number = *number});
  }
  value.is_uniform = value.kind == Kind::Call ? all_are(&LaneValue::is_uniform)
                                              : value.kind == Kind::Scalar || value.kind == Kind::Reduction;
  value.varies_by_row = value.kind == Kind::Reduction || std::ranges::any_of(value.arguments, [&](LaneId id) {
                          return program.values[id].varies_by_row;
                        });
  const std::string key = sformat("{} {} {} {:a} {}", static_cast<int>(value.kind), value.name, value.mode,
                                  value.number, join(value.arguments));
  const auto [entry, is_new] = program.known.emplace(key, std::ssize(program.values));
  if (is_new) program.values.push_back(std::move(value));
  return {&program, entry->second};
}

Lanes api(std::string_view name, const std::vector<Lanes>& arguments, std::string_view mode) {
  LaneValue call{.kind = LaneValue::Kind::Call, .name = std::string(name), .mode = std::string(mode)};
  for (const Lanes& argument : arguments) call.arguments.push_back(argument.id);
  return add_value(*arguments.front().program, call);
}

Lanes select(Lanes a, std::string_view mode, Lanes b, Lanes x, Lanes y) {
  if (x.id == y.id) return x;
  if (a.value().is_number() && b.value().is_number())
    return compares(a.value().number, mode, b.value().number) ? x : y;
  return api("Select", {a, b, x, y}, mode);
}
Lanes select(Lanes a, std::string_view mode, float b, Lanes x, Lanes y) {
  return select(a, mode, a.number(b), x, y);
}

Lanes operator+(Lanes a, Lanes b) {
  return api("Add", {a, b});
}
Lanes operator-(Lanes a, Lanes b) {
  // The API adds a scalar, but subtracts none.
  const bool is_scalar =
      b.value().is_number() || (b.value().is_uniform && !b.value().varies_by_row && !a.value().is_uniform);
  return is_scalar ? a + -b : api("Sub", {a, b});
}
Lanes operator*(Lanes a, Lanes b) {
  return api("Mul", {a, b});
}
Lanes operator/(Lanes a, Lanes b) {
  return api("Div", {a, b});
}
Lanes operator-(Lanes x) {
  return x * -1.0F;
}
Lanes operator+(Lanes a, float b) {
  return a + a.number(b);
}
Lanes operator*(Lanes a, float b) {
  return a * a.number(b);
}
Lanes operator-(float a, Lanes b) {
  return -b + a;
}
Lanes operator/(float a, Lanes b) {
  return b.number(a) / b;
}

}  // namespace opsmith::ascend
