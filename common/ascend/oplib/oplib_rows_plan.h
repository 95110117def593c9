#pragma once
#include "../op_kernel/oplib_rows_tiling.h"
#include "oplib_budget.h"
#include "oplib_views.h"

// The two-level tiling of elementwise, row and sort operators. Their `Tensors` are Shapes or Views.
namespace oplib {

/// Cores share a line in multiples of this many elements, which keeps their copies aligned in global memory.
constexpr int64_t kCoreColumns = 512;
/// A line of a tile starts on a multiple of this many elements, which is 32 B even for bytes.
constexpr int64_t kLinePitchUnit = 32;
/// A tile whose elements lie apart comes as one row of 32 B each, and a copy has at most this many rows.
constexpr int64_t kMostCopiedRows = 4095;
/// A repeat stride has 8 bits, and counts blocks of 8 floats.
constexpr int64_t kLongestPitch = 255 * 8;
/// Places along a row are counted in floats.
constexpr int64_t kMostCountedColumns = int64_t{1} << 24;

struct MergedAxis {
  int64_t extent;
  /// Of each tensor.
  Shape strides;
};

/// The axes of `space` that are reduced, or those that are not, with neighbours merged where all tensors
/// allow.
template <typename Tensors>
std::vector<MergedAxis> MergedAxes(const Shape& space, const Tensors& tensors, const Shape& axes,
                                   bool reduced) {
  std::vector<MergedAxis> merged;
  for (int64_t axis = 0; axis < Rank(space); ++axis) {
    if (space[axis] == 1 || (std::count(axes.begin(), axes.end(), axis - Rank(space)) > 0) != reduced)
      continue;
    MergedAxis next{space[axis], {}};
    bool follows = !merged.empty();
    for (const auto& tensor : tensors) {
      const View view(tensor);
      next.strides.push_back(WithUnitAxes(view, WithRank(view.shape, Rank(space))).strides[axis]);
      follows =
          follows && merged.back().strides[next.strides.size() - 1] == next.extent * next.strides.back();
    }
    if (follows) {
      merged.back() = {merged.back().extent * next.extent, next.strides};
    } else {
      merged.push_back(next);
    }
  }
  return merged;
}

/// Sets all but the sharing among cores and the tile. `outer` are the lines' axes, and `last` the columns'.
inline void SetLines(const std::vector<MergedAxis>& outer, const MergedAxis& last, RowsTiling& tiling,
                     Strides* strides) {
  Require(outer.size() <= kLineAxes, "the shapes alternate along too many axes");
  std::fill_n(tiling.extents, kLineAxes, 1);
  const size_t first = kLineAxes - outer.size();
  for (size_t axis = 0; axis < outer.size(); ++axis) tiling.extents[first + axis] = outer[axis].extent;
  for (size_t tensor = 0; tensor < last.strides.size(); ++tensor) {
    strides[tensor] = {{}, last.strides[tensor]};
    for (size_t axis = 0; axis < outer.size(); ++axis)
      strides[tensor].line[first + axis] = outer[axis].strides[tensor];
  }
  tiling.columns = last.extent;
}

inline MergedAxis TakeLast(std::vector<MergedAxis>& axes, size_t tensors) {
  if (axes.empty()) return {1, Shape(tensors, 0)};
  const MergedAxis last = axes.back();
  axes.pop_back();
  return last;
}

inline int64_t Count(const std::vector<MergedAxis>& axes) {
  int64_t count = 1;
  for (const MergedAxis& axis : axes) count *= axis.extent;
  return count;
}

/// Elements that lie apart or backwards come one by one, and take a block of UB each.
inline void LimitTilesThatLieApart(const MergedAxis& last, int64_t leastBytes, RowsTiling& tiling) {
  const auto [least, greatest] = std::minmax_element(last.strides.begin(), last.strides.end());
  if (*least >= 0 && *greatest <= 1) return;
  const int64_t most = std::min(kMostCopiedRows, tiling.tileLength * leastBytes / 32);
  tiling.tileColumns = most < kVectorFloats ? most : most / kVectorFloats * kVectorFloats;
  tiling.tileLines = 1;
}

/// For tensors that broadcast. Returns the block dim. Without a broadcast there is one line, which all cores
/// share.
template <typename Tensors = Shapes>
int64_t TileElements(const Tensors& tensors, const Budget& budget, RowsTiling& tiling, Strides* strides) {
  std::vector<MergedAxis> axes = MergedAxes(SpaceOf(tensors), tensors, {}, false);
  const MergedAxis last = TakeLast(axes, tensors.size());
  SetLines(axes, last, tiling, strides);
  tiling.rows = Count(axes);
  tiling.segments = 1;

  tiling.formerRows = budget.Share(tiling.rows);
  const int64_t rowCores = UsedCores(tiling.rows, tiling.formerRows);
  tiling.formerLength =
      std::max(kCoreColumns, RoundUp(CeilDiv(tiling.columns, budget.cores / rowCores), kCoreColumns));
  tiling.columnCores = UsedCores(tiling.columns, tiling.formerLength);

  tiling.tileLength = tiling.tileColumns = budget.TileLength();
  const int64_t pitch = RoundUp(std::clamp<int64_t>(tiling.columns, 1, tiling.formerLength), kLinePitchUnit);
  tiling.tileLines = std::max<int64_t>(1, tiling.tileLength / pitch);
  LimitTilesThatLieApart(last, 1, tiling);
  return rowCores * tiling.columnCores;
}

/// Each core takes whole rows of `space`, which span `axes`, counted from the end. Returns the block dim.
/// `leastBytes` is the size of the smallest element among the tensors.
template <typename Tensors = Shapes>
int64_t TileRows(const Shape& space, const Tensors& tensors, const Shape& axes, const Budget& budget,
                 int64_t leastBytes, RowsTiling& tiling, Strides* strides) {
  for (const int64_t axis : axes) Place(space, axis);
  std::vector<MergedAxis> outer = MergedAxes(space, tensors, axes, false);
  std::vector<MergedAxis> reduced = MergedAxes(space, tensors, axes, true);
  const MergedAxis last = TakeLast(reduced, tensors.size());
  tiling.rows = Count(outer);
  tiling.segments = Count(reduced);
  outer.insert(outer.end(), reduced.begin(), reduced.end());
  SetLines(outer, last, tiling, strides);

  tiling.formerRows = budget.Share(tiling.rows);
  tiling.formerLength = tiling.columns;
  tiling.columnCores = tiling.tileLines = 1;
  tiling.tileLength = tiling.tileColumns = budget.TileLength();
  LimitTilesThatLieApart(last, leastBytes, tiling);
  return UsedCores(tiling.rows, tiling.formerRows);
}

/// After TileRows: lets a tile have as many short rows as one vector has floats.
inline void TakeSeveralRows(RowsTiling& tiling) {
  constexpr int64_t kTilesThatOverlap = 4;
  constexpr int64_t kWorthATile = 1024;
  const int64_t pitch = RoundUp(std::max<int64_t>(1, tiling.columns), kLinePitchUnit);
  if (tiling.segments != 1 || tiling.tileColumns != tiling.tileLength || pitch > kLongestPitch) return;
  // A core's copies overlap with its arithmetic only if it has several tiles.
  const int64_t wanted = std::max(CeilDiv(tiling.formerRows, kTilesThatOverlap), kWorthATile / pitch);
  tiling.tileLines = std::clamp<int64_t>(std::min(wanted, tiling.tileLength / pitch), 1, kVectorFloats);
}

/// A reduction of `operand` takes as many elements as a row of `space` has.
inline void RequireWholeRows(const Shape& operand, const Shape& space, const Shape& axes) {
  for (const int64_t axis : axes) {
    Require(operand[Place(operand, axis)] == space[Place(space, axis)],
            "the rows of " + Text(operand) + " are reduced, and are not those of " + Text(space));
  }
}

/// An empty output leaves no tile that could write a smaller one.
template <typename Tensors = Shapes>
void RequireAllOrNoneEmpty(const Tensors& tensors, size_t firstOutput = 0) {
  Shapes outputs;
  for (size_t place = firstOutput; place < tensors.size(); ++place)
    outputs.push_back(View(tensors[place]).shape);
  for (const Shape& output : outputs) {
    Require((Count(output) == 0) == (Count(outputs.front()) == 0),
            "only one of the outputs " + Text(outputs.front()) + " and " + Text(output) + " is empty");
  }
}

inline void RequireCountable(const RowsTiling& tiling) {
  Require(tiling.columns <= kMostCountedColumns, "a row has more than 16,777,216 elements to tell apart");
}

/// Sort32 takes 255 runs of 32 at most. Each sort must have room for more than what it keeps.
inline void RequireRoomToSort(const RowsTiling& tiling, int64_t k) {
  Require(tiling.tileLength > RoundUp(k, kVectorFloats),
          "k is too large: the Unified Buffer can keep " + std::to_string(tiling.tileLength - kVectorFloats));
  Require(tiling.tileLength <= 255 * 32 && tiling.tileColumns % kVectorFloats == 0,
          "a Unified Buffer of this size does not suit the sort");
}

}  // namespace oplib
