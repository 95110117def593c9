#include <fstream>

#include "aie/build/source_lines.h"
#include "aie/vitis/cpu_reasons.h"
#include "aie/vitis/evidence.h"
#include "aie/vitis/timers.h"
#include "fuzz/targets.h"

namespace opsmith::fuzz {
namespace {

/// A folder in which every file that we read from the vendor's tools is a link to "input".
TempFolder vendors_folder() {
  TempFolder folder;
  fs::create_directory(folder / "vaiml_par_0");
  for (const char* name :
       {"AIECompiler.log", "final-vaiml-pass-summary.txt", "wall_us.json", "record_timer_ts.json",
        "vaiml_par_0/aie_record_timer.json", "vaiml_par_0/layer_name_map.json"})
    fs::create_symlink(folder / "input", folder / name);
  return folder;
}

}  // namespace

/// The input stands for all that a compiler or a board writes.
void log(std::string_view input) {
  const std::vector<std::string> types{"lab.gelu"};
  require_explained(aie::vitis::judge_compile_log(input, types, "log"));
  require_explained(aie::vitis::judge_run_log(input, /*on_x86sim=*/true, "log"));
  require_explained({aie::compile_error(input, "kernel.cpp")});

  static const TempFolder folder = vendors_folder();
  std::ofstream(folder / "input", std::ios::binary) << input;
  is_accepted([] { return aie::vitis::read_cpu_reasons(folder / "input"); });
  is_accepted([&] { require_explained(aie::vitis::judge_cache(folder.path(), types, "log")); });
  is_accepted([] { return aie::vitis::layer_cycles(folder.path(), folder.path()); });
  is_accepted([] { return aie::vitis::wall_microseconds(folder.path()); });
}

}  // namespace opsmith::fuzz
