// What the host tells the kernel of topk. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_rows_tiling.h"

struct TopkCustomTiling {
  oplib::RowsTiling rows;
  oplib::Strides strides[3];
  int64_t k = 5;
};

namespace topk_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 37;
static_assert(sizeof(TopkCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace topk_custom_op
