#include "aie/plan/view.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/diagnostic.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

CheckError bad_view(const View& view, const std::string& what, const std::string& fix) {
  return CheckError({.rule = "AIE002",
                     .what = sformat("{}, in a view of shape {}", what, to_text(shape_of(view.pattern))),
                     .fix = fix});
}

void require_valid_shape(const Shape& shape) {
  double elements = 1;
  for (const std::int64_t size : shape) elements *= static_cast<double>(std::max<std::int64_t>(size, 0));
  if (elements >= 1 && elements <= kMostViewElements) return;
  throw CheckError(
      {.rule = "AIE002",
       .what = sformat("the shape {} is {}", to_text(shape), elements < 1 ? "empty" : "too large"),
       .fix = "keep every size and count at 1 or more, and within the device's memory"});
}

View checked(Pattern pattern) {
  require_valid_shape(shape_of(pattern));
  return {.pattern = std::move(pattern)};
}

std::int64_t size_along(const View& view, std::int64_t axis) {
  if (axis < 0 || axis >= std::ssize(view.pattern.dims)) {
    throw bad_view(view, sformat("there is no dimension {}", axis),
                   "count from 0; tiling adds an outermost dimension, and a slice of length 1 removes one");
  }
  return view.pattern.dims[axis].size;
}

std::int64_t divide_axis(const View& view, std::int64_t axis, std::int64_t divisor) {
  const std::int64_t size = size_along(view, axis);
  if (divisor < 1 || size % divisor != 0) {
    throw bad_view(view, sformat("{} does not divide the {} of dimension {}", divisor, size, axis),
                   "choose a divisor, or slice the remainder off and move it in a phase of its own");
  }
  return size / divisor;
}

void require_one_per_axis(const View& view, const Shape& numbers) {
  if (numbers.size() == view.pattern.dims.size()) return;
  throw bad_view(view, sformat("the list {} does not have one number per dimension", to_text(numbers)),
                 sformat("give {}", counted(view.pattern.dims.size(), "number")));
}

/// Inserts at `position` a dimension that takes `count` steps of `stride` along `axis`.
void insert_steps(Pattern& pattern, std::int64_t position, std::int64_t axis, std::int64_t stride,
                  std::int64_t count) {
  pattern.dims.insert(pattern.dims.begin() + position, {count, stride * pattern.dims[axis].stride});
  for (Edge& edge : pattern.edges)
    edge.steps.insert(edge.steps.begin() + position, stride * edge.steps[axis]);
}

}  // namespace

View whole_buffer(const Shape& shape) {
  require_valid_shape(shape);
  View view{.is_bare = true};
  std::int64_t stride = element_count(shape);
  for (const std::int64_t size : shape) {
    stride /= size;
    view.pattern.dims.push_back({size, stride});
  }
  return view;
}

Shape shape_of(const Pattern& pattern) {
  Shape shape;
  for (const Dim& dim : pattern.dims) shape.push_back(dim.size);
  return shape;
}

View reshape(const View& view, const Shape& shape) {
  const auto refuse = [&](std::string_view reason, const char* fix) {
    return CheckError({.rule = "AIE001",
                       .what = sformat("cannot reshape {} to {}: {}", to_text(shape_of(view.pattern)),
                                       to_text(shape), reason),
                       .fix = fix});
  };
  if (!view.is_bare) {
    throw refuse("it is a view, and only a TensorVar itself can be reshaped",
                 "reshape the TensorVar once, before any other operation");
  }
  View result{.pattern = whole_buffer(shape).pattern};
  if (volume(result.pattern) != volume(view.pattern)) {
    throw refuse(sformat("{} elements would become {}", volume(view.pattern), volume(result.pattern)),
                 "keep the count; a DDR tensor has the shape that getPaddedShape() gives");
  }
  return result;
}

View tile(const View& view, std::int64_t axis, std::int64_t stride, std::int64_t length, std::int64_t count) {
  const std::int64_t size = size_along(view, axis);
  const bool fits = length >= 1 && length <= size && count >= 1 && stride >= 0 &&
                    (count == 1 || stride <= (size - length) / (count - 1));
  if (!fits) {
    throw bad_view(view,
                   sformat("{} tiles of length {} and stride {} do not fit the {} of dimension {}", count,
                           length, stride, size, axis),
                   sformat("keep (numTiles - 1) * stride + tileLen at most {}", size));
  }
  Pattern pattern = view.pattern;
  pattern.dims[axis].size = length;
  insert_steps(pattern, 0, axis, count == 1 ? length : stride, count);
  return checked(std::move(pattern));
}

View tile_by(const View& view, std::int64_t axis, std::int64_t length) {
  return tile(view, axis, length, length, divide_axis(view, axis, length));
}

View tile_to(const View& view, std::int64_t axis, std::int64_t count) {
  return tile_by(view, axis, divide_axis(view, axis, count));
}

View tile_by(const View& view, const Shape& lengths) {
  require_one_per_axis(view, lengths);
  Pattern pattern = view.pattern;
  for (std::int64_t axis = 0; axis < std::ssize(lengths); ++axis) {
    // One count has been inserted for each earlier axis.
    const std::int64_t moved_axis = 2 * axis;
    const std::int64_t count = divide_axis(view, axis, lengths[axis]);
    pattern.dims[moved_axis].size = lengths[axis];
    insert_steps(pattern, axis, moved_axis, lengths[axis], count);
  }
  return {.pattern = std::move(pattern)};
}

View tile_to(const View& view, const Shape& counts) {
  require_one_per_axis(view, counts);
  Shape lengths;
  for (std::int64_t axis = 0; axis < std::ssize(counts); ++axis) {
    lengths.push_back(divide_axis(view, axis, counts[axis]));
  }
  return tile_by(view, lengths);
}

View transpose(const View& view, const Shape& order) {
  Shape axes(view.pattern.dims.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::ranges::is_permutation(order, axes)) {
    throw bad_view(view, sformat("{} is not a permutation of the dimensions", to_text(order)),
                   sformat("list each of {} once", to_text(axes)));
  }
  Pattern pattern = view.pattern;
  for (const std::int64_t axis : axes) {
    pattern.dims[axis] = view.pattern.dims[order[axis]];
    for (std::size_t edge = 0; edge < pattern.edges.size(); ++edge) {
      pattern.edges[edge].steps[axis] = view.pattern.edges[edge].steps[order[axis]];
    }
  }
  return {.pattern = std::move(pattern)};
}

View repeat(const View& view, std::int64_t count) {
  Pattern pattern = view.pattern;
  pattern.dims.insert(pattern.dims.begin(), {count, 0});
  for (Edge& edge : pattern.edges) edge.steps.insert(edge.steps.begin(), 0);
  return checked(std::move(pattern));
}

View slice(const View& view, const std::map<std::int64_t, Range>& ranges) {
  Pattern pattern = view.pattern;
  // From the innermost outwards, so that removing a dimension does not renumber those still to come.
  for (const auto& [axis, range] : ranges | std::views::reverse) {
    const std::int64_t size = size_along(view, axis);
    if (range.offset < 0 || range.length < 1 || range.length > size - range.offset) {
      throw bad_view(view,
                     sformat("offset {} and length {} do not fit the {} of dimension {}", range.offset,
                             range.length, size, axis),
                     sformat("select at least one index, within 0 to {}", size - 1));
    }
    pattern.offset += range.offset * pattern.dims[axis].stride;
    pattern.dims[axis].size = range.length;
    for (Edge& edge : pattern.edges) edge.limit -= range.offset * edge.steps[axis];
    if (range.length == 1 && !range.keeps_dimension) {
      pattern.dims.erase(pattern.dims.begin() + axis);
      for (Edge& edge : pattern.edges) edge.steps.erase(edge.steps.begin() + axis);
    }
  }
  return {.pattern = std::move(pattern)};
}

View pad_right(const View& view, std::int64_t axis, std::int64_t length) {
  const std::int64_t size = size_along(view, axis);
  if (length < size) {
    throw bad_view(view, sformat("dimension {} cannot be padded from {} down to {}", axis, size, length),
                   "use Slice to shorten a dimension");
  }
  Pattern pattern = view.pattern;
  if (length > size) {
    Edge edge{.steps = Shape(pattern.dims.size()), .limit = size};
    edge.steps[axis] = 1;
    pattern.edges.push_back(std::move(edge));
    pattern.dims[axis].size = length;
  }
  return checked(std::move(pattern));
}

std::vector<View> distribute(const View& view, std::int64_t axis, std::int64_t count) {
  const std::int64_t length = divide_axis(view, axis, count);
  std::vector<View> parts;
  for (std::int64_t part = 0; part < count; ++part) {
    parts.push_back(slice(view, {{axis, {part * length, length}}}));
  }
  return parts;
}

std::vector<std::vector<View>> distribute(const View& view, std::int64_t axis_a, std::int64_t count_a,
                                          std::int64_t axis_b, std::int64_t count_b) {
  const std::int64_t length_a = divide_axis(view, axis_a, count_a);
  const std::int64_t length_b = divide_axis(view, axis_b, count_b);
  if (axis_a == axis_b) {
    throw bad_view(view, sformat("dimA and dimB are both {}", axis_a),
                   "reshape that dimension into two first");
  }
  std::vector<std::vector<View>> parts(count_a);
  for (std::int64_t a = 0; a < count_a; ++a) {
    for (std::int64_t b = 0; b < count_b; ++b) {
      parts[a].push_back(
          slice(view, {{axis_a, {a * length_a, length_a}}, {axis_b, {b * length_b, length_b}}}));
    }
  }
  return parts;
}

}  // namespace opsmith::aie
