// What the host tells the kernel of softmax. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_rows_tiling.h"

struct SoftmaxCustomTiling {
  oplib::RowsTiling rows;
  oplib::Strides strides[2];
};

namespace softmax_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 29;
static_assert(sizeof(SoftmaxCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace softmax_custom_op
