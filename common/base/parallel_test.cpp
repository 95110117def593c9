#include "base/parallel.h"

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <latch>
#include <stdexcept>

namespace opsmith {
namespace {

TEST_CASE("parallel work takes each index once") {
  for (const std::size_t count : {0, 1, 100}) {
    std::vector<int> visits(count);
    for_each_in_parallel(count, 3, [&](std::size_t index) { ++visits[index]; });
    CHECK(visits == std::vector<int>(count, 1));
  }
}

TEST_CASE("a failure in parallel work arrives after the other threads' work") {
  std::latch both_started(2);
  std::atomic<int> finished = 0;
  const auto work = [&](std::size_t index) {
    if (index < 2) both_started.arrive_and_wait();
    if (index == 0) throw std::range_error("first");
    ++finished;
  };
  CHECK_THROWS_AS(for_each_in_parallel(10, 2, work), std::range_error);
  CHECK(finished == 9);
}

TEST_CASE("of several failures in parallel work, that of the lowest index arrives") {
  // Each thread takes one of the first two indices, then one of the two that fail.
  for (int round = 0; round < 20; ++round) {
    std::latch both_started(2);
    const auto work = [&](std::size_t index) {
      if (index < 2) both_started.arrive_and_wait();
      if (index == 2) throw std::range_error("lowest");
      if (index == 3) throw std::domain_error("later");
    };
    CHECK_THROWS_AS(for_each_in_parallel(4, 2, work), std::range_error);
  }
}

}  // namespace
}  // namespace opsmith
