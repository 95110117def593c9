#pragma once
#include "oplib_casts.h"

namespace oplib {

/// Each call joins the first `count` values to what the tiles before gave. It may spoil the values.
class Reducer {
 public:
  __aicore__ inline Reducer(AscendC::TPipe& pipe, const Floats& work) : work_(work) {
    pipe.InitBuffer(buffer_, kBlockBytes);
    result_ = buffer_.Get<float>();
  }

  __aicore__ inline float Sum(float before, const Floats& values, int32_t count) const {
    AscendC::ReduceSum(result_, values, work_, count);
    return before + result_.GetValue(0);
  }

  /// A NaN prevails in both of these.
  __aicore__ inline float Max(float before, const Floats& values, int32_t count) const {
    AscendC::ReduceMax(result_, values, work_, count);
    AscendC::Maxs(result_, result_, before, 1);
    return result_.GetValue(0);
  }
  __aicore__ inline float Min(float before, const Floats& values, int32_t count) const {
    AscendC::ReduceMin(result_, values, work_, count);
    AscendC::Mins(result_, result_, before, 1);
    return result_.GetValue(0);
  }

  /// No call does this, so the upper half is folded onto the lower until one block is left.
  __aicore__ inline float Product(float before, const Floats& values, int32_t count) const {
    constexpr int32_t kPerBlock = kBlockBytes / sizeof(float);
    while (count > kPerBlock) {
      const int32_t kept = Padded((count + 1) / 2, kPerBlock);
      AscendC::Mul(values, values, values[kept], count - kept);
      count = kept;
    }
    for (int32_t place = 0; place < count; ++place) before *= values.GetValue(place);
    return before;
  }

  /// For the factors of a product that are given as logarithms.
  __aicore__ inline float TimesExpOfSum(float before, const Floats& values, int32_t count) const {
    AscendC::ReduceSum(result_, values, work_, count);
    AscendC::Exp(result_, result_, 1);
    return before * result_.GetValue(0);
  }

 private:
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer_;
  Floats result_;
  Floats work_;
};

}  // namespace oplib
