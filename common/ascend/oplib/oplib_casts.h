#pragma once
#include "kernel_operator.h"

// Between a tensor's own type and float, in which kernels compute. A bool is a uint8_t here.
namespace oplib {

using Floats = AscendC::LocalTensor<float>;

constexpr int32_t kVectorLength = 64;
constexpr int32_t kBlockBytes = 32;

template <typename T>
struct Stored {
  using Type = T;
};
template <>
struct Stored<bool> {
  using Type = uint8_t;
};

__aicore__ inline int64_t Least(int64_t a, int64_t b) {
  return a < b ? a : b;
}
__aicore__ inline int64_t Most(int64_t a, int64_t b) {
  return a > b ? a : b;
}
__aicore__ inline int32_t Padded(int64_t count, int32_t unit) {
  return static_cast<int32_t>((count + unit - 1) / unit * unit);
}

__aicore__ inline void Widen(const Floats& to, const Floats& from, const Floats& /*work*/, int32_t count) {
  // Adding 0 would lose the sign of -0.
  AscendC::Muls(to, from, 1.0F, count);
}
template <typename T>
__aicore__ inline void Widen(const Floats& to, const AscendC::LocalTensor<T>& from, const Floats& work,
                             int32_t count) {
  using AscendC::RoundMode;
  if constexpr (sizeof(T) == 1) {
    AscendC::Cast(work.ReinterpretCast<half>(), from, RoundMode::CAST_NONE, count);
    AscendC::Cast(to, work.ReinterpretCast<half>(), RoundMode::CAST_NONE, count);
  } else if constexpr (sizeof(T) == 8) {
    AscendC::Cast(to, from, RoundMode::CAST_RINT, count);
  } else {
    AscendC::Cast(to, from, RoundMode::CAST_NONE, count);
  }
}

/// A float that is to be an integer must be whole already.
__aicore__ inline void Narrow(const Floats& to, const Floats& from, const Floats& /*work*/, int32_t count) {
  AscendC::Muls(to, from, 1.0F, count);
}
template <typename T>
__aicore__ inline void Narrow(const AscendC::LocalTensor<T>& to, const Floats& from, const Floats& work,
                              int32_t count) {
  using AscendC::RoundMode;
  if constexpr (sizeof(T) == 1) {
    AscendC::Cast(work.ReinterpretCast<half>(), from, RoundMode::CAST_RINT, count);
    AscendC::Cast(to, work.ReinterpretCast<half>(), RoundMode::CAST_RINT, count);
  } else {
    AscendC::Cast(to, from, RoundMode::CAST_RINT, count);
  }
}

/// Writes 1 into the last vector of `count` elements, so that what Compare finds beyond them is harmless.
__aicore__ inline void FillLastVector(const Floats& values, int32_t count) {
  if (count % kVectorLength != 0)
    AscendC::Duplicate(values[count / kVectorLength * kVectorLength], 1.0F, kVectorLength);
}

}  // namespace oplib
