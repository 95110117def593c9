#include "graph/spec/spec.h"

#include <catch2/catch_test_macros.hpp>

#include "graph/testing.h"

namespace opsmith::graph {
namespace {

/// The shapes of the generalised inputs, then of the output.
std::string generalized(const std::string& inputs, const std::string& body,
                        const std::string& constants = "") {
  const Model spec = model_of(
      sformat("g ({}) => (y) {} {{ {} }}", inputs, constants.empty() ? "" : "<" + constants + ">", body));
  const Model general = parse_model(to_text(generalize_extents(spec)));
  std::vector<std::string> tensors = general.inputs();
  tensors.emplace_back("y");
  for (std::string& tensor : tensors) {
    const std::string type = to_text(value_info(general, tensor));
    tensor = type.substr(type.find('['));
  }
  return join(tensors, " ");
}

TEST_CASE("extents that must agree share a symbol, and others that are merely equal do not") {
  CHECK(generalized("float[1,8,8] x, float[8] w, float[8] b", "y = LayerNormalization (x, w, b)") ==
        "[B,M,N] [N] [N] [B,M,N]");
  CHECK(generalized("float[2,2,9,9] x, float[2,2,2,2] g", "y = GridSample (x, g)") ==
        "[N,C,H,W] [N,C_g,H_g,2] [N,C,C_g,H_g]");
  CHECK(generalized("float[2,3] a, float[2,3] b", "y = Concat <axis = 1> (a, b)") == "[M,N] [M,N_b] [M,?]");
  CHECK(generalized("int8[3,3] x, float[3] s, int8[3] z", "y = DequantizeLinear <axis = 0> (x, s, z)") ==
        "[M,N] [M] [M] [M,N]");
}

TEST_CASE("an extent that broadcasts as 1 stays, and a batch of 1 does not") {
  CHECK(generalized("float[1,1,5] m, float[1,4,5] a, float[1,4,5] b", "s = Sum (m, a, b) y = Softmax (s)") ==
        "[1,1,N] [B,M,N] [B,M,N] [B,M,N]");
}

TEST_CASE("extents that constants fix stay") {
  CHECK(generalized("float[2,3,4] x", "y = Reshape (x, s)", "int64[2] s = {0, 12}") == "[B,3,4] [B,12]");
  CHECK(generalized("float[2,6] x", "y, z = Split <axis = 1> (x, s)", "int64[2] s = {2, 4}") ==
        "[M,6] [M,2]");
  CHECK(generalized("float[1,2,4,4] x", "y = Resize <axes = [2, 3]> (x, , , s)", "int64[2] s = {8, 8}") ==
        "[N,C,4,4] [?,?,8,8]");
  CHECK(generalized("float[1,2,3] t", "y = AffineGrid (t, s)", "int64[4] s = {1, 1, 5, 5}") ==
        "[1,2,3] [1,5,5,2]");
  CHECK(generalized("float[1,5] x", "y = Squeeze (x)") == "[1,5] [5]");
}

TEST_CASE("the spec's own symbols stay, and are not given out again") {
  CHECK(generalized("float[N,8] x, float[8] w", "y = LayerNormalization (x, w)") == "[N,N_x] [N_x] [N,N_x]");
}

}  // namespace
}  // namespace opsmith::graph
