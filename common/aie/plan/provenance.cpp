#include "aie/plan/provenance.h"

#include <ranges>

#include "base/text.h"

namespace opsmith::aie {
namespace {

/// The last position in the pattern's stream at which it visits `element`.
std::optional<std::int64_t> position_of_element(const Pattern& pattern, std::int64_t element) {
  std::optional<std::int64_t> found;
  RunCursor cursor(pattern);
  for (std::int64_t position = 0, end = volume(pattern); position < end;) {
    const Run run = cursor.next(end - position);
    const bool inside = !run.padding && element >= run.offset && element < run.offset + run.length;
    if (inside) found = position + element - run.offset;
    position += run.length;
  }
  return found;
}

std::optional<std::int64_t> element_at_position(const Pattern& pattern, std::int64_t position) {
  RunCursor cursor(pattern);
  while (position > 0) position -= cursor.next(position).length;
  const Run run = cursor.next(1);
  return run.padding ? std::nullopt : std::optional(run.offset);
}

/// The core and call that wrote what `drain` sends at `position`.
std::optional<Producer> producer_in_phase(const Phase& phase, const Leg& drain, std::int64_t position) {
  const std::int64_t iteration = position / volume(drain.source);
  const auto element = element_at_position(drain.source, position % volume(drain.source));
  if (!element) return std::nullopt;
  for (const Transfer& merge : phase.transfers) {
    if (merge.route != Route::L1ToL2) continue;
    for (const Leg& leg : merge.legs) {
      if (leg.target.buffer != drain.source.buffer) continue;
      const auto within = position_of_element(leg.target, *element);
      if (!within) continue;
      const std::int64_t buffer = (iteration * volume(leg.target) + *within) / volume(leg.source);
      return Producer{.core = leg.core, .call = (buffer + 1) * merge.ratio.value_or(1) - 1};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Producer> producer_of(const Plan& plan, std::int64_t index) {
  const int result = std::ssize(plan.operands) - 1;
  const std::int64_t element = ddr_index(plan.operands.back(), index);
  // Backwards, because the last write is the one that stays.
  for (const Stamp& stamp : plan.stamps | std::views::reverse) {
    for (int phase = std::ssize(stamp.phases) - 1; phase >= 0; --phase) {
      for (const Transfer& transfer : stamp.phases[phase].transfers) {
        const Leg& leg = transfer.legs.front();
        if (plan.buffers[leg.target.buffer].operand != result) continue;
        const auto position = position_of_element(leg.target, element);
        if (!position) continue;
        const auto producer = producer_in_phase(stamp.phases[phase], leg, *position);
        if (!producer) return std::nullopt;
        return Producer{stamp.index, phase, producer->core, producer->call};
      }
    }
  }
  return std::nullopt;
}

std::string to_text(const Producer& producer) {
  return sformat("stamp {}, phase {}, {}, call {}", producer.stamp, producer.phase, to_text(producer.core),
                 producer.call);
}

}  // namespace opsmith::aie
