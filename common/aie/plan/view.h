#pragma once
#include <cstdint>
#include <map>
#include <vector>

#include "aie/plan/pattern.h"
#include "base/tensor.h"

// The operations of a tiler's TensorExpr. Each throws CheckError AIE001 or AIE002, without a place, for
// arguments that it cannot honour, so a view never leaves its buffer.
namespace opsmith::aie {

/// Far beyond any device, and low enough that no byte count overflows.
inline constexpr double kMostViewElements = 0x1p48;

struct View {
  Pattern pattern;
  /// Whether no operation has been applied yet. Only then can it be reshaped.
  bool is_bare = false;
};

[[nodiscard]] View whole_buffer(const Shape& shape);
[[nodiscard]] Shape shape_of(const Pattern& pattern);

[[nodiscard]] View reshape(const View& view, const Shape& shape);

/// Tile k covers [k * stride, k * stride + length) of `axis`. The tiles become a new outermost dimension.
[[nodiscard]] View tile(const View& view, std::int64_t axis, std::int64_t stride, std::int64_t length,
                        std::int64_t count);
[[nodiscard]] View tile_by(const View& view, std::int64_t axis, std::int64_t length);
[[nodiscard]] View tile_to(const View& view, std::int64_t axis, std::int64_t count);

/// With one number per dimension. The result's shape is all the counts, then all the lengths.
[[nodiscard]] View tile_by(const View& view, const Shape& lengths);
[[nodiscard]] View tile_to(const View& view, const Shape& counts);

/// Dimension i of the result is dimension order[i] of `view`.
[[nodiscard]] View transpose(const View& view, const Shape& order);

/// Adds an outermost dimension of stride 0.
[[nodiscard]] View repeat(const View& view, std::int64_t count);

/// The indices [offset, offset + length) of one dimension.
struct Range {
  std::int64_t offset = 0;
  std::int64_t length = 1;
  /// Whether the dimension stays when its length becomes 1.
  bool keeps_dimension = false;
};

/// The keys are axes of `view`.
[[nodiscard]] View slice(const View& view, const std::map<std::int64_t, Range>& ranges);

/// Extends `axis` to `length` with zeros that exist only in the stream.
[[nodiscard]] View pad_right(const View& view, std::int64_t axis, std::int64_t length);

/// `count` equal slices of `axis`.
[[nodiscard]] std::vector<View> distribute(const View& view, std::int64_t axis, std::int64_t count);

/// Element [a][b] is slice a of `axis_a` and slice b of `axis_b`.
[[nodiscard]] std::vector<std::vector<View>> distribute(const View& view, std::int64_t axis_a,
                                                        std::int64_t count_a, std::int64_t axis_b,
                                                        std::int64_t count_b);

}  // namespace opsmith::aie
