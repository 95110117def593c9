#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/model.h"
#include "graph/region.h"

// A spec is the model that says what an operator computes. Those made here keep their source's opset, and
// have no Constant nodes or node names; their tensors' names are safe identifiers.
namespace opsmith::graph {

/// Whether `name` can stand unescaped in C++, Python, ONNX text and a path: ASCII, a letter first, no
/// keyword.
[[nodiscard]] bool is_safe_identifier(std::string_view name);

/// Scalar constants and shape-like operands stay, as initializers c1, c2, ...; weights and quantisation
/// parameters become inputs. Inputs are in order of first use and are called x (or a, b, ...) and w (or w1,
/// w2, ...); the output is y (or y1, y2, ...). Shapes are those in `model`. `name` is the graph's name.
[[nodiscard]] Model make_spec(const Model& model, const Region& region, const std::string& name);

/// The tensors of `model` that make_spec turns into inputs, in that order.
[[nodiscard]] std::vector<std::string> spec_operands(const Model& model, const Region& region);

/// The model with calls of its local functions replaced by their bodies.
[[nodiscard]] Model inline_functions(const Model& model);

/// make_spec for a whole model that a user wrote, with local functions inlined. Its inputs keep their order,
/// before any weights, and inputs and outputs keep names that are safe identifiers. Throws InputError MOD004
/// or SPC001.
[[nodiscard]] Model normalize_spec(const Model& model, const std::string& name);

/// For an operator that works on any shape: every input becomes [N], except one that has to be a scalar (a
/// bound of Clip, Dropout's ratio, or a whole tensor's scale or zero point). Use the result with `rank_free`
/// set.
[[nodiscard]] Model generalize_spec(const Model& spec);

/// The static model for these input shapes, one per input; static_type gives its outputs' types.
/// With `rank_free`, an input that has a symbolic dimension takes any shape. Otherwise ranks and extents must
/// be as declared, and a symbol means one extent. Throws InputError SPC002 if the shapes do not fit.
[[nodiscard]] Model bind_spec(const Model& spec, const std::vector<Shape>& shapes, bool rank_free);

/// require_static_type of each input, and of each output.
[[nodiscard]] std::vector<TensorType> input_types(const Model& model);
[[nodiscard]] std::vector<TensorType> output_types(const Model& model);

/// The spec as goldens need it: it takes inputs of any shape, every float type is float32, and finite
/// constants are limited to +-`largest`. Each tensor in `scaled` is multiplied, where it is produced, by an
/// input of its own; these inputs follow the spec's.
[[nodiscard]] Model float32_form(const Model& spec, double largest,
                                 const std::vector<std::string>& scaled = {});

/// The spec with each halved product of floats, (a b) / 2, as (a / 2) b, which overflows only if its result
/// does. None if it has no such product. Exporters write GELU in the first order.
[[nodiscard]] std::optional<Model> with_halves_first(const Model& spec);

}  // namespace opsmith::graph
