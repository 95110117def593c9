#include "aie/plan/pattern.h"

namespace opsmith::aie {
namespace {

/// Whether dimension `axis` of `pattern` fills exactly one step of the innermost dimension of `outer`.
bool continues(const Pattern& outer, const Pattern& pattern, std::size_t axis) {
  const Dim dim = pattern.dims[axis];
  if (outer.dims.empty() || outer.dims.back().stride != dim.size * dim.stride) return false;
  for (std::size_t edge = 0; edge < pattern.edges.size(); ++edge) {
    if (outer.edges[edge].steps.back() != dim.size * pattern.edges[edge].steps[axis]) return false;
  }
  return true;
}

}  // namespace

std::int64_t volume(const Pattern& pattern) {
  std::int64_t count = 1;
  for (const Dim& dim : pattern.dims) count *= dim.size;
  return count;
}

Pattern merged(const Pattern& pattern) {
  Pattern result{.buffer = pattern.buffer, .offset = pattern.offset};
  for (const Edge& edge : pattern.edges) result.edges.push_back({.limit = edge.limit});

  for (std::size_t axis = 0; axis < pattern.dims.size(); ++axis) {
    Dim dim = pattern.dims[axis];
    if (dim.size == 1) continue;
    if (continues(result, pattern, axis)) {
      dim.size *= result.dims.back().size;
      result.dims.pop_back();
      for (Edge& edge : result.edges) edge.steps.pop_back();
    }
    result.dims.push_back(dim);
    for (std::size_t edge = 0; edge < pattern.edges.size(); ++edge) {
      result.edges[edge].steps.push_back(pattern.edges[edge].steps[axis]);
    }
  }
  return result;
}

RunCursor::RunCursor(const Pattern& pattern) : row_offset_(pattern.offset) {
  Pattern simple = merged(pattern);
  outer_ = std::move(simple.dims);
  edges_ = std::move(simple.edges);
  if (!outer_.empty() && outer_.back().stride == 1) {
    row_length_ = outer_.back().size;
    outer_.pop_back();
  } else {
    for (Edge& edge : edges_) edge.steps.push_back(0);
  }
  index_.resize(outer_.size());
  data_length_ = data_in_row();
}

void RunCursor::next_row() {
  column_ = 0;
  for (std::size_t axis = outer_.size(); axis-- > 0;) {
    const Dim dim = outer_[axis];
    row_offset_ += dim.stride;
    if (++index_[axis] < dim.size) break;
    index_[axis] = 0;
    row_offset_ -= dim.size * dim.stride;
  }
  if (!edges_.empty()) data_length_ = data_in_row();
}

std::int64_t RunCursor::data_in_row() const {
  std::int64_t length = row_length_;
  for (const Edge& edge : edges_) {
    std::int64_t left = edge.limit;
    for (std::size_t axis = 0; axis < index_.size(); ++axis) left -= index_[axis] * edge.steps[axis];
    if (left <= 0) return 0;
    const std::int64_t step = edge.steps.back();
    if (step > 0) length = std::min(length, (left + step - 1) / step);
  }
  return length;
}

}  // namespace opsmith::aie
