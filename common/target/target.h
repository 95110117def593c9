#pragma once
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ir/formula.h"
#include "report/doctor.h"
#include "report/model_run.h"
#include "report/scan.h"
#include "report/split.h"
#include "report/tuning.h"
#include "report/written.h"
#include "scan/scan.h"
#include "target/cases.h"
#include "target/deployment.h"
#include "target/own_output.h"

// The seam below the commands: all that they ask of an NPU. Files go by their paths in the operator's folder.
namespace opsmith {

/// What not every target can do. A command asks with require_feature, before it calls what the feature names.
enum class Feature {
  /// It is known which nodes its NPU lacks: `scan` and `offload`.
  Placement,
  Tuning,
  /// `new-op --dry-run`
  Preview,
  /// Other runners than the simulator.
  Runners,
  /// `profile --trace`
  Trace,
  /// `profile --measured`
  DeviceProfile,
  /// `release --rename-instances`
  InstanceTypes,
};

struct TargetFacts {
  /// As in op.yaml and after --target.
  std::string name;
  /// Of an operator's folder and of its build folder. It also ends the name of a release's folder.
  std::string subfolder;
  /// "the simulator"
  std::string simulator;
  /// What a release says that nothing else has run.
  std::string simulator_only;
  /// The page of the manual.
  std::string guide;
  /// For a case that fails the gate.
  std::string debugging_advice;
  /// The settings of the vendor's compiler in a release, if there are any.
  std::string config_file;
  /// Whether a generated kernel spells its maths out, so that no correction of the library reaches it.
  bool inlines_maths = false;
  /// Whose a scan's facts are.
  std::string documents = "AMD's";
  /// For an operator without knobs.
  std::string knobs_advice =
      R"(give its tiler KNOBS = {"tile": [256, 512]} and read the attribute tune_tile; see docs/guide/tuning.md)";
  /// Whether its compiler has nearly every operator, so that offload is for fusions, each of one kernel.
  bool always_fuses = false;
  std::set<Feature> features;
};

/// What a generator makes of a spec.
struct Implementation {
  FileSet files;
  /// For op.yaml. Unset for a target whose operators can have several results.
  std::optional<bool> stacks_outputs;
};

struct ProfileOptions {
  std::vector<std::string> cases;
  /// Where to write the timeline of the largest case.
  std::optional<fs::path> trace;
  /// The folder that a profiler script wrote on a device.
  std::optional<fs::path> measured;
  /// Only in the precision that a model runs in, and with no file written.
  bool is_as_deployed = false;
};

/// The values to try for each knob.
using KnobSpace = std::map<std::string, std::vector<project::KnobValue>>;

/// For `doctor`: something outside opsmith that some of the target's work needs.
struct Probe {
  std::string name;
  std::string needed_for;
  /// Whether its absence is an error.
  bool is_expected = false;
  /// Returns its version, or throws Error.
  std::string (*attempt)(const Context& context) = nullptr;
};

/// A member with a body here has a default, or belongs to a feature and throws std::logic_error.
class Target {
 public:
  explicit Target(TargetFacts given) : facts(std::move(given)) {}
  virtual ~Target() = default;

  const TargetFacts facts;

  /// "aie2ps, 1 stamp, aie2_6x4x4.yaml". Throws InputError for a config that is bad.
  [[nodiscard]] virtual std::string device(const Context& context) const = 0;
  /// Feature::Placement.
  [[nodiscard]] virtual scan::Rates rates(const Context& context) const;
  /// Tries on the vendor's tools what operators take for granted of them.
  [[nodiscard]] virtual std::vector<report::Assumption> assumptions(const Context& context) const;
  [[nodiscard]] virtual std::vector<Probe> probes(const Context& context) const = 0;

  // An operator's files.

  /// The target's side of an operator counts as generated if op.yaml has a hash of this file.
  [[nodiscard]] virtual std::string kernel_file(const std::string& name) const = 0;
  [[nodiscard]] virtual bool has_side(const Operator& op) const = 0;
  /// Throws InputError GEN001.
  [[nodiscard]] virtual Implementation generate(const std::string& name, const LoweredSpec& spec) const = 0;
  /// Throws as `generate` would, with less work.
  virtual void require_generatable(const graph::Model& spec) const;
  /// Files for the user to fill in.
  [[nodiscard]] virtual FileSet skeleton(const std::string& name, const graph::Model& spec) const = 0;
  /// The files of an operator in the vendor's format. Throws InputError GEN002.
  [[nodiscard]] virtual FileSet adopt(const fs::path& source, const std::string& name) const = 0;
  /// All that can change a result, with the library code that it takes in.
  [[nodiscard]] virtual FileSet sources(const Operator& op) const = 0;
  /// README.md and design.md, from the `data` that all targets' templates get. Each target has marks of its
  /// own, so one file holds the parts of all. `formula` is the spec's, if it has one.
  [[nodiscard]] virtual FileSet documents(const Context& context, const Operator& op,
                                          const std::optional<ir::Formula>& formula,
                                          nlohmann::json data) const = 0;
  /// A further marked part of design.md, which takes a compile and so is only for `docs`. Empty if there is
  /// none.
  [[nodiscard]] virtual std::string compiled_design(const Context& /*context*/,
                                                    const Operator& /*op*/) const {
    return "";
  }
  /// What `compile` replaces. The first holds the files for the vendor.
  [[nodiscard]] virtual std::vector<OwnOutput> compile_outputs(const Context& context,
                                                               const std::string& name) const;
  [[nodiscard]] virtual report::Written compile(const Context& context, const Operator& op) const = 0;
  [[nodiscard]] virtual report::Written review(const Context& context, const Operator& op) const = 0;

  // Its cases.

  /// Does the slow part of run_cases on the context's runner for all these at once, ahead of time.
  virtual void prepare_cases(const Context& context, const std::vector<Operator>& operators) const;
  /// How it computes in a model.
  [[nodiscard]] virtual Precision precision(const Operator& op) const = 0;
  /// Each way in which its cases are run. Throws CheckError if its sources are at fault.
  [[nodiscard]] virtual std::vector<Precision> precisions(const Context& context,
                                                          const Operator& op) const = 0;
  /// Sources at fault give diagnostics; only bad input throws.
  [[nodiscard]] virtual CaseRuns run_cases(const Context& context, const Operator& op,
                                           const Precision& precision,
                                           std::span<const TestCase* const> cases) const = 0;
  /// All but the sources and the cases on which a validation depends. None if it is not to be cached.
  [[nodiscard]] virtual std::optional<std::string> validation_basis(const Context& context) const;

  // Its speed.

  /// `cases` come smallest first. Writes what `options` ask for. Throws CheckError if a case does not run.
  [[nodiscard]] virtual report::Profile estimate(const Context& context, const Operator& op,
                                                 const std::vector<reference::Case>& cases,
                                                 const ProfileOptions& options) const = 0;
  /// Feature::Runners: the time on the board. None if it gives none, which `warnings` then says.
  [[nodiscard]] virtual std::optional<double> measure(const Context& context, const Operator& op,
                                                      const reference::Case& test,
                                                      Diagnostics& warnings) const;
  /// Feature::Preview: its phases, with their kernels' work counted.
  [[nodiscard]] virtual report::Split split(const Context& context, const Operator& op,
                                            const reference::Case& test) const;
  /// Feature::Tuning, as are the next three.
  [[nodiscard]] virtual project::TuningKey tuning_key(const Context& context,
                                                      const std::vector<Shape>& shapes) const;
  /// Throws CheckError if the operator fails at these shapes.
  [[nodiscard]] virtual KnobSpace knobs(const Context& context, const Operator& op,
                                        const std::vector<Shape>& shapes) const;
  /// The fastest setting for the shapes of `timed` that passes the gate: on `timed`, and on all cases and
  /// `activations` of those shapes. What `op` has stored competes too. Writes nothing.
  /// Throws CheckError if the operator fails with its defaults.
  [[nodiscard]] virtual report::TunedShape tune(const Context& context, const Operator& op,
                                                const KnobSpace& space, const reference::Case& timed,
                                                const std::vector<Activations>& activations,
                                                Diagnostics& warnings) const;
  /// Warnings of what in tuning.yaml can have no effect.
  [[nodiscard]] virtual Diagnostics idle_tuning(const Context& context, const Operator& op) const;

  // Models. Where one is open, the context is for_model's.

  /// The command line's config, else `fallback`, else the default.
  [[nodiscard]] virtual ModelConfig model_config(const Context& context,
                                                 const std::optional<fs::path>& fallback) const;
  /// The node that stands for the spec. Throws InputError if the device cannot have it.
  [[nodiscard]] virtual graph::CustomOp custom_node(const Context& context, const Operator& op) const = 0;
  /// Gives each match what that node carries besides, for its input shapes.
  virtual void add_instance_attributes(const Context& context, const Operator& op,
                                       std::span<graph::Match> matches) const;
  /// The model's outputs and `taps`, with the custom operators of its config, if any. Throws CheckError.
  [[nodiscard]] virtual TensorMap evaluate(const Context& context, const OpenModel& opened,
                                           const TensorMap& inputs,
                                           const std::vector<std::string>& taps) const;
  /// Whether the file is a model that only this target can run.
  [[nodiscard]] virtual bool owns_model(const fs::path& file) const;
  /// Runs a model with custom nodes as they are, on the context's runner, and fills in `run`.
  [[nodiscard]] virtual std::optional<TensorMap> run(const Context& context, const OpenModel& opened,
                                                     const TensorMap& inputs,
                                                     report::ModelRun& run) const = 0;
  /// Feature::Runners: adds the vendor's own reasons for the CPU, from a log or a folder.
  virtual void add_compiler_verdicts(const fs::path& log, report::ScanReport& report) const;
  /// The arguments must outlive it. Throws InputError if the model's config rules a release out.
  [[nodiscard]] virtual std::unique_ptr<Deployment> deployment(const Context& context,
                                                               const OpenModel& opened,
                                                               std::span<const StitchStep> steps) const = 0;
};

}  // namespace opsmith
