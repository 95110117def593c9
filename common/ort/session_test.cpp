#include "ort/session.h"

#include <catch2/catch_test_macros.hpp>

#include "base/testing.h"

namespace opsmith::ort {
namespace {

/// A length-delimited protobuf field of fewer than 128 bytes.
std::string field(int number, const std::string& payload) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(payload.size())} + payload;
}

/// y = op(x) on float32 tensors of any shape, in opset 13.
std::string unary_model(const std::string& op_type) {
  const std::string float_type = field(2, field(1, "\x08\x01"));
  const std::string graph = field(1, field(1, "x") + field(2, "y") + field(4, op_type)) + field(2, "g") +
                            field(11, field(1, "x") + float_type) + field(12, field(1, "y") + float_type);
  return "\x08\x07" + field(7, graph) + field(8, "\x10\x0d");
}

}  // namespace

TEST_CASE("one session serves scalars, empty tensors and any other shape") {
  const Session session = Session::from_bytes(unary_model("Neg"), "neg");
  for (const Shape& shape : {Shape{}, Shape{0, 3}, Shape{2, 3}}) {
    const TensorType type{DType::Float32, shape};
    const Tensor x = make_tensor(type, std::vector<double>(element_count(shape), 2));
    CHECK(session.run(TensorMap{{"x", x}}).at("y") ==
          make_tensor(type, std::vector<double>(element_count(shape), -2)));
  }
}

TEST_CASE("a model runs from its file") {
  const TempFolder folder;
  write_file(folder / "abs.onnx", unary_model("Abs"));
  const Tensor x = make_tensor({DType::Float32, {1}}, {-3});
  CHECK(to_doubles(Session::from_file(folder / "abs.onnx").run(std::vector{&x}).at(0)) == std::vector{3.0});
}

TEST_CASE("what ONNX Runtime refuses becomes a diagnostic with its words") {
  const Diagnostic unknown = thrown_by([] { return Session::from_bytes(unary_model("Nog"), "nog"); });
  CHECK(unknown.rule == "RUN001");
  CHECK(unknown.what.find("Nog") != std::string::npos);
  CHECK(thrown_by([] {
          return Session::from_bytes(unary_model("Neg"), "neg", {.custom_op_library = "missing.so"});
        }).rule == "RUN001");

  const Session session = Session::from_bytes(unary_model("Neg"), "neg");
  CHECK(thrown_by([&] { return session.run(TensorMap{}); }).rule == "RUN002");
  CHECK(thrown_by([&] { return session.run(TensorMap{{"x", zeros({DType::Int8, {1}})}}); }).rule == "RUN002");
}

}  // namespace opsmith::ort
