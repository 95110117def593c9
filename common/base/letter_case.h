#pragma once
#include <string>

// Of ASCII letters. Other bytes stay.
namespace opsmith {

[[nodiscard]] std::string lower_case(const std::string& text);
[[nodiscard]] std::string upper_case(const std::string& text);

}  // namespace opsmith
