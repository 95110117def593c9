#include "aie/plan/descriptor.h"

#include <catch2/catch_test_macros.hpp>

namespace opsmith::aie {
namespace {

bool fits_in_ddr(const std::vector<Dim>& words) {
  return fits_one_descriptor(word_dimensions({.dims = words}, 4), descriptor_limits(Level::L3));
}

TEST_CASE("only the inner dimensions of a descriptor are bound by the wrap", "[descriptor]") {
  CHECK(fits_in_ddr({{1000003, 1}}));
  CHECK(fits_in_ddr({{100003, 64}, {32, 1}}));
  CHECK(fits_in_ddr({{100, 8192}, {4096, 1}}));
  CHECK_FALSE(fits_in_ddr({{100, 8192}, {1031, 1}}));
}

TEST_CASE("a descriptor has one more dimension of 64 steps, and an outermost repeat is free",
          "[descriptor]") {
  CHECK(fits_in_ddr({{64, 9000}, {2, 900}, {2, 90}, {8, 1}}));
  CHECK_FALSE(fits_in_ddr({{65, 9000}, {2, 900}, {2, 90}, {8, 1}}));
  CHECK(fits_in_ddr({{500, 0}, {64, 9000}, {2, 900}, {2, 90}, {8, 1}}));
  CHECK_FALSE(fits_in_ddr({{2, (1 << 20) + 1}, {8, 1}}));
}

}  // namespace
}  // namespace opsmith::aie
