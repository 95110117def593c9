#pragma once
#include <optional>
#include <string>

#include "aie/plan/instance.h"
#include "project/vitis_config.h"
#include "target/context.h"

namespace opsmith::aie {

/// The user's vitisai_config.json, or the default one, and the device that it asks for.
struct Hardware {
  project::VitisConfig config;
  Device device;
};

/// From the context's config, else from `fallback`, else the default.
[[nodiscard]] Hardware load_hardware(const Context& context, const std::optional<fs::path>& fallback = {});

/// "aie2ps, 1 stamp, aie2_6x4x4.yaml"
[[nodiscard]] std::string describe(const Device& device);

}  // namespace opsmith::aie
