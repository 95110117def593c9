#pragma once
#include "tensors.h"

namespace AscendC {

// Each call comes with a count and in the repeat form.
#define ASCEND_BINARY(Name)                                                                               \
  template <typename T>                                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, int64_t count,   \
            ASCEND_CALLER) {                                                                              \
    ascend_model::enter(#Name, site);                                                                     \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, &b.view, nullptr, count);        \
  }                                                                                                       \
  template <typename T>                                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,                  \
            ascend_model::Mask mask, int64_t repeats, const BinaryRepeatParams& strides, ASCEND_CALLER) { \
    ascend_model::enter(#Name, site);                                                                     \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, &b.view, nullptr,                \
                              ascend_model::Repeats{mask, repeats, strides});                             \
  }

#define ASCEND_WITH_SCALAR(Name)                                                                          \
  template <typename T>                                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, T scalar, int64_t count, ASCEND_CALLER) { \
    ascend_model::enter(#Name, site);                                                                     \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, nullptr, &scalar, count);        \
  }                                                                                                       \
  template <typename T>                                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, T scalar, ascend_model::Mask mask,        \
            int64_t repeats, const UnaryRepeatParams& strides, ASCEND_CALLER) {                           \
    ascend_model::enter(#Name, site);                                                                     \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, nullptr, &scalar,                \
                              ascend_model::unary_repeats(mask, repeats, strides));                       \
  }

#define ASCEND_UNARY(Name)                                                                                \
  template <typename T>                                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, int64_t count, ASCEND_CALLER) {           \
    ascend_model::enter(#Name, site);                                                                     \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, nullptr, nullptr, count);        \
  }                                                                                                       \
  template <typename T>                                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, ascend_model::Mask mask, int64_t repeats, \
            const UnaryRepeatParams& strides, ASCEND_CALLER) {                                            \
    ascend_model::enter(#Name, site);                                                                     \
    ascend_model::elementwise(ascend_model::Op::Name, dst.view, &a.view, nullptr, nullptr,                \
                              ascend_model::unary_repeats(mask, repeats, strides));                       \
  }

// A library routine comes with and without scratch of its own.
#define ASCEND_ROUTINE(Name)                                                                     \
  template <typename T, bool IsReuseSource = false>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, int64_t count, ASCEND_CALLER) {  \
    ascend_model::enter(#Name, site);                                                            \
    ascend_model::routine(ascend_model::Op::Name, dst.view, a.view, nullptr, count);             \
  }                                                                                              \
  template <typename T, bool IsReuseSource = false>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<uint8_t>& tmp, \
            int64_t count, ASCEND_CALLER) {                                                      \
    ascend_model::enter(#Name, site);                                                            \
    ascend_model::routine(ascend_model::Op::Name, dst.view, a.view, &tmp.view, count);           \
  }

ASCEND_BINARY(Add)
ASCEND_BINARY(Sub)
ASCEND_BINARY(Mul)
ASCEND_BINARY(Div)
ASCEND_BINARY(Max)
ASCEND_BINARY(Min)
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
ASCEND_ROUTINE(Tanh)
ASCEND_ROUTINE(Erf)
ASCEND_ROUTINE(Sigmoid)

template <typename T>
void Duplicate(const LocalTensor<T>& dst, T value, int64_t count, ASCEND_CALLER) {
  ascend_model::enter("Duplicate", site);
  ascend_model::elementwise(ascend_model::Op::Duplicate, dst.view, nullptr, nullptr, &value, count);
}
template <typename T>
void Duplicate(const LocalTensor<T>& dst, T value, ascend_model::Mask mask, int64_t repeats,
               int64_t blockStride, int64_t repeatStride, ASCEND_CALLER) {
  ascend_model::enter("Duplicate", site);
  ascend_model::elementwise(ascend_model::Op::Duplicate, dst.view, nullptr, nullptr, &value,
                            ascend_model::unary_repeats(mask, repeats, {blockStride, 1, repeatStride, 8}));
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
template <typename To, typename From>
void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, RoundMode mode, ascend_model::Mask mask,
          int64_t repeats, const UnaryRepeatParams& strides, ASCEND_CALLER) {
  ascend_model::enter("Cast", site);
  ascend_model::cast(dst.view, src.view, mode, ascend_model::unary_repeats(mask, repeats, strides));
}

}  // namespace AscendC
