#pragma once
#include "ascend/model/core.h"

namespace ascend_model {

/// Traps if the core's stores are atomic, but not for `type`.
void require_atomic_type(Type type);

/// Folds `bytes` bytes of `src` into `dst`.
void combine(const Atomic& atomic, void* dst, const void* src, int64_t bytes);

/// Traps if a block ends with atomic stores on, which the core's next kernel would inherit.
void require_atomic_cleared();

}  // namespace ascend_model
