#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <csignal>
#include <limits>

#include "base/cache.h"
#include "base/hash.h"
#include "base/npy.h"
#include "base/process.h"
#include "base/testing.h"
#include "base/text.h"

namespace opsmith {
namespace {

std::string npy_with(const std::string& header, const std::string& data) {
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST_CASE("rounding to bf16 ties to even, keeps finite values finite, and keeps NaN") {
  CHECK(to_bf16_bits(1.00390625F) == 0x3F80);
  CHECK(to_bf16_bits(1.01171875F) == 0x3F82);
  CHECK(to_bf16_bits(std::numeric_limits<float>::lowest()) == 0xFF7F);
  CHECK(to_bf16_bits(INFINITY) == 0x7F80);
  CHECK(std::isnan(from_bf16_bits(to_bf16_bits(std::bit_cast<float>(0x7F800001U)))));
}

TEST_CASE("a near match is a typo or a part of a long name") {
  const std::vector<std::string> names{"/layer.0/attention/Softmax", "gelu", "mul"};
  CHECK(near_matches("gleu", names) == std::vector<std::string>{"gelu"});
  CHECK(near_matches("softmax", names) == std::vector<std::string>{"/layer.0/attention/Softmax"});
  CHECK(did_you_mean("convolution", names, "none") == "none");
}

TEST_CASE("any name becomes a safe identifier") {
  CHECK(to_identifier("../stem/out:0") == "stem_out_0");
  CHECK(to_identifier("出力/0") == "t0");
  CHECK(to_identifier("") == "t");
}

TEST_CASE("npz keeps tensors and their names") {
  const TempFolder folder;
  const TensorMap tensors{{"../résultat/0", make_tensor({DType::Float32, {2, 2}}, {1, 2, 3, -0.5})},
                          {"scalar", make_tensor({DType::Int64, {}}, {7})}};
  write_npz(folder / "t.npz", tensors);
  CHECK(read_npz(folder / "t.npz") == tensors);

  write_file(folder / "t.npz", read_file(folder / "t.npz").substr(0, 200));
  CHECK(thrown_by([&] { return read_npz(folder / "t.npz"); }).rule == "IO004");
}

TEST_CASE("npy in big-endian and column-major order reads as the same values") {
  const std::string header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }";
  const std::string data{0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0};
  CHECK(parse_npy(npy_with(header, data), "t") == make_tensor({DType::Int16, {2, 3}}, {1, 2, 3, 4, 5, 256}));
  CHECK(thrown_by([&] { return parse_npy(npy_with(header, "short"), "t"); }).rule == "IO004");
  const auto refusal_of_shape = [](const std::string& shape) {
    return thrown_by(
        [&] { return parse_npy(npy_with("{'descr': '|u1', 'shape': " + shape + "}", "ab"), "t"); });
  };
  CHECK(refusal_of_shape("(1 2)").rule == "IO004");
  CHECK(refusal_of_shape("(0, 4294967296, 4294967296)").rule == "LIM001");
}

TEST_CASE("a cache entry is made once, and again after it is damaged") {
  const TempFolder folder;
  const Cache cache(folder.path());
  int made = 0;
  const auto produce = [&](const fs::path& entry) { write_file(entry / "value", std::to_string(++made)); };
  const fs::path entry = cache.get("kind", "key", produce);
  CHECK(read_file(cache.get("kind", "key", produce) / "value") == "1");
  write_file(entry / "value", "damaged");
  CHECK(read_file(cache.get("kind", "key", produce) / "value") == "2");
}

TEST_CASE("a folder moves only into a free place, and replaces any") {
  const TempFolder root;
  write_file(root / "target/old", "");
  TempFolder staging(root.path());
  write_file(staging / "new", "");
  CHECK_FALSE(staging.move_to(root / "target"));
  staging.replace(root / "target");
  CHECK(fs::exists(root / "target/new"));
  CHECK_FALSE(fs::exists(root / "target/old"));
}

TEST_CASE("hashes are the standard's, and parts do not run together") {
  CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(fingerprint({"ab", "c"}) != fingerprint({"a", "bc"}));
}

TEST_CASE("a child's output, status, signal and time-out are told apart") {
  const auto shell = [](const std::string& script, double seconds = 60) {
    return run_process({.program = "/bin/sh",
                        .arguments = {"-c", script},
                        .environment = {{"WORD", "two"}},
                        .time_limit = Seconds(seconds)});
  };
  const ProcessResult failed = shell("echo one; echo $WORD >&2; exit 3");
  CHECK(failed.output == "one\ntwo\n");
  CHECK(failed.exit_code == 3);
  CHECK(shell("kill -TERM $$").signal == SIGTERM);
  CHECK(shell("exec sleep 60", 0.05).timed_out);
  CHECK(thrown_by([] { return run_process({.program = "/no/such/program"}); }).rule == "IO003");
}

TEST_CASE("a read that fails after the file has opened is an error, and no short file") {
  CHECK_THROWS_AS(read_file("/proc/self/mem"), InputError);
}

}  // namespace
}  // namespace opsmith
