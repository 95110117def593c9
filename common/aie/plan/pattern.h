#pragma once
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

/// The order in which a transfer visits the elements of a buffer. Dimensions are outermost first.
struct Pattern {
  BufferId buffer = 0;
  std::int64_t offset = 0;
  std::vector<Dim> dims;
  bool operator==(const Pattern&) const = default;
};

/// How many elements `pattern` visits, padding included.
[[nodiscard]] std::int64_t volume(const Pattern& pattern);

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
  Run next(std::int64_t limit);
};

}  // namespace opsmith::aie
