#pragma once
#include <string>
#include <vector>

#include "target/operator.h"

namespace opsmith::flow {

/// What one instance of an operator is given when its model runs.
struct Activations {
  /// "minilm #3"
  std::string name;
  /// In the spec's order, weights included.
  std::vector<Tensor> inputs;
};

/// For each instance of `op` in each model whose release.yaml lists it. A model is run once; after that the
/// tensors come from the cache.
[[nodiscard]] std::vector<Activations> real_activations(const Context& context, const Operator& op);

/// The files that real_activations reads.
[[nodiscard]] std::vector<fs::path> files_behind_activations(const Context& context, const Operator& op);

}  // namespace opsmith::flow
