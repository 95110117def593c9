#include "reference/ort_differences.h"

#include <algorithm>

#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "graph/spec/spec.h"

namespace opsmith::reference {

std::optional<OrtDifference> ort_difference(const graph::Model& spec) {
  const graph::Model flat = graph::inline_functions(spec);
  const auto quantizes_float16 = [&](const graph::Node& node) {
    return quantizes_floats(node) && graph::value_info(flat, node.inputs.at(0)).dtype == DType::Float16;
  };
  if (std::ranges::none_of(flat.nodes(), quantizes_float16)) return std::nullopt;
  return OrtDifference{
      .why =
          "it has a float16 QuantizeLinear, which this ONNX Runtime truncates (unless the scale is per "
          "block) after rounding its operand to float16; the kernel rounds to nearest, as ONNX prescribes",
      .fix =
          "quantise the model with float32 scales, leave that QuantizeLinear out of the operator, or lower "
          "`cosine` to accept the kernel's values"};
}

}  // namespace opsmith::reference
