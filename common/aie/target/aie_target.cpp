#include "aie/target/aie_target.h"

#include "aie/emit/emit.h"
#include "aie/oplib/bundle.h"
#include "aie/target/operator_nodes.h"
#include "base/bounded_read.h"
#include "base/paths.h"
#include "graph/surgery/packing.h"
#include "ir/lower.h"

namespace opsmith::aie {
namespace {

/// What editors and Python leave behind.
bool is_hidden_or_backup(const fs::path& name) {
  return std::ranges::any_of(name, [](const std::string& part) {
    return part.starts_with('.') || part.ends_with('~') || part == "__pycache__";
  });
}

}  // namespace

AieTarget::AieTarget()
    : Target({.name = "aie",
              .simulator = "the simulator",
              .simulator_only =
                  "Verified on opsmith's simulator only: not compiled with Vitis AI, and not run on an NPU.",
              .guide = "docs/reference/targets.md",
              .debugging_advice = "compare the kernel and the tiler with the spec; docs/guide/debugging.md "
                                  "shows how to look inside a core",
              .config_file = "vitisai_config.json",
              .features = {Feature::Placement, Feature::Tuning, Feature::Preview, Feature::Runners,
                           Feature::Trace, Feature::InstanceTypes}}) {}

std::string AieTarget::kernel_file(const std::string& name) const {
  return name + ".cpp";
}

bool AieTarget::has_side(const Operator& op) const {
  return has_target(op.config, *this) || fs::exists(yaml_of(op));
}

Implementation AieTarget::generate(const std::string& name, const LoweredSpec& spec) const {
  const bool has_several = spec.model.outputs().size() > 1;
  const bool stacks_outputs = has_several && is_plain_pointwise(spec.formula);
  if (!has_several || stacks_outputs) return {emit_generated(name, spec.formula), stacks_outputs};
  return {emit_generated(name, ir::lower(graph::with_packed_output(spec.model))), false};
}

FileSet AieTarget::skeleton(const std::string& name, const graph::Model& spec) const {
  return emit_by_hand(name, ir::inputs_of(spec));
}

FileSet AieTarget::sources(const Operator& op) const {
  FileSet sources;
  for (const fs::path name : files_below(op.folder)) {
    if (name.extension() == ".md" || is_hidden_or_backup(name)) continue;
    // The other target's side.
    if (*name.begin() == "ascend") continue;
    if (name.extension() == ".py") {
      sources[name] = bundle_tiler(op.folder, name).text;
    } else if (name.extension() == ".cpp") {
      sources[name] = bundle_kernel(op.folder, name);
    } else {
      const fs::path file = op.folder / name;
      sources[name] = file == yaml_of(op) ? read_within(file, kSettingsBytes) : read_file(file);
    }
  }
  return sources;
}

}  // namespace opsmith::aie
