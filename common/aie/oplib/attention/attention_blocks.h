#pragma once
#include "oplib/blocks8.h"
#include "oplib/fields.h"
#include "oplib/lane_numbers.h"
#include "oplib/storage.h"

// Turns the rows that a DMA brings into the blocks that attention multiplies.
namespace oplib::detail {

inline constexpr unsigned kHalfBlockRows = kLanes / kBlockSide;

OPLIB_INLINE unsigned blocks_for(unsigned length) {
  return (length + kBlockSide - 1) / kBlockSide;
}

/// Each lane's column and row in half a block.
OPLIB_INLINE aie::vector<int32, kLanes> lane_columns() {
  return aie::bit_and(int32{kBlockSide - 1}, counting_from(0).lanes);
}
OPLIB_INLINE aie::vector<int32, kLanes> lane_rows() {
  return aie::downshift(counting_from(0).lanes, 3);
}

/// Eight values from each of four places, as Narrow or Wide.
template <typename T>
OPLIB_INLINE Lanes<T> load_eights(const T* a, const T* b, const T* c, const T* d) {
  return Lanes<T>(aie::concat(aie::load_v<kBlockSide>(a), aie::load_v<kBlockSide>(b),
                              aie::load_v<kBlockSide>(c), aie::load_v<kBlockSide>(d)));
}

/// `count` lines of `length` values, `pitch` apart, which is a multiple of 8.
template <typename T>
struct Lines {
  const T* start;
  unsigned count;
  unsigned length;
  unsigned pitch;

  /// Half a block. The last line stands in for those after it; what lies past a line's end is undefined.
  OPLIB_INLINE Lanes<T> half_block(unsigned line, unsigned column) const {
    const auto at = [&](unsigned each)
                        OPLIB_LAMBDA { return start + (each < count ? each : count - 1) * pitch + column; };
    return load_eights(at(line), at(line + 1), at(line + 2), at(line + 3));
  }
};

/// A block of T as a factor in memory: one term or two.
template <typename T>
struct StoredFactor {
  static constexpr bool kIsExact = std::is_same_v<T, bfloat16>;
  bfloat16 values[(kIsExact ? 1 : 2) * kBlockValues];

  OPLIB_INLINE auto get() const {
    if constexpr (kIsExact) {
      return load_block(values);
    } else {
      return BlockTerms{load_block(values), load_block(values + kBlockValues)};
    }
  }
  OPLIB_INLINE void set(const Block<bfloat16>& block) { aie::store_v(values, block); }
  OPLIB_INLINE void set(const BlockTerms& block) {
    aie::store_v(values, block.high);
    aie::store_v(values + kBlockValues, block.low);
  }
};

/// Blocks with zeros past the end of a line. Those along a line follow each other; with `turns`, those across
/// the lines do. With `transposes`, a line becomes a column of its block.
template <typename T>
OPLIB_APART void cut_into_blocks(Lines<T> lines, StoredFactor<T>* __restrict blocks, bool turns,
                                 bool transposes) {
  const unsigned down = blocks_for(lines.count);
  const unsigned along = blocks_for(lines.length);
  const Lanes<T> zero(aie::zeros<bfloat16, kLanes>());
  const Mask is_past_end = aie::gt(lane_columns(), static_cast<int32>((lines.length - 1) % kBlockSide));
  for (unsigned row = 0; row < down; ++row) {
    StoredFactor<T>* to = blocks + (turns ? row : row * along);
    for (unsigned column = 0; column < along; ++column, to += turns ? down : 1) {
      auto upper = lines.half_block(row * kBlockSide, column * kBlockSide);
      auto lower = lines.half_block(row * kBlockSide + kHalfBlockRows, column * kBlockSide);
      if (column + 1 == along) {
        upper = select(upper, zero, is_past_end);
        lower = select(lower, zero, is_past_end);
      }
      const auto block = block_terms(upper, lower);
      to->set(transposes ? transposed(block) : block);
    }
  }
}

}  // namespace oplib::detail
