#pragma once
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "aie/emit/fusion/steps.h"
#include "templates/lines.h"

// Private to this module: a quantised pointwise operator as one pass, with all its scalars in one operand.
namespace opsmith::aie {

/// The custom node's operands are `tensors`, and then a vector of the bfloat16 terms of `inputs`.
struct PackedScalars {
  /// Both are places among the spec's inputs.
  std::vector<int> tensors;
  std::vector<int> inputs;
  /// Whether the kernel works out all 256 results, and then looks them up.
  bool makes_table = false;
};

/// Nothing unless the formula is pointwise and gains by it, and its tensors fit one port.
[[nodiscard]] std::optional<PackedScalars> packed_scalars(const ir::Formula& formula);

/// The lines of before.onnxtxt that give `scalars`, and `attribute_scalars` with that operand's place.
[[nodiscard]] Lines packing_nodes(const ir::Formula& formula, const PackedScalars& scalars);

// The formula of these two is what with_exact_codes gives.

/// The step that computes all of it.
[[nodiscard]] fusion::Step only_step(const ir::Formula& formula);

/// `const auto NAME = [](oplib::Scalars) {...};`, which computes all that depends only on the scalars, and
/// returns the function of the tensors. It adds the library's headers that it needs to `headers`.
[[nodiscard]] Lines function_of_scalars(const std::string& name, const ir::Formula& formula,
                                        const PackedScalars& scalars, const Lines& parameters,
                                        std::set<std::string>& headers);

}  // namespace opsmith::aie
