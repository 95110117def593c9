#pragma once
#include <cstdint>
#include <string>

namespace opsmith::ascend {

/// What the platform API tells a tiling function.
struct Platform {
  std::string soc = "Ascend910B2";
  int vector_cores = 48;
  /// Of one core, with the 8 KB that some calls reserve.
  std::int64_t ub_bytes = 196'352;
};

/// The UB is this much larger than the platform API says.
inline constexpr std::int64_t kUnreportedUbBytes = 256;

/// "Ascend910B2, 48 vector cores"
[[nodiscard]] std::string describe(const Platform& platform);

}  // namespace opsmith::ascend
