#include "cli/verb.h"

#include <boost/program_options/parsers.hpp>
#include <catch2/catch_test_macros.hpp>

#include "cli/common_options.h"

namespace opsmith::cli {

TEST_CASE("every verb has an example of itself that parses") {
  for (const Verb& verb : all_verbs()) {
    INFO(verb.name);
    std::vector<std::string> words = boost::program_options::split_unix(verb.example);
    REQUIRE(take_verb(words) == verb.name);
    CHECK_NOTHROW(make_context(Arguments(verb.name, verb.operands, verb.options + general_options(), words)));
  }
}

}  // namespace opsmith::cli
