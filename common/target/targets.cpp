#include "target/targets.h"

#include <algorithm>

#include "base/text.h"

namespace opsmith::flow {

std::string name_of(Vendor vendor) {
  return vendor == Vendor::Aie ? "aie" : "ascend";
}

std::vector<Vendor> targets_of(const project::OpConfig& config) {
  std::vector<Vendor> vendors;
  for (const std::string& name : config.targets)
    vendors.push_back(name == name_of(Vendor::Aie) ? Vendor::Aie : Vendor::Ascend);
  return vendors;
}

bool has_target(const project::OpConfig& config, Vendor vendor) {
  return std::ranges::count(config.targets, name_of(vendor)) > 0;
}

void require_target(const Operator& op, Vendor vendor) {
  if (has_target(op.config, vendor)) return;
  throw InputError(
      {.rule = "USE001",
       .where = display_path(op.folder / "op.yaml"),
       .what = sformat("{} is an operator for {}, and not for {}", op.name, join(op.config.targets),
                       name_of(vendor)),
       .fix = sformat("add that target with `make generate OP={} TARGET={}`", op.name, name_of(vendor))});
}

void require_runner(const Context& context, Vendor vendor) {
  if (vendor == Vendor::Aie || context.runner.kind == report::Runner::Sim) return;
  throw InputError({.rule = "USE001",
                    .what = sformat("the runner {} is AMD's, and cannot run the target {}",
                                    name_of(context.runner.kind), name_of(vendor)),
                    .fix = "leave out --runner (RUNNER=); docs/guide/ascend.md says how to get to a device"});
}

void require_aie(const Context& context, const std::string& feature) {
  const Vendor vendor = context.target.value_or(Vendor::Aie);
  if (vendor == Vendor::Aie) return;
  throw InputError({.rule = "USE001",
                    .what = sformat("{} is for the target aie, and not for {}", feature, name_of(vendor)),
                    .fix = "see docs/guide/ascend.md for what this target has"});
}

Vendor target_of(const Context& context, const Operator& op) {
  const Vendor vendor = context.target.value_or(targets_of(op.config).front());
  require_target(op, vendor);
  require_runner(context, vendor);
  return vendor;
}

std::vector<std::string> operators_meant(const Context& context) {
  std::vector<std::string> names = context.workspace.operators();
  if (!context.target) return names;
  std::erase_if(names, [&](const std::string& name) {
    try {
      return !has_target(project::read_op_config(context.workspace.op_folder(name) / "op.yaml"),
                         *context.target);
    } catch (const InputError&) {
      // The verb reports a file that cannot be read, beside the results of the others.
      return false;
    }
  });
  return names;
}

std::string make_command(const Context& context, const Operator& op, std::string_view verb) {
  const Vendor vendor = target_of(context, op);
  const bool is_first = vendor == targets_of(op.config).front();
  return sformat("make {} OP={}{}", verb, op.name, is_first ? "" : " TARGET=" + name_of(vendor));
}

}  // namespace opsmith::flow
