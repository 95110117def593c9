#pragma once
#include <cstdint>
#include <vector>

#include "aie/plan/pattern.h"

// Sets of a buffer's elements, at a cost that grows with their runs and not with their size.
namespace opsmith::aie {

/// The elements [begin, end).
struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  bool operator==(const Interval&) const = default;
};

/// Ascending intervals that neither touch nor are empty.
using Footprint = std::vector<Interval>;

/// The elements that `pattern` visits. Requires strides of 0 or more.
[[nodiscard]] Footprint footprint_of(const Pattern& pattern);

void unite(Footprint& footprint, const Footprint& more);
[[nodiscard]] Footprint without(const Footprint& footprint, const Footprint& removed);
[[nodiscard]] std::int64_t elements_in(const Footprint& footprint);

}  // namespace opsmith::aie
