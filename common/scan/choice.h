#pragma once
#include <optional>
#include <set>
#include <vector>

#include "scan/estimate.h"

// Which of the CPU's nodes to move, and in what company; docs/guide/offload.md has the rules.
namespace opsmith::scan {

struct ChoiceOptions {
  /// Also moves what is estimated to lose.
  bool takes_all = false;
  /// Nodes whose operator has failed with company, and that may only be taken one by one.
  std::set<graph::NodeIndex> alone;
  /// For a stitched model: its time without the operators, against which offload has weighed each gain.
  std::optional<double> unstitched_us;
};

struct Choice {
  /// All can be generated, and no two share a node. The scan's chains are not among them.
  std::vector<Candidate> taken;
  /// CPU nodes whose move would not gain.
  std::set<graph::NodeIndex> left;
};

/// Options::taken_nodes count as the NPU's.
[[nodiscard]] Choice choose(const graph::Model& model, const Scan& scan, const Options& options,
                            const ChoiceOptions& wishes = {});

/// With the scan's chains, or its grown fusions, and the default choice as operators, each at its
/// expected_us.
[[nodiscard]] Estimate expected_after_offload(const graph::Model& model, const Scan& scan, Options options);

}  // namespace opsmith::scan
