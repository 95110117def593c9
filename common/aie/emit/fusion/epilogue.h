#pragma once
#include <map>
#include <vector>

#include "ir/formula.h"

// Private to this module: the pointwise work that a product's kernel does on its sums.
namespace opsmith::aie::fusion {

using namespace ir;

struct Epilogue {
  /// A map that contracts.
  ValueId product = 0;
  /// The values in memory that it needs besides the sums.
  std::vector<ValueId> extras;
  /// What it computes from the sums, its last value included.
  std::vector<ValueId> values;
};

/// By the value that each ends in. Nothing else needs the values on the way there.
[[nodiscard]] std::map<ValueId, Epilogue> find_epilogues(const Formula& formula);

}  // namespace opsmith::aie::fusion
