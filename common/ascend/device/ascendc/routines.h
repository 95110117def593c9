#pragma once
#include "tensors.h"

// The library's routines, which are several instructions each.
namespace AscendC {

// A routine comes with and without scratch of its own, and with and without a count.
#define ASCEND_ROUTINE(Name, Operation)                                                          \
  template <typename T, bool IsReuseSource = false>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, int64_t count, ASCEND_CALLER) {  \
    ascend_model::enter(#Name, site);                                                            \
    ascend_model::routine(ascend_model::Op::Operation, dst.view, a.view, nullptr, count);        \
  }                                                                                              \
  template <typename T, bool IsReuseSource = false>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<uint8_t>& tmp, \
            int64_t count, ASCEND_CALLER) {                                                      \
    ascend_model::enter(#Name, site);                                                            \
    ascend_model::routine(ascend_model::Op::Operation, dst.view, a.view, &tmp.view, count);      \
  }                                                                                              \
  template <typename T, bool IsReuseSource = false>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, ASCEND_CALLER) {                 \
    Name(dst, a, a.GetSize(), site);                                                             \
  }                                                                                              \
  template <typename T, bool IsReuseSource = false>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<uint8_t>& tmp, \
            ASCEND_CALLER) {                                                                     \
    Name(dst, a, tmp, a.GetSize(), site);                                                        \
  }

ASCEND_ROUTINE(Acos, Acos)
ASCEND_ROUTINE(Asin, Asin)
ASCEND_ROUTINE(Atan, Atan)
ASCEND_ROUTINE(Ceil, Ceil)
ASCEND_ROUTINE(Cos, Cos)
ASCEND_ROUTINE(Erf, Erf)
ASCEND_ROUTINE(Floor, Floor)
ASCEND_ROUTINE(Log, Ln)
ASCEND_ROUTINE(Log10, Log10)
ASCEND_ROUTINE(Log2, Log2)
ASCEND_ROUTINE(Sigmoid, Sigmoid)
ASCEND_ROUTINE(Sign, Sign)
ASCEND_ROUTINE(Silu, Silu)
ASCEND_ROUTINE(Sin, Sin)
ASCEND_ROUTINE(Tan, Tan)
ASCEND_ROUTINE(Tanh, Tanh)
ASCEND_ROUTINE(Trunc, Trunc)

// The base, the exponent or both are tensors.
#define ASCEND_POWER(Base, Exponent, Operation, first, second, scalar)                                     \
  template <typename T, bool IsReuseSource = false>                                                        \
  void Power(const LocalTensor<T>& dst, const Base& a, const Exponent& b, int64_t count, ASCEND_CALLER) {  \
    ascend_model::enter("Power", site);                                                                    \
    ascend_model::routine(ascend_model::Op::Operation, dst.view, first, nullptr, count, second, scalar);   \
  }                                                                                                        \
  template <typename T, bool IsReuseSource = false>                                                        \
  void Power(const LocalTensor<T>& dst, const Base& a, const Exponent& b, const LocalTensor<uint8_t>& tmp, \
             int64_t count, ASCEND_CALLER) {                                                               \
    ascend_model::enter("Power", site);                                                                    \
    ascend_model::routine(ascend_model::Op::Operation, dst.view, first, &tmp.view, count, second, scalar); \
  }                                                                                                        \
  template <typename T, bool IsReuseSource = false>                                                        \
  void Power(const LocalTensor<T>& dst, const Base& a, const Exponent& b, ASCEND_CALLER) {                 \
    Power(dst, a, b, (first).bytes / sizeof(T), site);                                                     \
  }

ASCEND_POWER(LocalTensor<T>, LocalTensor<T>, Power, a.view, &b.view, nullptr)
ASCEND_POWER(LocalTensor<T>, T, Power, a.view, nullptr, &b)
ASCEND_POWER(T, LocalTensor<T>, PowerOfScalar, b.view, nullptr, &a)

}  // namespace AscendC
