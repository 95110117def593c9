#pragma once
#include "oplib/blocks8.h"
#include "oplib/loops.h"

// Short rows, transposed within a core so that each lane holds one. The tiler's side is turned_rows.py.
namespace oplib::detail {

/// A core cannot load 8 bytes, nor hold 64 values of 8.
template <typename T>
inline constexpr bool kCanTurn = sizeof(T) == 2 || sizeof(T) == 4;

/// Where squares of 8 x 8 values lie. The steps count values.
struct RowSquares {
  unsigned row_step;
  /// To the next of the four squares that make up kLanes rows.
  unsigned lanes_step;
  /// To the next 8 values of those rows.
  unsigned values_step;
};

/// Of kLanes rows that lie `pitch` apart, and of the same with a vector for each of their values.
OPLIB_INLINE RowSquares squares_of_rows(unsigned pitch) {
  return {pitch, kBlockSide * pitch, kBlockSide};
}
inline constexpr RowSquares kSquaresOfVectors{kLanes, kBlockSide, kBlockSide * kLanes};

/// Transposes `values` values of kLanes rows, rounded up to whole squares.
template <typename Bits>
OPLIB_APART void turn_squares(const Bits* __restrict from, RowSquares source, Bits* __restrict to,
                              RowSquares target, unsigned values) {
  constexpr unsigned kAlongLanes = kLanes / kBlockSide;
  pipelined((values + kBlockSide - 1) / kBlockSide * kAlongLanes, [&](unsigned trip) OPLIB_LAMBDA {
    const auto start_in = [&](const RowSquares& squares) OPLIB_LAMBDA {
      return trip % kAlongLanes * squares.lanes_step + trip / kAlongLanes * squares.values_step;
    };
    const Bits* read = from + start_in(source);
    Block<Bits> square;
    unrolled<kBlockSide>([&](unsigned row) OPLIB_LAMBDA {
      square.insert(row, aie::load_v<kBlockSide>(read));
      read += source.row_step;
    });
    square = transposed(square);
    Bits* written = to + start_in(target);
    unrolled<kBlockSide>([&](unsigned row) OPLIB_LAMBDA {
      aie::store_v(written, square.template extract<kBlockSide>(row));
      written += target.row_step;
    });
  });
}

}  // namespace oplib::detail
