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

}  // namespace AscendC
