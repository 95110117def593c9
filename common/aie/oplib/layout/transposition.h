#pragma once
#include "oplib/value.h"

// Transposition within a core, which a DMA cannot do for elements below a word.
namespace oplib {

/// The side of a square that is transposed at once. A row of it is a legal vector for every element type.
inline constexpr unsigned kSquare = 16;

/// Calls `store(i, column i)` for the square whose row i is `load(i)`. All loads come before the first store.
template <typename Load, typename Store>
OPLIB_INLINE void transpose_square(Load load, Store store) {
  using Row = decltype(load(0U));
  constexpr unsigned kHalf = kSquare / 2;
  // Interleaving the upper half with the lower rotates the bits of each element's position by one.
  const auto interleave = [](const Row(&from)[kSquare], Row(&to)[kSquare]) OPLIB_LAMBDA {
#pragma GCC unroll 8
    for (unsigned row = 0; row < kHalf; ++row) {
      const auto mixed = aie::interleave_zip(from[row], from[row + kHalf], 1);
      to[2 * row] = mixed.first;
      to[2 * row + 1] = mixed.second;
    }
  };
  Row rows[kSquare];
  Row halfway[kSquare];
  for (unsigned row = 0; row < kSquare; ++row) rows[row] = load(row);
  for (unsigned round = 0; round < 2; ++round) {
    interleave(rows, halfway);
    interleave(halfway, rows);
  }
  for (unsigned row = 0; row < kSquare; ++row) store(row, rows[row]);
}

}  // namespace oplib
