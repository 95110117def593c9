#pragma once
#include <limits>

#include "graph/model.h"

// Private to this module.
namespace opsmith::graph {

struct AttributeLimit {
  std::string_view op_type;
  const char* attribute;
  std::int64_t least = 1;
  std::int64_t most = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool allows(std::int64_t value) const { return least <= value && value <= most; }
};

/// Throws for a count or an exponent that has no meaning, and that ONNX's checker lets pass. ONNX Runtime
/// divides by some of them unchecked.
void require_meaningful_attributes(const Model& spec);

}  // namespace opsmith::graph
