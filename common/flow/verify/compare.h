#pragma once
#include "base/files.h"
#include "report/comparison.h"

namespace opsmith::flow {

/// Each path is an npy file, an npz file or a folder of such files. Tensors pair up by name, and a lone npy
/// file with the other side's only tensor. Throws InputError if a path cannot be read or holds no tensor.
[[nodiscard]] report::Comparison compare(const fs::path& reference, const fs::path& test,
                                         const reference::Tolerance& tolerance);

}  // namespace opsmith::flow
