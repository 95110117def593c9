#pragma once
#include <vector>

#include "ascend/package/shipped.h"

// The ascend-kernel project, which gives PyTorch torch.ops.npu.<name>.
namespace opsmith::ascend {

/// Whether it has the three headers that emit.h describes. Such a project has no tiling function, and is
/// built on those.
[[nodiscard]] bool has_torch_form(const HostOperator& op);

/// A new tree. Requires has_torch_form of each operator, as does the next.
[[nodiscard]] FileSet torch_project(const std::vector<ShippedOperator>& operators);

/// The files that change when the operators are added to the user's `tree`: their own, and its three
/// registration points. Throws InputError PKG003 if it lacks such a point, and PKG004 if it has another
/// operator of that name.
[[nodiscard]] FileSet torch_additions(const fs::path& tree, const std::vector<ShippedOperator>& operators);

}  // namespace opsmith::ascend
