#include "base/escapes.h"

#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

#include "base/diagnostic.h"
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

TEST_CASE("no field of a diagnostic reaches the terminal raw") {
  const std::string bytes = "\x1b[2J\x9b\xc2\x9b\xe2\x80\xae\xc0\x8a\xe2\x80é\r\nz";
  const std::string shown = R"(\u001b[2J\x9b\u009b\u202e\xc0\x8a\xe2\x80é\r)";
  CHECK(to_text(Diagnostic{bytes, Severity::Error, bytes, bytes, bytes}) ==
        sformat("error[{0}\\nz]: {0}\n    z\n  where: {0}\\nz\n  fix:   {0}\n    z\n", shown));
}

}  // namespace opsmith
