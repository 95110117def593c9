#include "base/tensor_limits.h"

#include <catch2/catch_test_macros.hpp>

namespace opsmith {
namespace {

TEST_CASE("an empty axis does not hide a shape that overflows", "[tensor]") {
  CHECK(is_describable({0, 1 << 20, 1 << 20}));
  CHECK_FALSE(is_describable({0, 1 << 30, 1 << 30, 1 << 30}));
}

TEST_CASE("what may be stored depends on the width of an element", "[tensor]") {
  CHECK(is_storable({DType::Int8, {1 << 16, 1 << 17}}));
  CHECK_FALSE(is_storable({DType::Int16, {1 << 16, 1 << 17}}));
}

TEST_CASE("any byte but zero in a bool tensor is true", "[tensor]") {
  const Tensor flags{{DType::Bool, {2}}, {std::byte{6}, std::byte{0}}};
  CHECK(to_doubles(flags) == std::vector<double>{1, 0});
}

}  // namespace
}  // namespace opsmith
