#pragma once
#include "oplib/abs.h"
#include "oplib/lane_numbers.h"
#include "oplib/window_order.h"

// The kernel side of resize.py.
namespace oplib {
namespace detail {

/// The stretch is what an antialiasing filter multiplies distances by. The last five give the coordinates.
namespace resize_setting {
enum : unsigned {
  kIsCubic,
  kStretch,
  kCubicCoefficient,
  kIsMirrored,
  kCentre,
  kSpan,
  kLength,
  kDivisor,
  kStart
};
}

OPLIB_INLINE Wide float_setting(const OutputGroup& group, unsigned number) {
  return as_wide(every_word(group.setting(number)));
}

/// Where each output lies in the source, rounded to float32 at each step as in ONNX Runtime. Far along an
/// axis, that moves a sample by more than a 16-bit code can hide. Without a divisor, it is rounded once.
OPLIB_APART Wide float_coordinates(const OutputGroup& group) {
  using namespace resize_setting;
  if (group.setting(kDivisor) == 0)
    return aie::add(to_wide(group.indices(group.param(axis_param::kTaps) / 2 - 1)),
                    to_wide(group.fractions(), 31));
  const Wide outputs = to_wide(counting_from(group.first()).lanes.extract<kSquare>(0));
  Wide place = aie::add(outputs, float_setting(group, kCentre));
  for (unsigned factor = kSpan; factor <= kLength; ++factor)
    place = oplib::fine_mul(place, float_setting(group, factor));
  return aie::add(oplib::fine_div(place, float_setting(group, kDivisor)), float_setting(group, kStart));
}

/// Where a tap lies in the source, as float_coordinates counts. The group's source may be that one backwards.
OPLIB_INLINE Wide tap_coordinates(const OutputGroup& group, int tap) {
  const Words indices = group.indices(tap);
  const bool is_mirrored = group.setting(resize_setting::kIsMirrored) != 0;
  return to_wide(is_mirrored ? aie::sub(group.param(axis_param::kEnd) - 1, indices) : indices);
}

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the kernel is a template over the class.
/// The two taps of ONNX Runtime's linear interpolation. From the last line on, each is half of that line.
class LinearTaps : public OutputGroup {
 public:
  static constexpr bool kIsMean = false;

  LinearTaps(const uint32_t* axis, int first, int count) : OutputGroup(axis, first, count) {
    // The bits of floats are in their order, from 0 up.
    const Words place = aie::max(as_words(float_coordinates(*this)), 0);
    is_at_end_ = aie::ge(place, as_words(to_wide(every_word(param(axis_param::kEnd) - 1))));
    const auto set = [&](int tap, const Wide& distance) {
      const Words weights = aie::clamp(as_words(distance), 0, __builtin_bit_cast(int32, 1.0F));
      aie::store_v(weights_[tap], aie::select(weights, __builtin_bit_cast(int32, 0.5F), is_at_end_));
    };
    set(0, aie::sub(tap_coordinates(*this, own(1)), as_wide(place)));
    set(1, aie::sub(as_wide(place), tap_coordinates(*this, own(0))));
  }

  OPLIB_INLINE Words lines(int tap, int window_start) const {
    return aie::select(OutputGroup::lines(own(tap), window_start),
                       OutputGroup::lines(own(param(axis_param::kTaps) - 1), window_start), is_at_end_);
  }

  OPLIB_INLINE Wide weights(int tap) const { return as_wide(aie::load_v<kSquare>(weights_[tap])); }
  /// One output's, in every lane.
  OPLIB_INLINE Wide weight(int tap, int output) const { return as_wide(every_word(weights_[tap][output])); }

 private:
  /// The group's number for a tap.
  OPLIB_INLINE int own(int tap) const { return setting(resize_setting::kIsMirrored) != 0 ? 1 - tap : tap; }

  alignas(64) int32 weights_[2][kSquare];
  aie::mask<kSquare> is_at_end_;
};

/// Taps with the weights of a linear or a cubic filter, by their distance from the output's position.
template <bool IsFine>
class FilteredSum : public TapSum<IsFine> {
 public:
  OPLIB_INLINE void begin_tap(const OutputGroup& group, int tap, Words& lines, Words& totals) {
    const Wide weights = weights_of(group, tap);
    this->factors_.set(weights);
    this->count(group, tap, as_words(weights), totals);
    // So an infinity does not reach the outputs to which it adds nothing.
    lines = aie::select(lines, -1, aie::lt(aie::bit_and(0x7FFFFFFF, as_words(weights)), 1));
  }

  template <bool Exact>
  OPLIB_INLINE Words add(const Words& sum, const Words& x, int output) const {
    return this->factors_.template add_product<Exact>(sum, x, output);
  }

 private:
  OPLIB_INLINE static Wide times(const Wide& a, const Wide& b) {
    if constexpr (IsFine) return fine_product(three_terms(a), three_terms(b));
    return product(terms(a), terms(b));
  }

  /// From each output's position to the tap.
  OPLIB_INLINE static Wide offsets_of(const OutputGroup& group, int tap) {
    if constexpr (IsFine) return aie::sub(tap_coordinates(group, tap), float_coordinates(group));
    const int taps = group.param(axis_param::kTaps);
    return aie::sub(to_wide(every_word(tap + 1 - taps / 2)), to_wide(group.fractions(), 31));
  }

  OPLIB_INLINE static Mask is_below(const Wide& distance, ExactLiteral bound) {
    return aie::lt(upper_half(distance), static_cast<int16>(bound.bits));
  }

  static Wide weights_of(const OutputGroup& group, int tap) {
    using namespace resize_setting;
    if (group.param(axis_param::kTaps) == 1) return broadcast_wide(1.0F);
    Wide distance = oplib::abs(offsets_of(group, tap));
    if (group.setting(kStretch) != __builtin_bit_cast(int32, 1.0F)) {
      distance = times(distance, float_setting(group, kStretch));
    }
    if (group.setting(kIsCubic) != 0) return cubic(distance, float_setting(group, kCubicCoefficient));
    return select(broadcast_wide(0.0F), aie::sub(broadcast_wide(1.0F), distance), is_below(distance, 1.0F));
  }

  /// Keys's filter, as products that are exactly 0 at whole distances d: (d - 1) ((a + 2) d^2 - d - 1) up to
  /// 1, and then (d - 1) a (d - 2)^2.
  OPLIB_INLINE static Wide cubic(const Wide& distance, const Wide& a) {
    const Mask is_near = is_below(distance, 1.0F);
    const Wide base = select(aie::sub(distance, exact(2.0F)), distance, is_near);
    const Wide leading = select(a, aie::add(a, exact(2.0F)), is_near);
    const Wide rest = select(broadcast_wide(0.0F), aie::sub(broadcast_wide(-1.0F), distance), is_near);
    const Wide quadratic = aie::add(rest, times(leading, times(base, base)));
    const Wide weight = times(aie::sub(distance, exact(1.0F)), quadratic);
    return select(broadcast_wide(0.0F), weight, is_below(distance, 2.0F));
  }
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

}  // namespace detail

inline constexpr unsigned kInterpolateParams = kWindowParams;
inline constexpr unsigned kResizeNearestParams = kWindowParams;

/// `before` is applied to each value of the input, and `after` to each result.
template <typename Out, typename In>
OPLIB_INLINE void interpolate(auto& by_column, auto& by_row, auto& out,
                              const uint32_t (&params)[kWindowParams], auto before, auto after) {
  detail::window<detail::FilteredSum<false>, Out, In>(by_column, by_row, out, params, before, after);
}

template <typename Precision, typename Out, typename In>
OPLIB_INLINE void interpolate(auto& by_column, auto& by_row, auto& out,
                              const uint32_t (&params)[kWindowParams], auto before, auto after) {
  detail::ordered_window<detail::LinearTaps, detail::FilteredSum<true>, Out, In>(by_column, by_row, out,
                                                                                 params, before, after);
}

template <typename Out, typename In>
OPLIB_INLINE void resize_nearest(auto& by_column, auto& by_row, auto& out,
                                 const uint32_t (&params)[kWindowParams]) {
  detail::window<detail::Combination, Out, In>(by_column, by_row, out, params, Unchanged{}, Unchanged{});
}

}  // namespace oplib
