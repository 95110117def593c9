#pragma once
#include "oplib/fields.h"
#include "oplib/integers.h"

namespace oplib {

/// `a` where the condition holds, otherwise `b`.
template <typename A, typename B>
OPLIB_INLINE Wide where(const Truths& condition, const A& a, const B& b) {
  return detail::select(widen(b), widen(a), condition);
}

OPLIB_INLINE Narrow where(const Truths& condition, const Narrow& a, const Narrow& b) {
  return aie::select(b, a, condition);
}

template <typename T>
OPLIB_INLINE Integers<T> where(const Truths& condition, const Integers<T>& a, const Integers<T>& b) {
  return detail::by_halves(a, b, [&](const auto& x, const auto& y) { return aie::select(y, x, condition); });
}

OPLIB_INLINE Truths where(const Truths& condition, const Truths& a, const Truths& b) {
  return (condition & a) | (~condition & b);
}

}  // namespace oplib
