#include "aie/vitis/log.h"

#include <catch2/catch_test_macros.hpp>

#include "aie/vitis/timers.h"
#include "base/testing.h"

namespace opsmith::aie::vitis {
namespace {

TEST_CASE("a driver that printed nothing has failed", "[log]") {
  CHECK(driver_failure("") == "it printed nothing");
  CHECK(driver_failure(" \r\n") == "it printed nothing");
  CHECK(driver_failure("10%\r20%\n") == R"(it ended early, after "20%")");
}

TEST_CASE("times that are cut short or too few are a failed run", "[log]") {
  const TempFolder results;
  for (const char* damaged : {"", "[1, 2", "[1, 2]", R"([1, 2, 3, 4, "5"])"}) {
    write_file(results / "wall_us.json", damaged);
    CHECK(thrown_by<CheckError>([&] { return wall_microseconds(results.path()); }).rule == "VAI009");
  }
  write_file(results / "wall_us.json", "[90, 1, 2, 3, 4, 5]");
  CHECK(wall_microseconds(results.path()) == 3);
}

}  // namespace
}  // namespace opsmith::aie::vitis
