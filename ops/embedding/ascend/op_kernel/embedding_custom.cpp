// The kernel's entry, which CANN compiles once for each signature.
// Generated from scaffold/ascend/entry.cpp.inja.
#include "embedding_custom_kernel.h"

extern "C" __global__ __aicore__ void embedding_custom(
    GM_ADDR tableGm,
    GM_ADDR indicesGm,
    GM_ADDR yGm,
    GM_ADDR workspace,
    GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(EmbeddingCustomTiling);
  GET_TILING_DATA(tilingData, tiling);
  embedding_custom_op::Run<DTYPE_TABLE, DTYPE_INDICES, DTYPE_Y>(tableGm, indicesGm, yGm, tilingData);
}
