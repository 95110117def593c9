#pragma once
#include <cstdint>

// A 910B4, so that the tiling meets another core count than the host model's own.
namespace platform_ascendc {

enum class CoreMemType { UB };

struct PlatformAscendC {
  uint32_t GetCoreNumAiv() const { return 40; }
  void GetCoreMemSize(CoreMemType /*type*/, uint64_t& bytes) const { bytes = 196'608; }
};

struct PlatformAscendCManager {
  static PlatformAscendC* GetInstance() {
    static PlatformAscendC platform;
    return &platform;
  }
};

}  // namespace platform_ascendc
