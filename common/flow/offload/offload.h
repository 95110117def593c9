#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "flow/release/release.h"
#include "graph/surgery/selection.h"
#include "report/offload.h"

namespace opsmith::flow {

struct OffloadRequest {
  /// Words for graph::select_operators. With none, scan::choose decides.
  std::vector<std::string> selections;
  /// Adds the fusion candidates that are estimated to gain.
  bool fuse = false;
  /// Leaves nothing on the CPU by choice.
  bool takes_all = false;
  bool tunes = true;
  graph::Widening widening;
  /// Of new operators. If set, those of other domains are not reused, unless release.yaml lists them.
  std::optional<std::string> domain;

  /// But for its operators.
  ReleaseOptions release;
  /// Told at a phase's start and after each of its steps, by one thread at a time.
  std::function<void(report::Phase phase, std::size_t done, std::size_t total)> advance =
      [](report::Phase /*phase*/, std::size_t /*done*/, std::size_t /*total*/) {};
};

/// Makes or reuses an operator for each selection, and releases those that pass together with those that the
/// model's release.yaml lists, to which it adds them. It changes no operator that exists. Bad input throws
/// InputError, and leaves no new operator; what fails is reported in the result.
[[nodiscard]] report::Offload offload(const Context& context, const OpenModel& opened,
                                      OffloadRequest request);

}  // namespace opsmith::flow
