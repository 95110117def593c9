#include "target/target.h"

#include "ir/lower.h"

#include <stdexcept>

#include "graph/run.h"

namespace opsmith {
namespace {

std::logic_error missing_feature() {
  return std::logic_error("a command used a feature that the target lacks");
}

}  // namespace

std::vector<OwnOutput> Target::compile_outputs(const Context& context, const std::string& name) const {
  return {{context.workspace.op_build_folder(name) / facts.subfolder / "bundle",
           {context.workspace.op_folder(name), context.vitis_config.value_or("")}}};
}

std::optional<std::string> Target::validation_basis(const Context&) const {
  return std::nullopt;
}

std::optional<double> Target::measure(const Context&, const Operator&, const reference::Case&,
                                      Diagnostics&) const {
  throw missing_feature();
}

report::Split Target::split(const Context&, const Operator&, const reference::Case&) const {
  throw missing_feature();
}

project::TuningKey Target::tuning_key(const Context&, const std::vector<Shape>&) const {
  throw missing_feature();
}

KnobSpace Target::knobs(const Context&, const Operator&, const std::vector<Shape>&) const {
  throw missing_feature();
}

report::TunedShape Target::tune(const Context&, const Operator&, const KnobSpace&, const reference::Case&,
                                const std::vector<Activations>&, Diagnostics&) const {
  throw missing_feature();
}

Diagnostics Target::idle_tuning(const Context&, const Operator&) const {
  return {};
}

void Target::require_generatable(const graph::Model& spec) const {
  static_cast<void>(ir::lower(spec));
}

ModelConfig Target::model_config(const Context&, const std::optional<fs::path>&) const {
  return {};
}

void Target::add_instance_attributes(const Context&, const Operator&, std::span<graph::Match>) const {}

TensorMap Target::evaluate(const Context& context, const OpenModel& opened, const TensorMap& inputs,
                           const std::vector<std::string>& taps) const {
  return graph::run(opened.model, inputs, {.threads = context.sim.threads}, taps);
}

bool Target::owns_model(const fs::path&) const {
  return false;
}

void Target::add_compiler_verdicts(const fs::path&, report::ScanReport&) const {
  throw missing_feature();
}

ElementSource Deployment::source_of(const StitchStep&, const graph::Match&) const {
  return {};
}

ModelResult Deployment::run_on_runner(const TensorMap&) const {
  throw missing_feature();
}

scan::Rates Target::rates(const Context&) const {
  return {};
}

void Target::prepare_cases(const Context&, const std::vector<Operator>&) const {}

std::vector<report::Assumption> Target::assumptions(const Context&) const {
  return {};
}

std::vector<graph::WideChain> Deployment::split_chains() const {
  return {};
}

void Deployment::add_estimates(report::Release&) const {}

}  // namespace opsmith
