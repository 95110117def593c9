#include "aie/vitis/evidence.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "aie/vitis/log.h"
#include "base/text.h"

namespace opsmith::aie::vitis {
namespace {

constexpr std::size_t kMostLinesShown = 4;

/// The compile is complete by the time that the runtime misses the NPU, or XRT.
constexpr std::string_view kNoDevice = "ERROR during FlexMLHWRunner creation:  No such device";
constexpr std::string_view kNoXrt = "unsupported data type 1";

/// Words in a log, and what they mean.
struct Symptom {
  std::vector<std::string_view> words;
  Diagnostic meaning;
};

std::vector<Symptom> compile_symptoms() {
  return {
      {{"not finished Reshape", "Reshape sizes invalid", "RepeatToMatch shape mismatch"},
       {.rule = "VAI003",
        .what = "a tiling failed, whatever the compiler reported",
        .fix = "correct the tiler's reshape or repeat; if it is a generated one, try \"optimize_level\": 2"}},
      {{"custom op shape infer get shape and data_type failed"},
       {.rule = "VAI007",
        .what = "the compiler cannot infer a custom node's output type",
        .fix = "give the node the attributes `shape` and `data_type`, as `opsmith stitch` does"}},
      {{"is not a registered function/op"},
       {.rule = "VAI007",
        .what = "an operator of the model is not registered",
        .fix = "list it under custom_ops in vitisai_config.json, by the node's domain.op_type"}},
      {{"uses a different memory layout than its"},
       {.rule = "VAI006",
        .severity = Severity::Warning,
        .what = "the compiler inserted a transpose around a custom operator, which costs a pass over memory",
        .fix = "give the operator its neighbour's layout, or fuse the neighbour into it"}}};
}

std::vector<Symptom> run_symptoms() {
  return {{{"couldn't be executed on the AIE"},
           {.rule = "VAI004",
            .what = "a custom operator was left to the CPU, where it cannot run",
            .fix = "see why with `opsmith scan --compiler-log`"}},
          {{"Layered execution is supported only for designs that have a single run iteration"},
           {.rule = "VAI009",
            .what = "x86sim was made to run the design again, and then gives zeros",
            .fix = "run this model on a board"}},
          {{"Failed to load x86sim library", "HW context creation unsuccessful"},
           {.rule = "VAI009",
            .what = "the runtime could not load the compiled model",
            .fix = "compile it for this device, and without \"runner_type\" in the config"}}};
}

Diagnostic with_lines(Diagnostic diagnostic, std::vector<std::string> lines, const std::string& where) {
  lines.resize(std::min(lines.size(), kMostLinesShown));
  for (const std::string& line : lines) diagnostic.what += "\n    " + line;
  diagnostic.where = where;
  return diagnostic;
}

Diagnostics symptoms_in(std::string_view log, const std::vector<Symptom>& symptoms,
                        const std::string& where) {
  Diagnostics found;
  for (const Symptom& symptom : symptoms) {
    const std::vector<std::string> lines = lines_with(log, symptom.words);
    if (!lines.empty()) found.push_back(with_lines(symptom.meaning, lines, where));
  }
  return found;
}

struct Placement {
  std::set<std::string> on_npu;
  std::set<std::string> on_cpu;
};

/// From the compiler's statistics, which list the operators of each side under a heading.
Placement placement_in(std::string_view log) {
  constexpr std::string_view kCustom = "templatedGraph:";
  Placement placement;
  std::set<std::string>* side = nullptr;
  for (const std::string& line : log_lines(log)) {
    if (has_text(line, "Operation statistics for AIE partitions")) side = &placement.on_npu;
    if (has_text(line, "Operation statistics for CPU partitions")) side = &placement.on_cpu;
    if (side == nullptr || !has_text(line, kCustom)) continue;
    const std::string rest = line.substr(line.find(kCustom) + kCustom.size());
    side->emplace(rest.begin(), std::ranges::find_if(rest, [](unsigned char letter) {
                    return std::isalnum(letter) == 0 && letter != '_' && letter != '.';
                  }));
  }
  return placement;
}

Diagnostics misplaced(std::string_view log, const std::vector<std::string>& types, const std::string& where) {
  const Placement placement = placement_in(log);
  std::vector<std::string> lines;
  for (const std::string& type : types) {
    if (placement.on_cpu.contains(type)) {
      lines.push_back(type + " fell back to the CPU");
    } else if (!placement.on_npu.contains(type)) {
      lines.push_back(type + " is in none of the NPU's partitions");
    }
  }
  if (lines.empty()) return {};
  return {with_lines({.rule = "VAI004",
                      .what = "a custom operator is not on the NPU, and it can run nowhere else",
                      .fix = "see why with `opsmith scan --compiler-log`"},
                     lines, where)};
}

Diagnostics partial_offload(std::string_view log, const std::string& where) {
  if (has_text(log, "100.00% of operations will run on AIE")) return {};
  return {with_lines({.rule = "VAI005",
                      .severity = Severity::Warning,
                      .what = "the compiler does not put the whole model on the NPU",
                      .fix = "see why with `opsmith scan --compiler-log`"},
                     lines_with(log, {"of operations will run on AIE", "CpuBecause("}), where)};
}

std::vector<std::string> backend_errors(const fs::path& folder) {
  std::vector<std::string> errors;
  for (const char* name : {"AIECompiler.log", "aiecompiler-flexml.log"}) {
    for (const fs::path& file : find_below(folder, name)) {
      for (const std::string& line : lines_with(read_file(file), {"ERROR:"})) {
        if (line.starts_with("ERROR: [") || number_after(line, "ERROR:") > 0)
          errors.push_back(sformat("{}: {}", name, line));
      }
    }
  }
  return errors;
}

/// Only a partition with custom operators needs a generated tiling.
bool has_every_tiling(const fs::path& folder) {
  bool has_any = false;
  for (const fs::path& tiling : find_below(folder, "gen_tg_adf")) {
    const fs::path partition = folder / *tiling.lexically_relative(folder).begin();
    if (fs::is_empty(tiling) && fs::exists(partition / "custom_ops")) return false;
    has_any |= !fs::is_empty(tiling);
  }
  return has_any;
}

}  // namespace

Diagnostics judge_compile_log(std::string_view log, const std::vector<std::string>& types,
                              const std::string& where) {
  Diagnostics found = symptoms_in(log, compile_symptoms(), where);
  if (has_errors(found)) return found;
  const std::optional<std::string> failure = driver_failure(log);
  if (failure && failure->ends_with(kNoXrt)) {
    found.push_back({.rule = "VAI008",
                     .severity = Severity::Note,
                     .where = where,
                     .what = "the model is compiled, but this environment lacks XRT and cannot run it",
                     .fix = "source XRT's setup.sh in the script that --vitis-env names"});
  } else if (failure && !has_text(*failure, kNoDevice)) {
    return {
        {.rule = "VAI002", .where = where, .what = "the compiler failed: " + *failure, .fix = "see the log"}};
  }
  merge_into(found, misplaced(log, types, where));
  if (!has_errors(found)) merge_into(found, partial_offload(log, where));
  return found;
}

Diagnostics judge_cache(const fs::path& folder, const std::vector<std::string>& types,
                        const std::string& where) {
  if (const std::vector<std::string> errors = backend_errors(folder); !errors.empty()) {
    return {with_lines({.rule = "VAI002",
                        .what = "the compiler's back end failed",
                        .fix = "correct the kernel or the tiling that it names"},
                       errors, where)};
  }
  const fs::path summary = folder / "final-vaiml-pass-summary.txt";
  if (!fs::exists(summary)) {
    if (types.empty()) return {};
    return {{.rule = "VAI002",
             .where = where,
             .what = sformat("the compile did not finish: it left no {}", summary.filename().string()),
             .fix = "see the log"}};
  }
  const int fallen = number_after(read_file(summary), "compilation errors (fall back to CPU):").value_or(0);
  if (fallen > 0) {
    return {{.rule = "VAI004",
             .where = where,
             .what = sformat("{} failed to compile, and silently fell back to the CPU",
                             counted(fallen, "subgraph")),
             .fix = "look for the first error in the log"}};
  }
  if (types.empty() || has_every_tiling(folder)) return {};
  return {{.rule = "VAI003",
           .where = where,
           .what = "a tiling failed, whatever the compiler reported: gen_tg_adf/ is empty",
           .fix = "look for the tiler's error in the log"}};
}

Diagnostics judge_run_log(std::string_view log, bool on_x86sim, const std::string& where) {
  if (Diagnostics found = symptoms_in(log, run_symptoms(), where); !found.empty()) return found;
  if (const std::optional<std::string> failure = driver_failure(log)) {
    return {
        {.rule = "VAI009",
         .where = where,
         .what = "the run failed: " + *failure,
         .fix = failure->ends_with(kNoXrt) ? "install XRT there, and source its setup.sh" : "see the log"}};
  }
  for (const std::string& line : lines_with(log, {"[VAIML-CUSTOMOP] runner_type:"})) {
    if (has_text(line, "x86sim") == on_x86sim) continue;
    return {with_lines({.rule = "VAI009",
                        .what = "the runtime chose another runner than the one asked for",
                        .fix = "compile without \"runner_type\" in the config"},
                       {line}, where)};
  }
  return {};
}

}  // namespace opsmith::aie::vitis
