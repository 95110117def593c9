// What a tiler's imports of the library mean once it is bundled.
#include "aie/build/plans.h"

#include <catch2/catch_test_macros.hpp>

#include "aie/oplib/bundle.h"
#include "aie/tiler/testing.h"
#include "base/installation.h"

namespace opsmith::aie {
namespace {

/// Plans a tiler that has the lines `top`, and `body` in getTiling.
TilerResult planned_with(const std::string& top, const std::string& body) {
  const TempFolder folder;
  const std::string tiler = sformat(
      "{}\nimport tensor_expr\ndef getTiling(operator, tiling: tensor_expr.AieConfig):\n    {}\n", top, body);
  write_files(folder.path(), {{"op.yaml", "tiling: tiler.py\nauto_pad: true\n"}, {"tiler.py", tiler}});
  return plan_instances(read_operator_config(folder / "op.yaml"), {}, {float_instance({{100003}}, {100003})},
                        Seconds(10), Cache(folder / "cache"))
      .at(0);
}

std::vector<std::uint32_t> params_with(const std::string& top, const std::string& body) {
  const TilerResult result = planned_with(top, body);
  CAPTURE(top, body, to_text(result.diagnostics));
  REQUIRE(result.diagnostics.empty());
  const auto& params = result.plan->stamps.at(0).phases.back().kernel.params;
  return {params.begin(), params.end()};
}

/// A call of the schedule, with `prefix` before the library's names.
std::string schedule_call(const std::string& prefix = "") {
  return sformat("{0}schedule_pointwise(operator, tiling, 'k.cpp', [{0}Stage('f', inputs=[0])])", prefix);
}

const std::string kPlainImport = "from oplib.pointwise import Stage, schedule_pointwise";

TEST_CASE("a tiler's names and the library's leave each other alone", "[bundle]") {
  const auto expected = params_with(kPlainImport, schedule_call());
  const std::string own = "LANES = 7\ndef cover(): pass\nmin = eval = math = None\n";
  for (const std::string& top : {own + kPlainImport, kPlainImport + '\n' + own})
    CHECK(params_with(top, "assert LANES == 7; " + schedule_call()) == expected);
}

TEST_CASE("every form of import reaches the library", "[bundle]") {
  const auto expected = params_with(kPlainImport, schedule_call());
  for (const auto& [top, body] : std::vector<std::pair<std::string, std::string>>{
           {"from oplib.pointwise import (\n  Stage as my_Stage,  # (mine)\n"
            "  schedule_pointwise as my_schedule_pointwise)",
            schedule_call("my_")},
           {"from oplib.pointwise import *", schedule_call()},
           {"import oplib.pointwise as p", schedule_call("p.")},
           {"import math, oplib.pointwise", schedule_call("oplib.pointwise.")},
           {"from oplib import (\n  cores,\n  pointwise as p,\n)", schedule_call("p.")},
           {"'''A tiler.'''\nfrom __future__ import annotations", kPlainImport + "; " + schedule_call()}})
    CHECK(params_with(top, body) == expected);
}

TEST_CASE("an error in a bundled tiler is shown at its own line", "[bundle]") {
  CHECK(planned_with(kPlainImport, "1 / 0").diagnostics.at(0).where == "tiler.py:4");
  CHECK(planned_with(kPlainImport, "schedule_pointwise(operator, tiling, 'k.cpp', [Stage('f')])")
            .diagnostics.at(0)
            .where.starts_with("oplib/pointwise.py:"));
  for (const char* wrong : {"\nfrom oplib.cores import LINES", "\nfrom oplib.corse import LANES"}) {
    const Diagnostic error = planned_with(kPlainImport + wrong, "pass").diagnostics.at(0);
    CHECK(error.where == "tiler.py:2");
    CHECK(error.fix == "import a module and a name that the operator library has");
  }
}

TEST_CASE("all modules of the library load from one bundle", "[bundle]") {
  std::string imports;
  for (const fs::path& file : fs::directory_iterator(installation::share("oplib/oplib"))) {
    if (file.extension() == ".py") imports += sformat("import oplib.{}\n", file.stem().string());
  }
  CHECK_FALSE(params_with(imports, schedule_call("oplib.pointwise.")).empty());
}

TEST_CASE("a shipped tiler bundles to itself", "[bundle]") {
  const TempFolder folder;
  write_file(folder / "tiler.py", kPlainImport);
  const std::string shipped = bundle_tiler(folder.path(), "tiler.py").text;
  write_file(folder / "tiler.py", shipped);
  CHECK(bundle_tiler(folder.path(), "tiler.py").text == shipped);
}

}  // namespace
}  // namespace opsmith::aie
