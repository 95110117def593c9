#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <random>
#include <vector>

#include "oplib/cast.h"
#include "oplib/div.h"
#include "oplib/fmod.h"
#include "oplib/max.h"
#include "oplib/min.h"
#include "oplib/mul.h"
#include "oplib/pow.h"
#include "oplib/quantize.h"
#include "oplib/shift_left.h"
#include "oplib/shift_right.h"
#include "opsmith/testing.h"

namespace oplib::testing {
namespace {

/// Wide enough for every result before it wraps, but for products.
using Exact = __int128_t;

/// The ends of the range and of each half, and random values of every size.
template <typename T>
std::vector<T> samples() {
  std::vector<T> values;
  for (const int bits : {0, 3, 7, 8, 15, 16, 31, 32, 63}) {
    for (const int step : {-1, 0, 1}) values.push_back(static_cast<T>((Exact{1} << bits) + step));
  }
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat.
  std::mt19937_64 random(1);
  while (values.size() < 2 * std::size_t{kLanes}) values.push_back(static_cast<T>(random() >> random() % 64));
  for (unsigned index = 0; index < 2 * kLanes; ++index)
    values.push_back(static_cast<T>(-Exact{values[index]}));
  return values;
}

/// Checks `function` on each pair of `values`, from memory to memory.
template <typename Result, typename T, typename Function, typename Formula>
void check_pairs(const std::vector<T>& values, Function function, Formula formula) {
  const opsmith::device::testing::TestCore core(aie::rounding_mode::floor, aie::saturation_mode::symmetric);
  set_modes();
  alignas(64) T x[kLanes];
  alignas(64) T y[kLanes];
  alignas(64) Result results[kLanes];
  const std::size_t count = values.size();
  for (std::size_t first = 0; first < count * count; first += kLanes) {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      x[lane] = values[(first + lane) % count];
      y[lane] = values[(first + lane) / count % count];
    }
    oplib::store(results, function(oplib::load(x), oplib::load(y)));
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number here.
      const auto expected = static_cast<Result>(formula(x[lane], y[lane]));
      if (results[lane] != expected)
        FAIL(+x[lane] << " and " << +y[lane] << " give " << +results[lane] << " for " << +expected);
    }
  }
  SUCCEED();
}

#define OF_PAIR(Operand, ...) \
  [](Operand x [[maybe_unused]], Operand y [[maybe_unused]]) { return __VA_ARGS__; }

template <typename T>
void check_arithmetic() {
  const std::vector<T> values = samples<T>();
  check_pairs<T>(values, OF_PAIR(auto, oplib::add(x, y)), OF_PAIR(Exact, x + y));
  check_pairs<T>(values, OF_PAIR(auto, oplib::sub(x, oplib::abs(y))), OF_PAIR(Exact, y < 0 ? x + y : x - y));
  check_pairs<T>(values, OF_PAIR(auto, oplib::mul(x, y)), OF_PAIR(uint64, x * y));
  check_pairs<T>(values, OF_PAIR(auto, oplib::div(x, y)), OF_PAIR(Exact, y == 0 ? 0 : x / y));
  check_pairs<T>(values, OF_PAIR(auto, oplib::fmod(x, y)), OF_PAIR(Exact, y == 0 ? x : x % y));
  check_pairs<T>(values, OF_PAIR(auto, oplib::sub(oplib::max(x, y), oplib::min(x, y))),
                 OF_PAIR(Exact, x < y ? y - x : x - y));
  check_pairs<bool>(values, OF_PAIR(auto, oplib::equal(x, y)), OF_PAIR(T, x == y));
}

TEST_CASE("integer arithmetic is exact, wraps, and never traps") {
  check_arithmetic<int8>();
  check_arithmetic<uint16>();
  check_arithmetic<int32>();
  check_arithmetic<int64>();
  check_arithmetic<uint64>();
}

TEST_CASE("whole powers are exact, and lose their fraction where the exponent is negative") {
  check_pairs<int64, int64>({-3, -2, -1, 1, 2, 3, 7, 13}, OF_PAIR(auto, oplib::pow(x, y)),
                            OF_PAIR(double, std::pow(x, y)));
}

TEST_CASE("quantising rounds ties to even, and saturates") {
  check_pairs<int8, float>({-1e30F, -130.5F, -2.5F, -0.5F, 0.49F, 1.5F, 123.5F, 125, 3e9F, INFINITY},
                           OF_PAIR(auto, oplib::quantize(x, integer<int8>(3))),
                           OF_PAIR(float, std::clamp(std::nearbyint(x) + 3, -128.0F, 127.0F)));
}

template <typename T>
void check_shifts() {
  check_pairs<T>(samples<T>(), OF_PAIR(auto, oplib::shift_left(x, y)), OF_PAIR(uint64, y < 64 ? x << y : 0));
  check_pairs<T>(samples<T>(), OF_PAIR(auto, oplib::shift_right(x, y)), OF_PAIR(uint64, y < 64 ? x >> y : 0));
}

TEST_CASE("each lane shifts by its own count") {
  check_shifts<uint8>();
  check_shifts<uint64>();
}

template <typename From, typename... To>
void check_casts(const std::vector<From>& values) {
  (check_pairs<To>(values, OF_PAIR(auto, oplib::cast<To>(x)), OF_PAIR(From, x)), ...);
}

TEST_CASE("casts give what C++ gives") {
  check_casts<int8, bool, float, uint16, int64>(samples<int8>());
  check_casts<uint16, float, int8, int64>(samples<uint16>());
  check_casts<int32, float, uint8, uint64>(samples<int32>());
  check_casts<int64, bool, int16, uint64>(samples<int64>());
  check_casts<int64, float>({0, -1, -5, 1 << 24, -(int64{3} << 40), INT64_MIN, INT64_MAX});
  check_casts<float, bool, int8, int32, int64>({0, -0.0F, 0.5F, -0.99F, 1.5F, 2.5F, -3.5F, 127.9F, -128.9F});
  check_casts<float, uint32, int64>({1e-30F, 8388607.5F, 0x1p31F, 0x1.fffffep31F});
  check_casts<float, int64>({-0x1p63F, 0x1.fffffep62F, -1.2345e12F});
  check_casts<float, uint64>({0x1p63F, 0x1.fffffep63F});
}

}  // namespace
}  // namespace oplib::testing
