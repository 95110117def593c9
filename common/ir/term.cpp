#include "ir/term.h"

#include <algorithm>
#include <numeric>

#include "ir/maps.h"
#include "ir/simplify.h"

namespace opsmith::ir {
namespace {

std::vector<ValueId> ids_of(const Terms& terms) {
  std::vector<ValueId> ids;
  for (const Term& term : terms) ids.push_back(term.id);
  return ids;
}

DType computed_dtype(Term x) {
  return is_float(x.dtype()) ? DType::Float32 : x.dtype();
}

}  // namespace

Term Term::number(double value) const {
  return {formula, is_float(dtype()) ? formula->constant(static_cast<float>(value))
                                     : formula->integer(static_cast<std::int64_t>(value), dtype())};
}

Term call(std::string_view primitive, const Terms& arguments) {
  Formula* formula = arguments.front().formula;
  return {formula, apply_simplified(*formula, primitive, ids_of(arguments))};
}

Term cast(Term x, DType dtype) {
  return {x.formula, cast_simplified(*x.formula, x.id, dtype)};
}

Term operator-(Term x) {
  return call("neg", {x});
}
Term operator+(Term a, Term b) {
  return call("add", {a, b});
}
Term operator-(Term a, Term b) {
  return call("sub", {a, b});
}
Term operator*(Term a, Term b) {
  return call("mul", {a, b});
}
Term operator/(Term a, Term b) {
  return call("div", {a, b});
}
Term operator+(Term a, double b) {
  return a + a.number(b);
}
Term operator-(Term a, double b) {
  return a - a.number(b);
}
Term operator-(double a, Term b) {
  return b.number(a) - b;
}
Term operator*(double a, Term b) {
  return b.number(a) * b;
}

Term reduce(std::string_view reduction, Term x, Axes axes) {
  const bool counts = reduction == "count";
  if (axes.empty()) return counts ? Term{x.formula, x.formula->constant(1)} : x;
  std::ranges::sort(axes);
  return {x.formula, x.formula->add({.kind = Value::Kind::Reduce,
                                     .dtype = counts ? DType::Float32 : computed_dtype(x),
                                     .primitive = std::string(reduction),
                                     .arguments = {x.id},
                                     .axes = std::move(axes)})};
}

Term mean(Term x, const Axes& axes) {
  const Term sum = reduce("sum", x, axes);
  return sum / cast(reduce("count", x, axes), computed_dtype(x));
}

Term position(Term x, std::int64_t axis) {
  return {x.formula, x.formula->add({.kind = Value::Kind::Position,
                                     .dtype = DType::Int32,
                                     .primitive = "position",
                                     .arguments = {x.id},
                                     .axes = {axis}})};
}

Term map(std::string_view name, const Terms& arguments, Settings settings, std::vector<std::string> variant,
         std::optional<DType> dtype) {
  const Term first = arguments.front();
  const bool computes = find_map(name).handling >= Handling::Computes;
  first.formula->is_rank_free = false;
  return {first.formula,
          first.formula->add({.kind = Value::Kind::Map,
                              .dtype = dtype.value_or(computes ? computed_dtype(first) : first.dtype()),
                              .primitive = std::string(name),
                              .arguments = ids_of(arguments),
                              .settings = std::move(settings),
                              .variant = std::move(variant)})};
}

Term slice(Term x, std::int64_t axis, std::int64_t start, std::int64_t end, std::int64_t step) {
  return map("slice", {x},
             {{"axes", Axes{axis}}, {"starts", Axes{start}}, {"ends", Axes{end}}, {"steps", Axes{step}}});
}

Term gather(Term data, Term indices, std::int64_t axis) {
  return map("take", {data, indices}, {{"axis", axis}});
}

Term one_of(Term x, std::int64_t axis, std::int64_t place) {
  return slice(x, axis, place, place == -1 ? kToTheEnd : place + 1);
}

Term counting(Term like, Settings length, std::int64_t trailing) {
  length["trailing"] = trailing;
  return map("iota", {like}, length, {}, DType::Int32);
}

Term matmul(Term left, Term right) {
  return map("matmul", {left, right});
}

Term squeeze(Term x, const Axes& axes) {
  if (axes.empty()) return x;
  const bool was_rank_free = x.formula->is_rank_free;
  const Term squeezed = map("squeeze", {x}, {{"axes", axes}});
  x.formula->is_rank_free = was_rank_free;
  return squeezed;
}

Term unsqueeze(Term x, std::int64_t trailing_axes) {
  if (trailing_axes == 0 || x.formula->values[x.id].kind == Value::Kind::Constant) return x;
  Axes axes(trailing_axes);
  std::iota(axes.begin(), axes.end(), -trailing_axes);
  return map("unsqueeze", {x}, {{"axes", axes}});
}

Term with_axes(Term x, const Axes& axes) {
  return map("unsqueeze", {x}, {{"axes", axes}});
}

}  // namespace opsmith::ir
