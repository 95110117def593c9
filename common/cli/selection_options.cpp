#include "cli/selection_options.h"

namespace opsmith::cli {

Option nodes_option() {
  return {"nodes", "NODE...", "names, tensors, types, globs or first..last; see docs/guide/selection.md"};
}

std::vector<Option> widening_options() {
  return {{"absorb-layout", "", "also take the Transposes and Reshapes around the nodes"},
          {"absorb-qdq", "", "also take the DequantizeLinear and QuantizeLinear nodes around them"}};
}

graph::Widening widening_of(const Arguments& arguments) {
  return {.layout = arguments.has("absorb-layout"), .qdq = arguments.has("absorb-qdq")};
}

}  // namespace opsmith::cli
