// What the host tells the kernel of acosh. Generated from scaffold/ascend/tiling.h.inja.
#pragma once
#include "oplib_rows_tiling.h"

struct AcoshCustomTiling {
  oplib::RowsTiling rows;
  oplib::Strides strides[2];
};

namespace acosh_custom_op {

// A PyTorch project passes the struct as this many scalars.
constexpr int kTilingWords = 29;
static_assert(sizeof(AcoshCustomTiling) == kTilingWords * sizeof(int64_t), "it must be int64_t alone");

}  // namespace acosh_custom_op
