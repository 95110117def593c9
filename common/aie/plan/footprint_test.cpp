#include "aie/plan/footprint.h"

#include <catch2/catch_test_macros.hpp>

namespace opsmith::aie {
namespace {

TEST_CASE("footprints unite and subtract as sets", "[footprint]") {
  Footprint set{{0, 4}, {8, 12}, {20, 30}};
  CHECK(without(set, {{2, 9}, {22, 24}, {26, 40}}) == Footprint{{0, 2}, {9, 12}, {20, 22}, {24, 26}});
  unite(set, {{4, 8}, {14, 16}, {25, 31}});
  CHECK(set == Footprint{{0, 12}, {14, 16}, {20, 31}});
}

TEST_CASE("a huge transposed pattern is one interval", "[footprint]") {
  constexpr std::int64_t kSide = 1 << 20;
  CHECK(footprint_of({.dims = {{kSide, 1}, {9, 0}, {kSide, kSide}}}) == Footprint{{0, kSide * kSide}});
}

}  // namespace
}  // namespace opsmith::aie
