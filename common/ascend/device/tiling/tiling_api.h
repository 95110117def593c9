#pragma once
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {

/// In bytes: a record for each element.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t count,
                               uint32_t /*width*/) {
  return count * 8;
}
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t /*count*/,
                                 uint32_t /*width*/) {
  return 0;
}

}  // namespace AscendC
