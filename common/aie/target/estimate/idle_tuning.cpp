#include "aie/target/aie_target.h"

#include <algorithm>

#include "aie/plan/overlay.h"
#include "aie/target/estimate/knob_search.h"
#include "aie/target/hardware.h"
#include "aie/target/operator_nodes.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

/// Nothing if the tiler no longer takes these shapes; `tune` removes such an entry.
std::optional<std::vector<std::string>> knob_names(const Context& context, const Operator& op,
                                                   const Device& device,
                                                   const std::vector<Shape>& shapes) try {
  std::vector<std::string> names;
  for (const auto& knob : declared_knobs(context, op, device, shapes)) names.push_back(knob.first);
  return names;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

// These are no errors, since a tiler may read a knob that it does not declare.
Diagnostics AieTarget::idle_tuning(const Context& context, const Operator& op) const {
  const Device device = load_hardware(context).device;
  Diagnostics warnings;
  const auto warn = [&](const std::string& what, const std::string& fix) {
    merge_into(warnings, {{"TUN003", Severity::Warning, display_path(op.folder / kTuningFile), what, fix}});
  };
  std::optional<std::vector<std::string>> declared;
  for (const auto& [key, knobs] : op.tuning) {
    // Another target's.
    if (key.overlay.empty()) continue;
    if (const Overlay* meant = find_overlay(key.overlay); meant == nullptr || meant->name != key.overlay) {
      warn(sformat("no overlay has the full name {}, so its entry never applies", quote(key.overlay)),
           did_you_mean(key.overlay, {meant != nullptr ? meant->name : device.overlay},
                        "see docs/reference/targets.md"));
    }
    if (key != aie::tuning_key(key.shapes, device)) continue;
    if (!declared) declared = knob_names(context, op, device, key.shapes);
    if (!declared || declared->empty()) continue;
    for (const auto& [name, value] : knobs) {
      if (std::ranges::count(*declared, name) > 0) continue;
      warn(sformat("the tiler declares no knob {}", quote(name)),
           did_you_mean(name, *declared, "use one of: " + join(*declared)));
    }
  }
  return warnings;
}

}  // namespace opsmith::aie
