#pragma once
#include <string>
#include <string_view>

#include "base/files.h"
#include "base/tensor.h"

// NumPy's tensor files. NumPy has no bfloat16, so such tensors are written as float32.
namespace opsmith {

/// Reads either byte order and either element order. `where` names the source in an InputError IO004.
[[nodiscard]] Tensor parse_npy(std::string_view bytes, const std::string& where);
[[nodiscard]] std::string serialize_npy(const Tensor& tensor);

[[nodiscard]] Tensor read_npy(const fs::path& path);

/// Reads plain and compressed archives. Keys are the members' names without ".npy", and never paths.
[[nodiscard]] TensorMap read_npz(const fs::path& path);
/// Uncompressed and without dates, so equal tensors give equal bytes.
void write_npz(const fs::path& path, const TensorMap& tensors);

}  // namespace opsmith
