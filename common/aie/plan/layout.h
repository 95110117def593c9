#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opsmith::aie {

/// The order of a tensor's dimensions in DDR. The default is the model's own.
struct Layout {
  /// The model's axis behind each DDR dimension, outermost first.
  std::vector<int> axes;
  /// This axis of the model is cut into groups of `vector_size`, and a group is the innermost dimension.
  int vector_axis = -1;
  std::int64_t vector_size = 1;
  bool operator==(const Layout&) const = default;
};

/// Reads a pair such as "NCHW" and "N C/8 H W 8". Throws InputError TIL007.
[[nodiscard]] Layout parse_layout(std::string_view onnx, std::string_view ddr, const std::string& where);

}  // namespace opsmith::aie
