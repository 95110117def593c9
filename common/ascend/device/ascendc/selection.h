#pragma once
#include "tensors.h"

namespace AscendC {

template <typename T, typename Bits>
void Compare(const LocalTensor<Bits>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode,
             int64_t count, ASCEND_CALLER) {
  ascend_model::enter("Compare", site);
  ascend_model::compare(bits.view, a.view, &b.view, nullptr, mode, count);
}
template <typename T, typename Bits>
void CompareScalar(const LocalTensor<Bits>& bits, const LocalTensor<T>& a, T b, CMPMODE mode, int64_t count,
                   ASCEND_CALLER) {
  ascend_model::enter("CompareScalar", site);
  ascend_model::compare(bits.view, a.view, nullptr, &b, mode, count);
}
template <typename T, typename Bits>
void Compares(const LocalTensor<Bits>& bits, const LocalTensor<T>& a, T b, CMPMODE mode, int64_t count,
              ASCEND_CALLER) {
  CompareScalar(bits, a, b, mode, count, site);
}

template <typename T, typename Bits>
void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits, const LocalTensor<T>& a,
            const LocalTensor<T>& b, SELMODE mode, int64_t count, ASCEND_CALLER) {
  ascend_model::enter("Select", site);
  ascend_model::select(dst.view, bits.view, a.view, &b.view, nullptr, mode, count);
}
template <typename T, typename Bits>
void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits, const LocalTensor<T>& a, T b,
            SELMODE mode, int64_t count, ASCEND_CALLER) {
  ascend_model::enter("Select", site);
  ascend_model::select(dst.view, bits.view, a.view, nullptr, &b, mode, count);
}

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeats,
          const BrcbRepeatParams& strides, ASCEND_CALLER) {
  ascend_model::enter("Brcb", site);
  ascend_model::broadcast_blocks(dst.view, src.view, repeats, strides);
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
            int64_t base, int64_t count, ASCEND_CALLER) {
  ascend_model::enter("Gather", site);
  ascend_model::gather(dst.view, src.view, offsets.view, base, count);
}

template <typename T, typename Bits>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<Bits>& bits,
                bool reduceMode, int64_t count, const GatherMaskParams& strides, uint64_t& kept,
                ASCEND_CALLER) {
  ascend_model::enter("GatherMask", site);
  kept = ascend_model::gather_mask(dst.view, src.view, &bits.view, 0, reduceMode ? count : -1, strides);
}
template <typename T>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t pattern, bool reduceMode,
                int64_t count, const GatherMaskParams& strides, uint64_t& kept, ASCEND_CALLER) {
  ascend_model::enter("GatherMask", site);
  kept = ascend_model::gather_mask(dst.view, src.view, nullptr, pattern, reduceMode ? count : -1, strides);
}

}  // namespace AscendC
