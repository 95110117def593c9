#pragma once
#include <optional>
#include <string>

#include "ascend/package/shipped.h"

// An operator written by hand, in a PyTorch project. That has none of what CANN's operator build provides, so
// the operator's own sources are compiled inside files of ours that provide it.
namespace opsmith::ascend {

/// By their paths below the operator's folder: its sources in own/, op_host/<name>_host_side.cpp with its
/// headers, and op_kernel/<name>_<k>.cpp for each signature.
[[nodiscard]] FileSet wrapped_sources(const ShippedOperator& op);

/// The compiler's first error if those do not compile for the host model.
[[nodiscard]] std::optional<std::string> wrapping_error(const ShippedOperator& op, const Cache& cache);

}  // namespace opsmith::ascend
