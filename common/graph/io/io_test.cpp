#include <catch2/catch_test_macros.hpp>

#include "graph/testing.h"

namespace opsmith::graph {
namespace {

/// Large enough for its weights to be kept outside the protobuf message.
Model weighted_model() {
  std::vector<int> weights(300);
  for (int i = 0; i < 300; ++i) weights[i] = i;
  return model_of("g (float[300] x) => (float[300] y) <float[300] w = {" + join(weights) +
                  "}> { y = Add (x, w) }");
}

Diagnostic refusal_of(const std::string& file_name, const std::string& contents) {
  const TempFolder folder;
  write_file(folder / file_name, contents);
  return thrown_by([&] { return load_model(folder / file_name); });
}

}  // namespace

TEST_CASE("a saved model loads with the same weights, in either format") {
  const Model model = weighted_model();
  const TempFolder folder;
  for (const char* name : {"m.onnx", "m.onnxtxt", "M.ONNXTXT"}) {
    save_model(model, folder / name);
    CHECK(read_file(folder / name).starts_with("<ir_version") == (std::string(name) != "m.onnx"));
    const Model loaded = load_model(folder / name);
    CHECK(to_doubles(constant_value(loaded, "w").value()).at(299) == 299);
    CHECK(run(loaded, sample_inputs(model)) == run(model, sample_inputs(model)));
  }
}

TEST_CASE("text round-trips every float, narrow type and name exactly") {
  const Model model = model_of(R"("a b" (float["n 1",?] "in\"\\put") => (float[] "float")
      <float[7] f = {1.2345678, 0.1, -0.0, inf, -inf, nan, 3.4028235e38}, int8[2] i = {-3, 4}, bool b = {1},
       float16[1] h = {15361}, int64 big = {9007199254740993}, double d = {0.30000000000000004}> {
    ["é,1"] "float", "" = my.op <alpha = 1.0000001, one = 1.0, top = inf, none: ints = [], s = "x\"y",
                                t = float[1] {2.5}> ("in\"\\put", "", f)
  })");
  const Model again = parse_model(to_text(model));
  for (const char* name : {"f", "i", "b", "h", "big", "d"}) {
    CHECK(constant_value(again, name).value() == constant_value(model, name).value());
  }
  CHECK(again.nodes().at(0).attributes == model.nodes().at(0).attributes);
  CHECK(again.nodes().at(0).inputs == model.nodes().at(0).inputs);
  CHECK(again.nodes().at(0).name == "é,1");
  CHECK(to_text(value_info(again, "in\"\\put")) == "float32[n 1,?]");
}

TEST_CASE("a type that ONNX text cannot quote is refused, and not written as other nodes") {
  std::string bytes = serialize(model_of("g (float x) => (float y) { y = my.QQQQQQQQQQQQQQQ (x) }"));
  const std::string type = "a (x) z = my.op";
  bytes.replace(bytes.find("QQQ"), type.size(), type);
  const TempFolder folder;
  write_file(folder / "m.onnx", bytes);
  const Model model = load_model(folder / "m.onnx");
  CHECK(thrown_by([&] { return to_text(model); }).rule == "MOD002");
}

TEST_CASE("brackets in names and comments are no nesting") {
  const std::string brackets(300, '(');
  const Model model =
      model_of("# " + brackets + "\ng (float x) => (float y) { [\"\\\"" + brackets + "\"] y = Neg (x) }");
  CHECK(model.nodes().at(0).name == '"' + brackets);
}

TEST_CASE("a subnormal constant survives being printed") {
  const Model model = model_of(
      "g (float[1] x) => (float[1] y) <float tiny = {1e-21}> { c = Mul (tiny, tiny) y = Add (x, c) }");
  const Model spec = parse_model(to_text(normalize_spec(model, "op")));
  CHECK(constant_value(spec, "c1").value() == constant_value(model, "c").value());
}

TEST_CASE("text with a byte order mark and CRLF reads as the clean text does") {
  const std::string clean = read_file("testdata/09_local_function.onnxtxt");
  CHECK(to_text(parse_model("\xEF\xBB\xBF" + join(split(clean, '\n'), "\r\n"))) ==
        to_text(parse_model(clean)));
}

TEST_CASE("a model cut short at any length is refused") {
  const std::string bytes = serialize(weighted_model());
  for (std::size_t size = 0; size < bytes.size(); size += size < 40 ? 1 : 97) {
    CAPTURE(size);
    CHECK(refusal_of("m.onnx", bytes.substr(0, size)).rule == "MOD001");
  }
}

TEST_CASE("a file that is no model is told apart by its cause") {
  CHECK(mentions(refusal_of("m.onnx", "version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"));
  CHECK(mentions(refusal_of("m.onnx", to_text(weighted_model())), ".onnxtxt"));
  CHECK(refusal_of("m.onnx", "<html>Not found</html>").rule == "MOD001");
  CHECK(mentions(refusal_of("m.onnxtxt", std::string("<\0i\0", 4)), "UTF-16"));
  CHECK(mentions(thrown_by([] { return model_of("g (float x) => (float y) { y = Neg (x }"); }), "line: 2"));
  CHECK(thrown_by([] { return model_of("g () => (float c) <float c = {1e99}> {}"); }).rule == "MOD002");
  CHECK(thrown_by([] { return load_model("missing.onnx"); }).rule == "IO001");
}

TEST_CASE("a graph with a cycle, a missing tensor or a tensor made twice is refused") {
  for (const std::string body :
       {"a = Neg (y) y = Neg (a)", "y = Neg (z)", "y = Neg (x) y = Abs (x)", "z = Neg (x)"}) {
    CHECK(thrown_by([&] { return model_of("g (float x) => (float y) {" + body + "}"); }).rule == "MOD003");
  }
}

TEST_CASE("external data is read from the model's folder and from nowhere else") {
  const TempFolder folder;
  const Tensor weights = make_tensor({DType::Float32, {2}}, {3, 4});
  const std::string bytes(reinterpret_cast<const char*>(weights.bytes.data()), weights.bytes.size());
  write_files(folder.path(),
              {{"m/w.bin", "head" + bytes}, {"m/short.bin", "head"}, {"outside.bin", "head" + bytes}});
  fs::create_symlink(folder / "outside.bin", folder / "m/link.bin");
  fs::create_directory_symlink(folder.path(), folder / "m/up");
  const auto load_with = [&](const std::string& location) {
    write_file(folder / "m/m.onnxtxt",
               R"(<ir_version: 10, opset_import: ["" : 21]> g (float[2] x) => (float[2] y)
                  <float[2] w = ["offset": "4", "length": "8", "location": ")" +
                   location + R"("]> { y = Add (x, w) })");
    return load_model(folder / "m/m.onnxtxt");
  };
  CHECK(constant_value(load_with("w.bin"), "w") == weights);
  for (const std::string& location :
       std::vector<std::string>{"../outside.bin", folder / "outside.bin", "link.bin", "up/outside.bin",
                                "short.bin", "missing.bin", ""}) {
    CHECK(thrown_by([&] { return load_with(location); }).rule == "MOD008");
  }
}

TEST_CASE("a model stamped newer than ONNX Runtime runs if its operators are not") {
  const Model model = model_of("g (float[2] x) => (float[2] y) { y = Neg (x) }", 27);
  CHECK(to_doubles(run(model, {{"x", make_tensor({DType::Float32, {2}}, {1, 2})}}).at("y")) ==
        std::vector{-1.0, -2.0});
}

TEST_CASE("a model over 2 GB is not made one message") {
  const TempFolder folder;
  // The file is sparse, and is never read.
  write_file(folder / "w.bin", "");
  fs::resize_file(folder / "w.bin", 2'200'000'000);
  write_file(folder / "m.onnxtxt",
             R"(<ir_version: 10, opset_import: ["" : 21]> g (int64[1] at) => (float[1] y)
                <float[550000000] w = ["location": "w.bin"]> { y = Gather (w, at) })");
  const Model model = load_model(folder / "m.onnxtxt");
  CHECK(thrown_by([&] { return serialize(model); }).rule == "MOD009");
}

}  // namespace opsmith::graph
