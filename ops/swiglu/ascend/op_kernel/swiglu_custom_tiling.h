// What the host tells the kernel of swiglu. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_rows_tiling.h"

struct SwigluCustomTiling {
  oplib::RowsTiling rows;
  oplib::Strides strides[3];
  int64_t offsets[3];
};

namespace swiglu_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 39;
static_assert(sizeof(SwigluCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace swiglu_custom_op
