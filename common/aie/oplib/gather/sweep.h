#pragma once
#include "oplib/storage.h"
#include "oplib/tile.h"

// The kernel side of the schedule in sweep.py. The first input and the output are asynchronous.
namespace oplib {

/// Where lp_params has what. The four counts are those of nested loops, from the inside out.
namespace sweep_param {
inline constexpr unsigned kRoundLoops = 6;
enum : unsigned { kSize, kRowStride, kColumnStride, kPerLoop };
enum : unsigned {
  kPieces,
  kImages,
  kOutputs,
  kRounds,
  kRow,
  kColumn,
  kFirstLoop,
  kEnd = kFirstLoop + kRoundLoops * kPerLoop
};
}  // namespace sweep_param

/// What one call of one core works on. Every pointer is a multiple of 64.
struct SweepCall {
  /// The coordinates of the four cores of a column. The core may overwrite them.
  uint8* held;
  uint8* piece;
  uint8* output;
  const uint32_t* params;
  /// Of the four loops.
  const unsigned* indices;

  /// One of the sampler's own parameters.
  OPLIB_INLINE int32 param(unsigned number) const {
    return static_cast<int32>(params[sweep_param::kEnd + number]);
  }
  OPLIB_INLINE bool begins_output() const {
    return (indices[sweep_param::kPieces] | indices[sweep_param::kImages]) == 0;
  }
  OPLIB_INLINE bool begins_round() const { return begins_output() && indices[sweep_param::kOutputs] == 0; }
  OPLIB_INLINE bool ends_output() const {
    using namespace sweep_param;
    return indices[kPieces] + 1 == params[kPieces] && indices[kImages] + 1 == params[kImages];
  }

  /// The round's row with `axis` 0, and its column with 1.
  OPLIB_INLINE int32 origin(unsigned axis) const {
    using namespace sweep_param;
    uint32 value = params[kRow + axis];
    const uint32_t* loop = params + kFirstLoop;
    for (unsigned round = indices[kRounds]; round > 0; round /= loop[kSize], loop += kPerLoop)
      value += round % loop[kSize] * loop[kRowStride + axis];
    return static_cast<int32>(value);
  }
};

inline constexpr int kCoresInColumn = 4;

OPLIB_INLINE int place_in_column() {
  return aie::tile::current().id().row % kCoresInColumn;
}
OPLIB_INLINE int core_number() {
  return aie::tile::current().id().col % kCoresInColumn * kCoresInColumn + place_in_column();
}

/// Calls `body` with this call's SweepCall.
template <typename In1, typename In2, typename Out, typename Body>
OPLIB_INLINE void for_piece(In1& coordinates, In2& piece, Out& out, const uint32_t* params, Body body) {
  // Each core has its own, which are 0 again when a phase ends.
  static unsigned indices[sweep_param::kRow];
  set_modes();
  SweepCall call{nullptr, reinterpret_cast<uint8*>(piece.data()), nullptr, params, indices};
  if (call.begins_round()) coordinates.acquire();
  if (call.begins_output()) out.acquire();
  call.held = reinterpret_cast<uint8*>(coordinates.data());
  call.output = reinterpret_cast<uint8*>(out.data());
  body(call);
  for (unsigned loop = 0; loop < sweep_param::kRow && ++indices[loop] == params[loop]; ++loop)
    indices[loop] = 0;
  if (call.begins_output()) out.release();
  if (call.begins_round()) coordinates.release();
}

namespace detail {

/// The even and the odd lanes of two vectors.
OPLIB_INLINE std::pair<Narrow, Narrow> unzipped(const Narrow& first, const Narrow& second) {
  return aie::interleave_unzip(first, second, 1);
}
OPLIB_INLINE std::pair<Wide, Wide> unzipped(const Wide& first, const Wide& second) {
  const auto [even, odd] = aie::interleave_unzip(first.to_vector<float>(), second.to_vector<float>(), 1);
  return {Wide(even), Wide(odd)};
}

}  // namespace detail
}  // namespace oplib
