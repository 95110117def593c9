#pragma once
#include <string>
#include <string_view>

#include "ascend/host/stem.h"

namespace opsmith::ascend {

/// "rms_norm" as "RmsNormCustom". Without the suffix, a name such as Gelu would clash with a built-in type.
[[nodiscard]] std::string op_type_of(std::string_view name);

}  // namespace opsmith::ascend
