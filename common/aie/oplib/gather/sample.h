#pragma once
#include "oplib/lane_numbers.h"
#include "oplib/sample_taps.h"
#include "oplib/tile.h"
#include "oplib/where.h"

// The kernel side of sample.py. The one origin is the address within a channel at which a step's piece
// starts. The workspace holds the taps of one vector of points, and then the sums of the whole tile, in fp32.
namespace oplib {

/// Where Tile::param has what.
namespace sample_param {
enum : unsigned { kSize, kStride, kScale, kShift, kPerAxis };
inline constexpr unsigned kMostAxes = 3;
enum : unsigned {
  kChannels,
  kPoints,
  kImagePitch,
  kPieceStride,
  kPieceLength,
  kPadding,
  kAlignCorners,
  kAxes,
  kFirstAxis,
  kEnd = kFirstAxis + kMostAxes * kPerAxis
};
}  // namespace sample_param

inline constexpr unsigned kSampleParams = tile_params(1, sample_param::kEnd);

namespace detail {

OPLIB_INLINE SampledAxis sampled_axis(const Tile<1>& tile, unsigned axis) {
  using namespace sample_param;
  const unsigned first = kFirstAxis + axis * kPerAxis;
  return {static_cast<int32>(tile.param(first + kSize)),
          static_cast<int32>(tile.param(first + kStride)),
          tile.float_param(first + kScale),
          tile.float_param(first + kShift),
          static_cast<SamplePadding>(tile.param(kPadding)),
          tile.param(kAlignCorners) != 0};
}

/// By way of whole words, which a core stores much faster than halves.
template <typename Pixel>
OPLIB_INLINE Lanes<Pixel> pixels_at(const Pixel* image, const int32* addresses) {
  using Bits = BitsOf<Pixel>;
  alignas(64) Pixel pixels[kLanes];
  if constexpr (sizeof(Pixel) < sizeof(uint32)) {
    alignas(64) uint32 words[kLanes];
    for (unsigned lane = 0; lane < kLanes; ++lane)
      words[lane] = reinterpret_cast<const Bits*>(image)[addresses[lane]];
    store(reinterpret_cast<Bits*>(pixels), wrapped<Bits>(load(words)));
  } else {
    for (unsigned lane = 0; lane < kLanes; ++lane) pixels[lane] = image[addresses[lane]];
  }
  return load(pixels);
}

/// Adds one tap of every axis, as the digits of `corner` choose them, to the sums of 32 points.
template <typename Mode, typename Pixel, typename Before>
OPLIB_INLINE void add_corner(const Tile<1>& tile, const SampleTap* taps, unsigned corner, Truths wanted,
                             float* sums, unsigned pitch, Before before) {
  using namespace sample_param;
  const auto tap_of = [&](unsigned axis) OPLIB_LAMBDA {
    const unsigned digit = corner >> axis * __builtin_ctz(Mode::kTaps) & (Mode::kTaps - 1);
    return taps + axis * Mode::kTaps + digit;
  };
  auto places = aie::broadcast<int32, kLanes>(-tile.origin(0));
  for (unsigned axis = 0; axis < tile.param(kAxes); ++axis)
    places = aie::add(places, aie::load_v<kLanes>(tap_of(axis)->offsets));
  const auto end = static_cast<int32>(tile.param(tile.is_last_step() ? kPieceLength : kPieceStride));
  wanted &= aie::ge(places, 0) & aie::lt(places, end);
  if (wanted.empty()) return;

  Wide weight = load(tap_of(0)->weights);
  for (unsigned axis = 1; axis < tile.param(kAxes); ++axis)
    weight = Mode::times(weight, load(tap_of(axis)->weights));
  alignas(64) int32 addresses[kLanes];
  aie::store_v(addresses, aie::select(0, places, wanted));
  for (unsigned channel = 0; channel < tile.param(kChannels); ++channel, sums += pitch) {
    const Pixel* image = tile.input<Pixel>(0) + channel * tile.param(kImagePitch);
    const auto values = value(before(pixels_at(image, addresses)));
    const Wide share = Mode::kTaps == 1 ? widen(values) : Mode::times(weight, values);
    store(sums, where(wanted, oplib::add(load(sums), share), load(sums)));
  }
}

}  // namespace detail

template <typename Mode, typename Result, typename Pixel, typename Coordinate, typename In1, typename In2,
          typename Out, typename Before, typename After>
OPLIB_INLINE void sample(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kSampleParams], Before before,
                         After after) {
  using namespace sample_param;
  for_tile<1>(in1, in2, out, params, [&](const Tile<1>& tile) OPLIB_LAMBDA {
    const unsigned axes = tile.param(kAxes);
    const unsigned pitch = (tile.param(kPoints) + kLanes - 1) / kLanes * kLanes;
    const unsigned values = tile.param(kChannels) * pitch;
    auto* taps = tile.workspace<SampleTap>();
    auto* sums = reinterpret_cast<float*>(taps + axes * Mode::kTaps);
    for (unsigned at = 0; tile.is_first_step() && at < values; at += kLanes) store(sums + at, exact(0.0F));

    for (unsigned point = 0; point < pitch; point += kLanes) {
      unsigned corners = 1;
      for (unsigned axis = 0; axis < axes; ++axis, corners *= Mode::kTaps) {
        find_taps<Mode>(load(tile.input<Coordinate>(1) + axis * pitch + point),
                        detail::sampled_axis(tile, axis), taps + axis * Mode::kTaps);
      }
      const Truths is_point = first_lanes(static_cast<int32>(tile.param(kPoints) - point));
      for (unsigned corner = 0; corner < corners; ++corner)
        detail::add_corner<Mode, Pixel>(tile, taps, corner, is_point, sums + point, pitch, before);
    }

    for (unsigned at = 0; tile.is_last_step() && at < values; at += kLanes)
      store(tile.output<Result>() + at, after(load(sums + at)));
  });
}

}  // namespace oplib
