#pragma once
#include <string>
#include <string_view>

namespace opsmith::ascend {

/// "rms_norm" as "RmsNormCustom". Without the suffix, a name such as Gelu would clash with a built-in type.
[[nodiscard]] std::string op_type_of(std::string_view name);

/// What CANN calls the kernel's file and entry: "Conv2DCustom" gives "conv2_d_custom".
[[nodiscard]] std::string stem_of(std::string_view op_type);

}  // namespace opsmith::ascend
