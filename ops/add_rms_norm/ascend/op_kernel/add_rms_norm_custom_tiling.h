// What the host tells the kernel of add_rms_norm. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_rows_tiling.h"

struct AddRmsNormCustomTiling {
  oplib::RowsTiling rows;
  oplib::Strides strides[5];
  int64_t eps = 0x3727c5ac;  // The bits of 1e-05.
};

namespace add_rms_norm_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 51;
static_assert(sizeof(AddRmsNormCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace add_rms_norm_custom_op
