// The kernel's entry, which CANN compiles once for each signature.
// Generated from scaffold/ascend/entry.cpp.inja.
#include "rope_custom_kernel.h"

extern "C" __global__ __aicore__ void rope_custom(
    GM_ADDR xGm,
    GM_ADDR cosGm,
    GM_ADDR sinGm,
    GM_ADDR yGm,
    GM_ADDR workspace,
    GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(RopeCustomTiling);
  GET_TILING_DATA(tilingData, tiling);
  rope_custom_op::Run<DTYPE_X, DTYPE_COS, DTYPE_SIN, DTYPE_Y>(xGm, cosGm, sinGm, yGm, tilingData);
}
