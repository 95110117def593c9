#pragma once
#include "tensors.h"

// Transposes and broadcasts within the UB.
namespace AscendC {

/// The addresses come from LocalTensor::GetPhyAddr.
template <typename T>
void TransDataTo5HD(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& params,
                    ASCEND_CALLER) {
  ascend_model::enter("TransDataTo5HD", site);
  ascend_model::Local to[NCHW_CONV_ADDR_LIST_SIZE];
  ascend_model::Local from[NCHW_CONV_ADDR_LIST_SIZE];
  for (int at = 0; at < NCHW_CONV_ADDR_LIST_SIZE; ++at) {
    to[at] = LocalTensor<T>(ascend_model::tensor_with_address(dst[at])).view;
    from[at] = LocalTensor<T>(ascend_model::tensor_with_address(src[at])).view;
  }
  ascend_model::transpose_blocks(to, from, params);
}
template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&src)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params,
                    ASCEND_CALLER) {
  ascend_model::enter("TransDataTo5HD", site);
  uint64_t to[NCHW_CONV_ADDR_LIST_SIZE];
  uint64_t from[NCHW_CONV_ADDR_LIST_SIZE];
  for (int at = 0; at < NCHW_CONV_ADDR_LIST_SIZE; ++at) {
    to[at] = dst[at].GetPhyAddr(0, site);
    from[at] = src[at].GetPhyAddr(0, site);
  }
  TransDataTo5HD<T>(to, from, params, site);
}

#define ASCEND_BROADCAST(Name)                                                                \
  template <typename T, int32_t Rank, int32_t Axis, bool IsReuseSource = false>               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,   \
            const uint32_t* srcShape, ASCEND_CALLER) {                                        \
    ascend_model::enter("Broadcast", site);                                                   \
    ascend_model::broadcast(dst.view, src.view, {dstShape, srcShape, Rank, Axis}, nullptr);   \
  }                                                                                           \
  template <typename T, int32_t Rank, int32_t Axis, bool IsReuseSource = false>               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,   \
            const uint32_t* srcShape, const LocalTensor<uint8_t>& tmp, ASCEND_CALLER) {       \
    ascend_model::enter("Broadcast", site);                                                   \
    ascend_model::broadcast(dst.view, src.view, {dstShape, srcShape, Rank, Axis}, &tmp.view); \
  }

// CANN has both spellings.
ASCEND_BROADCAST(Broadcast)
ASCEND_BROADCAST(BroadCast)

}  // namespace AscendC
