#pragma once
#include "model.h"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the vendor's names, and declarations
#define __global__
#define __aicore__
#define __gm__
#define __ubuf__
#define __NPU_ARCH__ 2201
#define __CCE_AICORE__ 220
#define GM_ADDR uint8_t*

#define KERNEL_TASK_TYPE_DEFAULT(type) \
  ::ascend_model::state_task_type((type) == KERNEL_TYPE_AIV_ONLY, ::ascend_model::Stated::AsDefault)
#define KERNEL_TASK_TYPE(key, type)                                                                     \
  ::ascend_model::state_task_type((type) == KERNEL_TYPE_AIV_ONLY, ::ascend_model::tiling_key() == (key) \
                                                                      ? ::ascend_model::Stated::ForKey  \
                                                                      : ::ascend_model::Stated::Nowhere)
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define TILING_KEY_IS(key) (::ascend_model::tiling_key() == (key))

// For tiling data that the host defines with macros, the build declares DefaultTilingData.
#define REGISTER_TILING_DEFAULT(Struct) using DefaultTilingData = Struct
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(DefaultTilingData, name, tiling)
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling)         \
  Struct name;                                                    \
  ::ascend_model::enter("GET_TILING_DATA", {__FILE__, __LINE__}); \
  ::ascend_model::read_tiling(&name, sizeof(name), tiling)
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

// The values of ORIG_DTYPE_<ARG> and FORMAT_<ARG>, which kernels test with #if.
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_BF16 27
#define FORMAT_ND 2

enum KernelMetaType { KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_MIX_AIV_1_0, KERNEL_TYPE_MIX_VECTOR_CORE };

namespace AscendC {

inline constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

inline int64_t GetBlockIdx() {
  return ascend_model::block_index();
}
inline int64_t GetBlockNum() {
  return ascend_model::block_count();
}

/// The entry's argument is already past the library's 16 MB, and the device ignores what is passed here.
inline uint8_t* GetUserWorkspace(uint8_t* workspace) {
  return ascend_model::user_workspace(workspace);
}
inline void SetSysWorkspace(uint8_t* workspace) {
  ascend_model::offer_workspace(workspace);
}

[[noreturn]] inline void Trap(ASCEND_CALLER) {
  ascend_model::enter("Trap", site);
  ascend_model::stop_at_trap();
}

template <typename... Values>
void printf(const char* format, Values... values) {
  __builtin_printf(format, values...);
}

}  // namespace AscendC

inline constexpr int32_t g_coreType = AscendC::AIV;
