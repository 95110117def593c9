#include "base/hash.h"

#include <catch2/catch_test_macros.hpp>
#include <set>

namespace opsmith {

TEST_CASE("parts of any length get a fingerprint, and their boundary counts") {
  const std::string text(2400, 'x');
  const std::string_view whole = text;
  std::set<std::string> seen;
  for (std::size_t cut = 0; cut < whole.size(); ++cut) {
    seen.insert(fingerprint({whole.substr(0, cut), whole.substr(cut)}));
    seen.insert(fingerprint({whole.substr(0, cut), "", whole.substr(0, 150)}));
  }
  CHECK(seen.size() == 2 * whole.size());
}

}  // namespace opsmith
