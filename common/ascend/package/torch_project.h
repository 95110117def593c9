#pragma once
#include <vector>

#include "ascend/package/shipped.h"

// The ascend-kernel project, which gives PyTorch torch.ops.npu.<name>.
namespace opsmith::ascend {

/// Whether it has the three headers that emit.h describes. Then the project is built on those, and else as
/// torch_wrapping.h says.
[[nodiscard]] bool has_plan(const HostOperator& op);

/// Without those that its plan or its kernel has as constants, as an earlier release wrote them. Requires
/// has_plan.
[[nodiscard]] RunTimeAttributes taken_by(const HostOperator& op, RunTimeAttributes attributes);

/// Why a PyTorch project cannot have it.
[[nodiscard]] std::optional<std::string> torch_obstacle(const ShippedOperator& op, const Cache& cache);

/// A new tree. Requires operators without an obstacle, as does the next.
[[nodiscard]] FileSet torch_project(const std::vector<ShippedOperator>& operators);

/// The files that change when the operators are added to the user's `tree`: their own, and its three
/// registration points. Throws InputError PKG003 if it lacks such a point, and PKG004 if it has another
/// operator of that name.
[[nodiscard]] FileSet torch_additions(const fs::path& tree, const std::vector<ShippedOperator>& operators);

}  // namespace opsmith::ascend
