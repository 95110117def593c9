#include "aie/tiler/run_tiler.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "aie/tiler/testing.h"

namespace opsmith::aie {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Runs a sound tiler for three instances, but the second meets `statement` on line 3 first.
std::vector<TilerResult> run_with_second_meeting(std::string_view statement, Seconds limit = Seconds(10)) {
  const std::string text = sformat(R"(import ctypes, math, os, signal, sys
def trap():
    {}
{}
sound = getTiling
def getTiling(operator, tiling: AieConfig):
    print("pi is", math.pi)
    if "trap" in operator.attributes:
        trap()
    sound(operator, tiling)
)",
                                   statement, read_file("testdata/copy_tiling.py"));
  std::vector<Instance> instances(3, float_instance({{1024}}, {1024}));
  instances[1].attributes["trap"] = std::int64_t{1};
  return run_tiler_text(text, {.instances = instances, .time_limit = limit});
}

void check_contained(const std::vector<TilerResult>& results, const char* rule, const char* what,
                     const char* where = "tiler.py:3") {
  CHECK((results[0].plan && results[2].plan && !results[1].plan));
  REQUIRE(results[1].diagnostics.size() == 1);
  CHECK(results[1].diagnostics[0].rule == rule);
  CHECK(results[1].diagnostics[0].where == where);
  CHECK_THAT(results[1].diagnostics[0].what, ContainsSubstring(what));
  CHECK(results[1].log == "pi is 3.141592653589793\n");
}

TEST_CASE("a tiler that raises, exits or crashes fails only that instance", "[run_tiler]") {
  check_contained(run_with_second_meeting("assert False, 'odd shäpe'"), "TIL001",
                  "AssertionError: odd shäpe");
  check_contained(run_with_second_meeting("import sibling"), "TIL001", "sibling");
  check_contained(run_with_second_meeting("trap()"), "TIL001", "RecursionError");
  check_contained(run_with_second_meeting("sys.exit(0)"), "TIL003", "exit(0)");
  check_contained(run_with_second_meeting("os._exit(0)"), "TIL003", "status 0");
  check_contained(run_with_second_meeting("ctypes.string_at(1)"), "TIL003", "Segmentation fault");
}

TEST_CASE("a tiler that hangs is stopped at its line", "[run_tiler]") {
  check_contained(run_with_second_meeting("while True: pass", Seconds(0.5)), "TIL002", "0.5 s");
  const char* const deaf = "signal.signal(signal.SIGALRM, signal.SIG_IGN); signal.pause()";
  check_contained(run_with_second_meeting(deaf, Seconds(0.5)), "TIL002", "0.5 s", "tiler.py");
}

TEST_CASE("nothing that a tiler changes reaches the next instance", "[run_tiler]") {
  CHECK(run_with_second_meeting("math.pi = 3")[2].log == "pi is 3.141592653589793\n");
}

TEST_CASE("a file that is no tiler is refused at its line", "[run_tiler]") {
  const auto refusal = [](std::string_view text) {
    const Diagnostic first =
        run_tiler_text(text, {.instances = {float_instance({{8}}, {8})}})[0].diagnostics.at(0);
    return first.rule + " " + first.where;
  };
  CHECK(refusal("x = 1\ndef getTiling(:\n") == "TIL001 tiler.py:2");
  CHECK(refusal("x = 1\n") == "TIL004 tiler.py");
  CHECK(refusal("\ndef getTiling(operator, tiling): pass\n") == "TIL004 tiler.py:2");
}

TEST_CASE("a plan has the tiler's names and lines, and only the stamps that it touched", "[run_tiler]") {
  const std::string windows_text =
      "\xEF\xBB\xBF" + join(split(read_file("testdata/copy_tiling.py"), '\n'), "\r\n");
  const TilerResult result = run_tiler_text(
      windows_text, {.device = {.stamps = 6}, .instances = {float_instance({{1024}}, {1024})}})[0];
  CHECK(result.diagnostics.empty());
  REQUIRE(result.plan);
  CHECK(result.plan->stamps.size() == 1);
  std::vector<std::string> names;
  for (const Buffer& buffer : result.plan->buffers) names.push_back(buffer.name);
  CHECK(join(names) == "input 0, in_l2, in_l1, out_l1, out_l2, output");
  CHECK(result.plan->buffers[1].origin == "tiler.py:7");
}

TEST_CASE("a layout of another rank fails only that instance", "[run_tiler]") {
  const auto results =
      run_tiler_text(read_file("testdata/copy_tiling.py"),
                     {.config = {.input_layouts = {parse_layout("AB", "BA", "")}},
                      .instances = {float_instance({{1024}}, {1024}), float_instance({{4, 256}}, {1024})}});
  CHECK(results[0].diagnostics.at(0).rule == "TIL007");
  CHECK(results[1].plan->operands[0].shape == Shape{256, 4});
}

TEST_CASE("tensor_expr takes every documented form of a call", "[run_tiler]") {
  Instance instance{
      .inputs = {{DType::Float32, {3, 7}}, {DType::Bool, {1, 3, 4, 4}}},
      .output = {DType::Int64, {2}},
      .attributes = {{"axis", std::int64_t{-1}}, {"mode", "linear"}, {"scales", std::vector{0.5}}}};
  const TilerResult result = run_tiler_text(
      read_file("testdata/call_forms_tiling.py"),
      {.config = {.input_layouts = {{}, parse_layout("NCHW", "HC/8WN8", "")}, .auto_pad = true},
       .device = {.overlay = "aie2_6x4x4_performant.yaml", .stamps = 2},
       .instances = {instance}})[0];
  INFO(to_text(result.diagnostics));
  CHECK(result.log == "all forms work\n");
}

}  // namespace
}  // namespace opsmith::aie
