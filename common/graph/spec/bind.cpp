// A spec with the shapes of one instance.

#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/attribute_limits.h"
#include "graph/analysis/shapes.h"
#include "graph/spec/spec.h"

namespace opsmith::graph {
namespace {

InputError shapes_do_not_fit(const Model& spec, const std::vector<Shape>& shapes, const std::string& reason) {
  std::vector<std::string> given;
  for (const Shape& shape : shapes) given.push_back(opsmith::to_text(shape));
  std::vector<std::string> declared;
  for (const std::string& input : spec.inputs())
    declared.push_back(to_text(value_info(spec, input)) + " " + input);
  return InputError({.rule = "SPC002",
                     .where = spec.origin(),
                     .what = sformat("the spec does not take the shapes {}: {}", join(given), reason),
                     .fix = sformat("give shapes that suit its nodes and its inputs, {}", join(declared))});
}

/// Why `shape` is not an instance of `input`, if it is not. Notes the symbols' extents in `symbols`.
std::optional<std::string> misfit(const ValueInfo& input, const Shape& shape, bool rank_free, Dims& symbols) {
  if (!input.dimensions || (rank_free && !as_static(input))) return std::nullopt;
  if (input.dimensions->size() != shape.size()) {
    return sformat("{} must have rank {}", quote(input.name), input.dimensions->size());
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto& [extent, symbol] = (*input.dimensions)[axis];
    if (extent && *extent != shape[axis])
      return sformat("axis {} of {} must be {}", axis, quote(input.name), *extent);
    if (!symbol.empty() && symbols.emplace(symbol, shape[axis]).first->second != shape[axis]) {
      return sformat("{} cannot be both {} and {}", quote(symbol), symbols.at(symbol), shape[axis]);
    }
  }
  return std::nullopt;
}

std::vector<TensorType> static_types(const Model& model, const std::vector<std::string>& tensors) {
  std::vector<TensorType> types;
  for (const std::string& tensor : tensors) types.push_back(require_static_type(model, tensor));
  return types;
}

}  // namespace

Model bind_spec(const Model& spec, const std::vector<Shape>& shapes, bool rank_free) {
  // The spec may have been edited since it was made.
  require_meaningful_attributes(spec);
  if (shapes.size() != spec.inputs().size()) {
    throw shapes_do_not_fit(spec, shapes, "it has " + counted(spec.inputs().size(), "input"));
  }
  Dims symbols;
  std::map<std::string, Shape> shape_of;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (const auto reason = misfit(value_info(spec, spec.inputs()[i]), shapes[i], rank_free, symbols)) {
      throw shapes_do_not_fit(spec, shapes, *reason);
    }
    shape_of[spec.inputs()[i]] = shapes[i];
  }

  Draft draft = spec.data().draft;
  draft.graph().clear_value_info();
  for (auto& input : *draft.graph().mutable_input()) {
    if (!shape_of.contains(input.name())) continue;
    *input.mutable_type()->mutable_tensor_type()->mutable_shape() =
        encode_type({.shape = shape_of.at(input.name())}).tensor_type().shape();
  }
  // What inference cannot tell, as for a contrib operator, the outputs' declarations may.
  for (auto& output : *draft.graph().mutable_output()) {
    if (!output.type().tensor_type().has_shape()) continue;
    auto& type = *output.mutable_type()->mutable_tensor_type();
    for (auto& dim : *type.mutable_shape()->mutable_dim()) {
      if (symbols.contains(dim.dim_param())) dim.set_dim_value(symbols.at(dim.dim_param()));
    }
    if (rank_free) type.clear_shape();
  }
  const Model bound = finish(draft);
  if (const auto& refusals = bound.data().analysis().refusals(); !refusals.empty()) {
    const auto& [index, reason] = *refusals.begin();
    throw shapes_do_not_fit(spec, shapes, sformat("at {}, {}", describe(bound.nodes()[index]), reason));
  }
  declare_output_types(draft, bound);
  return finish(std::move(draft));
}

std::vector<TensorType> input_types(const Model& model) {
  return static_types(model, model.inputs());
}

std::vector<TensorType> output_types(const Model& model) {
  return static_types(model, model.outputs());
}

}  // namespace opsmith::graph
