#include "kernel_operator.h"
#include "multiple_keys.h"

template <typename T, int FACTOR>
__global__ __aicore__ void multiple(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(MultipleTiling);
  GET_TILING_DATA(plan, tiling);
  if (workspace == nullptr) return;
  AscendC::GlobalTensor<T> source, target;
  source.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
  target.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
  AscendC::SyncAll();
  const int64_t first = AscendC::GetBlockIdx() * plan.perBlock;
  for (int64_t at = first; at < min(first + plan.perBlock, plan.count); ++at)
    target.SetValue(at, static_cast<T>(static_cast<float>(source.GetValue(at)) * FACTOR));
}
