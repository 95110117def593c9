#pragma once
#include "oplib/three_terms.h"

namespace oplib {

/// x + correction, or x if the correction is not finite. It ends a step of Newton's method.
template <typename X, typename Correction>
OPLIB_INLINE Wide corrected(const X& x, const Correction& correction) {
  return detail::plus_correction(widen(x), widen(correction));
}

}  // namespace oplib
