#include "cli/common_options.h"

#include <iostream>

#include "aie/target/aie_target.h"
#include "aie/target/run/simulate.h"
#include "ascend/target/ascend_target.h"
#include "base/escapes.h"
#include "base/text.h"
#include "cli/cann_options.h"
#include "cli/runner_options.h"

namespace opsmith::cli {
namespace {

/// Six stamps of four by four cores.
constexpr int kMostColumns = 24;
constexpr int kRows = 4;

using Choices = std::map<std::string, int>;

const Choices kRoundingModes{{"floor", 0},           {"ceil", 1},           {"symmetric_floor", 2},
                             {"symmetric_ceil", 3},  {"negative_inf", 8},   {"positive_inf", 9},
                             {"symmetric_zero", 10}, {"symmetric_inf", 11}, {"conv_even", 12},
                             {"conv_odd", 13}};
const Choices kSaturationModes{{"none", 0}, {"saturate", 1}, {"symmetric", 3}};

/// 0 if the option is not given.
int chosen(const Arguments& arguments, const std::string& option, const Choices& choices) {
  const std::optional<std::string> choice = arguments.text(option);
  if (!choice) return 0;
  if (choices.contains(*choice)) return choices.at(*choice);
  std::vector<std::string> names;
  for (const auto& entry : choices) names.push_back(entry.first);
  throw usage_error(sformat("--{} cannot be {}", option, quote(*choice)),
                    sformat("choose from: {}", join(names)));
}

const Target* chosen_target(const Arguments& arguments,
                            const std::vector<std::shared_ptr<const Target>>& targets) {
  if (!arguments.has("target")) return nullptr;
  Choices places;
  for (int place = 0; place < std::ssize(targets); ++place) places[targets[place]->facts.name] = place;
  return targets[chosen(arguments, "target", places)].get();
}

std::pair<int, int> parse_core(const std::string& text) {
  for (int col = 0; col < kMostColumns; ++col) {
    for (int row = 0; row < kRows; ++row) {
      if (text == sformat("{},{}", col, row)) return {col, row};
    }
  }
  throw usage_error(sformat("{} is not a core", quote(text)),
                    sformat("write COLUMN,ROW, from 0,0 to {},{}", kMostColumns - 1, kRows - 1));
}

SimSettings sim_settings(const Arguments& arguments) {
  arguments.allow_one_of({"memcheck", "no-memcheck"});
  arguments.allow_one_of({"memcheck", "debug"});
  SimSettings settings{.threads = static_cast<int>(arguments.number("threads").value_or(0)),
                       .debug = arguments.has("debug")};
  if (arguments.has("memcheck") || arguments.has("no-memcheck"))
    settings.memcheck = arguments.has("memcheck");
  if (const auto seconds = arguments.number("time-limit")) settings.time_limit = Seconds(*seconds);
  if (settings.time_limit.count() == 0)
    throw usage_error("--time-limit cannot be 0", "give a number of seconds");
  if (const auto core = arguments.text("print-core")) settings.print_core = parse_core(*core);
  settings.rounding = chosen(arguments, "rounding", kRoundingModes);
  settings.saturation = chosen(arguments, "saturation", kSaturationModes);
  for (const std::string& word : arguments.all("dump")) {
    for (const std::string& name : split(word, ',')) settings.dump.push_back(name);
  }

  return settings;
}

}  // namespace

std::vector<Option> general_options() {
  return {{"workspace,C", "DIR", "the folder that holds ops/, models/ and build/ (default: this one)"},
          {"vitisai-config", "FILE", "the vendor's config (default: the model's own, or ve2 with one stamp)"},
          {"dim", "NAME=VALUE...", "fix a dimension of the model"},
          {"fix", "NAME=VALUE...", "bind an input of the model to a constant"},
          {"reference", "FILE...",
           "an ONNX graph that says what a node computes, where ONNX Runtime does not know it"},
          {"model-name", "NAME", "the model's folder under models/ (default: its file's name)"},
          {"runner", "sim|x86sim|board", "what runs the operators (default: sim)"},
          {"target", "aie|ascend", "whose NPU (default: the operator's first target; aie for a new one)"},
          {"json", "", "print one JSON object, with `ok` and `diagnostics`"},
          {"help,h", "", "print this"}};
}

Option force_option() {
  return {"force", "", "replace files that opsmith cannot show to be its own, but never an input"};
}

std::vector<Option> simulator_options() {
  return std::vector<Option>{
             {"memcheck", "", "check all for unwritten memory, overruns, stack use and undefined behaviour"},
             {"no-memcheck", "", "check none"},
             {"time-limit", "SECONDS", "for one kernel call, and for a tiler on one shape (default: 10)"},
             {"threads", "N", "host threads (default: all cores); results do not depend on it"},
             {"rounding", "MODE", "the mode in which cores start (default: floor)"},
             {"saturation", "MODE", "the mode in which cores start (default: none)"},
             {"print-core", "COL,ROW", "show prints and L1 dumps of this core only"},
             {"dump", "BUFFER...", "write these buffers, or `all`, to build/dump/ whenever they are full"},
             {"debug", "", "build kernels for gdb, and leave the run in build/debug/"}} +
         runner_options();
}

std::vector<Option> tolerance_options() {
  return {{"strict", "", "judge with an eps of 1e-7, Ascend's rule"},
          {"rtol", "X", "judge by AMD's rule, with this relative tolerance"},
          {"atol", "X", "judge by AMD's rule, with this absolute tolerance"}};
}

reference::Tolerance tolerance_of(const Arguments& arguments) {
  arguments.allow_one_of({"strict", "rtol"});
  arguments.allow_one_of({"strict", "atol"});
  return {
      .rtol = arguments.number("rtol"), .atol = arguments.number("atol"), .strict = arguments.has("strict")};
}

Context make_context(const Arguments& arguments) {
  const auto runner =
      static_cast<report::Runner>(chosen(arguments, "runner", {{"sim", 0}, {"x86sim", 1}, {"board", 2}}));
  const project::Workspace workspace(arguments.text("workspace").value_or("."));
  const std::vector<std::shared_ptr<const Target>> targets{
      std::make_shared<aie::AieTarget>(), std::make_shared<ascend::AscendTarget>(cann_options_of(arguments))};
  const std::vector<std::string> references = arguments.all("reference");
  Context context{.workspace = workspace,
                  .vitis_config = arguments.text("vitisai-config"),
                  .dims = graph::parse_dims(arguments.all("dim")),
                  .fixed = graph::parse_fixed_values(arguments.all("fix")),
                  .references = {references.begin(), references.end()},
                  .model_name = arguments.text("model-name").value_or(""),
                  .support = arguments.text("support"),
                  .targets = targets,
                  .target = chosen_target(arguments, targets),
                  .sim = sim_settings(arguments),
                  .runner = runner_settings(arguments, runner),
                  .force = arguments.has("force"),
                  .progress = [](const std::string& step) { std::cerr << for_terminal(step, "") + '\n'; }};
  std::vector<fs::path> inputs = context.references;
  for (const char* name : {"model", "input-dir", "vitisai-config", "RELEASE"})
    inputs.emplace_back(arguments.text(name).value_or(""));
  aie::require_room_to_debug(context, inputs);
  return context;
}

}  // namespace opsmith::cli
