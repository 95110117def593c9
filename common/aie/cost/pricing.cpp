#include "aie/cost/pricing.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "aie/cost/counts.h"

namespace opsmith::aie {
namespace {

using Cycles = std::map<std::string, double>;

struct CallPrice {
  double cycles = 0;
  Cycles busy;
};

CallPrice price_call(const OpCounts& counts, const Figures& figures) {
  using enum abi::Op;
  const auto count = [&](abi::Op op) { return static_cast<double>(counts.at(static_cast<int>(op))); };
  const Cycles slots{{"load", (count(kLoad) + count(kScalarLoad)) / figures["loads_per_cycle"]},
                     {"store", count(kStore) + count(kScalarStore)},
                     {"move", count(kMove)},
                     {"vector", count(kVector) + count(kFloatProduct) * figures["float_product_cycles"] +
                                    count(kBfloatMac) / figures["bf16_macs_per_cycle"] +
                                    count(kByteMac) / figures["int8_macs_per_cycle"]},
                     {"scalar", count(kScalar)}};
  const Cycles in_series{{"scalar", count(kLane) * figures["lane_cycles"] +
                                        count(kNarrowStore) * figures["narrow_store_cycles"] +
                                        count(kScalarFloat) * figures["scalar_float_cycles"]},
                         {"move", count(kHalving) * figures["halving_cycles"]},
                         {"soft_float", count(kSoftFloat) * figures["soft_float_cycles"] +
                                            count(kSoftDivide) * figures["soft_divide_cycles"]},
                         {"overhead", figures["call_cycles"] + count(kBranch) * figures["branch_cycles"]}};

  CallPrice price{.busy = slots};
  for (const auto& slot : slots) price.cycles = std::max(price.cycles, slot.second);
  for (const auto& [name, cycles] : in_series) {
    price.cycles += cycles;
    price.busy[name] += cycles;
  }
  return price;
}

/// Takes the phase's counts off the front of `counts`.
PhaseWork price_phase(std::int64_t calls, std::string_view& counts, const Figures& figures) {
  // Most calls repeat one of a few patterns.
  std::map<OpCounts, CallPrice> prices;
  PhaseWork work;
  double most_cycles = 0;
  for (std::vector<double>& call_cycles : work.call_cycles) {
    CallPrice core;
    for (std::int64_t call = 0; call < calls; ++call) {
      OpCounts counted{};
      if (counts.size() < sizeof counted) throw std::logic_error("a counted run is short of calls");
      std::memcpy(counted.data(), counts.data(), sizeof counted);
      counts.remove_prefix(sizeof counted);
      if (!prices.contains(counted)) prices[counted] = price_call(counted, figures);
      const CallPrice& price = prices.at(counted);
      call_cycles.push_back(price.cycles);
      core.cycles += price.cycles;
      for (const auto& [name, cycles] : price.busy) core.busy[name] += cycles;
    }
    if (core.cycles > most_cycles) work.busy_cycles = core.busy;
    most_cycles = std::max(most_cycles, core.cycles);
  }
  return work;
}

}  // namespace

KernelWork price_work(const Plan& plan, std::string_view counts, const Figures& figures) {
  KernelWork work;
  for (const Stamp& stamp : plan.stamps) {
    std::vector<PhaseWork>& phases = work.emplace_back();
    for (const Phase& phase : stamp.phases)
      phases.push_back(price_phase(phase.kernel.calls, counts, figures));
  }
  return work;
}

}  // namespace opsmith::aie
