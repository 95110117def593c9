#pragma once
#include <optional>
#include <string>
#include <vector>

#include "graph/model.h"
#include "ort/session.h"

// Goldens come from ONNX Runtime, around the kernels that it lacks or gets wrong.
namespace opsmith::golden {

/// The spec as goldens need it: it takes inputs of any shape, every float type is float32, and finite
/// constants are limited to +-`largest`. Each tensor in `scaled` is multiplied, where it is produced, by an
/// input of its own; these inputs follow the spec's.
[[nodiscard]] graph::Model float32_form(const graph::Model& spec, double largest,
                                        const std::vector<std::string>& scaled = {});

/// open_session for goldens. Long sums and variances are taken in float64, and a node for whose dtypes ONNX
/// Runtime has no kernel is computed in a wider type or by its function body. Throws ort::Failure.
[[nodiscard]] ort::Session open_precise_session(const graph::Model& model,
                                                const std::vector<std::string>& taps = {});

/// The spec with each halved product of floats, (a b) / 2, as (a / 2) b, which overflows only if its result
/// does. None if it has no such product. Exporters write GELU in the first order.
[[nodiscard]] std::optional<graph::Model> with_halves_first(const graph::Model& spec);

}  // namespace opsmith::golden
