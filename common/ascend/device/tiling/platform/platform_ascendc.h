#pragma once
#include "exe_graph/runtime/tiling_context.h"

namespace platform_ascendc {

enum class CoreMemType { UB };
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND910_93, ASCEND950 };
enum class ReservedSize { RESERVED_SIZE_8K = 8192, RESERVED_SIZE_16K = 16384, RESERVED_SIZE_32K = 32768 };

class PlatformAscendC {
 public:
  explicit PlatformAscendC(const fe::PlatFormInfos* platform) : platform_(*platform) {}

  SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }
  uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  uint32_t GetCoreNumAiv() const { return platform_.vector_cores; }
  uint32_t GetCoreNumAic() const { return platform_.vector_cores / 2; }
  void GetCoreMemSize(CoreMemType /*type*/, uint64_t& bytes) const { bytes = platform_.ub_bytes - reserved_; }
  void ReserveLocalMemory(ReservedSize size) { reserved_ = static_cast<uint64_t>(size); }
  uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }

 private:
  fe::PlatFormInfos platform_;
  uint64_t reserved_ = 0;
};

}  // namespace platform_ascendc
