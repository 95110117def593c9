// What the host tells the kernel of embedding. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_index_tiling.h"

struct EmbeddingCustomTiling {
  oplib::IndexTiling index;
};

namespace embedding_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 23;
static_assert(sizeof(EmbeddingCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace embedding_custom_op
