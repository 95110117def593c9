#pragma once
#include "oplib/blocks8.h"
#include "oplib/loops.h"

// The product of two matrices of blocks, which is the inner loop of matmul, convolution and attention.
namespace oplib::detail {

/// Blocks in memory, by two indices. The steps count bytes.
struct BlockGrid {
  uint8* first;
  unsigned outer_step;
  unsigned inner_step;

  template <typename T>
  [[nodiscard]] OPLIB_INLINE T* at(unsigned outer, unsigned inner) const {
    return reinterpret_cast<T*>(first + outer * outer_step + inner * inner_step);
  }
  [[nodiscard]] OPLIB_INLINE unsigned step_after(unsigned /*inner*/) const { return inner_step; }
};

inline constexpr unsigned kSumBlockBytes = kBlockValues * sizeof(float);

/// Blocks of T by line and depth.
template <typename T>
struct FactorBlocks : BlockGrid {
  using Value = T;

  [[nodiscard]] OPLIB_INLINE static Block<T> load(const uint8* block) {
    return load_block(reinterpret_cast<const T*>(block));
  }
};

/// A factor of ones, with which a product sums the lines of the other.
template <typename T>
struct Ones : BlockGrid {
  using Value = T;

  [[nodiscard]] OPLIB_INLINE static Block<T> load(const uint8* /*block*/) {
    if constexpr (std::is_integral_v<T>) {
      return aie::broadcast<T, kBlockValues>(1);
    } else {
      return block_terms(exact(1.0F), exact(1.0F));
    }
  }
};

/// Such a product is long enough to fill the slots on its own, and too long to have twice.
template <typename T>
inline constexpr bool kEmulatesProducts = __AIE_ARCH__ == 21 && !std::is_integral_v<T>;

/// Count places, `step` apart, of which only `present` exist. The last of those stands for the others.
template <unsigned Count, typename T>
OPLIB_INLINE std::array<T*, Count> places_from(T* place, std::size_t step, int present) {
  std::array<T*, Count> places{};
  unrolled<Count>([&](int each) OPLIB_LAMBDA {
    if (each > 0) place += each < present ? step : 0;
    places[each] = place;
  });
  return places;
}

/// Whether a product is added to what its sums hold, or replaces that.
enum class Sums { kKept, kReplaced };

/// sums += left x right, for `rows` x `columns` blocks of sums. It keeps Rows x Columns of them in registers,
/// so that each block that it loads serves several. Addresses only ever step, which a load does for free.
template <unsigned Rows, unsigned Columns, Sums Old = Sums::kKept, typename Left, typename Right>
OPLIB_APART void add_block_products(BlockGrid sums, Left left, Right right, int rows, int columns,
                                    unsigned depth) {
  using LeftValue = typename Left::Value;
  using Sum = std::conditional_t<std::is_integral_v<LeftValue>, int32, float>;
  const std::size_t sum_row = sums.outer_step;
  const std::size_t sum_column = sums.inner_step;
  const std::size_t left_line = left.outer_step;
  const std::size_t right_line = right.outer_step;
  for (; rows > 0; rows -= Rows, sums.first += Rows * sum_row, left.first += Rows * left_line) {
    const auto left_lines = places_from<Rows>(left.first, left_line, rows);
    auto row_starts = places_from<Rows>(sums.first, sum_row, rows);
    uint8* next_right = right.first;
    for (int present = columns; present > 0; present -= Columns, next_right += Columns * right_line) {
      const auto places = tabulated<Rows>([&](unsigned row) OPLIB_LAMBDA {
        return places_from<Columns>(row_starts[row], sum_column, present);
      });
      const auto place = [&](unsigned each) OPLIB_LAMBDA {
        return reinterpret_cast<Sum*>(places[each / Columns][each % Columns]);
      };
      auto held = tabulated<Rows * Columns>([&](unsigned each) OPLIB_LAMBDA {
        return BlockSums<LeftValue, typename Right::Value>(
            Old == Sums::kKept ? load_block(place(each)) : aie::zeros<Sum, kBlockValues>());
      });
      auto next_lefts = left_lines;
      auto next_rights = places_from<Columns>(next_right, right_line, present);
      const auto add_block = [&](unsigned block) OPLIB_LAMBDA {
        const auto lefts =
            tabulated<Rows>([&](unsigned each) OPLIB_LAMBDA { return Left::load(next_lefts[each]); });
        const auto rights =
            tabulated<Columns>([&](unsigned each) OPLIB_LAMBDA { return Right::load(next_rights[each]); });
        unrolled<Rows * Columns>([&](unsigned each) OPLIB_LAMBDA {
          add_products(held[each], lefts[each / Columns], rights[each % Columns]);
        });
        const auto left_step = left.step_after(block);
        unrolled<Rows>([&](unsigned each) OPLIB_LAMBDA { next_lefts[each] += left_step; });
        unrolled<Columns>([&](unsigned each) OPLIB_LAMBDA { next_rights[each] += right.inner_step; });
      };
      if constexpr (kEmulatesProducts<LeftValue>) {
        for (unsigned block = 0; block < depth; ++block) add_block(block);
      } else {
        pipelined_if_long(depth, add_block);
      }
      unrolled<Rows * Columns>([&](unsigned each) OPLIB_LAMBDA {
        aie::store_v(place(each), held[each].template to_vector<Sum>());
      });
      unrolled<Rows>([&](unsigned row) OPLIB_LAMBDA { row_starts[row] += Columns * sum_column; });
    }
  }
}

/// Transposes `count` blocks in place, which lie `step` bytes apart.
template <typename Bits>
OPLIB_APART void transpose_blocks(uint8* __restrict block, std::size_t step, unsigned count) {
  pipelined_if_long(count, [&](unsigned /*trip*/) OPLIB_LAMBDA {
    aie::store_v(reinterpret_cast<Bits*>(block), transposed(FactorBlocks<Bits>::load(block)));
    block += step;
  });
}

}  // namespace oplib::detail
