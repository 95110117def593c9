#pragma once
#include "oplib/add.h"
#include "oplib/fine_mul.h"
#include "oplib/max.h"
#include "oplib/min.h"
#include "oplib/mul.h"
#include "oplib/storage.h"
#include "oplib/sub.h"
#include "oplib/whole.h"

// Which pixels along one axis make up a sample, and with which weights.
namespace oplib {

template <bool IsFine>
struct SampleProducts {
  template <typename A, typename B>
  OPLIB_INLINE static Wide times(const A& a, const B& b) {
    if constexpr (IsFine) {
      return oplib::fine_mul(a, b);
    } else {
      return oplib::mul(a, b);
    }
  }
};

/// Each way to interpolate has kTaps pixels, from `first(x)` on. `weight` takes x less its floor.
struct SampleNearest : SampleProducts<false> {
  static constexpr unsigned kTaps = 1;
  OPLIB_INLINE static Wide first(const Wide& x) { return detail::whole<detail::Towards::kNearestEven>(x); }
  OPLIB_INLINE static Wide weight(unsigned /*tap*/, const Wide& /*fraction*/) { return broadcast_wide(1.0F); }
};

template <bool IsFine>
struct LinearTaps : SampleProducts<IsFine> {
  static constexpr unsigned kTaps = 2;
  OPLIB_INLINE static Wide first(const Wide& x) { return detail::whole<detail::Towards::kBelow>(x); }
  OPLIB_INLINE static Wide weight(unsigned tap, const Wide& fraction) {
    return tap == 0 ? oplib::sub(exact(1.0F), fraction) : fraction;
  }
};
using SampleLinear = LinearTaps<false>;
using FineSampleLinear = LinearTaps<true>;

/// Keys' cubic with a = -0.75.
template <bool IsFine>
struct CubicTaps : SampleProducts<IsFine> {
  using SampleProducts<IsFine>::times;
  static constexpr unsigned kTaps = 4;
  OPLIB_INLINE static Wide first(const Wide& x) { return oplib::sub(SampleLinear::first(x), exact(1.0F)); }
  OPLIB_INLINE static Wide weight(unsigned tap, const Wide& fraction) {
    const Wide rest = oplib::sub(exact(1.0F), fraction);
    const Wide near = tap < 2 ? fraction : rest;
    const Wide far = tap < 2 ? rest : fraction;
    if (tap == 0 || tap == 3) return times(times(exact(-0.75F), near), times(far, far));
    return oplib::add(times(oplib::sub(times(exact(1.25F), near), exact(2.25F)), times(near, near)),
                      exact(1.0F));
  }
};
using SampleCubic = CubicTaps<false>;
using FineSampleCubic = CubicTaps<true>;

enum class SamplePadding : unsigned { kZeros, kBorder, kReflection };

struct SampledAxis {
  int32 size;
  /// In elements of the image.
  int32 stride;
  /// A coordinate times `scale` plus `shift` is in pixels.
  Wide scale;
  Wide shift;
  SamplePadding padding;
  bool align_corners;
};

/// One tap of 32 points.
struct SampleTap {
  /// Its part of an address in the image, or kOutside.
  alignas(64) int32 offsets[kLanes];
  alignas(64) float weights[kLanes];
};

/// So far below zero that an address stays negative with it, and does not wrap with three.
inline constexpr int32 kOutside = -(1 << 29);

namespace detail {

/// The pixel that `index` stands for beyond the image's edges.
OPLIB_INLINE int32 reflected(int32 index, const SampledAxis& axis) {
  // The mirrors stand on the outermost pixels, or else at their far edges.
  const int32 period = 2 * (axis.align_corners ? axis.size - 1 : axis.size);
  if (period == 0) return 0;
  const int32 within = (index % period + period) % period;
  return within < axis.size ? within : period - within - (axis.align_corners ? 0 : 1);
}

}  // namespace detail

/// Sets Mode::kTaps taps, for 32 coordinates along one axis.
template <typename Mode, typename Coordinates>
OPLIB_INLINE void find_taps(const Coordinates& coordinates, const SampledAxis& axis, SampleTap* taps) {
  // A float has no fraction that far out, and the limit keeps the integers from overflowing.
  const Narrow limit = exact(0x1p24F);
  const Wide x = oplib::min(
      oplib::max(oplib::add(oplib::fine_mul(coordinates, axis.scale), axis.shift), aie::neg(limit)), limit);
  const Wide fraction = oplib::sub(x, SampleLinear::first(x));
  const auto first = aie::to_fixed<int32>(Mode::first(x));
  for (unsigned tap = 0; tap < Mode::kTaps; ++tap) {
    auto index = aie::add(first, static_cast<int32>(tap));
    if (axis.padding == SamplePadding::kBorder) index = aie::clamp(index, 0, axis.size - 1);
    if (axis.padding == SamplePadding::kReflection) {
      for (unsigned lane = 0; lane < kLanes; ++lane)
        index.set(detail::reflected(index.get(lane), axis), lane);
    }
    const auto offsets = oplib::mul(Integers<int32>{index}, integer<int32>(axis.stride)).lanes;
    aie::store_v(taps[tap].offsets,
                 aie::select(offsets, kOutside, aie::lt(index, 0) | aie::ge(index, axis.size)));
    store(taps[tap].weights, Mode::weight(tap, fraction));
  }
}

}  // namespace oplib
