#pragma once
#include "ascend/emit/kernel.h"

// Private to this module.
namespace opsmith::ascend {

[[nodiscard]] Source source_of(const ir::Formula& formula, const std::string& origin);

/// By the family that the formula belongs to. A kernel is one launch, in which the cores cannot wait for each
/// other, so no formula is split.
[[nodiscard]] Kernel kernel_of(const Source& source);

/// The float types of the signatures.
[[nodiscard]] std::vector<DType> float_types(const Source& source);

/// The bytes of UB for each element of a tile: so many of the signature's floats, and so many more.
struct Coefficient {
  std::int64_t floats = 0;
  std::int64_t bytes = 0;
};
[[nodiscard]] Coefficient coefficient_of(const Kernel& kernel);

}  // namespace opsmith::ascend
