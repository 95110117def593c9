#pragma once
#include <string>
#include <vector>

#include "aie/emit/fusion/steps.h"
#include "aie/emit/fusion/weights.h"
#include "aie/emit/packed_scalars.h"

// Private to this module.
namespace opsmith::aie {

/// The steps that the device runs for a formula, with the names that an operator's files give them.
class NamedSteps {
 public:
  NamedSteps(std::string name, const ir::Formula& formula);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Of the custom node's operands: weights are laid out, and exact inputs split, at stitch time.
  [[nodiscard]] const ir::Formula& formula() const { return formula_; }
  [[nodiscard]] const std::vector<fusion::WeightFactor>& weights() const { return weights_; }
  [[nodiscard]] const std::optional<PackedScalars>& scalars() const { return scalars_; }
  [[nodiscard]] const std::vector<fusion::Step>& all() const { return steps_; }

  /// Requires a step that has a kernel.
  [[nodiscard]] std::string function_name(const fusion::Step& step) const;
  /// A sentence for the comment on that function. Empty if it is the only one.
  [[nodiscard]] std::string purpose_of(const fusion::Step& step) const;
  [[nodiscard]] std::string tensor_name(int tensor) const;

 private:
  [[nodiscard]] std::size_t pass_number(const fusion::Step& step) const;

  std::string name_;
  ir::Formula formula_;
  std::vector<fusion::WeightFactor> weights_;
  std::optional<PackedScalars> scalars_;
  std::vector<fusion::Step> steps_;
  /// The results of the steps that have a kernel function.
  std::vector<int> kernel_steps_;
};

}  // namespace opsmith::aie
