#pragma once
#include "tensors.h"

namespace AscendC {

template <typename T, bool IsSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp, int64_t count,
               ASCEND_CALLER) {
  ascend_model::enter("ReduceSum", site);
  ascend_model::reduce(ascend_model::Fold::Sum, dst.view, src.view, tmp.view, count, false);
}

/// The bits of the last ReduceSum's result.
inline uint64_t GetAccVal(ASCEND_CALLER) {
  ascend_model::enter("GetAccVal", site);
  return ascend_model::last_sum();
}
template <typename T>
T GetAccVal(ASCEND_CALLER) {
  const uint64_t bits = GetAccVal(site);
  T sum;
  __builtin_memcpy(static_cast<void*>(&sum), &bits, sizeof(T));
  return sum;
}

template <typename T>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& rows, ASCEND_CALLER) {
  ascend_model::enter("Sum", site);
  ascend_model::sum_rows(dst.view, src.view, nullptr, rows);
}
template <typename T>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,
         const SumParams& rows, ASCEND_CALLER) {
  ascend_model::enter("Sum", site);
  ascend_model::sum_rows(dst.view, src.view, &tmp.view, rows);
}

template <typename T, bool IsSetMask = true>
void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascend_model::Mask mask,
                    int64_t repeats, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    ASCEND_CALLER) {
  ascend_model::enter("WholeReduceSum", site);
  ascend_model::reduce_repeats(ascend_model::Fold::Sum, dst.view, src.view,
                               ascend_model::unary_repeats(mask.unless_held(IsSetMask), repeats,
                                                           {1, srcBlkStride, dstRepStride, srcRepStride}),
                               ReduceOrder::ORDER_ONLY_VALUE);
}

#define ASCEND_EXTREME(Kind)                                                                                 \
  template <typename T>                                                                                      \
  void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& tmp,         \
                    int64_t count, bool calIndex = false, ASCEND_CALLER) {                                   \
    ascend_model::enter("Reduce" #Kind, site);                                                               \
    ascend_model::reduce(ascend_model::Fold::Kind, dst.view, src.view, tmp.view, count, calIndex);           \
  }                                                                                                          \
  template <typename T, bool IsSetMask = true>                                                               \
  void WholeReduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascend_model::Mask mask,      \
                         int64_t repeats, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,  \
                         ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ASCEND_CALLER) {                \
    ascend_model::enter("WholeReduce" #Kind, site);                                                          \
    ascend_model::reduce_repeats(ascend_model::Fold::Kind, dst.view, src.view,                               \
                                 ascend_model::unary_repeats(mask.unless_held(IsSetMask), repeats,           \
                                                             {1, srcBlkStride, dstRepStride, srcRepStride}), \
                                 order);                                                                     \
  }

#define ASCEND_BLOCK_REDUCTION(Kind)                                                                        \
  template <typename T, bool IsSetMask = true>                                                              \
  void BlockReduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeats,             \
                         ascend_model::Mask mask, int64_t dstRepStride, int64_t srcBlkStride,               \
                         int64_t srcRepStride, ASCEND_CALLER) {                                             \
    ascend_model::enter("BlockReduce" #Kind, site);                                                         \
    ascend_model::reduce_groups(ascend_model::Fold::Kind, dst.view, src.view,                               \
                                ascend_model::unary_repeats(mask.unless_held(IsSetMask), repeats,           \
                                                            {1, srcBlkStride, dstRepStride, srcRepStride}), \
                                ONE_BLK_SIZE / sizeof(T));                                                  \
  }

template <typename T, bool IsSetMask = true>
void PairReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeats,
                   ascend_model::Mask mask, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                   ASCEND_CALLER) {
  ascend_model::enter("PairReduceSum", site);
  ascend_model::reduce_groups(ascend_model::Fold::Sum, dst.view, src.view,
                              ascend_model::unary_repeats(mask.unless_held(IsSetMask), repeats,
                                                          {1, srcBlkStride, dstRepStride, srcRepStride}),
                              2);
}

ASCEND_EXTREME(Max)
ASCEND_EXTREME(Min)
ASCEND_BLOCK_REDUCTION(Sum)
ASCEND_BLOCK_REDUCTION(Max)
ASCEND_BLOCK_REDUCTION(Min)

// The names of releases after CANN 8.5. Both take the mask before the repeats.
template <ReduceType Kind, typename T, typename Source = T>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<Source>& src, ascend_model::Mask mask,
                  int64_t repeats, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ASCEND_CALLER) {
  if (Kind == ReduceType::SUM)
    WholeReduceSum(dst, src, mask, repeats, dstRepStride, srcBlkStride, srcRepStride, site);
  if (Kind == ReduceType::MAX)
    WholeReduceMax(dst, src, mask, repeats, dstRepStride, srcBlkStride, srcRepStride, order, site);
  if (Kind == ReduceType::MIN)
    WholeReduceMin(dst, src, mask, repeats, dstRepStride, srcBlkStride, srcRepStride, order, site);
}
template <ReduceType Kind, typename T, typename Source = T>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<Source>& src, ascend_model::Mask mask,
                     int64_t repeats, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                     ASCEND_CALLER) {
  if (Kind == ReduceType::SUM)
    BlockReduceSum(dst, src, repeats, mask, dstRepStride, srcBlkStride, srcRepStride, site);
  if (Kind == ReduceType::MAX)
    BlockReduceMax(dst, src, repeats, mask, dstRepStride, srcBlkStride, srcRepStride, site);
  if (Kind == ReduceType::MIN)
    BlockReduceMin(dst, src, repeats, mask, dstRepStride, srcBlkStride, srcRepStride, site);
}

}  // namespace AscendC
