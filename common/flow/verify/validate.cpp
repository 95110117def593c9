#include "flow/verify/validate.h"

#include <algorithm>

#include "aie/build/compiler.h"
#include "aie/plan/plan_json.h"
#include "base/hash.h"
#include "base/installation.h"
#include "base/json.h"
#include "base/text.h"
#include "target/target.h"
#include "flow/verify/chosen_cases.h"
#include "aie/target/cases.h"
#include "target/stages.h"
#include "graph/analysis/shapes.h"
#include "report/junit.h"

namespace opsmith::flow {
namespace {

/// None if the user is after something that only a real run gives: dumps, a job to debug, the word of
/// another runner.
std::optional<std::string> result_key(const Context& context, const Operator& op,
                                      const report::Validation& blank, const aie::Device& device,
                                      const std::vector<Activations>& activations,
                                      const ValidateOptions& options) {
  if (context.runner.kind != report::Runner::Sim) return std::nullopt;
  if (options.force || context.sim.debug || !context.sim.options.dump.empty()) return std::nullopt;
  const nlohmann::json settings{blank,
                                device,
                                context.sim.options,
                                options.cases,
                                display_path(op.folder),
                                context.sim.memcheck ? sformat("{}", *context.sim.memcheck) : ""};
  const std::string common =
      json_line(settings) + installation::build_id() + aie::toolchain_key({device.architecture});
  std::vector<std::string_view> parts{common};
  const FileSet sources = sources_of(op);
  for (const auto& [name, text] : sources) parts.insert(parts.end(), {name, text});
  std::vector<std::string> labels;
  for (const Activations& real : activations) {
    for (const Tensor& input : real.inputs) {
      labels.push_back(real.name + to_text(input.type));
      parts.emplace_back(reinterpret_cast<const char*>(input.bytes.data()), input.bytes.size());
    }
  }
  return fingerprint({fingerprint(parts), join(labels)});
}

/// A generated tiler takes only bfloat16, and could not say that the config is the cause.
void require_conversion(const Context& context, const Operator& op, const aie::Device& device) {
  if (device.converts_to_bf16 || !op.config.generated.contains(op.name + "_tiling.py")) return;
  if (graph::value_info(op.spec, op.spec.inputs().front()).dtype != DType::Float32) return;
  throw InputError(
      {.rule = "CFG006",
       .where = display_path(context.vitis_config.value_or("vitisai_config.json")),
       .what = sformat(
           "\"enable_f32_to_bf16_conversion\" is false, and {} computes its float32 tensors in bfloat16",
           op.name),
       .fix = "set it to true, or remove it"});
}

}  // namespace

report::Validation validate(const Context& context, const Operator& op, const aie::Device& device,
                            const ValidateOptions& options) {
  require_conversion(context, op, device);
  const project::CaseFile file = load_cases(op);
  std::vector<Activations> activations = wanted_activations(context, op, file, options);
  report::Validation validation{
      .name = op.name, .device = describe(device), .tolerance = chosen_tolerance(file, options)};

  const std::optional<std::string> key = result_key(context, op, validation, device, activations, options);
  if (const auto stored = key ? context.cache().find("validations", *key) : std::nullopt) {
    validation = nlohmann::json::from_cbor(read_file(*stored / "result.cbor"));
    validation.reused = true;
    return validation;
  }

  const std::vector<TestCase> cases =
      chosen_cases(op, file, std::move(activations), options, op.config.dtypes.front());
  run_cases(context, op, device, cases, validation);
  if (key && validation.ok() && !validation.printed) {
    std::string bytes;
    nlohmann::json::to_cbor(validation, bytes);
    context.cache().get("validations", *key,
                        [&](const fs::path& entry) { write_file(entry / "result.cbor", bytes); });
  }
  return validation;
}

report::Validation validate_and_report(const Context& context, const std::string& name,
                                       const ValidateOptions& options) {
  const Operator op = load_operator(context, name);
  const StageRun build(context, op, Stage::Build);
  const StageRun precision(context, op, Stage::Precision);
  const report::Validation validation = backend_of(context, op).validate(context, op, options);
  report::Document document = to_document(validation);
  if (!validation.diagnostics.empty())
    document.emplace_back(report::Verbatim{to_text(validation.diagnostics)});
  const FileLock lock = lock_operator(context, name);
  write_files(report_folder(context, op), {{"precision.md", to_markdown(document)},
                                           {"precision.json", json_text(nlohmann::json(validation))},
                                           {"precision.xml", to_junit(validation)}});

  // Some of the cases can show that an operator is wrong, but only all that it is right. Another gate than
  // its own shows neither.
  const bool is_whole = options.cases.empty();
  if (is_whole && !validation.cases.empty() && std::ranges::all_of(validation.cases, report::is_judged))
    build.finish(true);
  if (options.tolerance == reference::Tolerance{} && (is_whole || !validation.ok()))
    precision.finish(validation.ok());
  return validation;
}

}  // namespace opsmith::flow
