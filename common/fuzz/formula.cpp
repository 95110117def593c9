#include "fuzz/targets.h"
#include "graph/io/io.h"
#include "graph/spec/spec.h"

namespace opsmith::fuzz {

void formula(std::string_view input) {
  std::string spec;
  if (!is_accepted([&] { spec = graph::to_text(graph::parse_expression(input)); })) return;
  require(graph::to_text(graph::parse_model(spec)) == spec, "a formula's spec reads back as it was written");
}

}  // namespace opsmith::fuzz
