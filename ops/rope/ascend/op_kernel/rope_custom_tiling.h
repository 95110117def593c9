// What the host tells the kernel of rope. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_rows_tiling.h"

struct RopeCustomTiling {
  oplib::RowsTiling rows;
  oplib::Strides strides[6];
  int64_t offsets[6];
};

namespace rope_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 63;
static_assert(sizeof(RopeCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace rope_custom_op
