#include "aie/plan/footprint.h"

#include <algorithm>
#include <functional>

#include "aie/plan/arithmetic.h"

namespace opsmith::aie {
namespace {

/// The same elements in ascending order as far as possible, without repeats or overlapping innermost runs.
Pattern by_address(Pattern pattern) {
  std::erase_if(pattern.dims, [](const Dim& dim) { return dim.stride == 0 || dim.size == 1; });
  std::ranges::sort(pattern.dims, std::greater{}, &Dim::stride);
  std::int64_t run = 1;
  while (!pattern.dims.empty() && pattern.dims.back().stride <= run) {
    run += (pattern.dims.back().size - 1) * pattern.dims.back().stride;
    pattern.dims.pop_back();
  }
  pattern.dims.push_back({run, 1});
  return pattern;
}

/// The same data without repeats, and without the steps that reach only padding.
Pattern without_idle_steps(Pattern pattern) {
  for (std::size_t axis = 0; axis < pattern.dims.size(); ++axis) {
    Dim& dim = pattern.dims[axis];
    if (dim.stride == 0) dim.size = 1;
    for (const Edge& edge : pattern.edges) {
      if (edge.limit <= 0)
        dim.size = 1;
      else if (edge.steps[axis] > 0)
        dim.size = std::min(dim.size, ceil_div(edge.limit, edge.steps[axis]));
    }
  }
  return pattern;
}

/// Requires intervals sorted by their beginning.
void join_touching(Footprint& intervals) {
  std::size_t kept = 0;
  for (const Interval interval : intervals) {
    if (kept > 0 && interval.begin <= intervals[kept - 1].end) {
      intervals[kept - 1].end = std::max(intervals[kept - 1].end, interval.end);
    } else {
      intervals[kept++] = interval;
    }
  }
  intervals.resize(kept);
}

}  // namespace

Footprint footprint_of(const Pattern& pattern) {
  const Pattern walked = pattern.edges.empty() ? by_address(pattern) : without_idle_steps(pattern);
  Footprint footprint;
  RunCursor cursor(walked);
  for (std::int64_t left = volume(walked); left > 0;) {
    const Run run = cursor.next(left);
    if (!run.padding) footprint.push_back({run.offset, run.offset + run.length});
    left -= run.length;
  }
  if (!std::ranges::is_sorted(footprint, {}, &Interval::begin)) {
    std::ranges::sort(footprint, {}, &Interval::begin);
  }
  join_touching(footprint);
  return footprint;
}

void unite(Footprint& footprint, const Footprint& more) {
  const auto added = footprint.insert(footprint.end(), more.begin(), more.end());
  std::ranges::inplace_merge(footprint, added, {}, &Interval::begin);
  join_touching(footprint);
}

Footprint without(const Footprint& footprint, const Footprint& removed) {
  Footprint rest;
  auto cut = removed.begin();
  for (Interval interval : footprint) {
    for (; cut != removed.end() && cut->begin < interval.end; ++cut) {
      if (cut->begin > interval.begin) rest.push_back({interval.begin, cut->begin});
      interval.begin = std::max(interval.begin, cut->end);
      // This cut may reach into the next interval too.
      if (cut->end > interval.end) break;
    }
    if (interval.begin < interval.end) rest.push_back(interval);
  }
  return rest;
}

std::int64_t elements_in(const Footprint& footprint) {
  std::int64_t count = 0;
  for (const Interval& interval : footprint) count += interval.end - interval.begin;
  return count;
}

}  // namespace opsmith::aie
