#pragma once
#include <vector>

#include "ir/formula.h"

namespace opsmith::aie::fusion {

using namespace ir;

/// An input that is a weight, and that only serves as the right factor of one product.
struct WeightFactor {
  int input = 0;
  /// The maps that make the factor of it, in order: transpose, reshape, split_axis, unsqueeze and reverse.
  std::vector<Value> views;
};

/// Takes those maps out of the formula, so that each such input is the factor itself. A target then prepares
/// it once, at stitch time. Weights are the inputs called w, w1, w2, ..., as in a spec that is cut from a
/// model.
[[nodiscard]] std::vector<WeightFactor> take_out_weight_views(Formula& formula);

}  // namespace opsmith::aie::fusion
