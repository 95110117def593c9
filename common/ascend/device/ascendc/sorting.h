#pragma once
#include "tensors.h"

namespace AscendC {

template <typename T>
struct MrgSortSrcList {
  LocalTensor<T> src1, src2, src3, src4;
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c,
                 const LocalTensor<T>& d)
      : src1(a), src2(b), src3(c), src4(d) {}
};

/// The elements of T that `records` records take.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * (8 / sizeof(T));
}
template <typename T>
constexpr uint32_t GetSortOffset(uint32_t records) {
  return GetSortLen<T>(records);
}

template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            int64_t repeats, ASCEND_CALLER) {
  ascend_model::enter("Sort32", site);
  ascend_model::sort(dst.view, scores.view, indices.view, nullptr, repeats);
}

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& list, const MrgSort4Info& info,
             ASCEND_CALLER) {
  const ascend_model::Local sources[] = {list.src1.view, list.src2.view, list.src3.view, list.src4.view};
  ascend_model::enter("MrgSort", site);
  ascend_model::merge(dst.view, sources, info);
}

/// This chip sorts scores as they are, so `concat` becomes a view of `src`.
template <typename T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& /*tmp*/, int64_t repeats,
            ASCEND_CALLER) {
  ascend_model::enter("Concat", site);
  ascend_model::check_concat(src.view, repeats);
  concat = src;
}

template <typename T, bool IsFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& tmp, int64_t repeats, ASCEND_CALLER) {
  ascend_model::enter("Sort", site);
  ascend_model::sort(dst.view, concat.view, indices.view, IsFullSort ? &tmp.view : nullptr, repeats);
}

template <typename T>
void Extract(const LocalTensor<T>& values, const LocalTensor<uint32_t>& indices,
             const LocalTensor<T>& records, int64_t repeats, ASCEND_CALLER) {
  ascend_model::enter("Extract", site);
  ascend_model::extract(values.view, indices.view, records.view, repeats);
}

}  // namespace AscendC
