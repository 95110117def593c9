#pragma once
#include "oplib_shapes.h"

// Slices, transposes and the pieces of a Concat, as places in a tensor's memory. A kernel reads and writes
// them where they lie. An extent below 0 is unknown, which only shape inference meets.
namespace oplib {

struct View {
  /// All of a tensor.
  View(const Shape& extents) : shape(extents) {  // NOLINT(*-explicit-*)
    for (int64_t axis = 0; axis < Rank(shape); ++axis) strides.push_back(Count(shape, axis + 1, Rank(shape)));
  }

  Shape shape;
  /// Both in elements.
  Shape strides;
  int64_t offset = 0;
};
using Views = std::vector<View>;

/// The shape that these shapes or views broadcast to.
template <typename Tensors>
Shape SpaceOf(const Tensors& tensors) {
  Shapes shapes;
  for (const auto& tensor : tensors) shapes.push_back(View(tensor).shape);
  return Broadcast(shapes);
}

/// Along one axis, as ONNX's Slice.
inline View Sliced(View view, int64_t axis, int64_t start, int64_t end, int64_t step) {
  const int64_t place = Place(view.shape, axis);
  const int64_t extent = view.shape[place];
  if (extent <= 0) return view;
  const int64_t last = step > 0 ? extent : extent - 1;
  start = std::clamp<int64_t>(start < 0 ? start + extent : start, 0, last);
  end = std::clamp<int64_t>(end < 0 ? end + extent : end, step > 0 ? 0 : -1, last);
  step = std::clamp(step, -extent, extent);
  view.shape[place] = std::max<int64_t>(0, (end - start + step + (step > 0 ? -1 : 1)) / step);
  view.offset += start * view.strides[place];
  view.strides[place] *= step;
  return view;
}

/// Part `index` of `count` equal ones, of which the last may be shorter.
inline View EqualPart(const View& view, int64_t axis, int64_t index, int64_t count) {
  const int64_t size = (view.shape[Place(view.shape, axis)] + count - 1) / count;
  return Sliced(view, axis, index * size, (index + 1) * size, 1);
}

inline Shape Concatenated(const Shapes& pieces, int64_t axis) {
  Shape result = WithExtent(pieces.front(), axis, 0);
  const int64_t joined = Place(result, axis);
  for (const Shape& piece : pieces) {
    const std::string misfit = Text(piece) + " cannot be joined to " + Text(pieces.front());
    Require(Rank(piece) == Rank(result), misfit);
    for (int64_t place = 0; place < Rank(result); ++place) {
      const bool isKnown = result[place] >= 0 && piece[place] >= 0;
      Require(place == joined || !isKnown || result[place] == piece[place], misfit);
      if (place != joined) result[place] = std::max(result[place], piece[place]);
      if (place == joined) result[place] = isKnown ? result[place] + piece[place] : -1;
    }
  }
  return result;
}

/// What lines up with one piece of a Concat. That is all of a view which is broadcast along `axis`.
inline View Piece(const View& view, const Shapes& pieces, int64_t axis, size_t index) {
  const Shape whole = Concatenated(pieces, axis);
  const int64_t joined = Place(whole, axis);
  const int64_t place = joined - Rank(whole) + Rank(view.shape);
  if (place < 0 || (view.shape[place] == 1 && whole[joined] != 1)) return view;
  Require(view.shape[place] == whole[joined], Text(view.shape) + " does not line up with " + Text(whole));
  int64_t start = 0;
  for (size_t before = 0; before < index; ++before) start += pieces[before][joined];
  return Sliced(view, place, start, start + pieces[index][joined], 1);
}

inline View Transposed(const View& view, const Shape& order) {
  Require(Rank(order) == Rank(view.shape), Text(view.shape) + " has not the axes " + Text(order));
  View result = view;
  for (int64_t axis = 0; axis < Rank(order); ++axis) {
    result.shape[axis] = view.shape[Place(view.shape, order[axis])];
    result.strides[axis] = view.strides[Place(view.shape, order[axis])];
  }
  return result;
}

/// The view in a shape that differs only by axes of one element.
inline View WithUnitAxes(View view, const Shape& shape) {
  Shape strides;
  size_t from = 0;
  for (const int64_t extent : shape) {
    while (extent != 1 && view.shape[from] == 1) ++from;
    strides.push_back(extent == 1 ? 0 : view.strides[from++]);
  }
  view.shape = shape;
  view.strides = strides;
  return view;
}

/// As ONNX's Expand.
inline View Expanded(const View& view, const Shape& shape) {
  const Shape expanded = Broadcast({view.shape, shape});
  View result = WithUnitAxes(view, WithRank(view.shape, Rank(expanded)));
  result.shape = expanded;
  return result;
}

/// One axis as two, of which the outer has `count` elements.
inline View SplitAxis(View view, int64_t axis, int64_t count) {
  const int64_t place = Place(view.shape, axis);
  view.shape = SplitAxis(view.shape, axis, count);
  view.strides.insert(view.strides.begin() + place, view.strides[place] * view.shape[place + 1]);
  return view;
}

inline void SetOffsets(const Views& views, int64_t* offsets) {
  for (const View& view : views) *offsets++ = view.offset;
}

}  // namespace oplib
