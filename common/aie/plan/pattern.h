#pragma once
#include <algorithm>
#include <cstdint>
#include <vector>

namespace opsmith::aie {

/// An index into Plan::buffers.
using BufferId = int;

/// `size` steps of `stride` elements.
struct Dim {
  std::int64_t size = 1;
  std::int64_t stride = 1;
  bool operator==(const Dim&) const = default;
};

/// Where the data of a padded dimension ends. The dimension may have been tiled since, so several of the
/// pattern's can move along it: the element at `index` is padding when the sum of index[d] * steps[d]
/// reaches `limit`.
struct Edge {
  std::vector<std::int64_t> steps;
  std::int64_t limit = 0;
  bool operator==(const Edge&) const = default;
};

/// The order in which a transfer visits the elements of a buffer. Dimensions are outermost first.
struct Pattern {
  BufferId buffer = 0;
  std::int64_t offset = 0;
  std::vector<Dim> dims;
  /// One for each RightPadTo.
  std::vector<Edge> edges;
  bool operator==(const Pattern&) const = default;
};

/// How many elements `pattern` visits, padding included.
[[nodiscard]] std::int64_t volume(const Pattern& pattern);

/// The same visits in the fewest dimensions: those of size 1 go, and contiguous neighbours become one.
[[nodiscard]] Pattern merged(const Pattern& pattern);

/// Consecutive elements of a buffer, or zeros that exist only in the stream.
struct Run {
  std::int64_t offset = 0;
  std::int64_t length = 0;
  bool padding = false;
};

/// Walks a pattern in the longest runs it allows, and starts over after the last.
class RunCursor {
 public:
  explicit RunCursor(const Pattern& pattern);

  /// The next run, cut to at most `limit` elements. Requires limit > 0.
  Run next(std::int64_t limit) {
    const bool padding = column_ >= data_length_;
    const Run run{.offset = padding ? 0 : row_offset_ + column_,
                  .length = std::min(limit, (padding ? row_length_ : data_length_) - column_),
                  .padding = padding};
    column_ += run.length;
    if (column_ == row_length_) next_row();
    return run;
  }

 private:
  void next_row();
  [[nodiscard]] std::int64_t data_in_row() const;

  /// A row is the contiguous innermost dimension, or one element. These dimensions lie outside it.
  std::vector<Dim> outer_;
  std::vector<std::int64_t> index_;
  /// Each has one step more than `outer_`, which is along the row.
  std::vector<Edge> edges_;
  std::int64_t row_offset_ = 0;
  std::int64_t row_length_ = 1;
  /// The part of the current row that is not padding.
  std::int64_t data_length_ = 1;
  std::int64_t column_ = 0;
};

}  // namespace opsmith::aie
