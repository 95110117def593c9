#include <algorithm>

#include "ascend/emit/names.h"
#include "ascend/target/ascend_target.h"
#include "ascend/target/atc_precision.h"
#include "ascend/target/model_run.h"
#include "ascend/target/operator.h"
#include "ascend/target/projects.h"
#include "base/installation.h"
#include "base/json.h"
#include "base/text.h"
#include "graph/io/io.h"
#include "graph/run.h"
#include "graph/surgery/retype.h"
#include "runtime/worker.h"
#include "scan/estimate.h"
#include "target/placement.h"
#include "target/targets.h"

namespace opsmith::ascend {
namespace {

/// What may keep CANN's converter from taking the model.
Diagnostics converter_warnings(const graph::Model& shipped, const OpenModel& opened,
                               const CannOptions& cann) {
  Diagnostics warnings;
  const auto warn = [&](const std::string& what, const std::string& fix) {
    warnings.push_back({"REL008", Severity::Warning, opened.model.origin(), what, fix});
  };
  if (shipped.opset() < kFirstPluginOpset || shipped.opset() > kLastPluginOpset) {
    warn(sformat("the model has opset {}, and ATC is documented for {} to {}", shipped.opset(),
                 kFirstPluginOpset, kLastPluginOpset),
         "the plugins name this opset too; if your CANN refuses it, export the model with a documented one");
  }
  const auto foreign =
      std::ranges::find_if(shipped.nodes(), [](const graph::Node& node) { return !node.domain.empty(); });
  if (foreign != shipped.nodes().end()) {
    warn(sformat("{} is in the domain {}, and CANN's parser takes only one", graph::describe(*foreign),
                 quote(foreign->domain)),
         "export the model with ONNX's own operators only");
  }
  if (cann.compute_unit == "ascend910_93") {
    warn("CANN's documentation rules out custom operators in ONNX models on A3 chips",
         "call them through PyTorch or aclnn there, or convert model.onnx for ascend910b");
  }
  if (cann.type != "RUN")
    warn(sformat("a {} library deploys no ONNX plugin", cann.type),
         "to convert model.onnx, build the project as RUN");
  return warnings;
}

/// model.onnx, cann/ and torch/.
class CannDeployment final : public Deployment {
 public:
  CannDeployment(const Context& context, const OpenModel& opened, std::span<const StitchStep> steps,
                 const CannOptions& cann)
      : context_(context), opened_(opened), steps_(steps), cann_(cann) {}

  void write(const fs::path& folder, report::Release& result) override {
    model_file_ = folder / "model.onnx";
    std::vector<Operator> operators;
    for (const StitchStep& step : steps_) {
      operators.push_back(step.op);
      hosted_.emplace(op_type_of(step.op.name), load_host_operator(context_, step.op));
    }
    const std::vector<graph::NodeIndex> kept = nodes_to_keep_wide(opened_.model, steps_);
    const graph::Model shipped = shipping_form(graph::with_own_names(stitched_, kept), hosted_);
    deployed_ = atc_form(stitched_, steps_, hosted_, kept);
    result.deployed_dtype = DType::Float16;
    place(result);
    const Projects projects =
        operators.empty() ? Projects{} : make_projects(context_, operators, cann_, shipped.opset());
    merge_into(result.diagnostics, projects.diagnostics);
    merge_into(result.diagnostics, converter_warnings(shipped, opened_, cann_));
    result.contents = projects.summary;
    result.contents.emplace_back(
        "model.onnx is the stitched model, for CANN's converter once the package is installed.");
    graph::save_model(shipped, model_file_);
    write_files(folder, projects.files);
    if (kept.empty()) return;
    std::string names;
    for (const graph::NodeIndex node : kept) names += shipped.nodes()[node].name + "\n";
    write_file(folder / kKeepDtypeFile, names);
    result.contents.push_back(
        sformat("Give ATC --precision_mode=force_fp16 --keep_dtype={}: it lists {} whose values float16 "
                "cannot hold, and the accuracy as deployed depends on it.",
                kKeepDtypeFile, counted(kept.size(), "node")));
  }

  [[nodiscard]] ModelResult run(const TensorMap& inputs,
                                const std::vector<std::string>& taps) const override {
    return run_on_host_model(context_, graph::load_model(model_file_), hosted_, inputs, {.taps = taps});
  }

  [[nodiscard]] ModelResult run_as_deployed(const TensorMap& inputs,
                                            const std::vector<std::string>& taps) const override {
    return run_on_host_model(context_, deployed_.value().model, hosted_, inputs,
                             {.taps = taps, .halved = deployed_.value().halved});
  }

  [[nodiscard]] TensorMap evaluate(const graph::Model& model, const TensorMap& inputs,
                                   const std::vector<std::string>& taps) const override {
    const auto is_hosted = [&](const graph::Node& node) {
      return hosted_.contains(node.op_type) && !node.domain.empty();
    };
    if (std::ranges::none_of(model.nodes(), is_hosted)) return graph::run(model, inputs, {}, taps);
    ModelResult result = run_on_host_model(context_, model, hosted_, inputs, {.taps = taps});
    if (!result.tensors) throw CheckError(result.diagnostics);
    return std::move(*result.tensors);
  }

  [[nodiscard]] std::optional<TensorMap> evaluate_in_child(const graph::Model& original,
                                                           const TensorMap& inputs) const override {
    const TempFolder work = context_.cache().scratch();
    runtime::Job job{.library = installation::library(runtime::kLibraryName), .catalog = work / "lib"};
    runtime::write_catalog(job.catalog, {});
    graph::save_model(original, work / "model.onnx");
    job.runs.push_back({work / "model.onnx", inputs});
    return runtime::run_job(job, work.path()).front().outputs;
  }

  void add_estimates(report::Release& result) const override {
    if (!steps_.empty()) context_.progress("Estimating the operators' times");
    std::map<graph::NodeIndex, double> custom_us;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const StitchStep& step = steps_[index];
      report::ReleasedOperator& released = result.operators[index];
      std::vector<std::vector<Shape>> shapes;
      for (const graph::Match& match : step.matches) shapes.push_back(input_shapes_of(match));
      released.estimates = target_of(context_)
                               .estimate(without_progress(context_), step.op, cases_at(step.op, shapes),
                                         {.is_as_deployed = true})
                               .cases;
      for (std::size_t number = 0; number < step.matches.size(); ++number) {
        report::ReleasedInstance& instance = released.instances[number];
        instance.estimate_us =
            std::ranges::find(released.estimates, shapes[number], &report::CaseProfile::input_shapes)
                ->estimate_us;
        for (const graph::NodeIndex node : step.matches[number].nodes)
          instance.nodes_us += scan::built_in_us(step.before, node, rates_);
        custom_us[stitched_.producer(step.matches[number].outputs.front()).value()] = instance.estimate_us;
      }
    }
    result.estimate = {estimate_before_, scan::estimate(stitched_, scan_, rates_, custom_us)};
  }

  void add_to_manifest(nlohmann::json& manifest) const override {
    manifest["target"] = "ascend";
    manifest["cann"] = {
        {"type", cann_.type}, {"vendor_name", cann_.vendor_name}, {"compute_unit", cann_.compute_unit}};
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      nlohmann::json& entry = manifest["operators"][index];
      const std::string op_type = op_type_of(steps_[index].op.name);
      entry["op_type"] = op_type;
      for (const auto& file : hosted_.at(op_type).sources) entry["sources"].push_back(file.first);
    }
  }

 private:
  void place(report::Release& result) {
    scan::Options options = scan_options(context_, opened_);
    options.wants_fusions = false;
    const scan::Scan before = scan::scan(opened_.original, options);
    for (const StitchStep& step : steps_)
      options.custom_types.push_back(step.op.config.domain + "." + op_type_of(step.op.name));
    scan_ = scan::scan(stitched_, options);
    rates_ = options.rates;
    estimate_before_ = before.is_too_new
                           ? scan::estimate(opened_.model, scan::scan(opened_.model, options), rates_)
                           : scan::estimate(opened_.original, before, rates_);
    result.placement_before = placement_of(opened_.original, before, {});
    result.placement = placement_of(stitched_, scan_, {});
  }

  const Context& context_;
  const OpenModel& opened_;
  std::span<const StitchStep> steps_;
  const CannOptions& cann_;
  const graph::Model& stitched_ = steps_.empty() ? opened_.model : steps_.back().after;
  HostOperators hosted_;
  /// Of the release.
  scan::Scan scan_;
  scan::Rates rates_;
  scan::Estimate estimate_before_;
  fs::path model_file_;
  std::optional<AtcForm> deployed_;
};

}  // namespace

std::unique_ptr<Deployment> AscendTarget::deployment(const Context& context, const OpenModel& opened,
                                                     std::span<const StitchStep> steps) const {
  return std::make_unique<CannDeployment>(context, opened, steps, cann);
}

}  // namespace opsmith::ascend
