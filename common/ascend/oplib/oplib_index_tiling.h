#pragma once
#include <cstdint>

// The tiling data of index operators. The result is `slices` slices of `inner` elements. Each is copied from
// where its coordinates and its index say.
namespace oplib {

constexpr int kIndexAxes = 8;

struct IndexTiling {
  /// What the slices count through, outermost first, and how far each axis moves through the data.
  int64_t extents[kIndexAxes];
  int64_t strides[kIndexAxes];
  /// Of the data's axis that the indices name.
  int64_t length;
  int64_t stride;
  /// Slice s has the index at s modulo this.
  int64_t indices;
  int64_t slices;
  int64_t inner;
  /// Across cores: each but the last takes this many slices.
  int64_t formerSlices;
  /// Within a core: the elements of each buffer.
  int64_t tileLength;
};

}  // namespace oplib
