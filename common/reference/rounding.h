#pragma once
#include <string>
#include <vector>

#include "graph/model.h"

// Private to this module: where in a spec a sound kernel may round, and where that shows.
namespace opsmith::reference {

/// Whether float arithmetic lies between the spec's inputs and the tensor.
[[nodiscard]] bool is_rounded(const graph::Model& spec, const std::string& tensor);

/// The float tensors that a kernel has to round on the way to a pole, a step or the end of a domain.
[[nodiscard]] std::vector<std::string> rounded_before_poles(const graph::Model& spec);

}  // namespace opsmith::reference
