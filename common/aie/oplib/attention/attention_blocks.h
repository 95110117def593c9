#pragma once
#include "oplib/block_products.h"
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

template <typename T>
struct FourLines {
  std::array<const T*, kHalfBlockRows> starts;

  /// What lies past a line's end is undefined.
  OPLIB_INLINE Lanes<T> half_block(std::size_t column) const {
    return load_eights(starts[0] + column, starts[1] + column, starts[2] + column, starts[3] + column);
  }
};

/// `count` lines of `length` values, `pitch` apart, which is a multiple of 8.
template <typename T>
struct Lines {
  const T* start;
  unsigned count;
  unsigned length;
  unsigned pitch;

  /// The last line stands in for those after it.
  OPLIB_INLINE FourLines<T> four_from(unsigned line) const {
    const unsigned first = line < count ? line : count - 1;
    return {places_from<kHalfBlockRows>(start + first * pitch, pitch, count - first)};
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

/// Those of a whole factor, by line and depth.
template <typename T>
struct StoredFactors : BlockGrid {
  using Value = bfloat16;

  OPLIB_INLINE StoredFactors(void* blocks, unsigned depth)
      : BlockGrid{static_cast<uint8*>(blocks), depth * kBytes, kBytes} {}

  [[nodiscard]] OPLIB_INLINE static auto load(const uint8* block) {
    return reinterpret_cast<const StoredFactor<T>*>(block)->get();
  }

 private:
  static constexpr unsigned kBytes = sizeof(StoredFactor<T>);
};

/// Fills the last block of each of `count` lines with zeros.
template <typename Word>
OPLIB_APART void zero_line_ends(Word* __restrict line, unsigned count, unsigned length) {
  const unsigned pitch = blocks_for(length) * kBlockSide;
  const aie::mask<kBlockSide> is_padding =
      aie::mask<kBlockSide>::from_uint32(0xFF << length % kBlockSide & 0xFF);
  Word* const first = line + pitch - kBlockSide;
  pipelined_repeating(count, [&](unsigned each) OPLIB_LAMBDA {
    Word* const end = first + each * pitch;
    aie::store_v(end, aie::select(aie::load_v<kBlockSide>(end), Word{0}, is_padding));
  });
}

/// Blocks along a line follow each other; with `turns`, those across
/// the lines do. With `Transposes`, a line becomes a column of its block.
template <bool Transposes, typename T>
OPLIB_APART void cut_into_blocks(Lines<T> lines, StoredFactor<T>* __restrict blocks, bool turns) {
  const unsigned down = blocks_for(lines.count);
  const unsigned along = blocks_for(lines.length);
  const unsigned step = turns ? down : 1;
  const std::size_t row_pitch = kBlockSide * lines.pitch;
  const std::size_t row_step = turns ? 1 : along;
  auto starts = places_from<kBlockSide>(lines.start, lines.pitch, kBlockSide);
  StoredFactor<T>* to = blocks;
  for (int left = lines.count; left > 0; left -= kBlockSide, to += row_step) {
    if (left < int{kBlockSide}) starts = places_from<kBlockSide>(starts[0], lines.pitch, left);
    const FourLines<T> upper{{starts[0], starts[1], starts[2], starts[3]}};
    const FourLines<T> lower{{starts[4], starts[5], starts[6], starts[7]}};
    unrolled<kBlockSide>([&](unsigned line) OPLIB_LAMBDA { starts[line] += row_pitch; });
    pipelined_repeating(along, [&](unsigned column) OPLIB_LAMBDA {
      const unsigned first = column * kBlockSide;
      const auto block = block_terms(upper.half_block(first), lower.half_block(first));
      to[column * step].set(Transposes ? transposed(block) : block);
    });
  }
}

}  // namespace oplib::detail
