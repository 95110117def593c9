#pragma once
#include "oplib_casts.h"
#include "oplib_index_tiling.h"

// The kernel side of oplib_index_plan.h. It only moves bits, a slice or a piece of one in each copy.
namespace oplib {

template <typename Element, typename Index, typename T = typename Stored<Element>::Type>
class Picker {
 public:
  __aicore__ inline Picker(AscendC::TPipe& pipe, GM_ADDR data, GM_ADDR indices, GM_ADDR result,
                           const IndexTiling& tiling)
      : tiling_(tiling) {
    data_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(data));
    indices_.SetGlobalBuffer(reinterpret_cast<__gm__ Index*>(indices));
    result_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(result));
    pipe.InitBuffer(dataQueue_, 2, tiling.tileLength * sizeof(T));
    pipe.InitBuffer(indexQueue_, 1, tiling.tileLength * sizeof(Index));
    pipe.InitBuffer(resultQueue_, 2, tiling.tileLength * sizeof(T));
  }

  __aicore__ inline void Process() {
    const int64_t first = AscendC::GetBlockIdx() * tiling_.formerSlices;
    const int64_t end = Least(first + tiling_.formerSlices, tiling_.slices);
    const int64_t piece = Least(tiling_.inner, tiling_.tileLength);
    for (int64_t slice = first; slice < end;) {
      // A batch fills a buffer, and its indices lie side by side.
      const int64_t most = Least(tiling_.tileLength / Padded(piece, kPerBlock), kMostRows);
      const auto count =
          static_cast<int32_t>(Least(most, Least(end - slice, tiling_.indices - slice % tiling_.indices)));
      AscendC::LocalTensor<Index> indices = LoadIndices(slice % tiling_.indices, count);
      for (int64_t start = 0; start < tiling_.inner; start += piece) {
        const auto length = static_cast<int32_t>(Least(piece, tiling_.inner - start));
        CopyIn(indices, slice, count, start, length);
        Pass(indices, count, Padded(length, kPerBlock));
        CopyOut(slice * tiling_.inner + start, count, length);
      }
      indexQueue_.FreeTensor(indices);
      slice += count;
    }
  }

 private:
  static constexpr int32_t kPerBlock = kBlockBytes / sizeof(T);
  static constexpr int32_t kMostRows = 4095;

  __aicore__ inline AscendC::LocalTensor<Index> LoadIndices(int64_t first, int32_t count) {
    const AscendC::LocalTensor<Index> local = indexQueue_.template AllocTensor<Index>();
    const AscendC::DataCopyExtParams row{1, static_cast<uint32_t>(count * sizeof(Index)), 0, 0, 0};
    AscendC::DataCopyPad(local, indices_[first], row, AscendC::DataCopyPadExtParams<Index>{false, 0, 0, 0});
    indexQueue_.EnQue(local);
    return indexQueue_.template DeQue<Index>();
  }

  __aicore__ inline bool IsInRange(int64_t index) const {
    return index >= -tiling_.length && index < tiling_.length;
  }

  __aicore__ inline int64_t Offset(int64_t slice, int64_t index) const {
    int64_t offset = (index < 0 ? index + tiling_.length : index) * tiling_.stride;
    for (int32_t axis = kIndexAxes - 1; slice > 0; slice /= tiling_.extents[axis--])
      offset += slice % tiling_.extents[axis] * tiling_.strides[axis];
    return offset;
  }

  __aicore__ inline void CopyIn(const AscendC::LocalTensor<Index>& indices, int64_t slice, int32_t count,
                                int64_t start, int32_t length) {
    const AscendC::LocalTensor<T> local = dataQueue_.template AllocTensor<T>();
    const AscendC::DataCopyExtParams row{1, static_cast<uint32_t>(length * sizeof(T)), 0, 0, 0};
    for (int32_t each = 0; each < count; ++each) {
      const int64_t index = indices.GetValue(each);
      if (!IsInRange(index)) continue;
      AscendC::DataCopyPad(local[each * Padded(length, kPerBlock)],
                           data_[Offset(slice + each, index) + start], row,
                           AscendC::DataCopyPadExtParams<T>{false, 0, 0, T{}});
    }
    dataQueue_.EnQue(local);
  }

  /// An index out of range gives zeros.
  __aicore__ inline void Pass(const AscendC::LocalTensor<Index>& indices, int32_t count, int32_t pitch) {
    AscendC::LocalTensor<T> from = dataQueue_.template DeQue<T>();
    const AscendC::LocalTensor<T> to = resultQueue_.template AllocTensor<T>();
    AscendC::DataCopy(to, from, count * pitch);
    // Duplicate takes neither bytes nor 64 bits.
    const auto words = static_cast<int32_t>(pitch * sizeof(T) / sizeof(int32_t));
    for (int32_t each = 0; each < count; ++each) {
      if (IsInRange(indices.GetValue(each))) continue;
      AscendC::Duplicate(to[each * pitch].template ReinterpretCast<int32_t>(), int32_t{0}, words);
    }
    resultQueue_.EnQue(to);
    dataQueue_.FreeTensor(from);
  }

  __aicore__ inline void CopyOut(int64_t offset, int32_t count, int32_t length) {
    AscendC::LocalTensor<T> local = resultQueue_.template DeQue<T>();
    const AscendC::DataCopyExtParams rows{static_cast<uint16_t>(count),
                                          static_cast<uint32_t>(length * sizeof(T)), 0, 0, 0};
    AscendC::DataCopyPad(result_[offset], local, rows);
    resultQueue_.FreeTensor(local);
  }

  const IndexTiling& tiling_;
  AscendC::GlobalTensor<T> data_;
  AscendC::GlobalTensor<Index> indices_;
  AscendC::GlobalTensor<T> result_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> dataQueue_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> indexQueue_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> resultQueue_;
};

}  // namespace oplib
