#pragma once
#include <cstdint>

// The tiling data of elementwise, row and sort operators. Their tensors broadcast to one shape, which is
// lines of `columns` elements. A row, which a reduction spans, is `segments` lines.
namespace oplib {

constexpr int kLineAxes = 6;

struct RowsTiling {
  /// What the lines count through, outermost first.
  int64_t extents[kLineAxes];
  int64_t rows;
  int64_t segments;
  int64_t columns;
  /// Across cores: each takes this many rows and columns, but for the last along either.
  int64_t formerRows;
  int64_t formerLength;
  int64_t columnCores;
  /// Within a core: the elements of each buffer, and the most lines and columns of a tile.
  int64_t tileLength;
  int64_t tileLines;
  int64_t tileColumns;
};

/// Of one tensor, in elements; 0 where it is broadcast.
struct Strides {
  int64_t line[kLineAxes];
  int64_t column;
};

}  // namespace oplib
