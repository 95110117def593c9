#include <catch2/catch_test_macros.hpp>

#include "opsmith/testing.h"

using namespace opsmith::device::testing;

namespace {

using Mode = aie::rounding_mode;
constexpr Mode kModes[] = {
    Mode::floor,        Mode::ceil,           Mode::symmetric_floor, Mode::symmetric_ceil, Mode::negative_inf,
    Mode::positive_inf, Mode::symmetric_zero, Mode::symmetric_inf,   Mode::conv_even,      Mode::conv_odd};

/// What each mode's name says, in plain arithmetic.
double round_by_name(double x, Mode mode) {
  const double down = std::floor(x);
  const double up = std::ceil(x);
  if (mode >= Mode::negative_inf && x - down != 0.5) return std::round(x);
  switch (mode) {
    case Mode::floor:
    case Mode::negative_inf:
      return down;
    case Mode::ceil:
    case Mode::positive_inf:
      return up;
    case Mode::symmetric_floor:
    case Mode::symmetric_zero:
      return x < 0 ? up : down;
    case Mode::symmetric_ceil:
    case Mode::symmetric_inf:
      return x < 0 ? down : up;
    default:
      return (std::fmod(down, 2) == 0) == (mode == Mode::conv_even) ? down : up;
  }
}

/// Checks scalar and vector narrowing on quarter steps from `start`, where T has steps of `step`.
template <typename T>
void check_float_rounding(double start, double step) {
  for (const Mode mode : kModes) {
    const TestCore core(mode);
    Numbers inputs;
    Numbers expected;
    Numbers scalars;
    for (int lane = 0; lane < 32; ++lane) {
      inputs.push_back((start + step * (lane % 16) / 4) * (lane < 16 ? 1 : -1));
      expected.push_back(round_by_name(inputs.back() / step, mode) * step);
      scalars.push_back(T(static_cast<float>(inputs.back())));
    }
    CAPTURE(mode, start);
    CHECK(lanes_of(aie::accum<accfloat, 32>(vector_of<float, 32>(inputs)).to_vector<T>()) == expected);
    CHECK(scalars == expected);
  }
}

}  // namespace

TEST_CASE("floats narrow as each rounding mode's name says") {
  check_float_rounding<bfloat16>(128, 1);
  check_float_rounding<bfloat16>(252, 1);
#if __AIE_ARCH__ == 22
  check_float_rounding<float16>(2044, 1);
  check_float_rounding<float16>(0, 0x1p-24);
  check_float_rounding<float8>(8, 1);
  check_float_rounding<bfloat8>(4, 1);
#endif
}

TEST_CASE("integers narrow as each rounding mode's name says") {
  for (const Mode mode : kModes) {
    const TestCore core(mode);
    Numbers expected;
    for (int x = -16; x < 16; ++x) expected.push_back(round_by_name(x / 4.0, mode));
    CAPTURE(mode);
    CHECK(lanes_of(aie::accum<acc32, 32>(counting<int16, 32>(-16)).to_vector<int8>(2)) == expected);
    CHECK(lanes_of(aie::accum<acc64, 32>(counting<int32, 32>(-16), 38).to_vector<int32>(40)) == expected);
  }
}

TEST_CASE("each saturation mode limits or wraps") {
  const aie::accum<acc32, 16> sums(vector_of<int32, 16>({-200, -128, 127, 300}));
  const TestCore core;
  CHECK(lanes_of(sums.to_vector<int8>(), 4) == Numbers{56, -128, 127, 44});
  aie::set_saturation(aie::saturation_mode::saturate);
  CHECK(lanes_of(sums.to_vector<int8>(), 4) == Numbers{-128, -128, 127, 127});
  CHECK(lanes_of(sums.to_vector<uint8>(), 4) == Numbers{0, 0, 127, 255});
  CHECK(lanes_of(vector_of<uint16, 16>({3, 60000}).pack(), 2) == Numbers{3, 255});
  CHECK(lanes_of(aie::upshift(vector_of<int16, 8>({3, 20000}), 1), 2) == Numbers{6, 32767});
  {
    const aie::scoped_mode guard{aie::saturation_mode::symmetric};
    CHECK(lanes_of(sums.to_vector<int8>(), 4) == Numbers{-127, -127, 127, 127});
  }
  CHECK(aie::get_saturation() == aie::saturation_mode::saturate);
}

TEST_CASE("no NaN is lost in rounding") {
  for (const Mode mode : kModes) {
    const TestCore core(mode);
    const auto nans = vector_of<uint32, 8>({0x7FFFFFFF, 0xFFFFFFFF, 0x7F800001, 0xFF808000}).cast_to<float>();
    for (const double lane : lanes_of(aie::accum<accfloat, 8>(nans).to_vector<bfloat16>()))
      CHECK(std::isnan(lane));
    CHECK(std::isnan(static_cast<float>(bfloat16(nans[0]))));
  }
}

TEST_CASE("scalar bfloat16 follows the mode at run time, and literals round to nearest") {
  const TestCore core(Mode::floor);
  constexpr bfloat16 kFolded = 0.1F;
  const bfloat16 one = 1;
  static_assert(std::is_same_v<decltype(one * one + 2), bfloat16> &&
                std::is_same_v<decltype(one * 2.0F), float>);
  static_assert(std::is_trivial_v<bfloat16> && sizeof(bfloat16) == 2);
  CHECK(kFolded.bits == 0x3DCD);
  CHECK(bfloat16(0.1).bits == 0x3DCD);
  CHECK((one / 10).bits == 0x3DCC);
  CHECK((-one / 10).bits == 0xBDCD);
  CHECK(static_cast<float>(std::numeric_limits<bfloat16>::lowest()) == -0x1.fep127F);
}

TEST_CASE("narrowing to 8 bits reports a biased mode") {
  static int reports = 0;
  TestCore core;
  core.biased_narrowing = [](opsmith::abi::Core*) { ++reports; };
  const aie::accum<acc32, 16> sums(counting<int32, 16>());
  CHECK(sums.to_vector<int8>(0)[3] + sums.to_vector<int16>(1)[3] == 4);
  CHECK(reports == 0);
  CHECK(sums.to_vector<int8>(1).get(3) == 1);
  CHECK(reports == 1);
  aie::set_rounding(Mode::conv_even);
  CHECK(sums.to_vector<int8>(1).get(3) == 2);
  CHECK(reports == 1);
}
