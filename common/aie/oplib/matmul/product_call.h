#pragma once
#include "oplib/block_products.h"
#include "oplib/tile.h"

// Where one call of a matmul or convolution kernel stands. The tiler's side is products.py.
//
// A tile's depth comes in sections, and a section in equal pieces, one per call. The first blocks of a
// section hold the extras. The output's buffer starts with the sums, which the result overwrites; a workspace
// follows.
namespace oplib {

inline constexpr unsigned kMostExtras = 8;

/// Where lp_params has what. Places in the workspace count bytes from the start of the output's buffer.
namespace product_param {
enum : unsigned { kLineStep, kDepthStep, kIsTransposed, kTerms, kPerFactor };
enum : unsigned { kExtraStart, kVariesByRow, kIsSpread, kStash, kPerExtra };
enum : unsigned {
  kRowBlocks,
  kColumnBlocks,
  kTransposesResult,
  kLineSums,
  kOwnRoom,
  kRightShare,
  kSections,
  kSteps,
  kPieceBlocks,
  kLeadBlocks,
  kSectionDepth,
  kLastSectionDepth,
  kLeftFactor,
  kRightFactor = kLeftFactor + unsigned{kPerFactor},
  kFirstExtra = kRightFactor + unsigned{kPerFactor},
  kCount = kFirstExtra + kMostExtras * kPerExtra
};
}  // namespace product_param

namespace detail {

struct ProductCall {
  uint8* left;
  uint8* right;
  uint8* out;
  const uint32_t* params;
  unsigned section;
  unsigned step;

  [[nodiscard]] OPLIB_INLINE uint32 param(unsigned number) const { return params[number]; }
  [[nodiscard]] OPLIB_INLINE uint8* room(unsigned number) const { return out + params[number]; }
  [[nodiscard]] OPLIB_INLINE unsigned row_blocks() const { return param(product_param::kRowBlocks); }
  [[nodiscard]] OPLIB_INLINE unsigned column_blocks() const { return param(product_param::kColumnBlocks); }

  [[nodiscard]] OPLIB_INLINE bool is_first() const { return section == 0 && step == 0; }
  [[nodiscard]] OPLIB_INLINE bool is_last_section() const {
    return section + 1 == param(product_param::kSections);
  }
  [[nodiscard]] OPLIB_INLINE bool is_last() const {
    return is_last_section() && step + 1 == param(product_param::kSteps);
  }

  /// By row and column. They lie in the order of the result's blocks.
  [[nodiscard]] OPLIB_INLINE BlockGrid sums() const {
    if (param(product_param::kTransposesResult)) return {out, kSumBlockBytes, row_blocks() * kSumBlockBytes};
    return {out, column_blocks() * kSumBlockBytes, kSumBlockBytes};
  }
};

/// The part of a call's piece that is to be multiplied: from block `first` on, `values` of each line.
struct PieceDepth {
  unsigned first = 0;
  unsigned values = 0;

  [[nodiscard]] OPLIB_INLINE unsigned blocks() const { return (values + kBlockSide - 1) / kBlockSide; }
};

OPLIB_INLINE PieceDepth piece_depth(const ProductCall& call) {
  using namespace product_param;
  const unsigned begin = call.step * call.param(kPieceBlocks) * kBlockSide;
  const unsigned end = begin + call.param(kPieceBlocks) * kBlockSide;
  const unsigned lead = call.param(kLeadBlocks) * kBlockSide;
  const unsigned data_end = lead + call.param(call.is_last_section() ? kLastSectionDepth : kSectionDepth);
  const unsigned from = begin > lead ? begin : lead;
  const unsigned to = end < data_end ? end : data_end;
  return from < to ? PieceDepth{(from - begin) / kBlockSide, to - from} : PieceDepth{};
}

/// Calls `body` with this call's ProductCall, and holds the output from a tile's first call to its last.
template <typename Body>
OPLIB_INLINE void for_product_call(auto& left, auto& right, auto& out, const uint32_t* params, Body body) {
  // Each core has its own, which are 0 again when a phase ends.
  static unsigned section = 0;
  static unsigned step = 0;
  set_modes();
  if (section == 0 && step == 0) out.acquire();
  const auto bytes = [](auto& port) OPLIB_LAMBDA { return reinterpret_cast<uint8*>(port.data()); };
  // With few rows, each core of a row takes its own share of the right factor's broadcast.
  const unsigned share = aie::tile::current().id().col % 4 * params[product_param::kRightShare];
  const ProductCall call{bytes(left), bytes(right) + share, bytes(out), params, section, step};
  body(call);
  if (call.is_last()) out.release();
  if (++step < params[product_param::kSteps]) return;
  step = 0;
  section = call.is_last_section() ? 0 : section + 1;
}

}  // namespace detail
}  // namespace oplib
