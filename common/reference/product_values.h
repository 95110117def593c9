#pragma once
#include <optional>
#include <string>

#include "graph/model.h"
#include "reference/cases.h"

// Private to this module: inputs of a spec with matrix products, drawn as a trained model has them.
namespace opsmith::reference {

/// For weights, masks, lengths and quantisation parameters. They keep real values near 1 from layer to layer,
/// so that no gate saturates and a quantised result uses its range. Unknown extents count as 1.
[[nodiscard]] std::optional<Values> product_values(const graph::Model& model, const std::string& input);

/// Whether an attention in a spec from bind_spec has larger heads, or values, than models use.
[[nodiscard]] bool has_oversized_heads(const graph::Model& bound);

/// Whether the result of a product goes into an exponential, as attention's scores do.
[[nodiscard]] bool exponentiates_products(const graph::Model& model);

/// The axis along which a recurrent layer steps.
[[nodiscard]] graph::Dimension steps_of(const graph::Model& model, const graph::Node& layer);

}  // namespace opsmith::reference
