#pragma once
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/model.h"
#include "graph/surgery/region.h"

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

/// For an operator that is not pointwise: the spec with the same ranks, and with a symbol for each extent of
/// an input that its nodes leave open. Extents that can only change together share one, as a layer norm's
/// width does with its scale. Those stay that a constant fixes, that broadcast as 1 or that an operator
/// prescribes, and so do the spec's own symbols. Outputs are declared as far as inference tells. Extents also
/// stay if `accepts` would refuse the result.
[[nodiscard]] Model generalize_extents(const Model& spec,
                                       const std::function<bool(const Model&)>& accepts = {});

/// The model with each node for which `should_expand` holds replaced by the body that ONNX defines for its
/// operator, and so on within those bodies. A node without a body stays. Dimensions may be symbolic.
/// A body's Constant nodes become initializers and its CastLike nodes become Cast, so that what it computes
/// from constants alone is constant. Inputs, outputs and the names of the model's own tensors stay.
[[nodiscard]] Model expand_functions(const Model& model,
                                     const std::function<bool(const Node&)>& should_expand);

/// The model that a formula such as "y = x * Sigmoid(1.702 * x)" describes; docs/guide/operators.md has
/// the language. Its inputs are float[N], in order of first use; its outputs are the results that no later
/// statement reads. Throws InputError EXP001, with the line and the column, and LIM001.
[[nodiscard]] Model parse_expression(std::string_view text);

/// bind_spec, for trying shapes. Empty unless every tensor comes out static and not empty, and each node's
/// operands also suit it in the ways that ONNX's inference does not check, such as a scale's length.
[[nodiscard]] std::optional<Model> soundly_bound(const Model& spec, const std::vector<Shape>& shapes,
                                                 bool rank_free);

}  // namespace opsmith::graph
