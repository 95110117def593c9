#pragma once
#include <string>
#include <string_view>

namespace opsmith::aie {

/// The device's headers count what a kernel does through the API, but cannot see plain C++ such as `a * b` on
/// floats. So this adds counting code to a kernel's x86 assembly, before each instruction that comes from a
/// line of the kernel's own and stands for scalar work on the device.
[[nodiscard]] std::string with_scalar_counts(std::string_view assembly);

}  // namespace opsmith::aie
