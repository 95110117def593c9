#pragma once
#include "oplib_casts.h"

namespace oplib {

/// `count` columns of `lines` lines. In UB each line starts on a multiple of 32 elements.
struct Tile {
  int64_t line = 0;
  int64_t column = 0;
  int32_t lines = 0;
  int32_t count = 0;

  __aicore__ inline bool Exists() const { return lines > 0 && count > 0; }
  __aicore__ inline int32_t Pitch() const { return Padded(count, kBlockBytes); }
  /// From the first element to the last.
  __aicore__ inline int32_t Span() const { return (lines - 1) * Pitch() + count; }
  /// In whole vectors.
  __aicore__ inline int32_t Length() const { return Padded(Span(), kVectorLength); }
};

/// For values that lie side by side.
__aicore__ inline Tile OneLine(int32_t count) {
  return {0, 0, 1, count};
}

/// The largest of a tile's values, which it spoils along with `spare` and `work`. The slack does not count.
__aicore__ inline float Largest(const Floats& values, const Floats& spare, const Floats& work, Tile tile) {
  // The later lines are folded onto the earlier, so that slack meets only slack.
  while (tile.lines > 1) {
    const int32_t kept = (tile.lines + 1) / 2;
    tile.lines -= kept;
    AscendC::Max(values, values, values[kept * tile.Pitch()], tile.Span());
    tile.lines = kept;
  }
  AscendC::ReduceMax(spare, values, work, tile.count);
  return spare.GetValue(0);
}

}  // namespace oplib
