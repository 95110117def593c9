#pragma once
#include "oplib/lane_numbers.h"
#include "oplib/window_sums.h"

// Where the outputs of a fine interpolation lie, and the linear weights that follow from that.
namespace oplib::detail {

/// The stretch is what an antialiasing filter multiplies distances by. The last six give the coordinates.
namespace resize_setting {
enum : unsigned {
  kIsCubic,
  kStretch,
  kCubicCoefficient,
  kNormalization,
  kLastLine,
  /// The group's lines are those of the source backwards.
  kIsMirrored,
  /// As half_pixel_symmetric does, whose start leaves out its -1/2.
  kRoundsOnce,
  kCentre,
  kSpan,
  kLength,
  kDivisor,
  kStart
};
}  // namespace resize_setting

OPLIB_INLINE Wide float_setting(const OutputGroup& group, unsigned number) {
  return as_wide(every_word(group.setting(number)));
}

/// dividend - quotient * divisor, where the quotient is the nearest float.
OPLIB_APART Wide remainder_of(const Wide& dividend, const Wide& divisor, const Wide& quotient) {
  const ThreeTerms q = three_terms(quotient);
  const ThreeTerms d = three_terms(divisor);
  Wide remainder = aie::msc(aie::msc(aie::msc(dividend, q.high, d.high), q.high, d.middle), q.middle, d.high);
  remainder = aie::msc(aie::msc(aie::msc(remainder, q.middle, d.middle), q.high, d.low), q.low, d.high);
  return aie::msc(aie::msc(aie::msc(remainder, q.middle, d.low), q.low, d.middle), q.low, d.low);
}

/// The float nearest to a + b + a tiny correction. Knuth's two-sum gives what the first addition loses.
OPLIB_APART Wide sum_rounded_once(const Wide& a, const Wide& b, const Wide& correction) {
  const Wide sum = aie::add(a, b);
  const Wide of_b = aie::sub(sum, a);
  const Wide lost = aie::add(aie::sub(a, aie::sub(sum, of_b)), aie::sub(b, of_b));
  return aie::add(sum, aie::add(lost, correction));
}

/// Where each output lies in the source, rounded to float32 at the same steps as in ONNX Runtime. Far along
/// an axis, that moves a sample by more than a 16-bit code can hide.
OPLIB_APART Wide float_coordinates(const OutputGroup& group) {
  using namespace resize_setting;
  const Wide outputs = to_wide(counting_from(group.first()).lanes.extract<kSquare>(0));
  Wide place = aie::add(outputs, float_setting(group, kCentre));
  for (unsigned factor = kSpan; factor <= kLength; ++factor)
    place = times_apart(place, float_setting(group, factor));
  const Wide divisor = float_setting(group, kDivisor);
  const Wide quotient = divided_apart(place, divisor);
  const Wide start = float_setting(group, kStart);
  if (group.setting(kRoundsOnce) == 0) return aie::add(quotient, start);
  place = remainder_of(place, divisor, quotient);
  return sum_rounded_once(aie::sub(quotient, exact(0.5F)), start, divided_apart(place, divisor));
}

/// From the group's lines to those that float_coordinates counts, or back.
OPLIB_INLINE Words unmirrored(const OutputGroup& group, const Words& lines) {
  using namespace resize_setting;
  return group.setting(kIsMirrored) != 0 ? aie::sub(group.setting(kLastLine), lines) : lines;
}

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the kernel is a template over the class.
/// The two taps of ONNX Runtime's linear interpolation. From the last line on, each is half of that line.
class LinearTaps : public OutputGroup {
 public:
  static constexpr bool kIsMean = false;

  LinearTaps(const uint32_t* axis, int first, int count) : OutputGroup(axis, first, count) {
    // A pass over two axes has one plane, with one tap.
    const Words coordinates =
        param(axis_param::kTaps) == 1 ? every_word(0) : as_words(float_coordinates(*this));
    // The bits of floats are in their order, from 0 up.
    const Words last = as_words(to_wide(every_word(setting(resize_setting::kLastLine))));
    const Words place = aie::min(aie::max(coordinates, 0), last);
    const Words nearest = aie::to_fixed<int32>(as_wide(place)).extract<kSquare>(0);
    below_ = aie::select(nearest, aie::sub(nearest, 1), aie::gt(as_words(to_wide(nearest)), place));
    const auto set = [&](int tap, const Wide& weights) {
      aie::store_v(weights_[tap],
                   aie::select(as_words(weights), __builtin_bit_cast(int32, 0.5F), aie::eq(place, last)));
    };
    set(0, aie::sub(to_wide(aie::add(below_, 1)), as_wide(place)));
    set(1, aie::sub(as_wide(place), to_wide(below_)));
  }

  OPLIB_INLINE Words lines(int tap, int window_start) const {
    const Words indices = aie::min(aie::add(below_, tap), setting(resize_setting::kLastLine));
    const Words lines = aie::sub(unmirrored(*this, indices), window_start);
    // A tap outside the window has no weight, or is of an output that is filled instead.
    return aie::select(lines, -1, aie::lt(lines, 0) | aie::ge(lines, param(axis_param::kWindow)));
  }

  OPLIB_INLINE Wide weights(int tap) const { return as_wide(aie::load_v<kSquare>(weights_[tap])); }
  /// One output's, in every lane.
  OPLIB_INLINE Wide weight(int tap, int output) const { return as_wide(every_word(weights_[tap][output])); }

 private:
  Words below_;
  alignas(64) int32 weights_[2][kSquare];
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

}  // namespace oplib::detail
