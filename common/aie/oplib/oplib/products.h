#pragma once
#include <array>
#include <tuple>
#include <utility>

#include "oplib/extras.h"
#include "oplib/factors.h"
#include "oplib/mul.h"
#include "oplib/sub.h"

// The sums of a tile of a matmul or a convolution: cleared, added to, and turned into the result.
namespace oplib {

/// Which factors of an integer product have a zero point. Those are its first extras.
template <bool Left, bool Right>
struct ZeroPoints {
  static constexpr bool kLeft = Left;
  static constexpr bool kRight = Right;
  static constexpr unsigned kCount = unsigned{Left} + unsigned{Right};
};
using NoZeroPoints = ZeroPoints<false, false>;
using LeftZeroPoint = ZeroPoints<true, false>;
using RightZeroPoint = ZeroPoints<false, true>;
using BothZeroPoints = ZeroPoints<true, true>;

namespace detail {

template <typename Factor>
struct FactorValue {
  using Type = typename Factor::value_type;
};
template <>
struct FactorValue<BlockTerms> {
  using Type = bfloat16;
};

/// A factor of ones, with which a product sums the lines of the other.
struct Ones : BlockGrid {
  [[nodiscard]] OPLIB_INLINE static Block<int8> load(const uint8* /*from*/) {
    return aie::broadcast<int8, kBlockValues>(1);
  }
};

/// sums += left x right, for `rows` x `columns` blocks of sums. It keeps Rows x Columns of them in registers,
/// so that each block that it loads serves several. At an edge, the last row or column stands for the
/// missing.
template <unsigned Rows, unsigned Columns, typename Left, typename Right>
OPLIB_STAGE void add_block_products(BlockGrid sums, Left left, Right right, unsigned rows, unsigned columns,
                                    unsigned depth) {
  using LeftValue = typename FactorValue<decltype(left.load(nullptr))>::Type;
  using RightValue = typename FactorValue<decltype(right.load(nullptr))>::Type;
  using Sum = std::conditional_t<std::is_integral_v<LeftValue>, int32, float>;
  for (unsigned row = 0; row < rows; row += Rows) {
    for (unsigned column = 0; column < columns; column += Columns) {
      const auto row_at = [&](unsigned each)
                              OPLIB_LAMBDA { return row + each < rows ? row + each : rows - 1; };
      const auto column_at = [&](unsigned each) OPLIB_LAMBDA {
        return column + each < columns ? column + each : columns - 1;
      };
      const uint8* lefts[Rows];
      const uint8* rights[Columns];
      unrolled<Rows>([&](unsigned each)
                         OPLIB_LAMBDA { lefts[each] = left.template at<uint8>(row_at(each), 0); });
      unrolled<Columns>([&](unsigned each)
                            OPLIB_LAMBDA { rights[each] = right.template at<uint8>(column_at(each), 0); });
      const auto place = [&](unsigned each) OPLIB_LAMBDA {
        return sums.at<Sum>(row_at(each / Columns), column_at(each % Columns));
      };

      auto held = [&]<unsigned... Each>(std::integer_sequence<unsigned, Each...>) OPLIB_LAMBDA {
        return std::array{BlockSums<LeftValue, RightValue>(load_block(place(Each)))...};
      }(std::make_integer_sequence<unsigned, Rows * Columns>());
      for (unsigned block = 0; block < depth; ++block) {
        decltype(right.load(nullptr)) factors[Columns];
        unrolled<Columns>([&](unsigned each) OPLIB_LAMBDA {
          factors[each] = right.load(rights[each] + block * right.inner_step);
        });
        unrolled<Rows>([&](unsigned line) OPLIB_LAMBDA {
          const auto factor = left.load(lefts[line] + block * left.inner_step);
          unrolled<Columns>([&](unsigned each) OPLIB_LAMBDA {
            add_products(held[line * Columns + each], factor, factors[each]);
          });
        });
      }
      unrolled<Rows * Columns>([&](unsigned each) OPLIB_LAMBDA {
        aie::store_v(place(each), held[each].template to_vector<Sum>());
      });
    }
  }
}

/// The sums of the left factor's lines, by row, and of the right one's, by column. Zero points need them.
OPLIB_INLINE BlockGrid row_sums(const ProductCall& call) {
  return {call.room(product_param::kLineSums), kSumBlockBytes, 0};
}
OPLIB_INLINE BlockGrid column_sums(const ProductCall& call) {
  return {row_sums(call).at<uint8>(call.row_blocks(), 0), 0, kSumBlockBytes};
}

template <typename Zeros>
OPLIB_INLINE void clear_sums(const ProductCall& call) {
  // The lines' sums follow the others.
  const unsigned lines = Zeros::kCount > 0 ? call.row_blocks() + call.column_blocks() : 0;
  auto* sums = reinterpret_cast<int32*>(call.out);
  for (unsigned left = call.row_blocks() * call.column_blocks() + lines; left > 0;
       --left, sums += kBlockValues)
    aie::store_v(sums, aie::zeros<int32, kBlockValues>());
}

/// Readies the right factor for `depth`, once per call.
template <typename Zeros, typename Right, typename Before>
OPLIB_INLINE auto take_right_factor(const ProductCall& call, PieceDepth depth, Before before) {
  const auto right = ready_factor<Right>(call, Side::kRight, call.right, call.column_blocks(), depth, before);
  if constexpr (Zeros::kLeft)
    add_block_products<1, 4>(column_sums(call), Ones{}, right, 1, call.column_blocks(), depth.blocks());
  return right;
}

/// Adds the products of `rows` blocks of lines, from block `first_row` of the tile on.
template <typename Zeros, typename Left, typename Right>
OPLIB_INLINE void add_rows(const ProductCall& call, const Left& left, const Right& right, unsigned first_row,
                           unsigned rows, unsigned depth) {
  const auto from_first_row = [&](BlockGrid sums) OPLIB_LAMBDA {
    return BlockGrid{sums.at<uint8>(first_row, 0), sums.outer_step, sums.inner_step};
  };
  add_block_products<2, 2>(from_first_row(call.sums()), left, right, rows, call.column_blocks(), depth);
  if constexpr (Zeros::kRight)
    add_block_products<4, 1>(from_first_row(row_sums(call)), left, Ones{}, rows, 1, depth);
}

/// The sum of (a - left zero) (b - right zero), from those of a b, of a and of b.
template <typename Zeros, typename Left, typename Right>
OPLIB_INLINE Integers<int32> without_zero_points(const ProductCall& call, Integers<int32> sum, unsigned row,
                                                 unsigned column, unsigned half) {
  using namespace product_param;
  const auto load_at = [&]<typename T>(BlockGrid blocks, T /*type*/) OPLIB_LAMBDA {
    return wrapped<int32>(oplib::load(blocks.at<T>(row, column) + half));
  };
  [[maybe_unused]] Integers<int32> right_zero;
  if constexpr (Zeros::kRight) {
    right_zero = load_at(stash_of<Right>(call, Zeros::kCount - 1), Right{});
    sum = oplib::sub(sum, oplib::mul(right_zero, load_at(row_sums(call), int32{})));
  }
  if constexpr (Zeros::kLeft) {
    Integers<int32> rights = load_at(column_sums(call), int32{});
    if constexpr (Zeros::kRight) {
      const auto depth =
          (call.param(kSections) - 1) * call.param(kSectionDepth) + call.param(kLastSectionDepth);
      rights = oplib::sub(rights, oplib::mul(right_zero, integer<int32>(static_cast<int32>(depth))));
    }
    sum = oplib::sub(sum, oplib::mul(load_at(stash_of<Left>(call, 0), Left{}), rights));
  }
  return sum;
}

/// Overwrites the sums with `after` of each and of the extras that are no zero points.
template <typename Zeros, typename Sum, typename Result, typename Left, typename Right, typename... Extras>
OPLIB_STAGE void finish_tile(const ProductCall& call, auto after) {
  static_assert(sizeof(Result) <= sizeof(Sum), "a product's result has at most 4 bytes");
  const auto result_at = [&]<unsigned... Index>(std::integer_sequence<unsigned, Index...>, unsigned row,
                                                unsigned column, unsigned half) OPLIB_LAMBDA {
    auto sum = oplib::load(call.sums().at<Sum>(row, column) + half);
    if constexpr (Zeros::kCount > 0)
      sum = without_zero_points<Zeros, Left, Right>(call, sum, row, column, half);
    [[maybe_unused]] const auto extra = [&]<typename T>(unsigned number, T* /*type*/) OPLIB_LAMBDA {
      return oplib::load(stash_of<T>(call, number).template at<T>(row, column) + half);
    };
    return after(
        sum,
        extra(Zeros::kCount + Index,
              static_cast<std::tuple_element_t<Zeros::kCount + Index, std::tuple<Extras...>>*>(nullptr))...);
  };

  const bool transposes = call.param(product_param::kTransposesResult);
  const unsigned outers = transposes ? call.column_blocks() : call.row_blocks();
  const unsigned inners = transposes ? call.row_blocks() : call.column_blocks();
  auto* result = reinterpret_cast<Result*>(call.out);
  for (unsigned outer = 0; outer < outers; ++outer) {
    for (unsigned inner = 0; inner < inners; ++inner, result += kBlockValues) {
      for (unsigned half = 0; half < kBlockValues; half += kLanes) {
        oplib::store(result + half,
                     result_at(std::make_integer_sequence<unsigned, sizeof...(Extras) - Zeros::kCount>(),
                               transposes ? inner : outer, transposes ? outer : inner, half));
      }
      auto* const bits = reinterpret_cast<BitsOf<Result>*>(result);
      if (transposes) aie::store_v(bits, transposed(load_block(bits)));
    }
  }
}

}  // namespace detail
}  // namespace oplib
