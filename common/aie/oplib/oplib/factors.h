#pragma once
#include "oplib/product_call.h"
#include "oplib/storage.h"

// A factor's blocks, from the form in which they arrive to the one that aie::mmul takes.
namespace oplib::detail {

/// A left block has a line in each row, and a right one in each column.
enum class Side { kLeft, kRight };

template <typename Stored, typename Before>
inline constexpr bool kIsReadyFactor =
    std::is_same_v<Before, Unchanged> &&
    (std::is_same_v<Stored, bfloat16> || std::is_same_v<Stored, int8> || std::is_same_v<Stored, uint8>);

template <typename Stored, typename Before>
OPLIB_INLINE auto factor_block(const Stored* from, Before before) {
  if constexpr (kIsReadyFactor<Stored, Before>) {
    return load_block(from);
  } else {
    return block_terms(value(before(oplib::load(from))), value(before(oplib::load(from + kLanes))));
  }
}

/// Ready blocks by line and depth. `Factor` is a Block or BlockTerms.
template <typename Factor>
struct FactorBlocks : BlockGrid {
  [[nodiscard]] OPLIB_INLINE static Factor load(const uint8* from) {
    if constexpr (std::is_same_v<Factor, BlockTerms>) {
      const auto* terms = reinterpret_cast<const bfloat16*>(from);
      return {load_block(terms), load_block(terms + kBlockValues)};
    } else {
      return load_block(reinterpret_cast<const typename Factor::value_type*>(from));
    }
  }
};

template <typename T>
OPLIB_INLINE void store_factor(uint8* to, const Block<T>& block) {
  aie::store_v(reinterpret_cast<T*>(to), block);
}
OPLIB_INLINE void store_factor(uint8* to, const BlockTerms& block) {
  store_factor(to, block.high);
  store_factor(to + kBlockValues * sizeof(bfloat16), block.low);
}

template <typename T>
OPLIB_INLINE Block<T> kept_where(const aie::mask<kBlockValues>& keeps, const Block<T>& block) {
  return aie::select(aie::zeros<T, kBlockValues>(), block, keeps);
}
OPLIB_INLINE BlockTerms kept_where(const aie::mask<kBlockValues>& keeps, const BlockTerms& block) {
  return {kept_where(keeps, block.high), kept_where(keeps, block.low)};
}

/// The first `count` values of each line, which are fewer than 8.
OPLIB_INLINE aie::mask<kBlockValues> first_values(Side side, unsigned count) {
  using Mask = aie::mask<kBlockValues>;
  if (side == Side::kLeft) {
    const uint32 rows = ((1U << count) - 1) * 0x01010101U;
    return Mask::from_uint32(rows, rows);
  }
  const uint32 partial = (1U << count % 4 * kBlockSide) - 1;
  return count < 4 ? Mask::from_uint32(partial, 0U) : Mask::from_uint32(~0U, partial);
}

/// Makes `lines` blocks of lines ready, which begin at block `first` of `arrived`. Each then ends in zeros:
/// what follows its last value is undefined, and might be a NaN.
template <typename Stored, typename Before>
OPLIB_STAGE auto ready_factor(const ProductCall& call, Side side, uint8* arrived, unsigned lines,
                              PieceDepth depth, Before before) {
  using namespace product_param;
  using Factor = decltype(factor_block(static_cast<const Stored*>(nullptr), before));
  constexpr bool kIsReady = kIsReadyFactor<Stored, Before>;
  constexpr bool kIsInPlace = kIsReady || sizeof(Stored) >= sizeof(float);
  const uint32_t* fields = call.params + (side == Side::kLeft ? kLeftFactor : kRightFactor);
  const auto grid = [&](uint8* start, unsigned block_bytes) OPLIB_LAMBDA {
    const unsigned deeper = fields[kDepthStep] * block_bytes;
    return BlockGrid{start + depth.first * deeper, fields[kLineStep] * block_bytes, deeper};
  };
  const BlockGrid source = grid(arrived, kBlockValues * sizeof(Stored));
  const FactorBlocks<Factor> ready{kIsInPlace ? source : grid(call.out + fields[kTerms], kSumBlockBytes)};

  const bool is_transposed = fields[kIsTransposed];
  if (!kIsReady || is_transposed) {
    for (unsigned line = 0; line < lines; ++line) {
      for (unsigned block = 0; block < depth.blocks(); ++block) {
        const Factor factor = factor_block(source.at<Stored>(line, block), before);
        store_factor(ready.template at<uint8>(line, block), is_transposed ? transposed(factor) : factor);
      }
    }
  }
  if (const unsigned rest = depth.values % kBlockSide; rest != 0) {
    const auto keeps = first_values(side, rest);
    for (unsigned line = 0; line < lines; ++line) {
      auto* const last = ready.template at<uint8>(line, depth.values / kBlockSide);
      store_factor(last, kept_where(keeps, ready.load(last)));
    }
  }
  return ready;
}

}  // namespace oplib::detail
