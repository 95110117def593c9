#include "target/operator.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/diagnostic.h"
#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/io/io.h"
#include "graph/spec/spec.h"
#include "ir/lower.h"

namespace opsmith {
namespace {

std::optional<graph::Model> load_adapter(const fs::path& path) {
  return fs::exists(path) ? std::optional(graph::load_model(path)) : std::nullopt;
}

graph::Attributes node_attributes(const graph::Model& spec, const project::OpConfig& config) {
  graph::Attributes attributes = attributes_for_tiler(spec);
  for (const auto& [name, given] : config.attributes)
    attributes[name] = std::visit([](const auto& value) { return graph::Attribute(value); }, given);
  return attributes;
}

}  // namespace

std::set<DType> float_dtypes(const graph::Model& spec) {
  std::set<DType> dtypes;
  for (const auto* tensors : {&spec.inputs(), &spec.outputs()}) {
    for (const std::string& tensor : *tensors) {
      const std::optional<DType> dtype = graph::value_info(spec, tensor).dtype;
      if (dtype && is_float(*dtype)) dtypes.insert(*dtype);
    }
  }
  return dtypes;
}

DType device_dtype(const graph::Model& spec) {
  return float_dtypes(spec) == std::set{DType::Float16} ? DType::Float16 : DType::BFloat16;
}

graph::Attributes attributes_for_tiler(const graph::Model& spec) {
  if (spec.nodes().size() != 1) return {};
  graph::Attributes attributes = graph::plain_form(spec, 0).attributes;
  std::erase_if(attributes, [](const auto& entry) {
    const bool is_plain = !std::holds_alternative<Tensor>(entry.second) &&
                          !std::holds_alternative<graph::OpaqueAttribute>(entry.second);
    return !is_plain || entry.first == "shape" || entry.first == "data_type";
  });
  return attributes;
}

Operator load_operator(const std::string& name, const fs::path& folder) {
  const project::OpConfig config = project::read_op_config(folder / "op.yaml");
  const graph::Model spec = graph::load_model(folder / kSpecFile);
  return {.name = name,
          .folder = folder,
          .config = config,
          .spec = spec,
          .custom = {.domain = config.domain,
                     .op_type = name,
                     .attributes = node_attributes(spec, config),
                     .before = load_adapter(folder / "before.onnxtxt"),
                     .after = load_adapter(folder / "after.onnxtxt"),
                     .packing = config.stacks_outputs ? graph::Packing::Stack : graph::Packing::Flat},
          .tuning = project::read_tuning(folder / kTuningFile)};
}

Operator load_operator(const Context& context, const std::string& name) {
  return load_operator(name, context.workspace.require_operator(name));
}

project::CaseFile load_cases(const Operator& op) {
  return project::read_case_file(op.folder / kCasesFile, op.spec.inputs().size());
}

FileLock lock_operator(const Context& context, const std::string& name) {
  static_cast<void>(context.workspace.require_operator(name));
  return FileLock(context.workspace.op_build_folder(name) / ".lock");
}

void require_cases(const Operator& op, const std::vector<std::string>& wanted,
                   const std::vector<std::string>& names) {
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) > 0) continue;
    throw InputError(
        {.rule = "USE001",
         .where = display_path(op.folder / kCasesFile),
         .what = sformat("{} has no case {}", op.name, quote(name)),
         .fix = did_you_mean(name, names, "give a name from the first column of validate's table")});
  }
}

TensorMap by_input_name(const Operator& op, std::vector<Tensor> inputs) {
  TensorMap named;
  for (std::size_t index = 0; index < inputs.size(); ++index)
    named[op.spec.inputs()[index]] = std::move(inputs[index]);
  return named;
}

FileLock lock_workspace(const project::Workspace& workspace) {
  return FileLock(workspace.build_folder() / "models.lock");
}

LoweredSpec::LoweredSpec(graph::Model given) : model(std::move(given)), formula(ir::lower(model)) {}

graph::Model any_shape_spec(const LoweredSpec& spec) {
  if (spec.formula.is_pointwise() && spec.formula.is_rank_free) return graph::generalize_spec(spec.model);
  // A rule that needs an extent, such as a transform's length, refuses a symbol in its place.
  return graph::generalize_extents(spec.model, ir::can_lower);
}

LoweredSpec spec_to_generate(const Operator& op) {
  // The user may have edited the spec, and its names become C++ identifiers.
  graph::Model spec = graph::normalize_spec(op.spec, op.name);
  if (spec.inputs().size() != op.spec.inputs().size()) {
    throw InputError({.rule = "GEN001",
                      .where = display_path(op.folder / kSpecFile),
                      .what = "cannot generate a spec that holds weights",
                      .fix = "make each constant that has more than one element an input"});
  }
  return LoweredSpec(std::move(spec));
}

std::optional<ir::Formula> formula_of(const Operator& op) try {
  return ir::lower(op.spec);
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace opsmith
