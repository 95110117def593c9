#pragma once
#include "../op_kernel/oplib_index_tiling.h"
#include "oplib_budget.h"

// The two-level tiling of Gather and GatherElements. Each function returns the block dim.
namespace oplib {

inline Shape Gathered(const Shape& data, const Shape& indices, int64_t axis) {
  Shape result(data.begin(), data.begin() + Place(data, axis));
  result.insert(result.end(), indices.begin(), indices.end());
  result.insert(result.end(), data.begin() + Place(data, axis) + 1, data.end());
  return result;
}

/// `tiling` has its extents, strides and `inner`.
inline int64_t ShareSlices(const Shape& data, const Shape& indices, int64_t place, const Budget& budget,
                           IndexTiling& tiling) {
  tiling.length = data[place];
  tiling.stride = Count(data, place + 1, Rank(data));
  tiling.indices = Count(indices);
  tiling.slices = tiling.inner == 0 ? 0 : Count(Shape(tiling.extents, tiling.extents + kIndexAxes));
  Require(tiling.length > 0 || tiling.slices == 0, "there is nothing to pick from in " + Text(data));
  tiling.formerSlices = budget.Share(tiling.slices);
  tiling.tileLength = budget.TileLength();
  return UsedCores(tiling.slices, tiling.formerSlices);
}

inline int64_t TileGather(const Shape& data, const Shape& indices, int64_t axis, const Budget& budget,
                          IndexTiling& tiling) {
  const int64_t place = Place(data, axis);
  std::fill_n(tiling.extents, kIndexAxes, 1);
  tiling.extents[kIndexAxes - 2] = Count(data, 0, place);
  tiling.strides[kIndexAxes - 2] = Count(data, place, Rank(data));
  tiling.extents[kIndexAxes - 1] = Count(indices);
  tiling.inner = Count(data, place + 1, Rank(data));
  return ShareSlices(data, indices, place, budget, tiling);
}

inline int64_t TileGatherElements(const Shape& data, const Shape& indices, int64_t axis, const Budget& budget,
                                  IndexTiling& tiling) {
  const int64_t place = Place(data, axis);
  Require(Rank(data) == Rank(indices) && Rank(data) <= kIndexAxes,
          Text(indices) + " cannot index " + Text(data));
  std::fill_n(tiling.extents, kIndexAxes, 1);
  for (int64_t each = 0; each < Rank(data); ++each) {
    Require(each == place || indices[each] <= data[each], Text(indices) + " reaches beyond " + Text(data));
    tiling.extents[kIndexAxes - Rank(data) + each] = indices[each];
    tiling.strides[kIndexAxes - Rank(data) + each] = each == place ? 0 : Count(data, each + 1, Rank(data));
  }
  tiling.inner = 1;
  return ShareSlices(data, indices, place, budget, tiling);
}

}  // namespace oplib
