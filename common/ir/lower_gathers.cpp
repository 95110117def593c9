// The operators whose elements come from places that indices decide.

#include <numeric>

#include "base/text.h"
#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

Terms lower_gather(const Lowering& node) {
  const std::int64_t axis = node.from_end(node.integer("axis"));
  if (!node.is_constant(1)) return {gather(node.operand(), node.operand(1), axis)};
  // One known index is a slice, which folds into the transfers.
  const std::vector<std::int64_t> indices = node.constant_integers(1);
  if (indices.size() != 1) throw node.refusal("on constant indices, which should be an input");
  const Term picked = squeeze(one_of(node.operand(), axis, indices.front()), {axis});
  Axes added(node.rank(1));
  std::iota(added.begin(), added.end(), axis + 1 - node.rank(1));
  return {added.empty() ? picked : map("unsqueeze", {picked}, {{"axes", added}})};
}

Terms lower_gather_elements(const Lowering& node) {
  return {map("take_along", node.operands(), {{"axis", node.from_end(node.integer("axis"))}})};
}

Terms lower_gather_nd(const Lowering& node) {
  const std::int64_t batch = node.has("batch_dims") ? node.integer("batch_dims") : 0;
  const std::int64_t length = tuple_length(node);
  const Term data = node.operand();
  const Term places = length == 1 ? squeeze(node.operand(1), {-1})
                                  : flat_index(node.operand(1), data, batch - node.rank(), DType::Int32);
  return {map(batch == 0 ? "take" : "take_batched", {merge_axes(data, batch, length), places},
              {{"axis", batch + length - 1 - node.rank()}})};
}

Terms lower_reverse_sequence(const Lowering& node) {
  Axes order(node.rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order.at(0), order.at(1));
  const auto batch_first = [&](Term x) {
    return node.integer("batch_axis") == 0 ? x : map("transpose", {x}, {{"order", order}});
  };
  const Term x = batch_first(node.operand());
  const std::int64_t axis = 1 - node.rank();
  const Term time = cast(counting(x, {{"axis", axis}}, 0), DType::Int64);
  const Term length = unsqueeze(node.operand(1), 1);
  const Term source = call("where", {call("less", {time, length}), length - time - 1, time});
  return {batch_first(map("take_batched", {x, cast(source, DType::Int32)}, {{"axis", axis}}))};
}

Terms lower_trilu(const Lowering& node) {
  const Term x = node.operand();
  Term diagonal = counting(x, {{"axis", std::int64_t{-2}}}, 1);
  if (node.has_operand(1)) {
    // No tensor is this wide, and the sum stays within int32.
    constexpr double kFar = 1 << 30;
    const Term k = node.operand(1);
    diagonal =
        diagonal + cast(call("min", {call("max", {k, k.number(-kFar)}), k.number(kFar)}), DType::Int32);
  }
  const Term column = counting(x, {{"axis", std::int64_t{-1}}}, 0);
  const bool is_upper = node.integer("upper") != 0;
  const Term is_dropped = is_upper ? call("less", {column, diagonal}) : call("less", {diagonal, column});
  return {call("where", {is_dropped, x.number(0), x})};
}

Terms lower_one_hot(const Lowering& node) {
  const std::int64_t axis = node.integer("axis");
  const std::int64_t place = axis < 0 ? axis : axis - node.rank() - 1;
  const std::int64_t depth = node.constant_integers(1).at(0);
  const Term given = map("unsqueeze", {node.operand()}, {{"axes", Axes{place}}});
  const Term index = cast(given, DType::Int64);
  const Term wrapped =
      call("where", {call("less", {index, index.number(0)}), index + static_cast<double>(depth), index});
  const Term is_hot =
      call("equal", {wrapped, cast(counting(given, {{"count", depth}}, -place - 1), DType::Int64)});
  const auto value = [&](std::int64_t which) {
    if (!node.is_constant(2)) return one_of(node.operand(2), -1, which);
    if (!is_float(node.result_dtype()))
      return Term{&node.formula(),
                  node.formula().integer(node.constant_integers(2).at(which), node.result_dtype())};
    return Term{&node.formula(),
                node.formula().constant(static_cast<float>(node.constant_numbers(2).at(which)))};
  };
  return {call("where", {is_hot, value(1), value(0)})};
}

}  // namespace

Term flat_index(Term indices, Term data, std::int64_t axis, DType dtype) {
  return map("flat_index", {indices, data}, {{"axis", axis}}, {}, dtype);
}

std::int64_t tuple_length(const Lowering& node) {
  constexpr std::int64_t kLongest = 8;
  const std::int64_t length = node.extent(1, node.rank(1) - 1);
  if (length > kLongest) throw node.refusal(sformat("with indices into more than {} axes", kLongest));
  return length;
}

Rules gather_rules() {
  return {
      {"Gather", lower_gather},  {"GatherElements", lower_gather_elements},   {"GatherND", lower_gather_nd},
      {"OneHot", lower_one_hot}, {"ReverseSequence", lower_reverse_sequence}, {"Trilu", lower_trilu}};
}

}  // namespace opsmith::ir
