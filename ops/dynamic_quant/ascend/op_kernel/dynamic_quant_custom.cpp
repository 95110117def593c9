// The kernel's entry, which CANN compiles once for each signature.
// Generated from scaffold/ascend/entry.cpp.inja.
#include "dynamic_quant_custom_kernel.h"

extern "C" __global__ __aicore__ void dynamic_quant_custom(
    GM_ADDR xGm,
    GM_ADDR yGm,
    GM_ADDR scaleGm,
    GM_ADDR workspace,
    GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(DynamicQuantCustomTiling);
  GET_TILING_DATA(tilingData, tiling);
  dynamic_quant_custom_op::Run<DTYPE_X, DTYPE_Y, DTYPE_SCALE>(xGm, yGm, scaleGm, tilingData);
}
