#pragma once
#include "oplib/integers.h"
#include "oplib/order.h"

namespace oplib {

template <typename X>
OPLIB_INLINE Truths is_nan(const X& x) {
  return detail::rank_of(detail::value(x)).nan;
}

template <typename T>
OPLIB_INLINE Truths is_nan(const Integers<T>& /*x*/) {
  return truth(false);
}

OPLIB_INLINE Truths is_nan(const Truths& /*x*/) {
  return truth(false);
}

}  // namespace oplib
