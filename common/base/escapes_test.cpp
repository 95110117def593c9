#include "base/escapes.h"

#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace opsmith {

TEST_CASE("a quoted name is a literal whose escapes end before the digits that follow them") {
  const std::string name = "\"\\\n1\u001ba\u007f\u0085\u2028é";
  CHECK(quote(name) == R"("\"\\\n1\u001ba\u007f\u0085\u2028é")");
  CHECK(nlohmann::json::parse(quote(name)) == name);
}

TEST_CASE("bytes that are not UTF-8 hide no control character") {
  CHECK(printable("\xe9\r\xc2\n", "\n") == "\xe9\\r\xc2\n");
  CHECK(valid_utf8("\xe9t") == "\ufffdt");
}

}  // namespace opsmith
