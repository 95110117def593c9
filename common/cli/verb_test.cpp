#include "cli/verb.h"

#include <boost/program_options/parsers.hpp>
#include <catch2/catch_test_macros.hpp>
#include <iostream>
#include <sstream>

#include "cli/common_options.h"
#include "cli/program.h"

namespace opsmith::cli {

TEST_CASE("every verb has an example of itself that parses") {
  for (const Verb& verb : all_verbs()) {
    INFO(verb.name);
    std::vector<std::string> words = boost::program_options::split_unix(verb.example);
    REQUIRE(take_verb(words) == verb.name);
    CHECK_NOTHROW(make_context(Arguments(verb.name, verb.operands, verb.options + general_options(), words)));
  }
}

TEST_CASE("an exception that is no diagnostic is reported as a bug") {
  const std::ostringstream printed;
  std::streambuf* const own = std::cout.rdbuf(printed.rdbuf());
  const int status = status_of([]() -> int { throw std::out_of_range("no such thing"); }, /*as_json=*/true);
  std::cout.rdbuf(own);
  CHECK(status == 70);
  const Diagnostics told = nlohmann::json::parse(printed.str()).at("diagnostics");
  CHECK(told.at(0).rule == "BUG001");
  CHECK(told.at(0).what.ends_with("no such thing"));
}

}  // namespace opsmith::cli
