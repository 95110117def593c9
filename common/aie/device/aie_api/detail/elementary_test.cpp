#include <catch2/catch_test_macros.hpp>

#include "opsmith/testing.h"

using namespace opsmith::device::testing;

namespace {

/// The largest relative error of exp2 on [low, 0].
double worst_exp2_error(double low) {
  double worst = 0;
  for (int step = 0; step <= 20000; ++step) {
    const auto x = static_cast<float>(low * step / 20000);
    worst =
        std::max(worst, std::abs(lanes_of(aie::exp2(aie::broadcast<float, 8>(x)), 1)[0] / std::exp2(x) - 1));
  }
  return worst;
}

}  // namespace

TEST_CASE("exp2 and tanh are as coarse as the architecture's") {
  const TestCore core;
  const Numbers tanh = lanes_of(aie::tanh(vector_of<float, 8>({-0.5, 1.125, 3, 1e-20})), 4);
  CHECK(std::abs(tanh[1] - std::tanh(1.125)) < 4 * 0x1p-8);
  CHECK(std::abs(tanh[3] / 1e-20 - 1) < 0x1p-8);
  CHECK(lanes_of(aie::exp2(vector_of<float, 8>({3, -200, 200})), 3) == Numbers{8, 0, INFINITY});
  if constexpr (aie::arch::is(aie::arch::XDNA2)) {
    // As measured on hardware.
    CHECK(std::abs(worst_exp2_error(-1) - 0.061) < 0.002);
    CHECK(std::abs(worst_exp2_error(-100) - 0.491) < 0.005);
    CHECK(Numbers{tanh[0], tanh[2]} == Numbers{-0.5, 1});
  } else {
    CHECK(worst_exp2_error(-100) < 0x1p-8 + 0x1p-11);
    CHECK(std::abs(tanh[0] - std::tanh(-0.5)) < 0x1p-10);
  }
}

TEST_CASE("div multiplies by a rounded reciprocal") {
  const TestCore core(aie::rounding_mode::conv_even);
  CHECK(lanes_of(aie::div(aie::broadcast<bfloat16, 8>(3), bfloat16(3)).to_vector<float>(), 1) ==
        Numbers{1 + 0x1p-9});
  CHECK(lanes_of(aie::invsqrt(vector_of<float, 4>({4, 0})), 2) == Numbers{0.5, INFINITY});
  CHECK(aie::sqrt(2.25F) == 1.5F);
}
