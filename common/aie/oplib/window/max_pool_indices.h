#pragma once
#include "oplib/window_max.h"

// The kernel side of max_pool_indices.py.
//
// The maximum of keys that have a value's rank in the upper half, and its place in the window, negated, in
// the lower. So the first of equal values wins, whichever axis comes first. A last pass decodes the places.
namespace oplib {
namespace detail {

inline constexpr int32 kPlaceBits = 0xFFFF;

struct KeyMax : Combination {
  static constexpr bool kCopies = false;

  template <typename Value>
  using Result = int32;

  template <typename T>
  OPLIB_INLINE static Words encoded(const Words& value) {
    return aie::bit_or(kPlaceBits, rank_in_upper_half<T>(value));
  }

  OPLIB_INLINE static Words empty() { return every_word(std::numeric_limits<int32>::lowest() + kPlaceBits); }

  /// The setting is where the axis's field starts in a place.
  OPLIB_INLINE void begin_tap(const OutputGroup& group, int tap, Words& /*lines*/, Words& /*totals*/) {
    place_ = tap << group.setting(0);
  }

  template <bool Exact>
  OPLIB_INLINE Words add(const Words& best, const Words& key, int /*output*/) const {
    return aie::max(best, aie::sub(key, place_));
  }

 private:
  template <typename T>
  OPLIB_INLINE static Words rank_in_upper_half(const Words& value) {
    constexpr int32 kHalfInfinity = 0x7C000000;
    if constexpr (!kIsFloatType<T>) {
      return aie::upshift(value, 16);
    } else if constexpr (std::is_same_v<T, float16>) {
      return ranked(aie::upshift(floats_of(value).to_vector<T>().template cast_to<int16>().unpack(), 16),
                    kHalfInfinity);
    } else {
      return ranked(words_of(WordSums(floats_of(value).to_vector<bfloat16>())));
    }
  }

  int32 place_ = 0;
};

/// The last pass's parameters. Its first origin is the index of the first tap of its first output.
namespace place_param {
enum : unsigned { kShift, kMask, kTapStep, kPerField };
enum : unsigned { kMark, kRows, kPitch, kRowStep, kColumnStep, kFields, kFirstField };
/// In kMark, where the other passes have 0 or 1.
inline constexpr uint32 kDecodes = 2;
}  // namespace place_param

template <typename Out, typename After>
OPLIB_INLINE void decode_places(const WindowTile& tile, After after) {
  using namespace place_param;
  const uint32* keys = tile.input<uint32>(0);
  Out* results = tile.output<Out>();
  alignas(64) int64 indices[kLanes];
  for (unsigned row = 0; row < tile.param(kRows); ++row) {
    uint32 first_tap = tile.origin(0) + row * tile.param(kRowStep);
    for (unsigned column = 0; column < tile.param(kPitch);
         column += kLanes, keys += kLanes, results += kLanes) {
      for (unsigned lane = 0; lane < kLanes; ++lane, first_tap += tile.param(kColumnStep)) {
        uint32 index = first_tap;
        for (unsigned number = 0; number < tile.param(kFields); ++number) {
          const uint32_t* field = tile.params_from(kFirstField + number * kPerField);
          index += (~keys[lane] >> field[kShift] & field[kMask]) * field[kTapStep];
        }
        indices[lane] = index;
      }
      store(results, after(load(indices)));
    }
  }
}

}  // namespace detail

inline constexpr unsigned kMaxPoolIndicesParams = kWindowParams;

/// `before` is applied to each value of the input, and `after` to each index.
template <typename Out, typename In>
OPLIB_INLINE void max_pool_indices(auto& by_column, auto& by_row, auto& out,
                                   const uint32_t (&params)[kWindowParams], auto before, auto after) {
  for_tile<kWindowOrigins>(by_column, by_row, out, params, [&](const WindowTile& tile) {
    if (tile.param(detail::place_param::kMark) == detail::place_param::kDecodes) {
      detail::decode_places<Out>(tile, after);
    } else {
      detail::window_tile<detail::KeyMax, int32, In>(tile, before, Unchanged{});
    }
  });
}

}  // namespace oplib
