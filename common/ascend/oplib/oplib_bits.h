#pragma once
#include "kernel_operator.h"

namespace oplib {

/// Tiling data is made of int64_t, so a float travels as the bits that the host's BitsOf gives.
__aicore__ inline float FloatOfBits(int64_t word) {
  union {
    uint32_t bits;
    float value;
  } both{static_cast<uint32_t>(word)};
  return both.value;
}

}  // namespace oplib
