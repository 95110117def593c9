#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <thread>

#include "aie/sim/conversion.h"
#include "aie/sim/fiber.h"
#include "aie/sim/team.h"
#include "aie/sim/testing.h"
#include "base/dtype.h"

// The parts that need no kernel. tests/ runs whole operators.
namespace opsmith::aie {
namespace {

TEST_CASE("the SIMD conversion equals the scalar one for every upper half and each kind of lower half") {
  constexpr std::int64_t kCount = 37;
  std::int64_t differences = 0;
  for (std::uint32_t upper = 0; upper <= 0xFFFF; ++upper) {
    constexpr std::array<std::uint32_t, 6> lower_halves{0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF};
    std::array<float, kCount> floats{};
    for (std::size_t i = 0; i < kCount; ++i)
      floats[i] = std::bit_cast<float>(upper << 16 | lower_halves[i % 6]);
    std::array<std::uint16_t, kCount> narrow{};
    std::array<float, kCount> wide{};
    narrow_to_bf16(floats.data(), narrow.data(), kCount);
    widen_from_bf16(narrow.data(), wide.data(), kCount);
    for (std::size_t i = 0; i < kCount; ++i) {
      differences += std::bit_cast<std::uint32_t>(wide[i]) != std::uint32_t{to_bf16_bits(floats[i])} << 16;
    }
  }
  CHECK(differences == 0);
}

TEST_CASE("a fiber goes on where it paused, on any thread") {
  Fiber fiber;
  std::vector<int> steps;
  fiber.start([&] {
    for (int step = 0; step < 3; ++step) {
      steps.push_back(step);
      fiber.suspend();
    }
  });
  fiber.resume();
  std::thread([&] { fiber.resume(); }).join();
  fiber.resume();
  CHECK(steps == std::vector{0, 1, 2});
}

TEST_CASE("a team runs each task once per round, and a round ends before the next begins") {
  std::array<int, 21> runs{};
  int rounds_in_step = 0;
  Team::run(on_three_threads, [&](Team& team) {
    for (int round = 1; round <= 2000; ++round) {
      team.round(runs.size(), [&](int task) { ++runs.at(task); });
      rounds_in_step += std::ranges::count(runs, round) == std::ssize(runs);
    }
  });
  CHECK(rounds_in_step == 2000);
}

}  // namespace
}  // namespace opsmith::aie
