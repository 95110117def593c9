#pragma once
#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

inline uint32_t GetUbBlockSize(const gert::ExtendedKernelContext* /*context*/) {
  return 32;
}

}  // namespace Ops::Base
