#pragma once
#include "oplib/value.h"

namespace oplib {

/// The float32 that before.onnxtxt has split into these, exactly.
OPLIB_INLINE Wide join_terms(const Narrow& high, const Narrow& middle, const Narrow& low) {
  return aie::add(aie::add(widen(low), middle), high);
}

}  // namespace oplib
