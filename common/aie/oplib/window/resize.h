#pragma once
#include "oplib/abs.h"
#include "oplib/window_sums.h"

// The kernel side of resize.py.
namespace oplib {
namespace detail {

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the kernel is a template over the class.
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
  /// The settings. The stretch is what an antialiasing filter multiplies distances by.
  enum : unsigned { kIsCubic, kStretch, kCubicCoefficient };

  OPLIB_INLINE static Wide times(const Wide& a, const Wide& b) {
    if constexpr (IsFine) return fine_product(three_terms(a), three_terms(b));
    return product(terms(a), terms(b));
  }

  OPLIB_INLINE static Wide float_setting(const OutputGroup& group, unsigned number) {
    return as_wide(every_word(group.setting(number)));
  }

  OPLIB_INLINE static Wide to_wide(const Words& fixed, int shift) {
    return as_wide(aie::to_float(fixed, shift).cast_to<int32>());
  }

  OPLIB_INLINE static Mask is_below(const Wide& distance, ExactLiteral bound) {
    return aie::lt(upper_half(distance), static_cast<int16>(bound.bits));
  }

  static Wide weights_of(const OutputGroup& group, int tap) {
    const int taps = group.param(axis_param::kTaps);
    if (taps == 1) return broadcast_wide(1.0F);
    const Wide offset = aie::sub(to_wide(every_word(tap + 1 - taps / 2), 0), to_wide(group.fractions(), 31));
    Wide distance = oplib::abs(offset);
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
  detail::window<detail::FilteredSum<true>, Out, In>(by_column, by_row, out, params, before, after);
}

template <typename Out, typename In>
OPLIB_INLINE void resize_nearest(auto& by_column, auto& by_row, auto& out,
                                 const uint32_t (&params)[kWindowParams]) {
  detail::window<detail::Combination, Out, In>(by_column, by_row, out, params, Unchanged{}, Unchanged{});
}

}  // namespace oplib
