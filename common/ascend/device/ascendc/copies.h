#pragma once
#include "tensors.h"

namespace AscendC {

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& rows,
                 const DataCopyPadExtParams<T>& pad, ASCEND_CALLER) {
  ascend_model::enter("DataCopyPad", site);
  ascend_model::load_rows(dst.view, src.GetPhyAddr(), rows,
                          {pad.isPad, pad.leftPadding, pad.rightPadding, &pad.paddingValue});
}
template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& rows,
                 ASCEND_CALLER) {
  ascend_model::enter("DataCopyPad", site);
  ascend_model::store_rows(dst.GetPhyAddr(), src.view, rows);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, int64_t count, ASCEND_CALLER) {
  ascend_model::enter("DataCopy", site);
  ascend_model::load_blocks(dst.view, src.GetPhyAddr(), count);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, int64_t count, ASCEND_CALLER) {
  ascend_model::enter("DataCopy", site);
  ascend_model::store_blocks(dst.GetPhyAddr(), src.view, count);
}
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count, ASCEND_CALLER) {
  ascend_model::enter("DataCopy", site);
  ascend_model::move_blocks(dst.view, src.view, count);
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& rows,
                 const DataCopyPadParams& pad, ASCEND_CALLER) {
  ascend_model::enter("DataCopyPad", site);
  ascend_model::load_rows(dst.view, src.GetPhyAddr(), ascend_model::widened(rows),
                          {pad.isPad, pad.leftPadding, pad.rightPadding, &pad.paddingValue});
}
template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& rows,
                 ASCEND_CALLER) {
  ascend_model::enter("DataCopyPad", site);
  ascend_model::store_rows(dst.GetPhyAddr(), src.view, ascend_model::widened(rows));
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& rows,
              ASCEND_CALLER) {
  ascend_model::enter("DataCopy", site);
  ascend_model::load_blocks(dst.view, src.GetPhyAddr(), rows);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& rows,
              ASCEND_CALLER) {
  ascend_model::enter("DataCopy", site);
  ascend_model::store_blocks(dst.GetPhyAddr(), src.view, rows);
}
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& rows,
              ASCEND_CALLER) {
  ascend_model::enter("DataCopy", site);
  ascend_model::move_blocks(dst.view, src.view, rows);
}

template <typename T, bool IsSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascend_model::Mask mask, int64_t repeats,
          const CopyRepeatParams& strides, ASCEND_CALLER) {
  ascend_model::enter("Copy", site);
  ascend_model::Repeats form = ascend_model::unary_repeats(
      mask.unless_held(IsSetMask), repeats,
      {strides.dstStride, strides.srcStride, strides.dstRepeatSize, strides.srcRepeatSize});
  form.is_copy = true;
  ascend_model::elementwise(ascend_model::Op::Copy, dst.view, &src.view, nullptr, nullptr, form);
}

}  // namespace AscendC
