#include "aie/plan/rules.h"

#include "aie/plan/findings.h"
#include "aie/plan/stall.h"

namespace opsmith::aie {

Diagnostics check_plan(const Plan& plan) {
  Findings findings;
  const auto in_every_phase = [&](auto check) {
    for (const Stamp& stamp : plan.stamps) {
      for (const Phase& phase : stamp.phases) check(plan, phase, findings);
    }
  };
  // Each group takes the earlier ones for granted, so that one mistake gives one message.
  in_every_phase(check_wiring);
  if (has_errors(findings.all())) return findings.all();
  check_stack(plan, findings);
  in_every_phase(check_memory);
  in_every_phase(check_transfers);
  if (!has_errors(findings.all())) check_coverage(plan, findings);
  Diagnostics diagnostics = findings.all();
  if (!has_errors(diagnostics)) merge_into(diagnostics, find_stalls(plan));
  return diagnostics;
}

Diagnostics check_signature(const Plan& plan, const Phase& phase, const KernelSignature& signature) {
  Findings findings;
  const KernelCall& kernel = phase.kernel;
  if (signature.is_async.size() != kernel.arguments.size()) {
    findings.error("AIE005", kernel.origin,
                   sformat("the kernel {} takes {}, but the tiler passes {}", kernel.function,
                           counted(signature.is_async.size(), "buffer"), kernel.arguments.size()),
                   "pass one L1 buffer per buffer parameter: the inputs, then the output");
    return findings.all();
  }
  if (signature.params != std::ssize(kernel.params)) {
    findings.error("AIE006", kernel.params_origin,
                   sformat("the kernel {} declares lp_params[{}], but the tiler passes {}", kernel.function,
                           signature.params, counted(kernel.params.size(), "value")),
                   "make set_kernel_params and the kernel's array agree");
  }
  for (const Transfer& transfer : phase.transfers) {
    const Leg& leg = transfer.legs.front();
    const BufferId buffer = transfer.route == Route::L1ToL2 ? leg.source.buffer : leg.target.buffer;
    const std::size_t port = std::ranges::find(kernel.arguments, buffer) - kernel.arguments.begin();
    if (port == kernel.arguments.size() || signature.is_async[port] == transfer.ratio.has_value()) continue;
    findings.error("AIE007", transfer.origin,
                   sformat("the transfer for {} has {} ratio, but parameter {} of {} is {}",
                           describe(plan.buffers[buffer]), transfer.ratio ? "a" : "no", port + 1,
                           kernel.function, transfer.ratio ? "synchronous" : "asynchronous"),
                   transfer.ratio ? "drop the ratio (even 1 makes a port asynchronous), or use bpc_async_0d"
                                  : "pass ratio=<the calls that one buffer serves>, or use bpc_sync_0d");
  }
  return findings.all();
}

}  // namespace opsmith::aie
