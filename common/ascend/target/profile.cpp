#include "ascend/target/ascend_target.h"

#include <algorithm>
#include <cmath>

#include "ascend/cost/estimate.h"
#include "ascend/cost/figures.h"
#include "ascend/package/op_statistic.h"
#include "ascend/package/torch_baseline.h"
#include "ascend/target/operator.h"
#include "base/json.h"
#include "base/text.h"
#include "target/own_output.h"
#include "target/targets.h"
#include "templates/render.h"

namespace opsmith::ascend {
namespace {

constexpr int kWarmUpSteps = 5;
constexpr int kActiveSteps = 5;

/// Also the name of the case's folder among a device's measurements.
std::string device_case_name(const report::CaseProfile& profiled) {
  return sformat("{}_{}", to_identifier(profiled.name), name_of(profiled.dtype.value()));
}

/// The script draws other values from the same range.
nlohmann::json device_input(const std::string& name, const Tensor& tensor) {
  std::vector<double> values = to_doubles(tensor);
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) values = {0};
  const auto [low, high] = std::ranges::minmax(values);
  return {{"name", name},
          {"shape", tensor.type.shape},
          {"dtype", tensor.type.dtype},
          {"low", low},
          {"high", high}};
}

std::string device_case_line(const Operator& op, const report::CaseProfile& profiled, const Call& call) {
  nlohmann::json line{{"case", device_case_name(profiled)}, {"dtype", profiled.dtype.value()}};
  for (std::size_t input = 0; input < call.inputs.size(); ++input)
    line["inputs"].push_back(device_input(op.spec.inputs()[input], call.inputs[input]));
  return json_line(line);
}

/// Returns the cases as JSON lines.
std::string add_estimates(const Context& context, const Operator& op,
                          const std::vector<reference::Case>& cases, bool is_as_deployed,
                          report::Profile& profile) {
  const HostOperator loaded = load_host_operator(context, op);
  std::vector<DType> dtypes = float_choices(op.spec, loaded.definition);
  // The first is float16, in which ATC runs a model.
  if (is_as_deployed) dtypes.resize(1);
  std::string lines;
  for (const DType floats : dtypes) {
    context.progress(sformat("Counting the work of {} in {}", op.name, name_of(floats)));
    std::vector<Call> calls;
    for (const reference::Case& test : cases)
      calls.push_back(call_of(op, reference::make_inputs(op.spec, test, floats), floats));
    const std::vector<CallResult> runs = run_calls(context, loaded, calls);
    for (std::size_t index = 0; index < cases.size(); ++index) {
      if (!runs[index].outputs) throw CheckError(runs[index].diagnostics);
      report::CaseProfile& profiled = profile.cases.emplace_back(estimate_call(calls[index], runs[index]));
      profiled.name = cases[index].name;
      profiled.input_shapes = cases[index].shapes;
      profiled.dtype = floats;
      lines += device_case_line(op, profiled, calls[index]);
    }
  }
  return lines;
}

std::string device_script(const Operator& op, report::Profile& profile) {
  TorchBaseline baseline{"the baseline that was written by hand",
                         {R"(raise NotImplementedError("write the baseline here"))"}};
  try {
    baseline = torch_baseline(op.spec);
  } catch (const InputError& error) {
    profile.diagnostics.push_back({.rule = "PRF003",
                                   .severity = Severity::Warning,
                                   .where = display_path(profile.device_folder / "profile_npu.py"),
                                   .what = error.diagnostics().front().what,
                                   .fix = "fill in `baseline` in your copy of the script"});
  }
  profile.baseline = baseline.description;
  return render("ascend/profile_npu.py", {{"name", op.name},
                                          {"baseline", baseline.description},
                                          {"statements", baseline.statements},
                                          {"warm_up", kWarmUpSteps},
                                          {"active", kActiveSteps}});
}

void add_measurements(const fs::path& folder, report::Profile& profile) {
  std::vector<std::string> missing;
  for (report::CaseProfile& profiled : profile.cases) {
    const std::string name = device_case_name(profiled);
    const std::optional<double> custom = profiled_total_us(folder / name / "custom");
    const std::optional<double> baseline = profiled_total_us(folder / name / "baseline");
    if (custom && baseline) {
      profiled.measured_us = *custom / kActiveSteps;
      profiled.baseline_us = *baseline / kActiveSteps;
    } else {
      missing.push_back(name);
    }
  }
  if (missing.empty()) return;
  Diagnostic gap{.rule = "PRF002",
                 .where = display_path(folder),
                 .what = sformat("{} of {} lack an op_statistic.csv below custom/ or baseline/; one is {}",
                                 missing.size(), counted(profile.cases.size(), "case"), missing.front()),
                 .fix = "give the whole folder that profile_npu.py wrote for these cases"};
  if (missing.size() == profile.cases.size()) throw InputError(gap);
  gap.severity = Severity::Warning;
  profile.diagnostics.push_back(gap);
}

}  // namespace

report::Profile AscendTarget::estimate(const Context& context, const Operator& op,
                                       const std::vector<reference::Case>& cases,
                                       const ProfileOptions& options) const {
  report::Profile profile;
  profile.assumptions = cost_assumptions();
  if (options.is_as_deployed) {
    add_estimates(context, op, cases, /*is_as_deployed=*/true, profile);
    return profile;
  }
  profile.device_folder = report_folder(context, op) / "device";
  // Users put baselines of their own into the script. Once they have measured, they need no new one.
  const std::vector<std::string> device_files =
      options.measured ? std::vector<std::string>{}
                       : std::vector<std::string>{"cases.jsonl", "profile_npu.py"};
  for (const std::string& name : device_files) require_own_output(context, {profile.device_folder / name});

  const std::string lines = add_estimates(context, op, cases, /*is_as_deployed=*/false, profile);
  const std::string script = device_script(op, profile);
  if (options.measured) add_measurements(*options.measured, profile);

  const FileLock lock = lock_operator(context, op.name);
  const TempFolder staging(profile.device_folder);
  write_files(staging.path(), {{"cases.jsonl", lines}, {"profile_npu.py", script}});
  for (const std::string& name : device_files)
    publish_file(context, {profile.device_folder / name}, staging / name);
  return profile;
}

}  // namespace opsmith::ascend
