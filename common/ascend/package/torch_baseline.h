#pragma once
#include <string>
#include <vector>

#include "graph/model.h"

namespace opsmith::ascend {

/// What a spec computes, in PyTorch's own operators.
struct TorchBaseline {
  /// "the built-in torch.softmax"
  std::string description;
  /// The body of a Python function of the tuple `inputs`.
  std::vector<std::string> statements;
};

/// Throws InputError, which names what has no counterpart here.
[[nodiscard]] TorchBaseline torch_baseline(const graph::Model& spec);

}  // namespace opsmith::ascend
