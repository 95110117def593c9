// The operators that write elements to places that indices decide.

#include <functional>
#include <numeric>

#include "base/text.h"
#include "ir/lowering.h"
#include "ir/maps.h"

namespace opsmith::ir {
namespace {

/// Places that are as wide as the updates, or a pair of them, can reach all cores in one broadcast with
/// those.
DType place_dtype(Term updates) {
  if (is_float(updates.dtype())) return DType::Float32;
  return size_of(updates.dtype()) == 8 ? DType::Int64 : DType::Int32;
}

/// Whether it has no more bits than an input has.
bool is_moved_input(Term x) {
  const Value& value = x.formula->values[x.id];
  if (value.kind != Value::Kind::Map) return value.kind == Value::Kind::Input;
  return find_map(value.primitive).handling == Handling::MovesFirst &&
         is_moved_input({x.formula, value.arguments.front()});
}

/// With the node's reduction. Updates are rounded as the data is if the result is an output in any case.
Term scattered(const Lowering& node, Term data, Term places, Term updates, std::int64_t axis) {
  std::string reduction = node.has("reduction") ? node.word("reduction") : "none";
  if (!std::set<std::string>{"add", "max", "min", "mul", "none"}.contains(reduction))
    throw node.refusal("with the reduction " + quote(reduction));
  const bool is_output = std::ranges::count(node.spec().outputs(), node.node().outputs.front()) > 0;
  if (reduction == "none" && (!is_float(data.dtype()) || is_output || is_moved_input(updates)))
    return map("put", {data, places, updates}, {{"axis", axis}});
  const bool is_bool = data.dtype() == DType::Bool;
  if (is_bool) reduction = reduction == "add" || reduction == "max" ? "max" : "min";
  const auto number = [&](Term x) { return is_bool ? cast(x, DType::UInt8) : x; };
  const Term result = map("scatter", {number(data), places, number(updates)},
                          {{"axis", axis}, {"reduction", reduction}}, {"scatter_" + reduction});
  return is_bool ? cast(result, DType::Bool) : result;
}

Terms lower_scatter_elements(const Lowering& node) {
  const std::int64_t axis = node.from_end(node.integer("axis"));
  const Term data = node.operand();
  const Term places = flat_index(unsqueeze(node.operand(1), 1), data, axis, place_dtype(data));
  return {scattered(node, data, places, node.operand(2), axis)};
}

Terms lower_scatter_nd(const Lowering& node) {
  const std::int64_t length = tuple_length(node);
  const std::int64_t tuple_axes = node.rank(1) - 1;
  const std::int64_t line_axes = node.rank() - length;
  const Term data = node.operand();
  const Term places = flat_index(node.operand(1), data, -node.rank(), place_dtype(data));
  const Term result =
      scattered(node, merge_axes(data, 0, length), unsqueeze(merge_axes(places, 0, tuple_axes), line_axes),
                merge_axes(node.operand(2), 0, tuple_axes), -1 - line_axes);
  return {length == 1 ? result : map("reshape_like", {result, data})};
}

Terms lower_tensor_scatter(const Lowering& node) {
  const std::int64_t axis = node.from_end(node.integer("axis"));
  const std::string mode = node.word("mode");
  if (mode != "linear" && mode != "circular") throw node.refusal("with the mode " + quote(mode));
  const Term cache = node.operand();
  const Term fresh = node.operand(1);
  const Term starts = node.has_operand(2) ? unsqueeze(node.operand(2), node.rank() - 1)
                                          : counting(cache, {{"count", std::int64_t{1}}}, 0);
  return {map("put_rows", {cache, starts, fresh}, {{"axis", axis}}, {mode + "_places"})};
}

/// An attribute of that many values.
Axes per_axis(const Lowering& node, const std::string& name, std::size_t count, std::int64_t otherwise) {
  const Axes given = node.integers(name);
  if (!given.empty() && given.size() != count) throw node.refusal(sformat("with {} {}", given.size(), name));
  return given.empty() ? Axes(count, otherwise) : given;
}

Terms lower_max_unpool(const Lowering& node) {
  const std::size_t axes = node.rank() - 2;
  const Axes pads = per_axis(node, "pads", 2 * axes, 0);
  Axes strides = per_axis(node, "strides", axes, 1);
  Axes margins = per_axis(node, "kernel_shape", axes, 1);
  for (std::size_t axis = 0; axis < axes; ++axis)
    margins[axis] -= strides[axis] + pads[axis] + pads[axes + axis];
  if (node.has_operand(2)) {
    const Axes shape = node.constant_integers(2);
    if (shape.size() != axes + 2) throw node.refusal("with an output shape of another rank");
    margins.assign(shape.begin() + 2, shape.end());
    strides.assign(axes, 0);
  }
  return {map("max_unpool", {node.operand(), node.operand(1)}, {{"strides", strides}, {"margins", margins}})};
}

/// Each tap of each block is added to its pixel, with the channels as a line.
Terms lower_col2im(const Lowering& node) {
  const Axes image = node.constant_integers(1);
  const Axes block = node.constant_integers(2);
  const std::size_t axes = image.size();
  if (block.size() != axes) throw node.refusal("with a block of another rank than the image");
  const Axes pads = per_axis(node, "pads", 2 * axes, 0);
  const Axes strides = per_axis(node, "strides", axes, 1);
  const Axes dilations = per_axis(node, "dilations", axes, 1);
  Axes blocks;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const std::int64_t room =
        image[axis] + pads[axis] + pads[axes + axis] - dilations[axis] * (block[axis] - 1) - 1;
    blocks.push_back(room / strides[axis] + 1);
  }
  const auto size_of_all = [](const Axes& extents) {
    return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies{});
  };
  const std::int64_t taps = size_of_all(block) * size_of_all(blocks);

  const Term x = node.operand();
  // Its digits are a tap's coordinates in its block, and then that block's.
  Term rest = counting(x, {{"count", taps}}, 1);
  const auto next_digit = [&](std::int64_t base) {
    const Term whole = rest;
    rest = whole / whole.number(static_cast<double>(base));
    return whole - static_cast<double>(base) * rest;
  };
  Terms coordinates(axes);
  for (std::size_t axis = axes; axis-- > 0;)
    coordinates[axis] =
        static_cast<double>(strides[axis]) * next_digit(blocks[axis]) - static_cast<double>(pads[axis]);
  Term pixel = rest.number(0);
  Term is_inside{x.formula, x.formula->integer(1, DType::Bool)};
  double pitch = 1;
  for (std::size_t axis = axes; axis-- > 0;) {
    const Term at = coordinates[axis] + static_cast<double>(dilations[axis]) * next_digit(block[axis]);
    const auto extent = static_cast<double>(image[axis]);
    is_inside =
        call("logical_and", {is_inside, call("logical_and", {call("less", {at.number(-1), at}),
                                                             call("less", {at, at.number(extent)})})});
    pixel = pixel + pitch * at;
    pitch *= extent;
  }
  const Term places = cast(call("where", {is_inside, pixel, pixel.number(-1)}), place_dtype(x));

  const auto swapped = [](Term each) { return map("transpose", {each}, {{"order", Axes{0, 2, 1}}}); };
  const Term lines = swapped(map("reshape", {x}, {{"shape", Axes{0, -1, taps}}}));
  const Term sums =
      map("sum_by_place", {lines, places}, {{"axis", std::int64_t{-2}}, {"length", size_of_all(image)}});
  Axes shape{0, 0};
  shape.insert(shape.end(), image.begin(), image.end());
  return {map("reshape", {swapped(sums)}, {{"shape", shape}})};
}

}  // namespace

Rules scatter_rules() {
  return {{"Col2Im", lower_col2im},
          {"MaxUnpool", lower_max_unpool},
          {"Scatter", lower_scatter_elements},
          {"ScatterElements", lower_scatter_elements},
          {"ScatterND", lower_scatter_nd},
          {"TensorScatter", lower_tensor_scatter}};
}

}  // namespace opsmith::ir
