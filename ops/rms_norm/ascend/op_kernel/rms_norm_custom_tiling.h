// What the host tells the kernel of rms_norm. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_rows_tiling.h"

struct RmsNormCustomTiling {
  oplib::RowsTiling rows;
  oplib::Strides strides[3];
  int64_t eps = 0x3727c5ac;  // The bits of 1e-05.
};

namespace rms_norm_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 37;
static_assert(sizeof(RmsNormCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace rms_norm_custom_op
