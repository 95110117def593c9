#pragma once
#include <string>
#include <string_view>

namespace opsmith::ascend {

/// What CANN calls the kernel's file and entry: "Conv2DCustom" gives "conv2_d_custom".
[[nodiscard]] std::string stem_of(std::string_view op_type);

}  // namespace opsmith::ascend
