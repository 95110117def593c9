#include "aie/plan/stall.h"

#include "base/text.h"

namespace opsmith::aie {
namespace {

/// Makes the core's calls until it has to wait or has made them all. Returns whether it made any.
bool play_core(Locks& locks, int core, const std::vector<std::int64_t>& ratios, std::int64_t calls,
               CoreWait& state) {
  const std::int64_t first_call = state.call;
  const int ports = std::ssize(ratios);
  for (state.port.reset(); state.call < calls; ++state.call) {
    for (int port = 0; port < ports; ++port) {
      if (locks.can_acquire(core, port)) continue;
      state.port = port;
      return state.call > first_call;
    }
    for (int port = 0; port < ports; ++port) {
      if ((state.call + 1) % ratios[port] == 0) locks.release(core, port);
    }
  }
  return state.call > first_call;
}

std::optional<Diagnostic> find_stall(const Plan& plan, const Stamp& stamp, std::size_t phase_index) {
  const Phase& phase = stamp.phases[phase_index];
  std::array<std::vector<std::int64_t>, kStampCores> ratios;
  for (int core = 0; core < kStampCores; ++core) {
    for (int port = 0; port < std::ssize(phase.kernel.arguments); ++port) {
      ratios.at(core).push_back(calls_per_buffer(phase, core_at(core), port));
    }
  }

  Locks locks(plan, phase);
  std::array<CoreWait, kStampCores> cores;
  for (bool progressed = true; progressed;) {
    progressed = locks.advance();
    for (int core = 0; core < kStampCores; ++core) {
      progressed |= play_core(locks, core, ratios.at(core), phase.kernel.calls, cores.at(core));
    }
  }
  if (locks.transfers_done()) return std::nullopt;
  return stall_diagnostic(locks, cores, stamp, phase_index);
}

}  // namespace

Diagnostics find_stalls(const Plan& plan) {
  for (const Stamp& stamp : plan.stamps) {
    for (std::size_t phase = 0; phase < stamp.phases.size(); ++phase) {
      // Stamps mostly repeat each other, so the first stall says it all.
      if (const auto stall = find_stall(plan, stamp, phase)) return {*stall};
    }
  }
  return {};
}

Diagnostic stall_diagnostic(const Locks& locks, const std::array<CoreWait, kStampCores>& cores,
                            const Stamp& stamp, std::size_t phase) {
  return {.rule = "AIE024",
          .where = stamp.phases[phase].kernel.origin,
          .what = sformat("stamp {}, phase {} stalls, and would hang the device:\n{}", stamp.index, phase,
                          join(locks.explain_stall(cores), "\n")),
          .fix =
              "break the chain: give a buffer in it a second slot, make all writers of an L2 buffer finish "
              "an iteration in the same call, and match each acquire() and release() to the ratio"};
}

std::int64_t calls_per_buffer(const Phase& phase, Core core, int port) {
  const BufferId buffer = phase.kernel.arguments[port];
  for (const Transfer& transfer : phase.transfers) {
    for (const Leg& leg : transfer.legs) {
      const bool serves_port = leg.source.buffer == buffer || leg.target.buffer == buffer;
      if (serves_port && leg.core == core) return transfer.ratio.value_or(1);
    }
  }
  return 1;
}

}  // namespace opsmith::aie
