#pragma once
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aie/plan/instance.h"
#include "base/files.h"

namespace opsmith::aie {

/// A `match_on` pattern: which stock nodes become the custom operator.
struct MatchPattern {
  /// ONNX's name, as in "SpaceToDepth".
  std::string op_type;
  /// How many inputs a node must have; absent when the pattern takes any number.
  std::optional<int> input_count;
  /// The values that a node's attributes must have.
  std::map<std::string, Attribute> attributes;
  /// The node's inputs that the custom node gets, in its order; absent when it gets them all.
  std::optional<std::vector<int>> operands;
  /// "domain.name"
  std::string custom_op;
  bool operator==(const MatchPattern&) const = default;
};

/// Reads PDLL that replaces one stock operator by createCustomOp. Throws InputError TIL008 for other PDLL.
[[nodiscard]] MatchPattern parse_match_pattern(std::string_view text, const std::string& file);
[[nodiscard]] MatchPattern read_match_pattern(const fs::path& path);

}  // namespace opsmith::aie
