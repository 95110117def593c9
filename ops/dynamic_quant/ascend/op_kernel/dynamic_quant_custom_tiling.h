// What the host tells the kernel of dynamic_quant. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_rows_tiling.h"

struct DynamicQuantCustomTiling {
  oplib::RowsTiling rows;
  oplib::Strides strides[3];
};

namespace dynamic_quant_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 36;
static_assert(sizeof(DynamicQuantCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace dynamic_quant_custom_op
