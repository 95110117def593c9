#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <vector>

// Shapes on the host, for inference and tiling. What does not fit throws std::invalid_argument with the
// reason.
namespace oplib {

using Shape = std::vector<int64_t>;
using Shapes = std::vector<Shape>;

/// An extent of a dynamic graph. Inference passes it on, and tiling never meets it.
constexpr int64_t kUnknown = -1;

/// How a kernel is launched.
template <typename Tiling>
struct Plan {
  Tiling tiling{};
  int64_t blockDim = 1;
};

inline std::string Text(const Shape& shape) {
  std::string text;
  for (const int64_t extent : shape) text += (text.empty() ? "" : ",") + std::to_string(extent);
  return "[" + text + "]";
}

inline void Require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

/// A float as a word of tiling data, for the kernel's FloatOfBits.
inline int64_t BitsOf(float value) {
  uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  return bits;
}

inline int64_t Rank(const Shape& shape) {
  return static_cast<int64_t>(shape.size());
}

/// The place of an axis that may count from the end.
inline int64_t Place(const Shape& shape, int64_t axis) {
  Require(axis >= -Rank(shape) && axis < Rank(shape), Text(shape) + " has no axis " + std::to_string(axis));
  return axis < 0 ? axis + Rank(shape) : axis;
}

/// Of the axes from `first` up to `last`.
inline int64_t Count(const Shape& shape, int64_t first, int64_t last) {
  int64_t count = 1;
  for (int64_t axis = first; axis < last; ++axis) {
    if (shape[axis] == kUnknown) return kUnknown;
    count *= shape[axis];
  }
  return count;
}
inline int64_t Count(const Shape& shape) {
  return Count(shape, 0, Rank(shape));
}

inline Shape WithRank(Shape shape, int64_t rank) {
  shape.insert(shape.begin(), std::max<int64_t>(0, rank - Rank(shape)), 1);
  return shape;
}

/// As in NumPy.
inline Shape Broadcast(const Shapes& shapes) {
  Shape result;
  for (const Shape& each : shapes) {
    result = WithRank(result, Rank(each));
    const Shape shape = WithRank(each, Rank(result));
    for (int64_t axis = 0; axis < Rank(result); ++axis) {
      if (shape[axis] == 1 || (shape[axis] == kUnknown && result[axis] != 1)) continue;
      Require(result[axis] == shape[axis] || result[axis] == 1 || result[axis] == kUnknown,
              Text(each) + " does not broadcast with " + Text(result));
      result[axis] = shape[axis];
    }
  }
  return result;
}

inline Shape WithExtent(Shape shape, int64_t axis, int64_t extent) {
  shape[Place(shape, axis)] = extent;
  return shape;
}

/// The axes stay, with one element each.
inline Shape Reduced(Shape shape, const Shape& axes) {
  for (const int64_t axis : axes) shape = WithExtent(shape, axis, 1);
  return shape;
}

/// Marks a place in a shape that is being built.
constexpr int64_t kNoExtent = INT64_MIN;

inline Shape Squeezed(const Shape& shape, const Shape& axes) {
  Shape result = shape;
  for (const int64_t axis : axes) {
    const int64_t extent = shape[Place(shape, axis)];
    Require(extent == 1 || extent == kUnknown, Text(shape) + " cannot lose axis " + std::to_string(axis));
    result[Place(shape, axis)] = kNoExtent;
  }
  result.erase(std::remove(result.begin(), result.end(), kNoExtent), result.end());
  return result;
}

/// `axes` are those of the result.
inline Shape Unsqueezed(const Shape& shape, const Shape& axes) {
  Shape result = Reduced(Shape(shape.size() + axes.size(), kNoExtent), axes);
  for (const int64_t extent : shape) *std::find(result.begin(), result.end(), kNoExtent) = extent;
  return result;
}

/// One axis as two, of which the outer has `count` elements.
inline Shape SplitAxis(Shape shape, int64_t axis, int64_t count) {
  const int64_t place = Place(shape, axis);
  if (shape[place] != kUnknown) {
    Require(shape[place] % count == 0,
            Text(shape) + " does not split into " + std::to_string(count) + " groups");
    shape[place] /= count;
  }
  shape.insert(shape.begin() + place, count);
  return shape;
}

/// A matrix whose rows are the axes from `axis` on.
inline Shape Flattened(const Shape& shape, int64_t axis) {
  const int64_t place = axis == Rank(shape) ? axis : Place(shape, axis);
  return {Count(shape, 0, place), Count(shape, place, Rank(shape))};
}

/// As ONNX's Reshape: 0 keeps the extent at that place, and -1 takes what is left.
inline Shape Reshaped(const Shape& shape, Shape wanted) {
  // The axes that stay are left out of both counts, since an empty one would hide what is left.
  Shape others = shape;
  int64_t given = 1;
  const auto rest = std::find(wanted.begin(), wanted.end(), -1);
  for (int64_t axis = 0; axis < Rank(wanted); ++axis) {
    if (wanted[axis] == 0) {
      wanted[axis] = shape[Place(shape, axis)];
      others[axis] = 1;
    } else if (wanted[axis] != -1) {
      given *= wanted[axis];
    }
  }
  if (rest != wanted.end()) *rest = Count(others) == kUnknown ? kUnknown : Count(others) / given;
  Require(Count(shape) == kUnknown || Count(wanted) == Count(shape),
          Text(shape) + " cannot take the shape " + Text(wanted));
  return wanted;
}

}  // namespace oplib
