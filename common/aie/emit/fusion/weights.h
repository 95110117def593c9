#pragma once
#include <optional>
#include <vector>

#include "ir/formula.h"

namespace opsmith::aie::fusion {

using namespace ir;

struct PackedPart {
  /// The input that has the product's codes. If this is another, it has their scales or zero points.
  int codes = 0;
  std::int64_t bits = 0;
  std::int64_t block_size = 0;
  /// That in which the kernel takes this part.
  DType dtype = DType::UInt16;
};

/// An input that only serves as the right factor of one product, or as a part of it.
struct WeightFactor {
  int input = 0;
  /// The maps that make the factor of it, in order: transpose, reshape, split_axis, unsqueeze and reverse.
  std::vector<Value> views;
  /// Of a packed product.
  std::optional<PackedPart> packed;
  /// False for the signal of a left factor, which only loses its last axis of one element. As an operand it
  /// would have a word for each value.
  bool is_in_panels = true;
};

/// Takes those maps out of the formula, so that each such input is the factor itself. A target then prepares
/// it once, at stitch time. Weights are the inputs called w, w1, w2, ..., as in a spec that is cut from a
/// model. The parts of a packed product also get the types in which its kernel takes them.
[[nodiscard]] std::vector<WeightFactor> take_out_weight_views(Formula& formula);

}  // namespace opsmith::aie::fusion
