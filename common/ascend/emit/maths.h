#pragma once
#include <optional>

#include "ascend/emit/lanes.h"

// Private to this module.
namespace opsmith::ascend {

/// A primitive of ir/primitives.h, other than "cast", on floats and bools. None if this target lacks it.
[[nodiscard]] std::optional<Lanes> apply_primitive(const std::string& primitive,
                                                   const std::vector<Lanes>& arguments);

/// The "sum", "max", "min" or "product" of a row.
[[nodiscard]] Lanes apply_reduction(const std::string& reduction, Lanes x);

/// `x` less the mean of a row's `count` terms. That is exactly 0 for any constant row, and keeps a float's
/// bits for terms that differ only in their last ones.
[[nodiscard]] Lanes less_mean(Lanes x, Lanes terms, Lanes count);

}  // namespace opsmith::ascend
