#pragma once
#include "tensors.h"

namespace AscendC {

// Each call comes with a count and in the repeat form.
#define ASCEND_BINARY(Name)                                                                               \
  template <typename T, bool IsSetMask = true>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, int64_t count,   \
            ASCEND_CALLER) {                                                                              \
    ascend_model::enter(#Name, site);                                                                     \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, &b.view, nullptr,                \
                              {count, IsSetMask});                                                        \
  }                                                                                                       \
  template <typename T, bool IsSetMask = true>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,                  \
            ascend_model::Mask mask, int64_t repeats, const BinaryRepeatParams& strides, ASCEND_CALLER) { \
    ascend_model::enter(#Name, site);                                                                     \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, &b.view, nullptr,                \
                              ascend_model::Repeats{mask.unless_held(IsSetMask), repeats, strides});      \
  }

#define ASCEND_WITH_SCALAR(Name)                                                                           \
  template <typename T, bool IsSetMask = true>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, T scalar, int64_t count, ASCEND_CALLER) {  \
    ascend_model::enter(#Name, site);                                                                      \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, nullptr, &scalar,                 \
                              {count, IsSetMask});                                                         \
  }                                                                                                        \
  template <typename T, bool IsSetMask = true>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, T scalar, ascend_model::Mask mask,         \
            int64_t repeats, const UnaryRepeatParams& strides, ASCEND_CALLER) {                            \
    ascend_model::enter(#Name, site);                                                                      \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, nullptr, &scalar,                 \
                              ascend_model::unary_repeats(mask.unless_held(IsSetMask), repeats, strides)); \
  }

#define ASCEND_UNARY(Name)                                                                                 \
  template <typename T, bool IsSetMask = true>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, int64_t count, ASCEND_CALLER) {            \
    ascend_model::enter(#Name, site);                                                                      \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, nullptr, nullptr,                 \
                              {count, IsSetMask});                                                         \
  }                                                                                                        \
  template <typename T, bool IsSetMask = true>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, ascend_model::Mask mask, int64_t repeats,  \
            const UnaryRepeatParams& strides, ASCEND_CALLER) {                                             \
    ascend_model::enter(#Name, site);                                                                      \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, nullptr, nullptr,                 \
                              ascend_model::unary_repeats(mask.unless_held(IsSetMask), repeats, strides)); \
  }

ASCEND_BINARY(Add)
ASCEND_BINARY(Sub)
ASCEND_BINARY(Mul)
ASCEND_BINARY(Div)
ASCEND_BINARY(Max)
ASCEND_BINARY(Min)
ASCEND_BINARY(And)
ASCEND_BINARY(Or)
ASCEND_BINARY(MulAddDst)
ASCEND_BINARY(FusedMulAdd)
ASCEND_WITH_SCALAR(ShiftLeft)
ASCEND_WITH_SCALAR(ShiftRight)
ASCEND_WITH_SCALAR(Adds)
ASCEND_WITH_SCALAR(Muls)
ASCEND_WITH_SCALAR(Maxs)
ASCEND_WITH_SCALAR(Mins)
ASCEND_WITH_SCALAR(LeakyRelu)
ASCEND_UNARY(Exp)
ASCEND_UNARY(Ln)
ASCEND_UNARY(Sqrt)
ASCEND_UNARY(Rsqrt)
ASCEND_UNARY(Reciprocal)
ASCEND_UNARY(Abs)
ASCEND_UNARY(Relu)
ASCEND_UNARY(Not)

template <typename T, bool IsSetMask = true>
void Duplicate(const LocalTensor<T>& dst, T value, int64_t count, ASCEND_CALLER) {
  ascend_model::enter("Duplicate", site);
  ascend_model::elementwise(ascend_model::Op::Duplicate, dst.view, nullptr, nullptr, &value,
                            {count, IsSetMask});
}
template <typename T, bool IsSetMask = true>
void Duplicate(const LocalTensor<T>& dst, T value, ascend_model::Mask mask, int64_t repeats,
               int64_t blockStride, int64_t repeatStride, ASCEND_CALLER) {
  ascend_model::enter("Duplicate", site);
  ascend_model::elementwise(
      ascend_model::Op::Duplicate, dst.view, nullptr, nullptr, &value,
      ascend_model::unary_repeats(mask.unless_held(IsSetMask), repeats, {blockStride, 1, repeatStride, 8}));
}

template <typename T, typename Source, bool IsSetMask = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<Source>& a, Source scalar, int64_t count,
          ASCEND_CALLER) {
  ascend_model::enter("Axpy", site);
  ascend_model::elementwise(ascend_model::Op::Axpy, dst.view, &a.view, nullptr, &scalar, {count, IsSetMask});
}
template <typename T, typename Source, bool IsSetMask = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<Source>& a, Source scalar, ascend_model::Mask mask,
          int64_t repeats, const UnaryRepeatParams& strides, ASCEND_CALLER) {
  ascend_model::enter("Axpy", site);
  ascend_model::elementwise(ascend_model::Op::Axpy, dst.view, &a.view, nullptr, &scalar,
                            ascend_model::unary_repeats(mask.unless_held(IsSetMask), repeats, strides));
}

template <typename T>
void ArithProgression(const LocalTensor<T>& dst, T first, T step, int64_t count, ASCEND_CALLER) {
  ascend_model::enter("ArithProgression", site);
  ascend_model::progression(dst.view, first, step, count);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, T first, int64_t count, ASCEND_CALLER) {
  ascend_model::enter("CreateVecIndex", site);
  ascend_model::elementwise(ascend_model::Op::CreateVecIndex, dst.view, nullptr, nullptr, &first, count);
}

template <typename To, typename From>
void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, RoundMode mode, int64_t count,
          ASCEND_CALLER) {
  ascend_model::enter("Cast", site);
  ascend_model::cast(dst.view, src.view, mode, count);
}
template <typename To, typename From, bool IsSetMask = true>
void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, RoundMode mode, ascend_model::Mask mask,
          int64_t repeats, const UnaryRepeatParams& strides, ASCEND_CALLER) {
  ascend_model::enter("Cast", site);
  ascend_model::cast(dst.view, src.view, mode,
                     ascend_model::unary_repeats(mask.unless_held(IsSetMask), repeats, strides));
}

inline void SetDeqScale(half scale) {
  ascend_model::set_dequantisation_scale(scale);
}

inline void SetMaskCount() {
  ascend_model::set_mask_mode(MaskMode::COUNTER);
}
inline void SetMaskNorm() {
  ascend_model::set_mask_mode(MaskMode::NORMAL);
}
template <typename T, MaskMode Mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
  const uint64_t bits[] = {low, high};
  ascend_model::set_mask(bits);
}
template <typename T, MaskMode Mode = MaskMode::NORMAL>
void SetVectorMask(int64_t count, ASCEND_CALLER) {
  ascend_model::enter("SetVectorMask", site);
  if (Mode == MaskMode::COUNTER) return SetVectorMask<T>(0, count);
  ascend_model::set_mask(count);
}
inline void ResetMask() {
  SetVectorMask<half>(UINT64_MAX, UINT64_MAX);
}

struct AscendCUtils {
  template <typename T>
  static void SetMask(int64_t count, ASCEND_CALLER) {
    SetVectorMask<T>(count, site);
  }
};

}  // namespace AscendC
