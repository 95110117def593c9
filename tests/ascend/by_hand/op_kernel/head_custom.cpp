#include "kernel_operator.h"

namespace AscendC {
// No template, so each signature has another class of this name.
class Head {
 public:
  __aicore__ inline void Run(GM_ADDR x, GM_ADDR y, const HeadTiling& tiling, float gain) {
    source_.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(x));
    target_.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_Y*>(y));
    pipe_.InitBuffer(in_, 1, 32);
    pipe_.InitBuffer(out_, 1, 32);
    const DataCopyExtParams copy{1, static_cast<uint32_t>(tiling.count * sizeof(DTYPE_X)), 0, 0, 0};
    for (int64_t row = 0; row < tiling.extents[0]; ++row) {
      LocalTensor<DTYPE_X> values = in_.AllocTensor<DTYPE_X>();
      DataCopyPad(values, source_[row * tiling.extents[1]], copy, DataCopyPadExtParams<DTYPE_X>{});
      in_.EnQue(values);
      values = in_.DeQue<DTYPE_X>();
      LocalTensor<DTYPE_Y> result = out_.AllocTensor<DTYPE_Y>();
      Muls(result, values, static_cast<DTYPE_X>(gain), tiling.count);
      out_.EnQue(result);
      in_.FreeTensor(values);
      result = out_.DeQue<DTYPE_Y>();
      DataCopyPad(target_[row * tiling.count], result, copy);
      out_.FreeTensor(result);
    }
  }

 private:
  TPipe pipe_;
  TQue<TPosition::VECIN, 1> in_;
  TQue<TPosition::VECOUT, 1> out_;
  GlobalTensor<DTYPE_X> source_;
  GlobalTensor<DTYPE_Y> target_;
};
}  // namespace AscendC

extern "C" __global__ __aicore__ void head_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(tilingData, tiling);
  AscendC::GlobalTensor<float> gain;
  gain.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(AscendC::GetUserWorkspace(workspace)));
  if (TILING_KEY_IS(1)) {
    gain.SetValue(0, tilingData.gain);
  } else if (TILING_KEY_IS(2)) {
    gain.SetValue(0, -tilingData.gain);
  }
  AscendC::Head().Run(x, y, tilingData, gain.GetValue(0));
}
