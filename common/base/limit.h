#pragma once
#include <cstdint>
#include <string_view>

namespace opsmith {

/// A bound on what opsmith takes. Each is defined beside its check and has a row in docs/reference/limits.md.
struct Limit {
  /// What is counted, in the plural: "nodes in a model".
  std::string_view counts;
  std::int64_t most = 0;
  std::string_view fix;
};

/// Throws InputError LIM001 if `found` is past the limit. Call it before spending time or memory on `found`.
void require_within(const Limit& limit, std::int64_t found, std::string_view where);

}  // namespace opsmith
