#pragma once
#include <optional>
#include <vector>

#include "graph/model.h"

// Private to this module: quantised values that float32 itself leaves open.
namespace opsmith::reference {

/// The quantiser whose result the tensor is, at most moved since.
[[nodiscard]] const graph::Node* quantizer_of(const graph::Model& spec, std::string tensor);

/// Whether a quantiser takes sums of several values, and not a function of single ones.
[[nodiscard]] bool quantizes_sums(const graph::Model& spec, const graph::Node& quantizer);

/// The elements of an output that are within about 1/64 of a step from a tie. `inputs` are as the golden took
/// them, and `largest` is as for golden::float32_form.
[[nodiscard]] std::vector<bool> near_ties(const graph::Model& spec, double largest,
                                          std::vector<Tensor> inputs, std::size_t output,
                                          const Tensor& golden);

}  // namespace opsmith::reference
