#pragma once
#include <initializer_list>
#include <type_traits>

#include "opsmith/core_abi.h"

// OPSMITH_COST({Op::kMove, 2}, ...) at the top of an API function says what the device does for it. In a
// build with OPSMITH_COUNTED that is added to the call's counts, unless the function serves another that has
// counted. In any other build it is nothing.
namespace opsmith::device {

using abi::Op;

/// How many 512-bit registers or memory words `bits` take.
constexpr unsigned words(unsigned bits) {
  return (bits + 511) / 512;
}

/// How many instructions it takes to fill that many bits of accumulators.
constexpr unsigned issues(unsigned bits) {
  return (bits + 2047) / 2048;
}

#ifdef OPSMITH_COUNTED

/// The counting code that aie/build/scalar_counts.cpp adds to the assembly knows this name.
extern "C" {
[[gnu::used]] inline std::uint64_t opsmith_counts[abi::kOps];
}

class CostScope {
 public:
  struct Cost {
    Op op;
    unsigned count;
  };

  [[gnu::always_inline]] constexpr CostScope(std::initializer_list<Cost> costs) {
    if (std::is_constant_evaluated()) return;
    for (const Cost& cost : costs) opsmith_counts[static_cast<int>(cost.op)] += depth_ == 0 ? cost.count : 0;
    ++depth_;
  }
  [[gnu::always_inline]] constexpr ~CostScope() {
    if (!std::is_constant_evaluated()) --depth_;
  }

 private:
  static inline int depth_ = 0;
};

#define OPSMITH_COST(...)                         \
  const ::opsmith::device::CostScope cost_scope { \
    __VA_ARGS__                                   \
  }
#else
#define OPSMITH_COST(...) static_cast<void>(0)
#endif

}  // namespace opsmith::device
