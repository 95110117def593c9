#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graph/model.h"

// Types and constant values. A model works them out on first use, in one pass: through computed Reshape
// targets, and through custom nodes by their `shape` and `data_type` attributes.
namespace opsmith::graph {

/// Extents by the name of a symbolic dimension.
using Dims = std::map<std::string, std::int64_t>;

/// From words such as "batch=1" or "batch=1,length=128". Throws InputError MOD005.
[[nodiscard]] Dims parse_dims(const std::vector<std::string>& words);

/// The names of the inputs' dimensions that have no extent, in order of appearance. One that the model leaves
/// unnamed goes by "<input>:<axis>".
[[nodiscard]] std::vector<std::string> free_dimensions(const Model& model);

/// Gives extents to dimensions; node indices stay. Throws InputError MOD005 for a name that the model lacks.
[[nodiscard]] Model fix_dimensions(const Model& model, const Dims& dims);

/// Throws InputError MOD006, naming every free dimension, unless all inputs have static shapes.
void require_fixed_dimensions(const Model& model);

[[nodiscard]] ValueInfo value_info(const Model& model, const std::string& tensor);

/// The type, if the dtype and every extent are known.
[[nodiscard]] std::optional<TensorType> static_type(const Model& model, const std::string& tensor);

/// Throws InputError MOD006 if a free dimension is to blame, else MOD007 with the node that lost the shape.
[[nodiscard]] TensorType require_static_type(const Model& model, const std::string& tensor);

/// Whether the value is the same in every run: an initializer, a Constant in any form, the Shape or Size of a
/// static tensor, or anything that ONNX's operators compute from those alone. Reads no weights.
[[nodiscard]] bool is_constant(const Model& model, const std::string& tensor);

/// The value of a constant, computed if need be. Empty for other tensors, and for types that DType lacks.
[[nodiscard]] std::optional<Tensor> constant_value(const Model& model, const std::string& tensor);

}  // namespace opsmith::graph
