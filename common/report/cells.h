#pragma once
#include <ranges>

#include "base/tensor.h"
#include "base/text.h"

// Private to this module: cells that several tables have.
namespace opsmith::report {

/// The shapes of a case's inputs, with spaces between them.
[[nodiscard]] inline std::string shapes_cell(const std::vector<Shape>& shapes) {
  return join(shapes | std::views::transform([](const Shape& shape) { return opsmith::to_text(shape); }),
              " ");
}

}  // namespace opsmith::report
