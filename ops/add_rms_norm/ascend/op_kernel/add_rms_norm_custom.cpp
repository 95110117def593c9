// The kernel's entry, which CANN compiles once for each signature.
// Generated from scaffold/ascend/entry.cpp.inja.
#include "add_rms_norm_custom_kernel.h"

extern "C" __global__ __aicore__ void add_rms_norm_custom(
    GM_ADDR xGm,
    GM_ADDR residualGm,
    GM_ADDR scaleGm,
    GM_ADDR yGm,
    GM_ADDR sumGm,
    GM_ADDR workspace,
    GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(AddRmsNormCustomTiling);
  GET_TILING_DATA(tilingData, tiling);
  add_rms_norm_custom_op::Run<DTYPE_X, DTYPE_RESIDUAL, DTYPE_SCALE, DTYPE_Y, DTYPE_SUM>(
      xGm,
      residualGm,
      scaleGm,
      yGm,
      sumGm,
      tilingData);
}
