// What the host tells the kernel of average_pool. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_pool_tiling.h"

struct AveragePoolCustomTiling {
  oplib::PoolTiling pool;
};

namespace average_pool_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 29;
static_assert(sizeof(AveragePoolCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace average_pool_custom_op
