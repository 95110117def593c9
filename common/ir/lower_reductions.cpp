// The operators that reduce axes to values or indices.

#include <limits>

#include "base/text.h"
#include "graph/op_traits.h"
#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

using Reducer = std::function<Term(Term, const Axes&)>;

Term sum_of(Term x, const Axes& axes) {
  return reduce("sum", x, axes);
}

Term largest_of(Term x, const Axes& axes) {
  return reduce("max", x, axes);
}

/// A function that only floats have, of a float or an integer.
Term in_floats(std::string_view primitive, Term x) {
  return cast(call(primitive, {cast(x, DType::Float32)}), x.dtype());
}

Term log_sum_exp(Term operand, const Axes& axes) {
  const Term x = cast(operand, DType::Float32);
  // Taking the largest out keeps the exponentials in range, unless that is infinite.
  const Term largest = largest_of(x, axes);
  const Term is_finite =
      call("less", {call("abs", {largest}), x.number(std::numeric_limits<double>::infinity())});
  const Term shift = call("where", {is_finite, largest, x.number(0)});
  const Term result = call("log", {sum_of(call("exp", {x - shift}), axes)}) + shift;
  return is_float(operand.dtype()) ? result : cast(result, operand.dtype());
}

Axes reduced_axes(const Lowering& node) {
  if (node.has_operand(1)) throw node.refusal("whose axes are not constant");
  Axes axes = node.listed_axes();
  if (axes.empty() && node.integer("noop_with_empty_axes") == 0) return axes_from(-node.rank());
  return axes;
}

Term kept_or_dropped(const Lowering& node, Term reduced, const Axes& axes) {
  return node.integer("keepdims") != 0 ? reduced : squeeze(reduced, axes);
}

Rule reduce_rule(const Reducer& reducer) {
  return [reducer](const Lowering& node) {
    const Axes axes = reduced_axes(node);
    return Terms{kept_or_dropped(node, reducer(node.operand(), axes), axes)};
  };
}

/// The index of the "max" or "min" along an axis, which stays. A NaN is the extreme of both.
Term index_of_extreme(std::string_view extreme, Term x, std::int64_t axis, bool takes_last) {
  Term is_extreme = call("equal", {x, reduce(extreme, x, {axis})});
  if (is_float(x.dtype())) is_extreme = call("logical_or", {is_extreme, call("is_nan", {x})});
  const Term index = position(x, axis);
  const Term never_taken = index.number(takes_last ? -1 : std::numeric_limits<std::int32_t>::max());
  return reduce(takes_last ? "max" : "min", call("where", {is_extreme, index, never_taken}), {axis});
}

Rule arg_rule(std::string_view extreme) {
  return [extreme](const Lowering& node) {
    const std::int64_t axis = node.from_end(node.integer("axis"));
    const Term index =
        index_of_extreme(extreme, node.operand(), axis, node.integer("select_last_index") != 0);
    return Terms{kept_or_dropped(node, cast(index, DType::Int64), {axis})};
  };
}

Terms lower_hardmax(const Lowering& node) {
  const auto one_hot = [](Term x, std::int64_t axis) {
    const Term is_first = call("equal", {position(x, axis), index_of_extreme("max", x, axis, false)});
    return cast(is_first, DType::Float32);
  };
  const Term x = node.operand();
  const std::int64_t axis = node.from_end(node.integer("axis"));
  if (!node.has("flatten")) return {one_hot(x, axis)};
  return {map("reshape_like", {one_hot(map("flatten", {x}, {{"axis", axis}}), -1), x})};
}

Rule cumulative_rule(std::string_view name) {
  return [name](const Lowering& node) {
    const Term x = node.operand();
    const std::string total(is_float(x.dtype()) ? "float" : name_of(x.dtype()));
    return Terms{map(name, {x},
                     {{"axis", node.from_end(node.constant_integers(1).at(0))},
                      {"exclusive", node.integer("exclusive")},
                      {"reverse", node.integer("reverse")},
                      {"total", total}})};
  };
}

Terms lower_top_k(const Lowering& node) {
  // A core keeps k candidates, each a key and an index, and as many results.
  constexpr std::int64_t kMostKeyBytes = 4096;
  const Term x = node.operand();
  const std::int64_t key_bytes = !is_float(x.dtype()) && size_of(x.dtype()) == 8 ? 8 : 4;
  const std::int64_t k = node.integer("k");
  if (k * key_bytes > kMostKeyBytes)
    throw node.refusal(sformat("with a k above {}", kMostKeyBytes / key_bytes));
  const std::int64_t axis = node.from_end(node.integer("axis"));
  const Term indices =
      map("top_k", {x},
          {{"axis", axis}, {"k", k}, {"largest", node.integer("largest")}, {"key_bytes", key_bytes}}, {},
          DType::Int32);
  return {map("take_along", {x, indices}, {{"axis", axis}}), cast(indices, DType::Int64)};
}

Rule global_pool_rule(const Reducer& reducer) {
  return
      [reducer](const Lowering& node) { return Terms{reducer(node.operand(), axes_from(2 - node.rank()))}; };
}

Terms lower_global_average_pool(const Lowering& node) {
  const Axes axes = axes_from(2 - node.rank());
  if (axes.empty() || !node.reaches(graph::quantizes_floats)) return {mean(node.operand(), axes)};
  return sum_of_taps(node, "average_pool", {{"kernel", Axes(axes.size(), 0)}}, "mlas");
}

Terms lower_global_lp_pool(const Lowering& node) {
  const Term x = node.operand();
  const auto p = static_cast<double>(node.integer("p"));
  const Term total = sum_of(call("pow", {call("abs", {x}), x.number(p)}), axes_from(2 - node.rank()));
  return {call("pow", {total, x.number(1 / p)})};
}

}  // namespace

Rules reduction_rules() {
  return {
      {"ArgMax", arg_rule("max")},
      {"ArgMin", arg_rule("min")},
      {"CumProd", cumulative_rule("running_product")},
      {"CumSum", cumulative_rule("running_sum")},
      {"TopK", lower_top_k},
      {"GlobalAveragePool", lower_global_average_pool},
      {"GlobalLpPool", lower_global_lp_pool},
      {"GlobalMaxPool", global_pool_rule(largest_of)},
      {"Hardmax", lower_hardmax},
      {"ReduceL1", reduce_rule([](Term x, const Axes& axes) { return sum_of(call("abs", {x}), axes); })},
      {"ReduceL2",
       reduce_rule([](Term x, const Axes& axes) { return in_floats("sqrt", sum_of(x * x, axes)); })},
      {"ReduceLogSum",
       reduce_rule([](Term x, const Axes& axes) { return in_floats("log", sum_of(x, axes)); })},
      {"ReduceLogSumExp", reduce_rule(log_sum_exp)},
      {"ReduceMax", reduce_rule(largest_of)},
      {"ReduceMean", reduce_rule(mean)},
      {"ReduceMin", reduce_rule([](Term x, const Axes& axes) { return reduce("min", x, axes); })},
      {"ReduceProd", reduce_rule([](Term x, const Axes& axes) { return reduce("product", x, axes); })},
      {"ReduceSum", reduce_rule(sum_of)},
      {"ReduceSumSquare", reduce_rule([](Term x, const Axes& axes) { return sum_of(x * x, axes); })},
  };
}

}  // namespace opsmith::ir
