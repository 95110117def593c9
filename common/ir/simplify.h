#pragma once
#include "ir/formula.h"

namespace opsmith::ir {

/// Formula::apply, or a cheaper or more accurate way to the same value.
ValueId apply_simplified(Formula& formula, std::string_view primitive, const std::vector<ValueId>& arguments);

/// The same for Formula::cast.
ValueId cast_simplified(Formula& formula, ValueId id, DType dtype);

}  // namespace opsmith::ir
