#include "graph/op_traits.h"

#include <catch2/catch_test_macros.hpp>

namespace opsmith::graph {
namespace {

Node node_of_type(const std::string& type, const std::string& domain = "") {
  Node node;
  node.op_type = type;
  node.domain = domain;
  return node;
}

TEST_CASE("an operator without a row is opaque, whatever its name resembles") {
  for (const Node& node :
       {node_of_type("Det"), node_of_type("NonMaxSuppression"), node_of_type("ReduceMedian"),
        node_of_type("Relu", "theirs"), node_of_type("GatherBlockQuantized", "com.microsoft")}) {
    CAPTURE(node.op_type);
    CHECK(traits_of(node).pattern == Pattern::Opaque);
    CHECK_FALSE((is_elementwise(node) || keeps_elements_apart(node) || never_rounds(node)));
    CHECK((traits_of(node).indices.empty() && traits_of(node).shape_like.empty()));
  }
}

TEST_CASE("a scatter only moves data, unless it has a reduction") {
  Node scatter = node_of_type("ScatterND");
  CHECK(only_moves_data(scatter));
  scatter.attributes["reduction"] = std::string("add");
  CHECK_FALSE(only_moves_data(scatter));
}

TEST_CASE("a reshape rearranges and copies, and a transposition is no reshape") {
  CHECK((rearranges(node_of_type("Reshape")) && only_moves_data(node_of_type("Reshape"))));
  CHECK(rearranges(node_of_type("Transpose")));
  CHECK_FALSE(has_trait(node_of_type("Transpose"), kReshapes));
}

}  // namespace
}  // namespace opsmith::graph
