// What the host tells the kernel of gelu. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_rows_tiling.h"

struct GeluCustomTiling {
  oplib::RowsTiling rows;
  oplib::Strides strides[2];
};

namespace gelu_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 29;
static_assert(sizeof(GeluCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace gelu_custom_op
