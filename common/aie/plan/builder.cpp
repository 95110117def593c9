#include "aie/plan/builder.h"

#include "aie/plan/overlay.h"
#include "aie/plan/placement.h"
#include "base/diagnostic.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

std::string default_name(const Plan& plan, const Variable& variable, Level level) {
  if (!variable.operand) return variable.in_ddr ? "scratch" : sformat("{} buffer", name_of(level));
  return *variable.operand + 1 == std::ssize(plan.operands) ? "output"
                                                            : sformat("input {}", *variable.operand);
}

/// Checks that `side` is one view or one per core, as far as each is allowed.
void require_views(const Side& side, std::string_view role, bool allows_single, std::size_t list_length) {
  if (side.is_list ? list_length > 0 && side.views.size() == list_length : allows_single) return;
  const std::string list = sformat("a list of {}, one per core of the channel", list_length);
  throw CheckError(
      {.rule = "AIE004",
       .what = sformat("the {} is {}", role,
                       side.is_list ? sformat("a list of {}", side.views.size()) : "a single view"),
       .fix = list_length == 0 ? "pass a single view" : sformat("pass {}", list)});
}

}  // namespace

PlanBuilder::PlanBuilder(Plan start) : plan_(std::move(start)) {
  for (int index = 0; index < plan_.device.stamps; ++index) {
    plan_.stamps.push_back({.index = index, .phases = std::vector<Phase>(1)});
  }
}

PhaseId PlanBuilder::add_phase(int stamp, const std::string& origin) {
  std::vector<Phase>& phases = plan_.stamps.at(stamp).phases;
  phases.push_back({.kernel = {.origin = origin}});
  return {stamp, static_cast<int>(phases.size()) - 1};
}

KernelCall& PlanBuilder::kernel(PhaseId phase, const std::string& origin) {
  KernelCall& call = plan_.stamps.at(phase.stamp).phases.at(phase.phase).kernel;
  if (call.origin.empty()) call.origin = origin;
  return call;
}

Pattern PlanBuilder::use(const Expression& expression, Level level) {
  const Variable& variable = *expression.variable;
  if (!variable.dtype) {
    throw CheckError({.rule = "AIE009",
                      .what = sformat("the buffer of shape {} has no element type", to_text(variable.shape)),
                      .fix = "pass `type` to TensorVar.make"});
  }
  if (variable.in_ddr != (level == Level::L3)) {
    throw CheckError(
        {.rule = "AIE005",
         .what = sformat("this needs a buffer in {}, but the one of shape {} is {}in DDR", name_of(level),
                         to_text(variable.shape), variable.in_ddr ? "" : "not "),
         .fix = "move data from DDR through L2 to L1 and back, with the source before the target"});
  }
  const auto [entry, is_new] = ids_.try_emplace(&variable, static_cast<BufferId>(plan_.buffers.size()));
  if (is_new) {
    variables_.push_back(expression.variable);
    plan_.buffers.push_back({.name = default_name(plan_, variable, level),
                             .level = level,
                             .type = {*variable.dtype, variable.shape},
                             .slots = variable.addresses,
                             .placed_automatically = level == Level::L1 && variable.addresses.empty(),
                             .operand = variable.operand,
                             .origin = variable.origin});
  }
  if (const Level earlier = plan_.buffers[entry->second].level; earlier != level) {
    throw CheckError({.rule = "AIE005",
                      .what = sformat("the buffer of shape {} is used in {} here, and in {} before",
                                      to_text(variable.shape), name_of(level), name_of(earlier)),
                      .fix = "make one TensorVar for each level, and pass the source before the target"});
  }
  Pattern pattern = expression.view.pattern;
  pattern.buffer = entry->second;
  return pattern;
}

void PlanBuilder::add_transfer(PhaseId phase, Transfer transfer, const Side& source, const Side& target) {
  const Route route = transfer.route;
  const std::vector<Core>& cores = channels_of(overlay_of(plan_.device), route).at(transfer.channel).cores;
  require_views(source, "source", true, route == Route::L1ToL2 ? cores.size() : 0);
  require_views(target, "target", route != Route::L1ToL2, cores.size());

  for (std::size_t leg = 0; leg < std::max<std::size_t>(cores.size(), 1); ++leg) {
    transfer.legs.push_back({.source = use(source.views[source.is_list ? leg : 0], source_level(route)),
                             .target = use(target.views[target.is_list ? leg : 0], target_level(route)),
                             .core = cores.empty() ? Core{} : cores[leg]});
  }
  kernel(phase, transfer.origin);
  plan_.stamps[phase.stamp].phases[phase.phase].transfers.push_back(std::move(transfer));
}

void PlanBuilder::set_arguments(PhaseId phase, const std::vector<Expression>& arguments,
                                const std::string& origin) {
  KernelCall& call = kernel(phase, origin);
  call.origin = origin;
  call.arguments.clear();
  for (const Expression& argument : arguments) call.arguments.push_back(use(argument, Level::L1).buffer);
}

Plan PlanBuilder::finish() const {
  Plan plan = plan_;
  // Every call on a phase leaves its origin there.
  std::erase_if(plan.stamps, [](const Stamp& stamp) {
    return stamp.phases.size() == 1 && stamp.phases[0].kernel.origin.empty();
  });
  std::map<BufferId, int> slot_counts;
  for (BufferId id = 0; id < std::ssize(plan.buffers); ++id) {
    Buffer& buffer = plan.buffers[id];
    if (buffer.level == Level::L2) buffer.iterations = variables_[id]->iterations;
    if (buffer.placed_automatically) slot_counts[id] = variables_[id]->automatic_slots;
  }
  place_in_l1(plan, slot_counts);
  return plan;
}

}  // namespace opsmith::aie
