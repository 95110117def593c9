#include "aie/target/run/probes.h"

#include "aie/build/compiler.h"
#include "aie/vitis/log.h"
#include "ascend/package/cann_build.h"
#include "base/installation.h"
#include "base/text.h"
#include "aie/target/run/vitis_job.h"

namespace opsmith::flow {
namespace {

std::string try_host_compiler(const Context& context) {
  const TempFolder work = context.cache().scratch();
  write_file(work / "trial.cpp", "#include <cstdint>\nstd::int32_t trial() { return 0; }\n");
  const ProcessResult result = aie::run_compiler(
      work.path(), {aie::compile_flags({}), {"trial.cpp", "-o", "trial.so"}, aie::link_flags()});
  if (result.succeeded()) {
    const std::string version = aie::run_compiler(work.path(), {{"--version"}}).output;
    return version.substr(0, version.find('\n'));
  }
  throw InputError({.rule = "IO003",
                    .where = display_path(installation::tool("g++")),
                    .what = "it cannot compile a kernel: " + trim(result.output),
                    .fix = "install opsmith again"});
}

std::string try_vitis(const Context& context) {
  return aie::vitis::find_toolchain(vitis_environment(context), context.cache()).versions;
}

std::string try_board(const Context& context) {
  const board::Session session = board_session(context);
  if (context.runner.dry_run) throw DryRun(session.describe(aie::vitis::board_command("probe-runtime")));
  const std::string system = session.greet();
  const TempFolder work = context.cache().scratch();
  const std::string log =
      session
          .run({.files = {{aie::vitis::kDriverFile, installation::share(aie::vitis::kDriverFile)}},
                .command = aie::vitis::board_command("probe-runtime")},
               work.path())
          .log;
  if (const std::optional<std::string> failure = aie::vitis::driver_failure(log)) {
    throw InputError({.rule = "VAI001",
                      .where = context.runner.board.host,
                      .what = "the board answers, but lacks AMD's runtime: " + *failure,
                      .fix = "boot AMD's image, whose python3 has numpy and its ONNX Runtime"});
  }
  return sformat("{}; {}", system, aie::vitis::driver_said(log, "versions: ").value_or(""));
}

std::string try_cann(const Context& /*context*/) {
  const ascend::Toolkit toolkit = ascend::find_toolkit();
  return sformat("{}; {}", toolkit.home.string(), toolkit.cmake);
}

}  // namespace

report::Doctor doctor(const Context& context) {
  report::Doctor result;
  const auto examine = [&](const char* name, const char* needed_for, bool is_expected, auto attempt) {
    report::Part& part = result.parts.emplace_back(name, needed_for);
    try {
      part.detail = attempt(context);
      part.present = true;
    } catch (const Error& error) {
      Diagnostic finding = error.diagnostics().front();
      finding.severity = is_expected ? Severity::Error : Severity::Note;
      part.detail = finding.what;
      result.diagnostics.push_back(finding);
    }
  };
  const RunnerSettings& runner = context.runner;
  examine("host compiler", "everything", true, try_host_compiler);
  examine("Vitis AI", "x86sim, board", !runner.vitis_env.empty() || runner.kind != report::Runner::Sim,
          try_vitis);
  examine("board", "board", !runner.board.host.empty() || runner.kind == report::Runner::Board, try_board);
  examine("CANN", "Ascend packages", ascend::is_cann_named(), try_cann);
  return result;
}

}  // namespace opsmith::flow
