#pragma once
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(HeadTiling)
TILING_DATA_FIELD_DEF(uint8_t, count);
TILING_DATA_FIELD_DEF_ARR(int64_t, 2, extents);
TILING_DATA_FIELD_DEF(float, gain);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(HeadCustom, HeadTiling)
}  // namespace optiling
