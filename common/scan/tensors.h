#pragma once
#include "graph/model.h"

// Tensors as the NPU would hold them.
namespace opsmith::scan {

[[nodiscard]] bool is_quantize(const graph::Node& node);
[[nodiscard]] bool is_dequantize(const graph::Node& node);
/// Either, or a block format: what the compiler makes part of the kernel beside it.
[[nodiscard]] bool is_quantizer(const graph::Node& node);

/// The tensors that the node reads and that are not constants, each once.
[[nodiscard]] std::vector<std::string> live_inputs(const graph::Model& model, const graph::Node& node);

/// Whether every tensor that it reads and produces has a static type.
[[nodiscard]] bool has_static_shapes(const graph::Model& model, const graph::Node& node);

/// The integer type of a node whose live float inputs all come from DequantizeLinear nodes.
[[nodiscard]] std::optional<DType> quantized_dtype(const graph::Model& model, const graph::Node& node);

/// Whether the node is the kernel of a QDQ bracket, or an activation that such a kernel takes in.
[[nodiscard]] bool is_in_bracket(const graph::Model& model, graph::NodeIndex index);

/// Whether it is the QuantizeLinear that closes such a bracket.
[[nodiscard]] bool quantizes_bracket(const graph::Model& model, const graph::Node& node);

/// The size with float32 as bf16, and a float inside a QDQ bracket as its integer. 0 without a static type.
[[nodiscard]] std::int64_t device_bytes(const graph::Model& model, const std::string& tensor);

}  // namespace opsmith::scan
