// The kernel's entry, which CANN compiles once for each signature.
// Generated from scaffold/ascend/entry.cpp.inja.
#include "swiglu_custom_kernel.h"

extern "C" __global__ __aicore__ void swiglu_custom(
    GM_ADDR xGm,
    GM_ADDR yGm,
    GM_ADDR workspace,
    GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(SwigluCustomTiling);
  GET_TILING_DATA(tilingData, tiling);
  swiglu_custom_op::Run<DTYPE_X, DTYPE_Y>(xGm, yGm, tilingData);
}
