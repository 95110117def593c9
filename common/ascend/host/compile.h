#pragma once
#include "ascend/host/host.h"

// Builds an operator's two sides as shared libraries in the cache. Both throw CheckError ASC011.
namespace opsmith::ascend {

[[nodiscard]] fs::path compile_host_side(const HostOperator& op, const Cache& cache);
[[nodiscard]] fs::path compile_kernel(const HostOperator& op, const Signature& signature, const Cache& cache);

/// For the user, a place such as "op_kernel/add.cpp:12" or "op_host".
[[nodiscard]] std::string place_in(const HostOperator& op, const std::string& place);

/// "op_kernel/<stem>.cpp"
[[nodiscard]] std::string kernel_file(const Definition& definition);

}  // namespace opsmith::ascend
