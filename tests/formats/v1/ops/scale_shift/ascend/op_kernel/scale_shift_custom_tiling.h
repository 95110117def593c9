// What the host tells the kernel of scale_shift. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_rows_tiling.h"

struct ScaleShiftCustomTiling {
  oplib::RowsTiling rows;
  oplib::Strides strides[3];
};

namespace scale_shift_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 36;
static_assert(sizeof(ScaleShiftCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace scale_shift_custom_op
