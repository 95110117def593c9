#include "target/targets.h"

#include <algorithm>

#include "base/text.h"

namespace opsmith {

const Target* find_target(const Context& context, const std::string& name) {
  for (const std::shared_ptr<const Target>& target : context.targets) {
    if (target->facts.name == name) return target.get();
  }
  return nullptr;
}

const Target& target_of(const Context& context) {
  return context.target != nullptr ? *context.target : *context.targets.at(0);
}

const Target& target_of(const Context& context, const Operator& op) {
  const Target& target = context.target != nullptr ? *context.target : *targets_of(context, op.config).at(0);
  require_target(op, target);
  require_runner(context, target);
  return target;
}

Context on_target(Context context, const Target& target) {
  context.target = &target;
  return context;
}

std::vector<const Target*> targets_of(const Context& context, const project::OpConfig& config) {
  std::vector<const Target*> targets;
  for (const std::string& name : config.targets) {
    if (const Target* target = find_target(context, name)) targets.push_back(target);
  }
  return targets;
}

bool has_target(const project::OpConfig& config, const Target& target) {
  return std::ranges::count(config.targets, target.facts.name) > 0;
}

void require_target(const Operator& op, const Target& target) {
  if (has_target(op.config, target)) return;
  const std::string& name = target.facts.name;
  throw InputError(
      {.rule = "USE001",
       .where = display_path(op.folder / "op.yaml"),
       .what = sformat("{} is an operator for {}, and not for {}", op.name, join(op.config.targets), name),
       .fix = sformat("add that target with `make generate OP={} TARGET={}`", op.name, name)});
}

void require_feature(const Context& context, const Target& target, Feature feature,
                     const std::string& usage) {
  if (target.facts.features.contains(feature)) return;
  std::vector<std::string> able;
  for (const std::shared_ptr<const Target>& other : context.targets) {
    if (other->facts.features.contains(feature)) able.push_back(other->facts.name);
  }
  const std::string names = join(able, " or ");
  throw InputError(
      {.rule = "USE001",
       .what = sformat("{} is for the target {}, and not for {}", usage, names, target.facts.name),
       .fix = sformat("{}; {} says what {} has", usage.starts_with("--") ? "leave it out" : "use that target",
                      target.facts.guide, target.facts.name)});
}

void require_runner(const Context& context, const Target& target) {
  if (context.runner.kind == report::Runner::Sim) return;
  require_feature(context, target, Feature::Runners, sformat("--runner {}", name_of(context.runner.kind)));
}

std::vector<std::string> operators_meant(const Context& context) {
  std::vector<std::string> names = context.workspace.operators();
  if (context.target == nullptr) return names;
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
  const std::string& name = target_of(context, op).facts.name;
  return sformat("make {} OP={}{}", verb, op.name,
                 name == op.config.targets.front() ? "" : " TARGET=" + name);
}

fs::path side_folder(const Operator& op, const Target& target) {
  return target.facts.subfolder.empty() ? op.folder : op.folder / target.facts.subfolder;
}

fs::path report_folder(const Context& context, const Operator& op) {
  return context.workspace.op_build_folder(op.name) / target_of(context, op).facts.subfolder;
}

bool is_generated(const Operator& op, const Target& target) {
  return op.config.generated.contains(target.kernel_file(op.name));
}

}  // namespace opsmith
