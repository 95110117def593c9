#pragma once
#include "oplib/cast.h"
#include "oplib/products.h"

// The kernel side of packed_matmul.py. A core turns its codes into bfloat16 terms, which hold 16 bits of
// each weight, and multiplies those.
//
// A record has 64 codes of each of 8 columns: rows of a byte for each column, which is two codes if they are
// nibbles. Rows of 8 scales follow, one for each group of codes, and then as many of zero points.
namespace oplib {

namespace packed_param {
enum : unsigned { kRecordBytes = product_param::kCount, kGroups, kGroupShift, kCount };
}
inline constexpr unsigned kPackedMatmulParams = packed_param::kCount;

/// `load` gives the upper and the lower half of a block, each code plus kExcess.
struct NibbleCodes {
  static constexpr unsigned kBlockBytes = 32;
  static constexpr float kExcess = 128;
  static constexpr float kMiddle = 8;

  OPLIB_INLINE static std::array<Narrow, 2> load(const uint8* from) {
    // The mantissa of the bfloat16 128 counts ones.
    constexpr uint16 kBitsOf128 = 0x4300;
    const auto bytes = aie::load_v<kLanes>(from).unpack();
    const auto first = aie::bit_and(uint16{15}, bytes);
    const auto second = aie::downshift(bytes, 4);
    const auto [upper, lower] = aie::interleave_zip(first, second, kBlockSide);
    return {aie::bit_or(kBitsOf128, upper).cast_to<bfloat16>(),
            aie::bit_or(kBitsOf128, lower).cast_to<bfloat16>()};
  }
};

struct ByteCodes {
  static constexpr unsigned kBlockBytes = 64;
  static constexpr float kExcess = 0;
  static constexpr float kMiddle = 128;

  OPLIB_INLINE static std::array<Narrow, 2> load(const uint8* from) {
    return {cast<float>(oplib::load(from)), cast<float>(oplib::load(from + kLanes))};
  }
};

using BlockScales = std::true_type;
using NoScales = std::false_type;
using BlockZeroPoints = std::true_type;
using MiddleZeroPoint = std::false_type;

namespace detail {

inline constexpr unsigned kRecordBlocks = 8;

/// A row of 8 parameters, in each of the four rows of half a block.
template <typename T>
OPLIB_INLINE auto load_parameters(const T* row) {
  const auto lanes = aie::load_v<kBlockSide>(row).template grow_replicate<kLanes>();
  if constexpr (std::is_same_v<T, bfloat16>) {
    return lanes;
  } else {
    return Wide(lanes);
  }
}

/// Writes the terms of a strip's weights, for whole records. Without scales they are integers, and one is
/// enough.
template <typename Codes, bool HasScales, bool HasZeroPoints, typename Parameter>
OPLIB_APART void unpack_strip(const uint8* __restrict records, bfloat16* __restrict to, unsigned blocks,
                              const uint32_t* params) {
  const unsigned record_bytes = params[packed_param::kRecordBytes];
  const unsigned group_shift = params[packed_param::kGroupShift];
  const unsigned to_zero_points = HasScales ? params[packed_param::kGroups] * kBlockSide : 0;
  pipelined((blocks + kRecordBlocks - 1) / kRecordBlocks * kRecordBlocks, [&](unsigned trip) OPLIB_LAMBDA {
    const uint8* record = records + trip / kRecordBlocks * record_bytes;
    const unsigned block = trip % kRecordBlocks;
    const auto* parameters = reinterpret_cast<const Parameter*>(record + kRecordBlocks * Codes::kBlockBytes) +
                             (block >> group_shift) * kBlockSide;
    const auto codes = Codes::load(record + block * Codes::kBlockBytes);
    const auto zero_point = [&]() OPLIB_LAMBDA {
      if constexpr (HasZeroPoints) {
        return load_parameters(parameters + to_zero_points);
      } else {
        return exact(Codes::kMiddle);
      }
    }();
    if constexpr (HasScales) {
      const auto scale = terms(load_parameters(parameters));
      const Wide start = subtract_product(product(exact(-Codes::kExcess), scale), terms(zero_point), scale);
      const BlockTerms both =
          block_terms(add_product(start, codes[0], scale), add_product(start, codes[1], scale));
      aie::store_v(to, both.high);
      aie::store_v(to + kBlockValues, both.low);
    } else {
      static_assert(Codes::kExcess == 0);
      aie::store_v(to, block_terms(narrow(aie::sub(widen(codes[0]), zero_point)),
                                   narrow(aie::sub(widen(codes[1]), zero_point))));
    }
    to += kSumBlockBytes / sizeof(bfloat16);
  });
}

/// Takes both terms in one pass over the sums, since a call is too shallow to pay for loading those twice.
struct PairedTerms {
  static constexpr unsigned kTerms = 1;
  struct Blocks : BlockGrid {
    using Value = bfloat16;

    [[nodiscard]] OPLIB_INLINE static BlockTerms load(const uint8* block) {
      const auto* high = reinterpret_cast<const bfloat16*>(block);
      return {load_block(high), load_block(high + kBlockValues)};
    }
  } high;
};

template <typename Codes, bool HasScales, bool HasZeroPoints, typename Parameter>
OPLIB_INLINE auto unpack_factor(const ProductCall& call, PieceDepth depth) {
  using namespace product_param;
  const unsigned block_bytes = call.param(packed_param::kRecordBytes) / kRecordBlocks;
  const unsigned piece = call.param(kPieceBlocks);
  const BlockGrid weights{call.room(kRightFactor + unsigned{kTerms}), piece * kSumBlockBytes, kSumBlockBytes};
  for (unsigned strip = 0; strip < call.column_blocks(); ++strip)
    unpack_strip<Codes, HasScales, HasZeroPoints, Parameter>(
        call.right + (strip * piece + depth.first) * block_bytes, weights.at<bfloat16>(strip, 0),
        depth.blocks(), call.params);
  if constexpr (HasScales) {
    return PairedTerms{{weights}};
  } else {
    return ReadyFactor<bfloat16, 1>{{weights}};
  }
}

}  // namespace detail

/// `Others` are the types of the scales and the zero points that it has, which are alike, and of the extras.
/// `after` is as for matmul.
template <typename Codes, typename Scales, typename Zeros, typename Result, typename Left, typename Words,
          typename... Others>
OPLIB_INLINE void packed_matmul(auto& by_column, auto& by_row, auto& out,
                                const uint32_t (&params)[kPackedMatmulParams], auto after) {
  using namespace detail;
  constexpr unsigned kParameters = unsigned{Scales::value} + unsigned{Zeros::value};
  using Parameter = std::conditional_t<kParameters == 0, bfloat16, Nth<0, Others..., void>>;
  const auto multiply = [&]<unsigned... Extra>(std::integer_sequence<unsigned, Extra...>,
                                               const ProductCall& call) OPLIB_LAMBDA {
    if (call.is_first()) clear_sums<NoZeroPoints>(call);
    stash_extras<Nth<kParameters + Extra, Others...>...>(
        call, call.param(packed_param::kRecordBytes) / kRecordBlocks);
    if (const PieceDepth depth = piece_depth(call); depth.values > 0) {
      const auto left =
          ready_factor<Left>(call, Side::kLeft, call.left, call.row_blocks(), depth, Unchanged{});
      const auto right = unpack_factor<Codes, Scales::value, Zeros::value, Parameter>(call, depth);
      // An emulated product hides its loads, and a square would repeat it for a single block of rows.
      add_rows<NoZeroPoints, kEmulatesProducts<bfloat16> ? 1 : 2>(call, left, right, 0, call.row_blocks(),
                                                                  depth.blocks());
    }
    if (call.is_last())
      finish_tile<NoZeroPoints, float, Result, Left, Words, Nth<kParameters + Extra, Others...>...>(call,
                                                                                                    after);
  };
  for_product_call(by_column, by_row, out, params, [&](const ProductCall& call) OPLIB_LAMBDA {
    multiply(std::make_integer_sequence<unsigned, sizeof...(Others) - kParameters>(), call);
  });
}

}  // namespace oplib
