#pragma once
#include <string_view>

#include "base/tensor.h"

namespace opsmith {

/// Whether the rank and the number of elements are within the limits, so that no count of elements or bytes
/// overflows. An extent of 0 or less counts as 1.
[[nodiscard]] bool is_describable(const Shape& shape);
/// Whether such a tensor may also be made in memory.
[[nodiscard]] bool is_storable(const TensorType& type);

/// Both throw InputError LIM001 otherwise.
void require_describable(const Shape& shape, std::string_view where);
void require_storable(const TensorType& type, std::string_view where);

}  // namespace opsmith
