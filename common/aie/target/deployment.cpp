#include <algorithm>

#include "aie/target/aie_target.h"
#include "aie/target/compiler_risks.h"
#include "aie/target/estimate/measured.h"
#include "aie/target/estimate/pictures.h"
#include "aie/target/hardware.h"
#include "aie/target/operator_nodes.h"
#include "aie/target/run/custom_nodes.h"
#include "aie/target/run/element_source.h"
#include "aie/target/run/runner.h"
#include "base/installation.h"
#include "base/json.h"
#include "base/text.h"
#include "graph/io/io.h"
#include "report/pictures.h"
#include "runtime/oldest_onnxruntime.h"
#include "scan/choice.h"
#include "target/placement.h"

namespace opsmith::aie {
namespace {

project::Wiring wiring_for(std::span<const StitchStep> steps) {
  project::Wiring wiring;
  for (const StitchStep& step : steps) {
    for (const std::string& type : step.types)
      wiring[type] = sformat("custom_ops/{0}/{0}.yaml", step.op.name);
  }
  return wiring;
}

/// The custom node behind an instance's output, looking past the nodes of its adapter.
const BuiltNode& node_behind(const BuiltModel& built, const std::string& output) {
  for (std::vector<std::string> pending{output};; pending.erase(pending.begin())) {
    const std::optional<graph::NodeIndex> producer = built.model.producer(pending.at(0));
    if (!producer) continue;
    const auto found = std::ranges::lower_bound(built.nodes, *producer, {},
                                                [](const BuiltNode& node) { return node.node.index; });
    if (found != built.nodes.end() && found->node.index == *producer) return *found;
    const std::vector<std::string>& inputs = built.model.nodes()[*producer].inputs;
    pending.insert(pending.end(), inputs.begin(), inputs.end());
  }
}

std::string tiling_summary(const Plan& plan) {
  const Stamp& first = plan.stamps.front();
  return sformat("{} of 16 cores, {}, {} per core", counted(plan.stamps.size(), "stamp"),
                 counted(first.phases.size(), "phase"), counted(calls_per_core(first), "call"));
}

void estimate_instances(const Context& context, const Operator& op, const Device& device,
                        report::ReleasedOperator& released) {
  std::vector<std::vector<Shape>> shapes;
  for (const report::ReleasedInstance& instance : released.instances)
    shapes.push_back(instance.results.front().input_shapes);
  std::vector<Subject> subjects;
  for (const reference::Case& test : cases_at(op, shapes))
    subjects.emplace_back(test, wrapped_node(op, test.shapes, device));
  std::vector<CaseEstimate> estimates = estimate_subjects(context, op, device, subjects);
  std::ranges::stable_sort(estimates, {}, &CaseEstimate::estimate_us);
  for (report::ReleasedInstance& instance : released.instances) {
    const auto same =
        std::ranges::find(estimates, instance.results.front().input_shapes, &CaseEstimate::input_shapes);
    instance.estimate_us = same->estimate_us;
    instance.nodes_us = same->nodes_us;
  }
  released.estimates = {estimates.begin(), estimates.end()};
  released.pictures = performance_pictures(estimates);
  const bool is_simulated = released.validation.ran_on.runner == report::Runner::Sim;
  released.facts = {is_simulated ? "Compilation: for the simulator only" : "Compilation: with Vitis AI",
                    "Tiling, for the largest instance: " + tiling_summary(estimates.back().plan),
                    "Directory: custom_ops/" + op.name};
}

bool is_on_npu(const scan::Verdict& verdict) {
  return verdict.place == scan::Place::Npu || verdict.place == scan::Place::Uncertain;
}

/// A chain is whole inside one operator, and on the CPU.
std::vector<graph::WideChain> chains_split_by(const graph::Model& original,
                                              const std::vector<scan::Verdict>& verdicts,
                                              std::span<const StitchStep> steps) {
  std::map<std::vector<std::string>, const graph::Match*> owners;
  for (const StitchStep& step : steps) {
    for (const graph::Match& match : step.matches) {
      for (const graph::NodeIndex node : match.nodes) owners[step.before.nodes()[node].outputs] = &match;
    }
  }
  std::vector<graph::WideChain> chains = graph::wide_chains(original);
  std::erase_if(chains, [&](const graph::WideChain& chain) {
    const graph::Match* first = owners[original.nodes()[chain.nodes.front()].outputs];
    return std::ranges::all_of(chain.nodes, [&](graph::NodeIndex node) {
      return owners[original.nodes()[node].outputs] == first &&
             (first != nullptr || !is_on_npu(verdicts[node]));
    });
  });
  return chains;
}

/// model.onnx, vitisai_config.json, custom_ops/ and lib/.
class VitisDeployment final : public Deployment {
 public:
  VitisDeployment(const Context& context, const OpenModel& opened, std::span<const StitchStep> steps,
                  const Hardware& hardware)
      : context_(context),
        opened_(opened),
        steps_(steps),
        device_(hardware.device),
        config_(hardware.config),
        wired_(project::wire(config_, wiring_for(steps), !steps.empty() || !config_.custom_ops.empty())) {}

  void write(const fs::path& folder, report::Release& result) override {
    folder_ = folder;
    result.config_changes = wired_.changes;
    OperatorFiles operators;
    for (const project::CarriedOp& carried : wired_.carried) operators[carried.type] = carried.source;
    for (const StitchStep& step : steps_) {
      for (const std::string& type : step.types) operators[type] = yaml_of(step.op);
    }
    *build_ = build_models(context_, {steps_.empty() ? opened_.model : steps_.back().after}, operators,
                           device_, {Flavor::Fast, Flavor::Counted});
    merge_first_of_each_rule(result.diagnostics, diagnostics_of(*build_));
    merge_into(result.diagnostics, check_program_sizes(*build_));
    if (result.ok())
      merge_into(result.diagnostics,
                 check_joint_unit(build_->kernels, device_.architecture, context_.cache()));
    if (!result.ok()) return;

    // Vitis AI takes only ONNX's own quantisers.
    graph::save_model(
        graph::apply_rewrites(build_->models.front().model, {{graph::kStandardQuantizerRule}}).model,
        folder / "model.onnx");
    write_file(folder / "vitisai_config.json", wired_.text);
    for (const StitchStep& step : steps_)
      write_files(folder / "custom_ops" / step.op.name, bundle_to_ship(*build_, step.types.front()));
    for (const project::CarriedOp& carried : wired_.carried)
      write_files(folder / carried.destination.parent_path(), bundle_to_ship(*build_, carried.type));
    runtime::write_catalog(folder / "lib", programs_of(*build_, Flavor::Fast));
    write_file(folder / "lib" / runtime::kLibraryName,
               read_file(installation::library(runtime::kLibraryName)));
    place(result);
  }

  [[nodiscard]] ModelResult run(const TensorMap& inputs,
                                const std::vector<std::string>& taps) const override {
    return simulate_release(context_, *build_, folder_, folder_ / "model.onnx",
                            {.inputs = inputs, .taps = taps});
  }

  [[nodiscard]] ModelResult run_as_deployed(const TensorMap& inputs,
                                            const std::vector<std::string>& taps) const override {
    return simulate_release(context_, *build_, folder_, scratch_.value() / "deployed.onnx",
                            {.inputs = inputs, .taps = taps});
  }

  [[nodiscard]] std::vector<graph::WideChain> split_chains() const override { return split_chains_; }

  [[nodiscard]] ModelResult run_on_runner(const TensorMap& inputs) const override {
    std::vector<TrialResult> runs(1);
    repeat_on_runner(context_, *build_, {{.inputs = inputs}}, runs);
    TrialResult& run = runs.front();
    if (run.measured) estimate_beside(context_, *build_, device_, inputs, *run.measured);
    return std::move(run);
  }

  [[nodiscard]] TensorMap evaluate(const graph::Model& model, const TensorMap& inputs,
                                   const std::vector<std::string>& taps) const override {
    return aie::evaluate(context_, model, build_->operators, device_, inputs, taps);
  }

  [[nodiscard]] std::optional<TensorMap> evaluate_in_child(const graph::Model& original,
                                                           const TensorMap& inputs) const override {
    const Build build = build_models(context_, {original}, build_->operators, device_, {Flavor::Fast});
    return simulate(context_, build, Flavor::Fast, {{0, inputs}}).front().tensors;
  }

  [[nodiscard]] ElementSource source_of(const StitchStep& step, const graph::Match& match) const override {
    return element_source(step.op, {build_, &node_behind(build_->models.front(), match.outputs.front())},
                          match.output_types);
  }

  void add_estimates(report::Release& result) const override {
    if (!steps_.empty()) context_.progress("Estimating the operators' times");
    for (std::size_t index = 0; index < steps_.size(); ++index)
      estimate_instances(context_, steps_[index].op, device_, result.operators[index]);
    const BuiltModel& built = build_->models.front();
    std::map<graph::NodeIndex, double> custom_us;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const std::vector<graph::Match>& matches = steps_[index].matches;
      for (std::size_t number = 0; number < matches.size(); ++number)
        custom_us[node_behind(built, matches[number].outputs.front()).node.index] =
            result.operators[index].instances[number].estimate_us;
    }
    result.estimate = {estimate_before_, scan::estimate(built.model, scan_, rates_, custom_us)};
  }

  void add_to_manifest(nlohmann::json& manifest) const override {
    manifest["library"] = {
        {"cpu", kCpuBaseline}, {"glibc", "2.28"}, {"onnxruntime", sformat("1.{}", runtime::kOldestApi)}};
  }

 private:
  void place(report::Release& result) {
    scan::Options options = scan_options(context_, opened_);
    options.wants_fusions = false;
    const scan::Scan before = scan::scan(opened_.original, options);
    const scan::Scan unstitched = opened_.rewrites.empty() ? before : scan::scan(opened_.model, options);
    split_chains_ = chains_split_by(opened_.model, unstitched.nodes, steps_);
    for (const auto& entry : build_->operators) options.custom_types.push_back(entry.first);
    const graph::Model& stitched = build_->models.front().model;
    const scan::Scan& after = scan_ = scan::scan(stitched, options);
    result.partitions = {report::partition_picture(opened_.original, before, "Before"),
                         report::partition_picture(stitched, after, "After")};
    result.placement_before = placement_of(opened_.original, before, {});
    const scan::ChoiceOptions wishes{.unstitched_us =
                                         scan::estimate(opened_.model, unstitched, options.rates).us()};
    result.placement = placement_of(stitched, after, scan::choose(stitched, after, options, wishes).left);
    rates_ = options.rates;
    estimate_before_ = scan::estimate(opened_.original, before, rates_);
    merge_into(result.diagnostics, compiler_risks(config_, stitched, after));
    if (config_.floats == DType::Float16) result.deployed_dtype = DType::Float16;

    // Custom nodes round for themselves.
    std::vector<graph::NodeIndex> built_in;
    for (graph::NodeIndex index = 0; index < after.nodes.size(); ++index) {
      if (is_on_npu(after.nodes[index]) && after.nodes[index].category != scan::Category::Custom)
        built_in.push_back(index);
    }
    scratch_.emplace(context_.cache().scratch());
    graph::save_model(deployed_form(stitched, built_in, result.deployed_dtype), *scratch_ / "deployed.onnx");
  }

  const Context& context_;
  const OpenModel& opened_;
  std::span<const StitchStep> steps_;
  Device device_;
  project::VitisConfig config_;
  project::WiredConfig wired_;
  fs::path folder_;
  std::optional<TempFolder> scratch_;
  std::vector<graph::WideChain> split_chains_;
  /// Of the release.
  scan::Scan scan_;
  scan::Rates rates_;
  scan::Estimate estimate_before_;
  std::shared_ptr<Build> build_ = std::make_shared<Build>();
};

}  // namespace

std::unique_ptr<Deployment> AieTarget::deployment(const Context& context, const OpenModel& opened,
                                                  std::span<const StitchStep> steps) const {
  return std::make_unique<VitisDeployment>(context, opened, steps, load_hardware(context));
}

}  // namespace opsmith::aie
