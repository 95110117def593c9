#pragma once
#include <optional>
#include <string>

#include "graph/model.h"
#include "reference/cases.h"

// Private to this module: what the way a graph uses an input says about its values.
namespace opsmith::reference {

/// Values outside of which a run fails or means nothing: indices, integer divisors, quantisation scales.
[[nodiscard]] std::optional<Values> required_values(const graph::Model& model, const std::string& input);

/// Whether the input switches other values on and off.
[[nodiscard]] bool is_used_as_mask(const graph::Model& model, const std::string& input);

/// For an input about which nothing more is known.
[[nodiscard]] Values plain_values(DType dtype);

}  // namespace opsmith::reference
