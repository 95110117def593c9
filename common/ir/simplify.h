#pragma once
#include <optional>

#include "ir/formula.h"

namespace opsmith::ir {

/// Formula::apply, or a cheaper or more accurate way to the same value.
ValueId apply_simplified(Formula& formula, std::string_view primitive, const std::vector<ValueId>& arguments);

/// The same for Formula::cast.
ValueId cast_simplified(Formula& formula, ValueId id, DType dtype);

struct Mean {
  ValueId terms = 0;
  ValueId count = 0;
};

/// The mean that the value subtracts from its first argument, for a target that has a finer way to do that.
[[nodiscard]] std::optional<Mean> subtracted_mean(const Formula& formula, ValueId id);

}  // namespace opsmith::ir
