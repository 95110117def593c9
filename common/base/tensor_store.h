#pragma once
#include "base/files.h"
#include "base/tensor.h"

// Tensors in a folder, as they are in memory. Unlike npz it keeps bfloat16 and costs no more than a copy,
// which suits the hand-over between processes and the cache.
namespace opsmith {

void store_tensors(const fs::path& folder, const TensorMap& tensors);
[[nodiscard]] TensorMap load_tensors(const fs::path& folder);

void store_tensor_list(const fs::path& folder, const std::vector<Tensor>& tensors);
[[nodiscard]] std::vector<Tensor> load_tensor_list(const fs::path& folder);

/// False if nothing was stored there, or the process was killed before it had finished.
[[nodiscard]] bool holds_tensors(const fs::path& folder);

}  // namespace opsmith
