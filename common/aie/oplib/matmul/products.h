#pragma once
#include <tuple>
#include <utility>

#include "oplib/extras.h"
#include "oplib/factors.h"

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

/// The sums of the left factor's lines, by row, and of the right one's, by column. Zero points need them.
OPLIB_INLINE BlockGrid row_sums(const ProductCall& call) {
  return {call.room(product_param::kLineSums), kSumBlockBytes, 0};
}
OPLIB_INLINE BlockGrid column_sums(const ProductCall& call) {
  return {row_sums(call).at<uint8>(call.row_blocks(), 0), 0, kSumBlockBytes};
}

template <typename Zeros>
OPLIB_APART void clear_sums(const ProductCall& call) {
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
    add_block_products<1, 4>(column_sums(call), Ones<int8>{}, right.high, 1, call.column_blocks(),
                             depth.blocks());
  return right;
}

/// Adds the products of `rows` blocks of lines, from block `first_row` of the tile on, in squares of
/// that many blocks a side.
template <typename Zeros, unsigned Square = 2, typename Left, typename Right>
OPLIB_INLINE void add_rows(const ProductCall& call, const Left& left, const Right& right, unsigned first_row,
                           unsigned rows, unsigned depth) {
  const auto from_first_row = [&](BlockGrid sums) OPLIB_LAMBDA {
    return BlockGrid{sums.at<uint8>(first_row, 0), sums.outer_step, sums.inner_step};
  };
  const BlockGrid sums = from_first_row(call.sums());
  // The product of two low terms is too small to count.
  if constexpr (Left::kTerms == 2)
    add_block_products<Square, Square>(sums, left.term(1), right.high, rows, call.column_blocks(), depth);
  if constexpr (Right::kTerms == 2)
    add_block_products<Square, Square>(sums, left.high, right.term(1), rows, call.column_blocks(), depth);
  add_block_products<Square, Square>(sums, left.high, right.high, rows, call.column_blocks(), depth);
  if constexpr (Zeros::kRight)
    add_block_products<4, 1>(from_first_row(row_sums(call)), left.high, Ones<int8>{}, rows, 1, depth);
}

template <typename T>
OPLIB_INLINE auto zero_points_at(const T* place) {
  return aie::load_v<kLanes>(place).unpack().template cast_to<int16>();
}

/// Takes the right factor's zero point off each value that its columns' sums have. Half a block is enough,
/// since all rows are the same.
template <typename Right>
OPLIB_INLINE void center_column_sums(const ProductCall& call) {
  using namespace product_param;
  const auto depth = static_cast<int32>((call.param(kSections) - 1) * call.param(kSectionDepth) +
                                        call.param(kLastSectionDepth));
  for (unsigned column = 0; column < call.column_blocks(); ++column) {
    auto* const sums = column_sums(call).at<int32>(0, column);
    const auto excess = aie::mul(zero_points_at(stash_of<Right>(call, 1).template at<Right>(0, column)),
                                 aie::broadcast<int32, kLanes>(depth));
    aie::store_v(sums, aie::sub(aie::load_v<kLanes>(sums), excess.template to_vector<int32>()));
  }
}

/// What the sums of a b exceed those of (a - left zero) (b - right zero) by.
template <typename Zeros, typename Left, typename Right>
OPLIB_INLINE aie::vector<int32, kLanes> excess_of_zero_points(const ProductCall& call,
                                                              const BlockGrid* zero_points, unsigned row,
                                                              unsigned column, unsigned half) {
  aie::accum<acc64, kLanes> excess = aie::zeros<acc64, kLanes>();
  if constexpr (Zeros::kLeft) {
    excess = aie::mac(excess, zero_points_at(zero_points[0].at<Left>(row, column) + half),
                      aie::load_v<kLanes>(column_sums(call).at<int32>(row, column)));
  }
  if constexpr (Zeros::kRight) {
    excess = aie::mac(excess, zero_points_at(zero_points[Zeros::kCount - 1].template at<Right>(row, column)),
                      aie::load_v<kLanes>(row_sums(call).at<int32>(row, column) + half));
  }
  return excess.to_vector<int32>();
}

template <unsigned Index, typename... Types>
using Nth = std::tuple_element_t<Index, std::tuple<Types...>>;

/// `after` of each sum and of the extras that are no zero points. The results overwrite the sums, but only
/// those already read, so the two are passed as the vendor's guide passes a buffer that is updated in place.
template <typename Zeros, typename Sum, typename Result, typename Left, typename Right, typename... Extras>
OPLIB_APART void write_results(const ProductCall call, const Sum* __restrict sums, Result* __restrict results,
                               auto after) {
  const auto stashes = [&]<unsigned... Number>(std::integer_sequence<unsigned, Number...>) OPLIB_LAMBDA {
    return std::array<BlockGrid, sizeof...(Extras)>{stash_of<Extras>(call, Number)...};
  }(std::make_integer_sequence<unsigned, sizeof...(Extras)>());
  const auto result_at = [&]<unsigned... Index>(std::integer_sequence<unsigned, Index...>, unsigned row,
                                                unsigned column, unsigned half) OPLIB_LAMBDA {
    auto sum = oplib::load(sums);
    if constexpr (Zeros::kCount > 0)
      sum.lanes = aie::sub(
          sum.lanes, excess_of_zero_points<Zeros, Left, Right>(call, stashes.data(), row, column, half));
    return after(
        sum, oplib::load(stashes[Zeros::kCount + Index].template at<Nth<Zeros::kCount + Index, Extras...>>(
                             row, column) +
                         half)...);
  };

  const bool transposes = call.param(product_param::kTransposesResult);
  const unsigned inners = transposes ? call.row_blocks() : call.column_blocks();
  constexpr unsigned kHalves = kBlockValues / kLanes;
  unsigned outer = 0;
  unsigned inner = 0;
  pipelined<kHalves>(kHalves * call.row_blocks() * call.column_blocks(), [&](unsigned trip) OPLIB_LAMBDA {
    const unsigned row = transposes ? inner : outer;
    oplib::store(results, result_at(std::make_integer_sequence<unsigned, sizeof...(Extras) - Zeros::kCount>(),
                                    row, outer + inner - row, trip % kHalves * kLanes));
    sums += kLanes;
    results += kLanes;
    inner += trip % kHalves;
    outer += unsigned{inner == inners};
    inner = inner == inners ? 0 : inner;
  });
}

template <typename Zeros, typename Sum, typename Result, typename Left, typename Right, typename... Extras>
OPLIB_INLINE void finish_tile(const ProductCall& call, auto after) {
  static_assert(sizeof(Result) <= sizeof(Sum), "a product's result has at most 4 bytes");
  if constexpr (Zeros::kCount == 2) center_column_sums<Right>(call);
  write_results<Zeros, Sum, Result, Left, Right, Extras...>(call, reinterpret_cast<const Sum*>(call.out),
                                                            reinterpret_cast<Result*>(call.out), after);
  if (call.param(product_param::kTransposesResult))
    transpose_blocks<BitsOf<Result>>(call.out, sizeof(Result) * kBlockValues,
                                     call.row_blocks() * call.column_blocks());
}

}  // namespace detail
}  // namespace oplib
