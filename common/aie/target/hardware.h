#pragma once
#include <string>

#include "aie/plan/instance.h"
#include "target/context.h"
#include "project/vitis_config.h"

namespace opsmith::flow {

/// The user's vitisai_config.json, or the default one, and the hardware that it asks for.
struct Target {
  project::VitisConfig config;
  aie::Device device;
};

/// From the command line's config, else from `fallback`, else the default.
[[nodiscard]] Target load_target(const Context& context, const std::optional<fs::path>& fallback = {});

/// "aie2ps, 1 stamp, aie2_6x4x4.yaml"
[[nodiscard]] std::string describe(const aie::Device& device);

}  // namespace opsmith::flow
