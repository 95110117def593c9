#pragma once
#include <string>
#include <vector>

#include "target/cases.h"

namespace opsmith::flow {

/// For each instance of `op` in each model whose release.yaml lists it. A model is run once; after that the
/// tensors come from the cache.
[[nodiscard]] std::vector<Activations> real_activations(const Context& context, const Operator& op);

/// The files that real_activations reads.
[[nodiscard]] std::vector<fs::path> files_behind_activations(const Context& context, const Operator& op);

}  // namespace opsmith::flow
