#pragma once
#include <optional>
#include <string>

#include "reference/cases.h"

namespace opsmith::reference {

/// For an input that scales the state of a Scan or a Loop in each step: values with which the state neither
/// overflows nor is forgotten at once.
[[nodiscard]] std::optional<Values> decay_values(const graph::Model& model, const std::string& input);

}  // namespace opsmith::reference
