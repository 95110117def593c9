#pragma once
#include "tensors.h"

// What lets the cores of a launch work on the same global memory.
namespace AscendC {

template <bool IsAivOnly = true>
void SyncAll(ASCEND_CALLER) {
  ascend_model::enter("SyncAll", site);
  if (!IsAivOnly) ascend_model::reject_unmodelled("waiting for cube cores", "call SyncAll<true>()");
  ascend_model::sync_all();
}
template <bool IsAivOnly = true>
void SyncAll(const GlobalTensor<int32_t>& /*flags*/, const LocalTensor<int32_t>& /*tmp*/,
             int32_t /*cores*/ = 0, ASCEND_CALLER) {
  ascend_model::enter("SyncAll", site);
  ascend_model::reject_unmodelled("its form with flags in global memory", "call SyncAll() without arguments");
}

#define ASCEND_ATOMIC(Name, Operation)                                               \
  template <typename T>                                                              \
  void Name(ASCEND_CALLER) {                                                         \
    ascend_model::enter(#Name, site);                                                \
    ascend_model::set_atomic(ascend_model::Fold::Operation, ascend_model::kType<T>); \
  }
ASCEND_ATOMIC(SetAtomicAdd, Sum)
ASCEND_ATOMIC(SetAtomicMax, Max)
ASCEND_ATOMIC(SetAtomicMin, Min)

inline void SetAtomicNone() {
  ascend_model::clear_atomic();
}
inline void DisableDmaAtomic() {
  SetAtomicNone();
}

enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_OUT };

template <typename T, CacheLine Lines, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  ascend_model::write_back(Lines == CacheLine::SINGLE_CACHE_LINE ? tensor.GetPhyAddr() : nullptr);
}

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& dst, int64_t count, T value, ASCEND_CALLER) {
  ascend_model::enter("InitGlobalMemory", site);
  ascend_model::fill_global(dst.GetPhyAddr(), count, &value, ascend_model::kType<T>, sizeof(T));
}
template <typename T>
void InitOutput(const GlobalTensor<T>& dst, int64_t count, T value = 0, ASCEND_CALLER) {
  ascend_model::enter("InitOutput", site);
  ascend_model::fill_global(dst.GetPhyAddr(), count, &value, ascend_model::kType<T>, sizeof(T));
}

}  // namespace AscendC
