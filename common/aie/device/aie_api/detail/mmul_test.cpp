#include <catch2/catch_test_macros.hpp>

#include "opsmith/testing.h"

using namespace opsmith::device::testing;

namespace {

template <typename Mmul, typename A, typename B, typename Out>
void check_against_loops() {
  const auto a = vector_of<A, Mmul::size_A>({3, -1, 4, 1, -5, 7, 2});
  const auto b = vector_of<B, Mmul::size_B>({2, -7, 1, 0, 5});
  Numbers expected(Mmul::size_C);
  const Numbers left = lanes_of(a);
  const Numbers right = lanes_of(b);
  for (unsigned i = 0; i < Mmul::size_C; ++i) {
    for (unsigned k = 0; k < Mmul::K; ++k)
      expected[i] += left[i / Mmul::N * Mmul::K + k] * right[k * Mmul::N + i % Mmul::N];
  }
  Mmul c;
  c.mac(a, b);
  CHECK(lanes_of(c.template to_vector<Out>()) == expected);

  Mmul seeded(counting<Out, Mmul::size_C>());
  seeded.mac(a, b);
  CHECK(lanes_of(seeded.template to_vector<Out>()).back() == expected.back() + Mmul::size_C - 1);
  seeded.mul(a, b);
  CHECK(lanes_of(seeded.to_accum().template to_vector<Out>()) == expected);
}

/// `entries` as a look-up needs them, with each run of 32 bytes twice.
template <typename T>
std::vector<T> duplicated(const std::vector<T>& entries) {
  constexpr int kRun = 32 / sizeof(T);
  std::vector<T> table;
  for (auto run = entries.begin(); run != entries.end(); run += kRun) {
    for (int copy = 0; copy < 2; ++copy) table.insert(table.end(), run, run + kRun);
  }
  return table;
}

}  // namespace

TEST_CASE("mmul multiplies row-major matrices") {
  const TestCore core;
  check_against_loops<aie::mmul<4, 8, 8, int8>, int8, int8, int32>();
  check_against_loops<aie::mmul<4, 16, 16, int8, int4>, int8, int4, int32>();
  check_against_loops<aie::mmul<4, 2, 8, int32, int16>, int32, int16, int32>();
  check_against_loops<aie::mmul<8, 8, 8, bfloat16>, bfloat16, bfloat16, float>();
  check_against_loops<aie::mmul<4, 8, 4, float>, float, float, float>();
}

TEST_CASE("block floats keep 7 bits below the largest exponent of eight values") {
  const TestCore core(aie::rounding_mode::conv_even);
  auto block = vector_of<float, 8>({64, 1.5, 2.5, -0.75, 0x1p-20, -127, 0, 3}).host_lanes;
  aie::detail::round_to_block_floats(block, 0, 1);
  CHECK(lanes_of(aie::vector<float, 8>(block)) == Numbers{64, 2, 2, -1, 0, -127, 0, 3});
}

TEST_CASE("sliding_mul convolves along the lanes") {
  const TestCore core;
  const auto taps = vector_of<int16, 16>({0, 1, 10});
  const auto sums = aie::sliding_mul<8, 2>(taps, 1, counting<int16, 16>(), 8);
  CHECK(lanes_of(sums.to_vector<int32>()) == Numbers{98, 109, 120, 131, 142, 153, 164, 15});
  using Ops = aie::sliding_mul_ops<8, 2, 1, 1, 1, int16, int16>;
  CHECK(Ops::mac(sums, taps, 1, counting<int16, 16>(), 0).to_vector<int32>().get(0) == 108);
}

TEST_CASE("look-ups read duplicated tables and clamp their indices") {
  const TestCore core;
  const auto squares = duplicated<int32>({0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225});
  using Squares = aie::lut<4, int32>;
  const aie::parallel_lookup<int16, Squares> lookup(Squares(16, squares.data(), squares.data()), 1, 8);
  CHECK(lanes_of(lookup.fetch(vector_of<int16, 16>({-99, -3, 5, 99})), 4) == Numbers{0, 36, 100, 225});

  const auto lines = duplicated<float>({0, -1, 1, 0, 2, 0, 0, 1});
  using Lines = aie::lut<4, float, bfloat16>;
  const aie::linear_approx<bfloat16, Lines> approximation(Lines(4, lines.data(), lines.data()), -1, 2);
  CHECK(lanes_of(approximation.compute(vector_of<bfloat16, 16>({-9, -0.25, 0.25, 1e30})).to_vector<float>(),
                 4) == Numbers{-1, -0.25, 0.5, 1});
}
