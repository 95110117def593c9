#pragma once
#include "ascend/host/platform.h"
#include "target/target.h"

// A tiling function asks the platform for its cores and its UB. The knobs lower those answers, for given
// shapes.
namespace opsmith::ascend {

/// As tuning.yaml and the scan name the device.
inline constexpr const char* kArchitecture = "ascend910b";

[[nodiscard]] project::TuningKey key_for(const std::vector<Shape>& shapes);

/// Empty unless the sources include op_host/<stem>_knobs.h.
[[nodiscard]] KnobSpace knobs_of(const Operator& op);

/// Throws InputError CFG002 for a knob that is unknown, or is no positive number.
[[nodiscard]] Platform platform_with(const Operator& op, const project::Knobs& knobs);

/// `bundle` of its folder, with that header.
[[nodiscard]] FileSet sources_of(const Operator& op);

}  // namespace opsmith::ascend
