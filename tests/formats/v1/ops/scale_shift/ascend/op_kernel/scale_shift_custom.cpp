// The kernel's entry, which CANN compiles once for each signature.
// Generated from scaffold/ascend/entry.cpp.inja.
#include "scale_shift_custom_kernel.h"

extern "C" __global__ __aicore__ void scale_shift_custom(GM_ADDR xGm, GM_ADDR wGm, GM_ADDR yGm,
                                                         GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(ScaleShiftCustomTiling);
  GET_TILING_DATA(tilingData, tiling);
  scale_shift_custom_op::Run<DTYPE_X, DTYPE_W, DTYPE_Y>(xGm, wGm, yGm, tilingData);
}
