#include "aie/target/hardware.h"

#include "aie/plan/architecture.h"
#include "aie/plan/overlay.h"
#include "base/text.h"

namespace opsmith::flow {

Target load_target(const Context& context, const std::optional<fs::path>& fallback) {
  const std::optional<fs::path> path = context.vitis_config ? context.vitis_config : fallback;
  const project::VitisConfig config =
      path ? project::read_vitis_config(*path) : project::default_vitis_config();
  const aie::DeviceSettings settings{.device = config.device,
                                     .overlay = config.overlay,
                                     .tp_size = config.tp_size,
                                     .converts_to_bf16 = config.bf16_conversion};
  return {config, aie::device_for(settings, display_path(config.path))};
}

std::string describe(const aie::Device& device) {
  return sformat("{}, {}, {}", aie::architecture_name(device.architecture), counted(device.stamps, "stamp"),
                 device.overlay);
}

}  // namespace opsmith::flow
