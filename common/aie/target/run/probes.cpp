#include "aie/target/aie_target.h"

#include "aie/build/compiler.h"
#include "aie/target/run/vitis_job.h"
#include "aie/vitis/log.h"
#include "base/installation.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

std::string try_host_compiler(const Context& context) {
  const TempFolder work = context.cache().scratch();
  write_file(work / "trial.cpp", "#include <cstdint>\nstd::int32_t trial() { return 0; }\n");
  const ProcessResult result =
      run_compiler(work.path(), {compile_flags({}), {"trial.cpp", "-o", "trial.so"}, link_flags()});
  if (result.succeeded()) {
    const std::string version = run_compiler(work.path(), {{"--version"}}).output;
    return version.substr(0, version.find('\n'));
  }
  throw InputError({.rule = "IO003",
                    .where = display_path(installation::tool("g++")),
                    .what = "it cannot compile a kernel: " + trim(result.output),
                    .fix = "install opsmith again"});
}

std::string try_vitis(const Context& context) {
  return vitis::find_toolchain(vitis_environment(context), context.cache()).versions;
}

std::string try_board(const Context& context) {
  const board::Session session = board_session(context);
  if (context.runner.dry_run) throw DryRun(session.describe(vitis::board_command("probe-runtime")));
  const std::string system = session.greet();
  const TempFolder work = context.cache().scratch();
  const std::string log = session
                              .run({.files = {{vitis::kDriverFile, installation::share(vitis::kDriverFile)}},
                                    .command = vitis::board_command("probe-runtime")},
                                   work.path())
                              .log;
  if (const std::optional<std::string> failure = vitis::driver_failure(log)) {
    throw InputError({.rule = "VAI001",
                      .where = context.runner.board.host,
                      .what = "the board answers, but lacks AMD's runtime: " + *failure,
                      .fix = "boot AMD's image, whose python3 has numpy and its ONNX Runtime"});
  }
  return sformat("{}; {}", system, vitis::driver_said(log, "versions: ").value_or(""));
}

}  // namespace

std::vector<Probe> AieTarget::probes(const Context& context) const {
  const RunnerSettings& runner = context.runner;
  return {{"host compiler", "everything", true, try_host_compiler},
          {"Vitis AI", "x86sim, board", !runner.vitis_env.empty() || runner.kind != report::Runner::Sim,
           try_vitis},
          {"board", "board", !runner.board.host.empty() || runner.kind == report::Runner::Board, try_board}};
}

}  // namespace opsmith::aie
