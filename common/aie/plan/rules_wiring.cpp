#include <array>

#include "aie/plan/findings.h"
#include "aie/plan/overlay.h"

namespace opsmith::aie {
namespace {

bool check_setters(const KernelCall& kernel, Findings& findings) {
  std::vector<std::string> missing;
  if (kernel.arguments.empty()) missing.emplace_back("set_kernel_arguments");
  if (kernel.function.empty()) missing.emplace_back("set_kernel_function_name");
  if (kernel.file.empty()) missing.emplace_back("set_kernel_impl");
  if (kernel.params.empty()) missing.emplace_back("set_kernel_params");
  if (kernel.calls < 1) missing.emplace_back("set_kernel_nb_calls");
  if (missing.empty()) return true;
  findings.error("AIE006", kernel.origin, sformat("a phase has no value from {}", join(missing)),
                 "call all five kernel setters on every phase; lp_params needs at least one value");
  return !kernel.arguments.empty();
}

bool check_arguments(const Plan& plan, const KernelCall& kernel, Findings& findings) {
  if (kernel.arguments.size() < 2 || kernel.arguments.size() > 3) {
    findings.error("AIE005", kernel.origin,
                   sformat("the kernel gets {}, but a core has one or two inputs and one output",
                           counted(kernel.arguments.size(), "buffer")),
                   "let further operands share a buffer, each filling a slice of it in L2");
    return false;
  }
  for (const BufferId id : kernel.arguments) {
    if (std::ranges::count(kernel.arguments, id) == 1) continue;
    findings.error("AIE005", kernel.origin,
                   sformat("{} is passed to the kernel twice", describe(plan.buffers[id])),
                   "give each port an L1 buffer of its own");
    return false;
  }
  return true;
}

bool check_channels(const Plan& plan, const Phase& phase, Findings& findings) {
  for (auto transfer = phase.transfers.begin(); transfer != phase.transfers.end(); ++transfer) {
    const auto earlier = std::find_if(phase.transfers.begin(), transfer, [&](const Transfer& other) {
      return other.route == transfer->route && other.channel == transfer->channel;
    });
    if (earlier == transfer) continue;
    const std::string channel = channel_name(overlay_of(plan.device), transfer->route, transfer->channel);
    const BufferId first = earlier->legs.front().target.buffer;
    const BufferId second = transfer->legs.front().target.buffer;
    if (transfer->route == Route::L2ToL1 && first != second) {
      findings.error("AIE005", transfer->origin,
                     sformat("{} feeds both {} and {}", channel, describe(plan.buffers[first]),
                             describe(plan.buffers[second])),
                     "feed one input by broadcast_on.COLUMNS and the other by broadcast_on.ROWS");
    } else {
      findings.error("AIE004", transfer->origin,
                     sformat("{} is used twice in one phase, first at {}", channel, earlier->origin),
                     "take another channel, or move one transfer to another phase");
    }
    return false;
  }
  return true;
}

/// Per kernel argument and core, how many transfers serve it.
using Connections = std::vector<std::array<int, kStampCores>>;

std::optional<Connections> count_connections(const Plan& plan, const Phase& phase, Findings& findings) {
  const std::vector<BufferId>& arguments = phase.kernel.arguments;
  Connections connections(arguments.size());
  for (const Transfer& transfer : phase.transfers) {
    const bool is_output = transfer.route == Route::L1ToL2;
    if (!is_output && transfer.route != Route::L2ToL1) continue;
    const auto l1_buffer = [&](const Leg& leg) { return is_output ? leg.source.buffer : leg.target.buffer; };
    for (const Leg& leg : transfer.legs) {
      const std::size_t port = std::ranges::find(arguments, l1_buffer(leg)) - arguments.begin();
      if (port == arguments.size() || is_output != (port + 1 == arguments.size())) {
        findings.error("AIE005", transfer.origin,
                       sformat("{} is not {} of the kernel", describe(plan.buffers[l1_buffer(leg)]),
                               is_output ? "the output" : "an input"),
                       "pass the same TensorVars to set_kernel_arguments: the inputs, then the output");
        return std::nullopt;
      }
      if (l1_buffer(leg) != l1_buffer(transfer.legs.front())) {
        findings.error("AIE005", transfer.origin, "one broadcast feeds different inputs on different cores",
                       "give every core of the channel a view of the same L1 buffer");
        return std::nullopt;
      }
      ++connections[port][index_of(leg.core)];
    }
  }
  return connections;
}

void check_ports(const Plan& plan, const Phase& phase, Findings& findings) {
  const std::optional<Connections> connections = count_connections(plan, phase, findings);
  if (!connections) return;
  for (std::size_t port = 0; port < connections->size(); ++port) {
    const std::array<int, kStampCores>& counts = (*connections)[port];
    const auto wrong = std::ranges::find_if(counts, [](int count) { return count != 1; });
    if (wrong == counts.end()) continue;
    const auto core = wrong - counts.begin();
    findings.error("AIE005", phase.kernel.origin,
                   sformat("{} is {} on {} of the 16 cores, first in column {}, row {}",
                           describe(plan.buffers[phase.kernel.arguments[port]]),
                           *wrong == 0 ? "unconnected" : "fed twice", std::ranges::count(counts, *wrong),
                           core / kStampRows, core % kStampRows),
                   "set a transfer on every channel of one list: all cores run, even if one does the work");
  }
}

}  // namespace

void check_wiring(const Plan& plan, const Phase& phase, Findings& findings) {
  if (check_setters(phase.kernel, findings) && check_arguments(plan, phase.kernel, findings) &&
      check_channels(plan, phase, findings)) {
    check_ports(plan, phase, findings);
  }
  for (const Transfer& transfer : phase.transfers) {
    const Buffer& target = plan.buffers[transfer.legs.front().target.buffer];
    if (target.operand && *target.operand + 1 < std::ssize(plan.operands)) {
      findings.error("AIE005", transfer.origin, sformat("this transfer overwrites {}", describe(target)),
                     "write to the result's TensorVar, or to one from create_l3_scratch");
    }
  }
}

}  // namespace opsmith::aie
