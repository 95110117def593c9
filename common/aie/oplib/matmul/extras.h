#pragma once
#include "oplib/product_call.h"
#include "oplib/storage.h"

// The kernel side of extras.py: it keeps a tile's extras, as they come by, in whole blocks of the workspace.
namespace oplib::detail {

template <typename Bits>
OPLIB_INLINE Block<Bits> from_words(const Block<uint32>& words) {
  if constexpr (sizeof(Bits) == 4) {
    return words;
  } else if constexpr (sizeof(Bits) == 2) {
    return aie::filter_even(words.cast_to<uint16>());
  } else {
    return aie::filter_even(from_words<uint16>(words).template cast_to<uint8>());
  }
}

/// A whole block, or the one row that all of its rows are.
template <typename T>
OPLIB_INLINE Block<T> load_rows(const uint8* from, bool is_whole) {
  const auto* values = reinterpret_cast<const T*>(from);
  if constexpr (sizeof(T) > 1) {
    if (!is_whole) return aie::load_v<kBlockSide>(values).template grow_replicate<kBlockValues>();
  }
  return load_block(values);
}

/// An extra's blocks in the workspace, by row and column.
template <typename T>
OPLIB_INLINE BlockGrid stash_of(const ProductCall& call, unsigned number) {
  using namespace product_param;
  const unsigned fields = kFirstExtra + number * kPerExtra;
  constexpr unsigned kBytes = kBlockValues * sizeof(T);
  return {call.room(fields + kStash), call.param(fields + kVariesByRow) * call.column_blocks() * kBytes,
          kBytes};
}

/// `right_bytes` is the size of a block of the right factor.
template <typename Bits>
OPLIB_APART void stash_extra(const ProductCall& call, unsigned number, unsigned right_bytes) {
  using namespace product_param;
  const uint32_t* fields = call.params + kFirstExtra + number * kPerExtra;
  const bool by_row = fields[kVariesByRow];
  const bool is_spread = fields[kIsSpread];
  const unsigned piece_bytes = call.param(kPieceBlocks) * right_bytes;
  const unsigned block_bytes = kBlockValues * (is_spread ? sizeof(uint32) : sizeof(Bits));
  const unsigned rows = by_row ? call.row_blocks() : 1;
  // A row of cores gets the rows of all four.
  const unsigned own = by_row ? aie::tile::current().id().col % 4 * rows : 0;
  const BlockGrid stash = stash_of<Bits>(call, number);
  for (unsigned row = 0; row < rows; ++row) {
    const unsigned place = fields[kExtraStart] + (own + row) * block_bytes - call.step * piece_bytes;
    if (place >= piece_bytes) continue;
    for (unsigned column = 0, columns = call.column_blocks(); column < columns; ++column) {
      const uint8* from = call.right + column * piece_bytes + place;
      aie::store_v(stash.at<Bits>(row, column), is_spread ? from_words<Bits>(load_rows<uint32>(from, by_row))
                                                          : load_rows<Bits>(from, by_row));
    }
  }
}

/// Keeps what this call's piece has of each extra.
template <typename... Extras>
OPLIB_INLINE void stash_extras(const ProductCall& call, [[maybe_unused]] unsigned right_bytes) {
  static_assert(sizeof...(Extras) <= kMostExtras && ((sizeof(Extras) <= 4) && ...),
                "a product takes at most 8 extras, of at most 4 bytes");
  using namespace product_param;
  if (call.section > 0 || call.step * call.param(kPieceBlocks) >= call.param(kLeadBlocks)) return;
  [[maybe_unused]] unsigned number = 0;
  (stash_extra<BitsOf<Extras>>(call, number++, right_bytes), ...);
}

}  // namespace oplib::detail
