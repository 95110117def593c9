#pragma once
#include <xmmintrin.h>

#include <vector>

#include "aie_api/aie.hpp"
#include "opsmith/entry.h"

// For tests of code that runs on a core.
namespace opsmith::device::testing {

/// A core to run the test's statements on, for as long as it lives. It flushes subnormals as the simulator
/// does.
class TestCore : public abi::Core {
 public:
  explicit TestCore(aie::rounding_mode mode = aie::rounding_mode::floor,
                    aie::saturation_mode limit = aie::saturation_mode::none) {
    constexpr unsigned kFlushSubnormals = 0x8040;
    _mm_setcsr(control_ | kFlushSubnormals);
    current_core = this;
    aie::set_rounding(mode);
    aie::set_saturation(limit);
  }
  TestCore(const TestCore&) = delete;
  TestCore& operator=(const TestCore&) = delete;
  ~TestCore() {
    current_core = &idle_core;
    _mm_setcsr(control_);
  }

 private:
  unsigned control_ = _mm_getcsr();
};

using Numbers = std::vector<double>;

/// A vector that repeats `numbers`.
template <typename T, unsigned N>
[[gnu::noinline]] aie::vector<T, N> vector_of(const Numbers& numbers) {
  aie::vector<T, N> result;
  for (unsigned lane = 0; lane < N; ++lane) result.set(static_cast<T>(numbers[lane % numbers.size()]), lane);
  return result;
}

/// first, first + 1, and so on.
template <typename T, unsigned N>
[[gnu::noinline]] aie::vector<T, N> counting(int first = 0) {
  Numbers numbers;
  for (unsigned lane = 0; lane < N; ++lane) numbers.push_back(first + static_cast<int>(lane));
  return vector_of<T, N>(numbers);
}

/// The first `count` lanes.
template <typename T, unsigned N>
[[gnu::noinline]] Numbers lanes_of(const aie::vector<T, N>& v, unsigned count = N) {
  Numbers numbers;
  for (unsigned lane = 0; lane < count; ++lane) numbers.push_back(static_cast<double>(v.get(lane)));
  return numbers;
}

}  // namespace opsmith::device::testing
