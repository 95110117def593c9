#pragma once
#include "oplib/equal.h"
#include "oplib/lane_numbers.h"
#include "oplib/storage.h"
#include "oplib/tile.h"

// The kernel side of block_format.py. It scales by adding to exponents, which is exact and cannot overflow.
// Exponents are biased, and lie column after column, so that a block across rows is in neighbouring vectors.
namespace oplib {

/// Where Tile::param has what.
namespace block_format_param {
enum : unsigned {
  kRows,
  /// With those that fill the last block, if blocks run across rows.
  kWholeRows,
  kColumns,
  kIsAcross,
  kPasses,
  kBlock,
  kSubBlock,
  kMostShift,
  kBits,
  kTies,
  /// The ends of the range, as what their bits in bfloat16 exceed those of a power of two by.
  kLowest,
  kHighest,
  /// How far that power may be below the block's.
  kLimitShift,
  kSpreadsNan,
  kEnd
};
}  // namespace block_format_param

inline constexpr unsigned kBlockFormatParams = tile_params(0, block_format_param::kEnd);

namespace detail {

inline constexpr int16 kExponentOfNan = 0xFF;

OPLIB_INLINE Bits biased_exponent(const Bits& upper) {
  return aie::downshift(magnitude(upper), kExponentShift);
}

/// Gives each group of `to` exponents its largest, where each group of `from` has that already.
OPLIB_APART void share_largest(int16* __restrict exponents, unsigned vectors, unsigned from, unsigned to,
                               bool is_across) {
  for (unsigned distance = from; distance < to; distance *= 2) {
    if (is_across) {
      pipelined_repeating(vectors / 2, [&](unsigned pair) OPLIB_LAMBDA {
        int16* const first = exponents + (2 * pair - (pair & (distance - 1))) * kLanes;
        const Bits larger =
            aie::max(aie::load_v<kLanes>(first), aie::load_v<kLanes>(first + distance * kLanes));
        aie::store_v(first, larger);
        aie::store_v(first + distance * kLanes, larger);
      });
    } else {
      pipelined_repeating(vectors, [&](unsigned vector) OPLIB_LAMBDA {
        const Bits own = aie::load_v<kLanes>(exponents + vector * kLanes);
        const auto [even, odd] = aie::interleave_unzip(own, own, distance);
        const Bits larger = aie::max(even, odd);
        aie::store_v(exponents + vector * kLanes, aie::interleave_zip(larger, larger, distance).first);
      });
    }
  }
}

/// `x` in the format, given the largest exponents of its sub-block and its block.
OPLIB_INLINE Narrow in_block_format(const Wide& x, const Bits& own, const Bits& shared,
                                    const uint32_t* params) {
  using namespace block_format_param;
  const auto param = [&](unsigned number) OPLIB_LAMBDA { return static_cast<int16>(params[number]); };
  const Bits upper = upper_half(x);
  const Bits exponent = biased_exponent(upper);
  const Kinds is = classify(upper);
  const Bits power = aie::max(own, aie::sub(shared, param(kMostShift)));
  // Of the step, without a bias.
  const Bits step = aie::sub(power, static_cast<int16>(kExponentBias + param(kBits) - 1));

  // Any number of steps that is this small rounds to 0.
  constexpr int16 kTiny = 1;
  const Bits in_steps = aie::select(aie::max(aie::sub(exponent, step), kTiny), kTiny, is.zero);
  const Wide steps = with_upper_half(
      x, aie::bit_or(aie::upshift(in_steps, kExponentShift), aie::bit_and(kMantissaBits, upper)));
  const Wide even = aie::sub(aie::add(steps, exact(0x1p23F)), exact(0x1p23F));
  const Wide excess = aie::sub(steps, even);
  const Mask goes_out = Mask(params[kTies] == 0) | (Mask(params[kTies] == 1) & ~is.negative);
  const Mask goes_in = Mask(params[kTies] == 1) & is.negative;
  Narrow nudge = aie::select(exact(0.0F), exact(1.0F), goes_out & oplib::equal(excess, exact(0.5F)));
  nudge = aie::select(nudge, exact(-1.0F), goes_in & oplib::equal(excess, exact(-0.5F)));
  const Bits code = magnitude(upper_half(narrow(aie::add(even, nudge))));

  const Bits limit =
      aie::add(aie::upshift(aie::max(own, aie::sub(shared, param(kLimitShift))), kExponentShift),
               aie::select(param(kHighest), param(kLowest), is.negative));
  const Bits scaled = aie::add(code, aie::upshift(step, kExponentShift));
  const Mask vanishes = aie::eq(code, int16{0}) | aie::lt(scaled, kSmallestNormal);
  const Bits size = aie::select(aie::min(scaled, limit), int16{0}, vanishes);
  const Bits result =
      aie::select(aie::bit_or(size, aie::bit_and(kSignBit, upper)), kNan, aie::eq(shared, kExponentOfNan));
  const Mask passes = Mask(params[kPasses] != 0) | (Mask(params[kSpreadsNan] == 0) & (is.infinite | is.nan));
  return aie::select(from_bits(result), narrow(x), passes);
}

}  // namespace detail

template <typename Result, typename Operand, typename In1, typename In2, typename Out, typename Before,
          typename After>
OPLIB_INLINE void block_format(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kBlockFormatParams],
                               Before before, After after) {
  using namespace block_format_param;
  using namespace detail;
  for_tile<0>(in1, in2, out, params, [&](const Tile<0>& tile) OPLIB_LAMBDA {
    const unsigned rows = tile.param(kRows);
    const unsigned whole_rows = tile.param(kWholeRows);
    const unsigned pitch = (tile.param(kColumns) + kLanes - 1) / kLanes * kLanes;
    const unsigned vectors = whole_rows * pitch / kLanes;
    float* const values = tile.workspace<float>();
    int16* const own = reinterpret_cast<int16*>(values + vectors * kLanes);
    int16* const shared = own + vectors * kLanes;

    const int16 of_special = tile.param(kSpreadsNan) != 0 ? kExponentOfNan : 0;
    for (unsigned column = 0; column < pitch; column += kLanes) {
      const Mask is_padding = ~first_lanes(static_cast<int32>(tile.param(kColumns) - column));
      pipelined_repeating(whole_rows, [&](unsigned row) OPLIB_LAMBDA {
        const Wide x = widen(before(load(tile.input<Operand>(0) + (row < rows ? row : 0) * pitch + column)));
        const Bits exponent = biased_exponent(upper_half(x));
        const Bits counted = aie::select(exponent, of_special, aie::eq(exponent, kExponentOfNan));
        const unsigned at = column * whole_rows + row * kLanes;
        store(values + at, x);
        aie::store_v(own + at, aie::select(counted, int16{0}, is_padding | Mask(row >= rows)));
      });
    }
    const bool is_across = tile.param(kIsAcross) != 0;
    share_largest(own, vectors, 1, tile.param(kSubBlock), is_across);
    pipelined_repeating(vectors, [&](unsigned vector) OPLIB_LAMBDA {
      aie::store_v(shared + vector * kLanes, aie::load_v<kLanes>(own + vector * kLanes));
    });
    share_largest(shared, vectors, tile.param(kSubBlock), tile.param(kBlock), is_across);

    for (unsigned column = 0; column < pitch; column += kLanes) {
      pipelined_repeating(rows, [&](unsigned row) OPLIB_LAMBDA {
        const unsigned at = column * whole_rows + row * kLanes;
        store(tile.output<Result>() + row * pitch + column,
              after(in_block_format(load(values + at), aie::load_v<kLanes>(own + at),
                                    aie::load_v<kLanes>(shared + at), tile.params_from(0))));
      });
    }
  });
}

}  // namespace oplib
