#pragma once
#include <cstdint>

#include "graph/model.h"

// The number formats in which a block of values shares an exponent: BFP, MX4 to MX9, and OCP's microscaling.
namespace opsmith::graph {

/// As Quark's attribute `rounding_mode` numbers them.
enum class Ties { AwayFromZero, Up, ToEven };

/// A value is rounded to `bits` bits, counted from the largest exponent in its sub-block. That exponent is at
/// most `most_shift` below the block's.
struct BlockFormat {
  /// A vector has its one axis, whatever this says.
  std::int64_t axis = 1;
  std::int64_t block = 1;
  std::int64_t sub_block = 1;
  std::int64_t most_shift = 0;
  std::int64_t bits = 0;
  Ties ties = Ties::ToEven;
  /// The ends of the range, over the sub-block's power of two or, with `is_limited_by_block`, the block's.
  double lowest = 0;
  double highest = 0;
  bool is_limited_by_block = false;
  /// Whether subnormals are 0, and an infinity or a NaN makes its block NaN. Otherwise those pass unchanged.
  bool is_microexponent = false;
  bool starts_from_bfloat16 = false;
  /// Whether a block whose largest value would round beyond a byte takes the next exponent, and has no limit.
  bool widens_range = false;
};

/// Requires a node with the trait kRoundsBlocks. Throws InputError MOD004 for attributes that make no format.
[[nodiscard]] BlockFormat block_format(const Model& model, const Node& node);

}  // namespace opsmith::graph
