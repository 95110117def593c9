#pragma once
#include <string>
#include <vector>

#include "aie/cost/timeline.h"

namespace opsmith::aie {

struct Advice {
  /// "tiling", "copies", "API use", "memory" or "pipelining"
  std::string topic;
  std::string text;
  /// An estimate of the most that following it could gain.
  double saving_us = 0;
};

/// A plan with its kernel's work, and the timeline that they give.
struct Played {
  const Plan& plan;
  const KernelWork& work;
  const Timeline& timeline;
  const Figures& figures;
};

/// What is busy for most of the time: "DDR", "channel" or "compute"; or "latency" if nothing is for half of
/// it.
[[nodiscard]] std::string bottleneck_of(const Played& played);

/// What could gain 1% or more, most first. Most gains come from playing the plan again without that cost.
/// `least_bytes` is what the operator's tensors take, each moved once.
[[nodiscard]] std::vector<Advice> advice_on(const Played& played, double least_bytes);

}  // namespace opsmith::aie
