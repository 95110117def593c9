#pragma once
#include <set>
#include <string>
#include <vector>

#include "graph/model.h"

// The float32 values that do not survive 16 bits: whole numbers above 256, and what is computed from them
// into an angle, an index or a sampling grid. They are found from the graph alone.
namespace opsmith::graph {

inline constexpr const char* kAngle = "an angle";

/// Connected nodes, between which no value may be rounded.
struct WideChain {
  /// Ascending, from where such values arise to the nodes that use them up, such as Cos or GridSample.
  std::vector<NodeIndex> nodes;
  /// What those last nodes read of them.
  std::set<std::string> operands;
  /// Of the first of those: kAngle, "an index", "a sampling grid", "a comparison" or "a difference".
  std::string purpose;
  bool operator==(const WideChain&) const = default;
};

/// `model` may be a spec. A device that `takes_float32` can also keep those that start at a float32 input,
/// and the integers that an output holds as floats, whose chain has no purpose.
[[nodiscard]] std::vector<WideChain> wide_chains(const Model& model, bool takes_float32 = false);

/// The boxes of each RoiAlign, and the tensors of which they are only another layout.
[[nodiscard]] std::set<std::string> box_sources(const Model& model);

/// Whether some of its floats are integers of 16 bits or more, such as ids, that were cast and only moved.
[[nodiscard]] bool holds_cast_integers(const Model& model, const std::string& tensor);

/// The chains' operands, and all that they are computed from without a sum over many values.
[[nodiscard]] std::set<std::string> sources_of(const Model& model, const std::vector<WideChain>& chains);

}  // namespace opsmith::graph
