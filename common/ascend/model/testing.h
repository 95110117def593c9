#pragma once
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <vector>

#include "ascend/model/launch.h"
#include "base/testing.h"
#include "host_launch.h"
#include "kernel_operator.h"

// For tests, which are kernels themselves.
namespace ascend_model {

using namespace AscendC;

/// A core with a TPipe.
struct Bench {
  template <typename T = float>
  LocalTensor<T> blank(int64_t count = 128) {
    TBuf<> buffer;
    pipe.InitBuffer(buffer, divide_up(count * sizeof(T), kRepeatBytes) * kRepeatBytes);
    return buffer.Get<T>();
  }

  /// Uninitialised after `values`.
  template <typename T = float>
  LocalTensor<T> holding(const std::vector<T>& values) {
    const LocalTensor<T> tensor = blank<T>(std::ssize(values));
    for (int64_t index = 0; index < std::ssize(values); ++index) tensor.SetValue(index, values[index]);
    return tensor;
  }

  LocalTensor<float> ones(int64_t count = 128) { return holding(std::vector<float>(count, 1)); }

  TPipe pipe;
};

/// 0, 1, 2 and so on.
template <typename T = float>
std::vector<T> ramp(int count) {
  std::vector<T> values;
  for (int value = 0; value < count; ++value) values.push_back(static_cast<T>(value));
  return values;
}

inline GlobalTensor<float> global_ramp(int count = 64) {
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<float*>(global_memory("ramp", count * 4, ramp(count).data())));
  return tensor;
}

using Numbers = std::vector<float>;

template <typename T>
Numbers numbers_in(const LocalTensor<T>& tensor, int count) {
  Numbers values;
  for (int index = 0; index < count; ++index) values.push_back(static_cast<float>(tensor.GetValue(index)));
  return values;
}

template <HardEvent Event>
void synchronise() {
  SetFlag<Event>(0);
  WaitFlag<Event>(0);
}

inline opsmith::ascend::CallResult run_kernel(const std::function<void(Bench&)>& kernel, int64_t blocks = 1) {
  return run_blocks({.blocks = blocks}, [&] {
    Bench bench;
    kernel(bench);
  });
}

/// `kernel` must trap with `rule`, at a line of the tests, and say `words`.
inline void check_trap(const std::string& rule, const std::string& words,
                       const std::function<void(Bench&)>& kernel, int64_t blocks = 1) {
  const opsmith::Diagnostic found =
      opsmith::thrown_by<opsmith::CheckError>([&] { return run_kernel(kernel, blocks); });
  CAPTURE(words, found.what);
  CHECK(found.rule == rule);
  CHECK_THAT(found.what, Catch::Matchers::ContainsSubstring(words));
  CHECK_THAT(found.where, Catch::Matchers::ContainsSubstring("_test.cpp:") ||
                              Catch::Matchers::ContainsSubstring("testing.h:"));
  CHECK(!found.fix.empty());
}

}  // namespace ascend_model
