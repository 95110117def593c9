#include "graph/surgery/packing.h"

#include <catch2/catch_test_macros.hpp>

#include "graph/surgery/region.h"
#include "graph/testing.h"

namespace opsmith::graph {
namespace {

/// Packs the spec's outputs for `x`, rounds them as the device does, and has a stitched model unpack them.
void check_round_trip(const Model& spec, const Tensor& x, DType result_dtype) {
  Tensor result = run(with_packed_output(spec), {{"x", x}}).at("packed");
  CHECK(result.type.dtype == result_dtype);
  if (result_dtype == DType::Float32) result = cast(cast(result, DType::BFloat16), DType::Float32);

  const Model wrapped = wrap(bind_spec(spec, {x.type.shape}, false), {.domain = "my", .op_type = "op"});
  const CustomNode custom = custom_nodes(wrapped, {"my.op"}).at(0);
  REQUIRE(custom.output_type == result.type);
  std::vector<NodeIndex> others;
  for (NodeIndex index = custom.index + 1; index < wrapped.nodes().size(); ++index) others.push_back(index);
  const Model unpacking = cut(wrapped, make_region(wrapped, others));
  CHECK(run(unpacking, {{custom.node.outputs.front(), result}}) == run(spec, {{"x", x}}));
}

TEST_CASE("indices beside floats survive a result of which only bf16 is kept") {
  Tensor x = zeros({DType::Float32, {2, 70000}});
  x.as<float>()[69999] = 3;
  x.as<float>()[257] = 2;
  x.as<float>()[70000 + 65536] = 1;
  check_round_trip(
      model_of("g (float[N,C] x) => (float[N,2] v, int64[N,2] i) { v, i = TopK <k = 2> (x) }", 7), x,
      DType::Float32);
}

TEST_CASE("every integer type beside floats comes back whole") {
  const Tensor x = make_tensor({DType::Int32, {7}}, {0, -1, 255, -256, 123456789, 2147483647, -2147483648.0});
  check_round_trip(model_of(R"(g (int32[N] x) => (int32[N] a, int16[N] b, bool[N] c, float[N] f, uint32[N] d,
                                                  int8[N] e, uint8[N] g, uint16[N] h) {
      a = Identity (x)  b = Cast <to = 5> (x)  c = Cast <to = 9> (x)  f = Cast <to = 1> (c)
      d = Cast <to = 12> (x)  e = Cast <to = 3> (x)  g = Cast <to = 2> (x)  h = Cast <to = 4> (x) })"),
                   x, DType::Float32);
}

TEST_CASE("integers alone travel as the narrowest type that holds them all") {
  const Tensor x = make_tensor({DType::Int8, {3}}, {-128, 0, 127});
  const auto with_cast = [](const char* type, int number) {
    return model_of(sformat(
        "g (int8[N] x) => (int8[N] a, {}[N] b) {{ a = Identity (x) b = Cast <to = {}> (x) }}", type, number));
  };
  check_round_trip(with_cast("bool", 9), x, DType::Int8);
  check_round_trip(with_cast("uint8", 2), x, DType::Int16);
  check_round_trip(with_cast("int64", 7), x, DType::Int64);
}

TEST_CASE("an int64 that is no index is refused beside floats") {
  const Model spec =
      model_of("g (float[N] x) => (float[N] a, int64[N] b) { a = Neg (x) b = Cast <to = 7> (x) }");
  const Diagnostic refusal = thrown_by([&] { return with_packed_output(spec); });
  CHECK(refusal.rule == "GEN001");
  CHECK(mentions(refusal, "float32 and int64"));
}

}  // namespace
}  // namespace opsmith::graph
