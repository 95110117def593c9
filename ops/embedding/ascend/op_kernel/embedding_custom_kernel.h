// The Ascend C kernel of embedding:
//   y = take(table, indices, axis=-2)
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=embedding` renders it again and keeps an edited file.
#pragma once
#include "embedding_custom_tiling.h"
#include "kernel_operator.h"
#include "oplib_index.h"

namespace embedding_custom_op {

using namespace AscendC;

template <typename TableType, typename IndicesType, typename YType>
__aicore__ inline void Run(
    GM_ADDR tableGm,
    GM_ADDR indicesGm,
    GM_ADDR yGm,
    const EmbeddingCustomTiling& tiling) {
  TPipe pipe;
  oplib::Picker<TableType, IndicesType> picker(pipe, tableGm, indicesGm, yGm, tiling.index);
  picker.Process();
}

}  // namespace embedding_custom_op
