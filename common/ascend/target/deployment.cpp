#include <algorithm>

#include "ascend/emit/names.h"
#include "ascend/target/ascend_target.h"
#include "ascend/target/model_run.h"
#include "ascend/target/operator.h"
#include "ascend/target/projects.h"
#include "base/installation.h"
#include "base/json.h"
#include "base/text.h"
#include "graph/io/io.h"
#include "graph/run.h"
#include "runtime/worker.h"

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
    warn(sformat("the model has opset {}, and ONNX plugins are documented for {} to {}", shipped.opset(),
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
    const graph::Model shipped = shipping_form(steps_.back().after, hosted_);
    const Projects projects = make_projects(context_, operators, cann_, shipped.opset());
    merge_into(result.diagnostics, projects.diagnostics);
    merge_into(result.diagnostics, converter_warnings(shipped, opened_, cann_));
    result.contents = projects.summary;
    result.contents.emplace_back(
        "model.onnx is the stitched model, for CANN's converter once the package is installed.");
    graph::save_model(shipped, model_file_);
    write_files(folder, projects.files);
  }

  [[nodiscard]] ModelResult run(const TensorMap& inputs,
                                const std::vector<std::string>& taps) const override {
    TensorMap tapped;
    const auto keep = [&](const std::vector<std::string>& names, const std::vector<Tensor>& tensors) {
      for (std::size_t place = 0; place < names.size(); ++place) {
        if (std::ranges::count(taps, names[place]) > 0) tapped[names[place]] = tensors.at(place);
      }
    };
    const auto watch = [&](const graph::Node& node, const std::vector<Tensor>& operands,
                           const std::vector<Tensor>& results) {
      keep(node.inputs, operands);
      keep(node.outputs, results);
    };
    ModelResult result = run_on_host_model(context_, graph::load_model(model_file_), hosted_, inputs, watch);
    if (result.tensors) result.tensors->merge(tapped);
    return result;
  }

  [[nodiscard]] TensorMap evaluate(const graph::Model& model, const TensorMap& inputs) const override {
    const auto is_hosted = [&](const graph::Node& node) {
      return hosted_.contains(node.op_type) && !node.domain.empty();
    };
    if (std::ranges::none_of(model.nodes(), is_hosted)) return graph::run(model, inputs);
    ModelResult result = run_on_host_model(context_, model, hosted_, inputs);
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
  const Context& context_;
  const OpenModel& opened_;
  std::span<const StitchStep> steps_;
  const CannOptions& cann_;
  HostOperators hosted_;
  fs::path model_file_;
};

}  // namespace

std::unique_ptr<Deployment> AscendTarget::deployment(const Context& context, const OpenModel& opened,
                                                     std::span<const StitchStep> steps) const {
  return std::make_unique<CannDeployment>(context, opened, steps, cann);
}

}  // namespace opsmith::ascend
