#pragma once
#include <string>

#include "aie/plan/instance.h"

namespace opsmith::aie {

/// As reports and tuning.yaml have it.
[[nodiscard]] inline std::string architecture_name(Architecture architecture) {
  return architecture == Architecture::Aie2p ? "aie2p" : "aie2ps";
}

}  // namespace opsmith::aie
