#pragma once
#include "tensors.h"

namespace AscendC {

template <typename T, typename Bits>
void Compare(const LocalTensor<Bits>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode,
             int64_t count, ASCEND_CALLER) {
  ascend_model::enter("Compare", site);
  ascend_model::compare(bits.view, a.view, &b.view, nullptr, mode, count);
}
template <typename T, typename Bits, bool IsSetMask = true>
void Compare(const LocalTensor<Bits>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode,
             ascend_model::Mask mask, int64_t repeats, const BinaryRepeatParams& strides, ASCEND_CALLER) {
  ascend_model::enter("Compare", site);
  ascend_model::compare(bits.view, a.view, &b.view, nullptr, mode,
                        ascend_model::Repeats{mask, repeats, strides});
}

#define ASCEND_COMPARE_SCALAR(Name)                                                                      \
  template <typename T, typename Bits>                                                                   \
  void Name(const LocalTensor<Bits>& bits, const LocalTensor<T>& a, T b, CMPMODE mode, int64_t count,    \
            ASCEND_CALLER) {                                                                             \
    ascend_model::enter("CompareScalar", site);                                                          \
    ascend_model::compare(bits.view, a.view, nullptr, &b, mode, count);                                  \
  }                                                                                                      \
  template <typename T, typename Bits, bool IsSetMask = true>                                            \
  void Name(const LocalTensor<Bits>& bits, const LocalTensor<T>& a, T b, CMPMODE mode,                   \
            ascend_model::Mask mask, int64_t repeats, const UnaryRepeatParams& strides, ASCEND_CALLER) { \
    ascend_model::enter("CompareScalar", site);                                                          \
    ascend_model::compare(bits.view, a.view, nullptr, &b, mode,                                          \
                          ascend_model::unary_repeats(mask, repeats, strides));                          \
  }

ASCEND_COMPARE_SCALAR(CompareScalar)
ASCEND_COMPARE_SCALAR(Compares)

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

// IsSetMask is reserved in these two.
template <typename T, typename Bits, bool IsSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits, const LocalTensor<T>& a,
            const LocalTensor<T>& b, SELMODE mode, ascend_model::Mask mask, int64_t repeats,
            const BinaryRepeatParams& strides, ASCEND_CALLER) {
  ascend_model::enter("Select", site);
  ascend_model::select(dst.view, bits.view, a.view, &b.view, nullptr, mode,
                       ascend_model::Repeats{mask, repeats, strides});
}
template <typename T, typename Bits, bool IsSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits, const LocalTensor<T>& a, T b,
            SELMODE mode, ascend_model::Mask mask, int64_t repeats, const BinaryRepeatParams& strides,
            ASCEND_CALLER) {
  ascend_model::enter("Select", site);
  ascend_model::select(dst.view, bits.view, a.view, nullptr, &b, mode,
                       ascend_model::Repeats{mask, repeats, strides});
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
