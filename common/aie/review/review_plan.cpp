#include "aie/review/review.h"
#include "base/text.h"

namespace opsmith::aie {

Diagnostics review_plan(const Plan& plan) {
  Diagnostics found;
  for (const Phase& phase : plan.stamps.front().phases) {
    for (const Transfer& transfer : phase.transfers) {
      if (transfer.route != Route::L2ToL1 && transfer.route != Route::L1ToL2) continue;
      const Leg& leg = transfer.legs.front();
      const Buffer& buffer = plan.buffers[(transfer.route == Route::L2ToL1 ? leg.target : leg.source).buffer];
      const std::int64_t turns = phase.kernel.calls / transfer.ratio.value_or(1);
      if (buffer.slots.size() > 1 || turns <= 1) continue;
      merge_first_of_each_rule(
          found,
          {{.rule = "REV013",
            .severity = Severity::Warning,
            .where = buffer.origin,
            .what = sformat("the L1 buffer {} has one slot and is used {} times, so the core waits for "
                            "every transfer",
                            buffer.name, turns),
            .fix = "give it two slots, with smaller tiles if need be"}});
    }
  }
  return found;
}

}  // namespace opsmith::aie
