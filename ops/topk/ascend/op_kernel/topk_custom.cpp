// The kernel's entry, which CANN compiles once for each signature.
// Generated from scaffold/ascend/entry.cpp.inja.
#include "topk_custom_kernel.h"

extern "C" __global__ __aicore__ void topk_custom(
    GM_ADDR xGm,
    GM_ADDR valuesGm,
    GM_ADDR indicesGm,
    GM_ADDR workspace,
    GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(TopkCustomTiling);
  GET_TILING_DATA(tilingData, tiling);
  topk_custom_op::Run<DTYPE_X, DTYPE_VALUES, DTYPE_INDICES>(xGm, valuesGm, indicesGm, tilingData);
}
