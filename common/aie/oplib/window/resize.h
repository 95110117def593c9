#pragma once
#include "oplib/abs.h"
#include "oplib/resize_coordinates.h"
#include "oplib/window_order.h"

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
    this->count(group, tap, as_words(weights), totals);
    weigh(weights, lines);
  }

  template <bool Exact>
  OPLIB_INLINE Words add(const Words& sum, const Words& x, int output) const {
    return this->factors_.template add_product<Exact>(sum, x, output);
  }

 protected:
  OPLIB_INLINE void weigh(const Wide& weights, Words& lines) {
    this->factors_.set(weights);
    // So an infinity does not reach the outputs to which it adds nothing.
    lines = aie::select(lines, -1, aie::lt(aie::bit_and(0x7FFFFFFF, as_words(weights)), 1));
  }

  OPLIB_INLINE static Wide times(const Wide& a, const Wide& b) {
    if constexpr (IsFine) return times_apart(a, b);
    return product(terms(a), terms(b));
  }

  /// From each output's position to the tap.
  OPLIB_INLINE static Wide offsets_of(const OutputGroup& group, int tap) {
    if constexpr (IsFine)
      return aie::sub(to_wide(unmirrored(group, group.indices(tap))), float_coordinates(group));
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
    if (group.setting(kIsCubic) != 0) {
      const Wide a = float_setting(group, kCubicCoefficient);
      return IsFine ? expanded_cubic(distance, a) : cubic(distance, a);
    }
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

  /// The same by Horner's rule, which rounds as ONNX Runtime does: (a + 2) d^3 - (a + 3) d^2 + 1, and then
  /// a d^3 - 5 a d^2 + 8 a d - 4 a.
  OPLIB_APART static Wide expanded_cubic(const Wide& distance, const Wide& a) {
    static constexpr int8 kOfA[2][4] = {{1, -1, 0, 0}, {1, -5, 8, -4}};
    static constexpr int8 kAdded[4] = {2, -3, 0, 1};
    const Mask is_near = is_below(distance, 1.0F);
    const auto by_side = [&](int near, int far) OPLIB_LAMBDA {
      return select(to_wide(every_word(far)), to_wide(every_word(near)), is_near);
    };
    Wide weight = broadcast_wide(0.0F);
    for (int power = 0; power < 4; ++power) {
      const Wide coefficient =
          aie::add(times(a, by_side(kOfA[0][power], kOfA[1][power])), by_side(kAdded[power], 0));
      weight = aie::add(times(weight, distance), coefficient);
    }
    return select(broadcast_wide(0.0F), weight, is_below(distance, 2.0F));
  }
};

/// Divides by the total weight where ONNX Runtime does.
class FineFilteredSum : public FilteredSum<true> {
 public:
  OPLIB_INLINE void begin_tap(const OutputGroup& group, int tap, Words& lines, Words& totals) {
    const auto wanted = static_cast<Normalization>(group.setting(resize_setting::kNormalization));
    if (wanted == Normalization::kOfSum) return FilteredSum::begin_tap(group, tap, lines, totals);
    if (normalization_ != wanted) add_up_weights(group);
    normalization_ = wanted;
    weigh(normalized_weights(group, tap), lines);
  }

  template <bool Exact>
  OPLIB_INLINE Words add(const Words& sum, const Words& x, int output) const {
    const Words share = FilteredSum::add<Exact>(empty(), x, output);
    return float_sum(sum,
                     normalization_ == Normalization::kOfProducts ? totals_.divided(share, output) : share);
  }

 private:
  /// With kAntialiased, an edge line also gets the weights of the taps beyond it.
  enum class Normalization : int32 { kOfSum, kAntialiased, kOfWeights, kOfProducts };

  OPLIB_APART Wide normalized_weights(const OutputGroup& group, int tap) const {
    Words weights = as_words(weights_of(group, tap));
    if (normalization_ == Normalization::kOfProducts) return as_wide(weights);
    const bool is_antialiased = normalization_ == Normalization::kAntialiased;
    const Wide quotients =
        divided_apart(is_antialiased ? broadcast_wide(1.0F) : as_wide(weights), totals_.all());
    if (!is_antialiased) return quotients;
    const Words indices = group.indices(tap);
    const int last = group.setting(resize_setting::kLastLine);
    weights = float_sum(weights, aie::select(0, before_, aie::eq(indices, 0)));
    weights = float_sum(weights, aie::select(0, beyond_, aie::eq(indices, last)));
    return times(as_wide(aie::select(weights, 0, aie::lt(indices, 0) | aie::gt(indices, last))), quotients);
  }

  OPLIB_APART void add_up_weights(const OutputGroup& group) {
    Words total = before_ = beyond_ = every_word(0);
    for (int tap = 0; tap < group.param(axis_param::kTaps); ++tap) {
      const Words weights = aie::select(0, as_words(weights_of(group, tap)), group.counts(tap));
      const Words indices = group.indices(tap);
      total = float_sum(total, weights);
      before_ = float_sum(before_, aie::select(0, weights, aie::lt(indices, 0)));
      beyond_ = float_sum(
          beyond_, aie::select(0, weights, aie::gt(indices, group.setting(resize_setting::kLastLine))));
    }
    totals_.set(as_wide(aie::select(total, __builtin_bit_cast(int32, 1.0F), aie::eq(total, 0))));
  }

  Normalization normalization_ = Normalization::kOfSum;
  Words before_;
  Words beyond_;
  FineOutputFactors totals_;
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
  detail::ordered_window<detail::LinearTaps, detail::FineFilteredSum, Out, In>(by_column, by_row, out, params,
                                                                               before, after);
}

template <typename Out, typename In>
OPLIB_INLINE void resize_nearest(auto& by_column, auto& by_row, auto& out,
                                 const uint32_t (&params)[kWindowParams]) {
  detail::window<detail::Combination, Out, In>(by_column, by_row, out, params, Unchanged{}, Unchanged{});
}

}  // namespace oplib
