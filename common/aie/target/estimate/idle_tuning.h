#pragma once
#include "target/operator.h"

namespace opsmith::flow {

/// Warnings of what in tuning.yaml can have no effect: an overlay that does not exist, and for `device` a
/// knob that the tiler's KNOBS lacks. They are no errors, since a tiler may read a knob that it does not
/// declare.
[[nodiscard]] Diagnostics idle_tuning(const Context& context, const Operator& op, const aie::Device& device);

}  // namespace opsmith::flow
