#include "base/elements.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>

namespace opsmith {
namespace {

constexpr std::int64_t kBlock = kElementsPerBlock;

TEST_CASE("blocks give every element once and in order, wherever the tensor ends") {
  const auto count = GENERATE(as<std::int64_t>{}, 0, 1, kBlock - 1, kBlock, kBlock + 1, 2 * kBlock + 7);
  std::vector<double> indices(count);
  std::iota(indices.begin(), indices.end(), 0.0);

  const Tensor rising =
      generate_tensor({DType::Int16, {count}}, [next = 0.0](std::size_t) mutable { return next++; });
  CHECK(rising == make_tensor(rising.type, indices));

  const Tensor halves = generate_tensor({DType::Float32, {count}},
                                        [](std::size_t index) { return static_cast<double>(index) / 2; });
  std::vector<double> visited;
  for_each_pair(rising, halves, [&](std::int64_t index, double whole, double half) {
    if (whole == static_cast<double>(index) && half == whole / 2) visited.push_back(whole);
  });
  CHECK(visited == indices);
}

TEST_CASE("tensors of different sizes cannot be paired") {
  const auto ignore = [](std::int64_t, double, double) {};
  CHECK_THROWS_AS(for_each_pair(zeros({DType::Int8, {3}}), zeros({DType::Int8, {2}}), ignore),
                  std::logic_error);
}

}  // namespace
}  // namespace opsmith
