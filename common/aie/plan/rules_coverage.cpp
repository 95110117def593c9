#include <map>

#include "aie/plan/findings.h"
#include "aie/plan/footprint.h"

namespace opsmith::aie {
namespace {

using Footprints = std::map<BufferId, Footprint>;

bool is_result(const Plan& plan, const Buffer& buffer) {
  return buffer.operand && *buffer.operand + 1 == std::ssize(plan.operands);
}

void add_ddr_writes(const Phase& phase, Footprints& written) {
  for (const Transfer& transfer : phase.transfers) {
    const Pattern& target = transfer.legs.front().target;
    if (transfer.route == Route::L2ToL3) unite(written[target.buffer], footprint_of(target));
  }
}

/// `by_stamp` has all that each of the plan's stamps writes to DDR.
void check_scratch_reads(const Plan& plan, std::size_t reader, std::vector<Footprints>& by_stamp,
                         Findings& findings) {
  Footprints earlier;
  std::size_t phases_added = 0;
  const Stamp& stamp = plan.stamps[reader];
  for (std::size_t phase = 0; phase < stamp.phases.size(); ++phase) {
    for (const Transfer& transfer : stamp.phases[phase].transfers) {
      const Pattern& source = transfer.legs.front().source;
      const Buffer& buffer = plan.buffers[source.buffer];
      if (transfer.route != Route::L3ToL2 || (buffer.operand && !is_result(plan, buffer))) continue;
      for (; phases_added < phase; ++phases_added) add_ddr_writes(stamp.phases[phases_added], earlier);

      const auto report = [&](const Footprint& elements, const std::string& fault) {
        findings.error("AIE028", transfer.origin,
                       sformat("phase {} of stamp {} reads {} of {}, from element {} on, that {}", phase,
                               stamp.index, counted(elements_in(elements), "element"), describe(buffer),
                               elements.front().begin, fault),
                       "stamps do not wait for each other: let each write its own part, then read only that");
      };
      const Footprint read = footprint_of(source);
      const Footprint unwritten = without(read, earlier[source.buffer]);
      if (!unwritten.empty()) report(unwritten, "no earlier phase of this stamp wrote");
      for (std::size_t other = 0; other < by_stamp.size(); ++other) {
        if (other == reader) continue;
        const Footprint raced = without(read, without(read, by_stamp[other][source.buffer]));
        if (!raced.empty()) report(raced, sformat("stamp {} writes too", plan.stamps[other].index));
      }
    }
  }
}

/// Warns of L2 elements that go to the output although nothing fills them. Where the output has padding,
/// they may be just that, which is left to the simulator's memory check.
void check_drains(const Plan& plan, const Phase& phase, Findings& findings) {
  for (const Transfer& drain : phase.transfers) {
    const Leg& out = drain.legs.front();
    if (!is_result(plan, plan.buffers[out.target.buffer]) || !is_dense(plan.operands.back())) continue;
    Footprint unfilled = footprint_of(out.source);
    for (const Transfer& transfer : phase.transfers) {
      for (const Leg& leg : transfer.legs) {
        if (leg.target.buffer == out.source.buffer) unfilled = without(unfilled, footprint_of(leg.target));
      }
    }
    if (unfilled.empty()) continue;
    findings.warning("AIE025", drain.origin,
                     sformat("the output gets {} of {}, from element {} on, that no transfer writes",
                             counted(elements_in(unfilled), "element"),
                             describe(plan.buffers[out.source.buffer]), unfilled.front().begin),
                     "give each core its own part of the L2 buffer, so that together they fill it");
  }
}

std::string last_result_write(const Plan& plan) {
  std::string origin;
  for (const Stamp& stamp : plan.stamps) {
    for (const Phase& phase : stamp.phases) {
      for (const Transfer& transfer : phase.transfers) {
        if (is_result(plan, plan.buffers[transfer.legs.front().target.buffer])) origin = transfer.origin;
      }
    }
  }
  return origin;
}

void check_result(const Plan& plan, const std::vector<Footprints>& by_stamp, Findings& findings) {
  const Operand& result = plan.operands.back();
  Footprint unwritten{{0, element_count(result.padded_shape)}};
  for (const Footprints& written : by_stamp) {
    for (const auto& [id, footprint] : written) {
      if (is_result(plan, plan.buffers[id])) unwritten = without(unwritten, footprint);
    }
  }
  if (unwritten.empty()) return;

  Footprint missing;
  for (const Pattern& pattern : real_elements(result)) unite(missing, footprint_of(pattern));
  missing = without(missing, without(missing, unwritten));
  if (missing.empty()) return;
  findings.error("AIE025", last_result_write(plan),
                 sformat("the plan never writes {} of the output's {} elements, the first at {} of its DDR "
                         "shape {}",
                         elements_in(missing), element_count(result.model.shape),
                         to_text(coordinates_of(missing.front().begin, result.padded_shape)),
                         to_text(result.padded_shape)),
                 "make the L2->L3 transfers cover the output; a remainder needs a phase of its own");
}

}  // namespace

void check_coverage(const Plan& plan, Findings& findings) {
  std::vector<Footprints> by_stamp(plan.stamps.size());
  for (std::size_t stamp = 0; stamp < plan.stamps.size(); ++stamp) {
    for (const Phase& phase : plan.stamps[stamp].phases) {
      add_ddr_writes(phase, by_stamp[stamp]);
      check_drains(plan, phase, findings);
    }
  }
  for (std::size_t stamp = 0; stamp < plan.stamps.size(); ++stamp) {
    check_scratch_reads(plan, stamp, by_stamp, findings);
  }
  check_result(plan, by_stamp, findings);
}

}  // namespace opsmith::aie
