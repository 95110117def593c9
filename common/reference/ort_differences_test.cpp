#include "reference/ort_differences.h"

#include <catch2/catch_test_macros.hpp>

#include "base/elements.h"
#include "graph/run.h"
#include "graph/testing.h"

namespace opsmith::reference {
namespace {

// If this fails with a newer ONNX Runtime, that one rounds, and ort_difference must no longer say otherwise.
TEST_CASE("a float16 quantiser, which ONNX Runtime truncates, is a known cause of other results") {
  const graph::Model narrow =
      graph::model_of("g (float16[1] x, float16 s) => (uint8[1] y) { y = QuantizeLinear (x, s) }");
  const Tensor x = make_tensor({DType::Float16, {1}}, {2.75});
  const Tensor scale = make_tensor({DType::Float16, {}}, {1});
  CHECK(to_doubles(graph::open_session(narrow, {}).run(std::vector{&x, &scale}).at(0)) == std::vector{2.0});
  CHECK(ort_difference(narrow));
  CHECK_FALSE(ort_difference(
      graph::model_of("g (float[1] x, float s) => (uint8[1] y) { y = QuantizeLinear (x, s) }")));
}

}  // namespace
}  // namespace opsmith::reference
