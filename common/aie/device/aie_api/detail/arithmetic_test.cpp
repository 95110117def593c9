#include <catch2/catch_test_macros.hpp>

#include "opsmith/testing.h"

using namespace opsmith::device::testing;

TEST_CASE("integer lanes wrap, unless the function saturates") {
  const TestCore core;
  const auto v = vector_of<int8, 16>({100, -128, -3});
  CHECK(lanes_of(aie::add(v, int8{100}), 3) == Numbers{-56, -28, 97});
  CHECK(lanes_of(aie::saturating_add(v, v), 3) == Numbers{127, -128, -6});
  CHECK(lanes_of(aie::saturating_sub(vector_of<uint32, 4>({1, 4e9}), 2U), 2) == Numbers{0, 4e9 - 2});
  CHECK(lanes_of(aie::abs(v), 3) == Numbers{100, -128, 3});
  CHECK(lanes_of(aie::maxdiff(v, int8{-4}), 3) == Numbers{104, 0, 1});
  CHECK(lanes_of(aie::downshift(v, 1), 3) == Numbers{50, -64, -2});
  CHECK(lanes_of(aie::logical_downshift(v, 1), 3) == Numbers{50, 64, 126});
  CHECK(aie::reduce_add(counting<int8, 32>()) == -16);
  CHECK(lanes_of(aie::reduce_add_v(counting<int32, 4>(0), counting<int32, 4>(1)), 2) == Numbers{6, 10});

  using namespace aie::operators;
  CHECK(lanes_of(~(int8{6} & (v + v)) << 1, 3) == Numbers{-2, -2, -6});
  CHECK((v >= int8{-3}).to_uint32() == 0xDB6D);
}

TEST_CASE("a bfloat16 sum rounds by the mode, and a reduction only once") {
  const TestCore core;
  CHECK(lanes_of(aie::add(vector_of<bfloat16, 8>({256, -260}), bfloat16(1.5)), 2) == Numbers{256, -260});
  CHECK(static_cast<float>(aie::reduce_add(vector_of<bfloat16, 8>({256, 1, 1, 1, 1, 1, 1, 0}))) == 262);
  CHECK(static_cast<float>(aie::reduce_min(counting<bfloat16, 64>(-9))) == -9);
}

TEST_CASE("NaN is neither equal nor unequal, and ties go to the first for max and the second for min") {
  const auto a = vector_of<bfloat16, 8>({1, 2, 3, NAN});
  const auto b = aie::broadcast<bfloat16, 8>(2);
  CHECK(aie::eq(a, b).to_uint32() == 0x22);
  CHECK(aie::neq(a, b).to_uint32() == 0x55);
  CHECK(aie::gt(vector_of<uint32, 4>({1, 4e9}), 2U).to_uint32() == 0xA);
  CHECK(std::get<1>(aie::max_cmp(a, b)).to_uint32() == 0x11);
  CHECK(std::get<1>(aie::min_cmp(a, b)).to_uint32() == 0x66);
  CHECK(lanes_of(aie::clamp(a, bfloat16(1.5), bfloat16(2.5)), 3) == Numbers{1.5, 2, 2.5});
}

TEST_CASE("products are exact in their accumulator") {
  const TestCore core;
  const auto big = vector_of<int32, 8>({2e9, -2e9});
  CHECK(lanes_of(aie::mul(big, int16{1024}).to_vector<int32>(11), 2) == Numbers{1e9, -1e9});
  CHECK(lanes_of(aie::mul(vector_of<uint8, 16>({255}), int8{-128}).to_vector<int16>(), 1) == Numbers{-32640});
  const auto x = aie::broadcast<bfloat16, 16>(255);
  CHECK(lanes_of(aie::msc(aie::mac_square(aie::mul(x, x), x), x, bfloat16(2)).to_vector<float>(), 1) ==
        Numbers{129540});
}

TEST_CASE("subnormals flush, and an fp32 product overflows to NaN") {
  const auto tiny = vector_of<bfloat16, 8>({0x1p-130, 0x1p-100});
  const TestCore core;
  CHECK(lanes_of(aie::mul(tiny, bfloat16(0x1p30)).to_vector<float>(), 2) == Numbers{0, 0x1p-70});
  const Numbers products =
      lanes_of(aie::mul(vector_of<float, 4>({3, 1e30, INFINITY}), 0x1p40F).to_vector<float>());
  CHECK(products[0] == 0x3p40);
  CHECK((std::isnan(products[1]) && std::isnan(products[2])));
}

TEST_CASE("conversions to and from fixed point") {
  const TestCore core;
  CHECK(lanes_of(aie::to_fixed(vector_of<float, 4>({1.25, -1.75, 3e9, -3e9}), 1)) ==
        Numbers{2, -4, INT32_MAX, INT32_MIN});
  CHECK(lanes_of(aie::to_fixed<uint8>(vector_of<bfloat16, 16>({-3, 2.5, 300})), 3) == Numbers{0, 2, 255});
  CHECK(lanes_of(aie::to_fixed_floor<int16>(vector_of<bfloat16, 8>({-0.25, 2.75, 66048})), 3) ==
        Numbers{-1, 2, 512});
  CHECK(lanes_of(aie::to_float(vector_of<int8, 16>({-3, 100}), 1), 2) == Numbers{-1.5, 50});
  CHECK(lanes_of(aie::to_float<bfloat16>(vector_of<int32, 8>({259, -257})), 2) == Numbers{258, -258});
}
