#pragma once
#include "ascend/package/cann_project.h"
#include "target/targets.h"

namespace opsmith::ascend {

/// Huawei's Ascend, through CANN. Each member is defined beside the code that does its work.
class AscendTarget final : public Target {
 public:
  explicit AscendTarget(CannOptions options = {});

  /// For the projects that it writes.
  const CannOptions cann;

  [[nodiscard]] std::string device(const Context& context) const override;
  [[nodiscard]] scan::Rates rates(const Context& context) const override;
  [[nodiscard]] ModelConfig model_config(const Context& context,
                                         const std::optional<fs::path>& fallback) const override;
  void require_generatable(const graph::Model& spec) const override;
  [[nodiscard]] std::vector<Probe> probes(const Context& context) const override;
  [[nodiscard]] std::string kernel_file(const std::string& name) const override;
  [[nodiscard]] bool has_side(const Operator& op) const override;
  [[nodiscard]] Implementation generate(const std::string& name, const LoweredSpec& spec) const override;
  [[nodiscard]] FileSet skeleton(const std::string& name, const graph::Model& spec) const override;
  [[nodiscard]] FileSet adopt(const fs::path& source, const std::string& name) const override;
  [[nodiscard]] FileSet sources(const Operator& op) const override;
  [[nodiscard]] FileSet documents(const Context& context, const Operator& op,
                                  const std::optional<ir::Formula>& formula,
                                  nlohmann::json data) const override;
  [[nodiscard]] std::vector<OwnOutput> compile_outputs(const Context& context,
                                                       const std::string& name) const override;
  [[nodiscard]] report::Written compile(const Context& context, const Operator& op) const override;
  [[nodiscard]] report::Written review(const Context& context, const Operator& op) const override;
  [[nodiscard]] Precision precision(const Operator& op) const override;
  [[nodiscard]] std::vector<Precision> precisions(const Context& context, const Operator& op) const override;
  [[nodiscard]] CaseRuns run_cases(const Context& context, const Operator& op, const Precision& precision,
                                   std::span<const TestCase* const> cases) const override;
  [[nodiscard]] report::Profile estimate(const Context& context, const Operator& op,
                                         const std::vector<reference::Case>& cases,
                                         const ProfileOptions& options) const override;
  [[nodiscard]] project::TuningKey tuning_key(const Context& context,
                                              const std::vector<Shape>& shapes) const override;
  [[nodiscard]] KnobSpace knobs(const Context& context, const Operator& op,
                                const std::vector<Shape>& shapes) const override;
  [[nodiscard]] report::TunedShape tune(const Context& context, const Operator& op, const KnobSpace& space,
                                        const reference::Case& timed,
                                        const std::vector<Activations>& activations,
                                        Diagnostics& warnings) const override;
  [[nodiscard]] graph::CustomOp custom_node(const Context& context, const Operator& op) const override;
  [[nodiscard]] bool owns_model(const fs::path& file) const override;
  [[nodiscard]] std::optional<TensorMap> run(const Context& context, const OpenModel& opened,
                                             const TensorMap& inputs, report::ModelRun& run) const override;
  [[nodiscard]] std::unique_ptr<Deployment> deployment(const Context& context, const OpenModel& opened,
                                                       std::span<const StitchStep> steps) const override;
};

}  // namespace opsmith::ascend
