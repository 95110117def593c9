// Making specs. bind.cpp adapts one to shapes.

#include "graph/spec/spec.h"

#include <onnx/inliner/inliner.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "base/elements.h"
#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/attribute_limits.h"
#include "graph/analysis/dynamic_products.h"
#include "graph/analysis/loops.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"
#include "graph/io/io.h"
#include "graph/op_traits.h"
#include "graph/rewrite/rewrite.h"

namespace opsmith::graph {
namespace {

bool is_quantization_parameter(const Node& node, std::size_t position) {
  // An integer product reads all but its first operand from memory, as it does its zero points.
  return position > 0 && !traits_of(node).zero_points.empty();
}

/// A factor of a matrix product is read from memory, even if it has one element.
bool is_factor(const Node& node, std::size_t position) {
  const std::optional<ProductKind> kind = product_kind(node);
  return (kind == ProductKind::MatMul || kind == ProductKind::Convolution) &&
         (position == 0 || position == weights_position(node));
}

/// So is any operand of a scatter, and of the gathers that no slice can stand for.
bool is_indexed_in_memory(const Node& node) {
  if (node.op_type == "RoiAlign") return true;
  return traits_of(node).pattern == Pattern::Indexing && node.op_type != "Gather" && node.op_type != "OneHot";
}

/// Whether a float constant of one element, such as [1,1,1], has a higher rank than all other operands.
/// It then decides the result's shape, which a plain number in the spec could not.
bool raises_rank(const Model& model, const Region& region, const TensorType& constant) {
  if (!is_float(constant.dtype) || constant.shape.empty()) return false;
  const auto has_lower_rank = [&](const std::string& tensor) {
    const std::optional<TensorType> type = static_type(model, tensor);
    if (!type) return false;
    return type->shape.size() < constant.shape.size() ||
           (is_constant(model, tensor) && element_count(type->shape) == 1);
  };
  return std::ranges::all_of(region.inputs, has_lower_rank) &&
         std::ranges::all_of(region.constants, has_lower_rank);
}

/// Those of the node, and of the nodes in its bodies.
std::unordered_set<std::string> shape_like_operands(const onnx::NodeProto& owner) {
  std::unordered_set<std::string> operands;
  visit_nodes(owner, [&](const onnx::NodeProto& node) {
    const OpTraits traits = traits_of({.op_type = node.op_type(), .domain = node.domain()});
    for (int position = 0; position < node.input_size(); ++position) {
      if (traits.shape_like.contains(position)) operands.insert(node.input(position));
    }
  });
  return operands;
}

/// Leaves out the node's labels, and the extents in a Scan's body, which follow from its operands. ONNX
/// Runtime needs the ranks.
void strip_node(onnx::NodeProto& node) {
  node.clear_name();
  node.clear_doc_string();
  node.clear_metadata_props();
  for (onnx::GraphProto* body : mutable_bodies_of(node)) {
    std::ranges::for_each(*body->mutable_node(), strip_node);
    if (node.op_type() != "Scan") continue;
    body->clear_value_info();
    for (auto* list : {body->mutable_input(), body->mutable_output()}) {
      for (auto& info : *list) {
        if (!info.type().tensor_type().has_shape()) continue;
        for (auto& dim : *info.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim())
          dim.Clear();
      }
    }
  }
}

/// The region's constants that stay in its spec.
std::unordered_set<std::string> kept_constants(const Model& model, const Region& region) {
  std::unordered_set<std::string> shape_like;
  std::unordered_set<std::string> parameters;
  for (const NodeIndex index : region.nodes) {
    const Node& node = model.nodes()[index];
    const bool is_rescaling = is_in_dynamic_product(model, index);
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
      if (traits_of(node).shape_like.contains(position)) shape_like.insert(node.inputs[position]);
      if (is_quantization_parameter(node, position) || is_factor(node, position) || is_rescaling ||
          is_indexed_in_memory(node) || is_loop(node))
        parameters.insert(node.inputs[position]);
    }
    if (!node.captures.empty()) shape_like.merge(shape_like_operands(model.data().node_proto(index)));
  }
  std::unordered_set<std::string> kept;
  for (const std::string& constant : region.constants) {
    const std::optional<TensorType> type = static_type(model, constant);
    const bool scalar = type && element_count(type->shape) <= 1 && !parameters.contains(constant) &&
                        !raises_rank(model, region, *type);
    if (scalar || shape_like.contains(constant)) kept.insert(constant);
  }
  return kept;
}

/// Hands out the spec's tensor names, each once.
class SpecNames {
 public:
  void keep_if_safe(const std::string& tensor) {
    if (is_safe_identifier(tensor)) try_name(tensor, tensor);
  }

  /// `stem` alone for a single tensor, and numbered for several.
  void name_group(const std::vector<std::string>& tensors, const std::string& stem) {
    if (tensors.size() == 1) try_name(tensors.front(), stem);
    for (const std::string& tensor : tensors) numbered(tensor, stem);
  }

  void name_activations(const std::vector<std::string>& tensors) {
    constexpr std::string_view kLetters = "abcdefgh";
    if (tensors.size() > 1 && tensors.size() <= kLetters.size()) {
      for (std::size_t i = 0; i < tensors.size(); ++i) try_name(tensors[i], std::string(1, kLetters[i]));
    }
    name_group(tensors, "x");
  }

  /// The tensor's name; one that has none yet gets the next of stem1, stem2, ...
  const std::string& numbered(const std::string& tensor, const std::string& stem) {
    while (!names_.contains(tensor)) try_name(tensor, stem + std::to_string(++counts_[stem]));
    return names_.at(tensor);
  }

  [[nodiscard]] const std::string& at(const std::string& tensor) const { return names_.at(tensor); }

 private:
  void try_name(const std::string& tensor, const std::string& name) {
    if (!names_.contains(tensor) && used_.insert(name).second) names_[tensor] = name;
  }

  std::unordered_map<std::string, std::string> names_;
  std::unordered_set<std::string> used_;
  std::map<std::string, int> counts_;
};

/// For a Reshape whose shape the model computes from extents: that shape with 0, which copies, for the
/// leading extents that it keeps. The spec then serves other lengths too.
std::optional<Tensor> copying_shape(const Model& model, const Node& node) {
  if (qualified_type(node) != "Reshape" || node.inputs.size() != 2) return std::nullopt;
  const std::optional<NodeIndex> producer = model.producer(node.inputs[1]);
  const std::optional<TensorType> from = static_type(model, node.inputs[0]);
  std::optional<TensorType> to = static_type(model, node.outputs[0]);
  if (!producer || model.nodes()[*producer].inputs.empty() || model.readers(node.inputs[1]).size() != 1 ||
      !from || !to || element_count(to->shape) == 0)
    return std::nullopt;
  std::fill(to->shape.begin(), std::ranges::mismatch(to->shape, from->shape).in1, 0);
  return make_tensor({DType::Int64, {std::ssize(to->shape)}},
                     std::vector<double>(to->shape.begin(), to->shape.end()));
}

/// `inputs` are those of the spec that come first; the others follow in order of first use.
Model build_spec(const Model& model, const Region& region, const std::string& name, SpecNames names,
                 std::vector<std::string> inputs) {
  const Analysis& analysis = model.data().analysis();
  const std::unordered_set<std::string> kept = kept_constants(model, region);
  const std::unordered_set<std::string> first(inputs.begin(), inputs.end());
  for (const std::string& operand : spec_operands(model, region)) {
    if (!first.contains(operand)) inputs.push_back(operand);
  }
  std::vector<std::string> weights = region.constants;
  std::erase_if(weights, [&](const std::string& constant) { return kept.contains(constant); });
  names.name_activations(region.inputs);
  names.name_group(weights, "w");
  names.name_group(region.outputs, "y");

  Draft draft = empty_like(model.data().draft, name);
  const auto declare = [&](const std::string& tensor) {
    // Without a dtype there is no spec; the call throws with the reason.
    if (!value_info(model, tensor).dtype) static_cast<void>(require_static_type(model, tensor));
    return named_type(names.at(tensor), analysis.type(tensor));
  };
  for (const std::string& input : inputs) *draft.graph().add_input() = declare(input);
  for (const std::string& output : region.outputs) *draft.graph().add_output() = declare(output);
  std::map<std::string, Tensor> shapes;
  // Attention is recognised by the extents of its heads.
  if (std::ranges::none_of(region.nodes,
                           [&](NodeIndex index) { return product_kind(model.nodes()[index]).has_value(); })) {
    for (const NodeIndex index : region.nodes) {
      if (const auto shape = copying_shape(model, model.nodes()[index]))
        shapes[model.nodes()[index].inputs[1]] = *shape;
    }
  }
  for (const std::string& constant : region.constants) {
    if (!kept.contains(constant)) continue;
    if (shapes.contains(constant))
      *draft.graph().add_initializer() = encode_tensor(shapes.at(constant), names.numbered(constant, "c"));
    else
      analysis.copy_constant(constant, draft, names.numbered(constant, "c"));
  }
  for (const NodeIndex index : region.nodes) {
    onnx::NodeProto& node = *draft.graph().add_node() = model.data().node_proto(index);
    if (node.op_type() == "Reshape" && node.input_size() == 2 && shapes.contains(node.input(1)))
      node.clear_attribute();
    strip_node(node);
    rename_tensors(node, [&](const std::string& tensor) { return names.numbered(tensor, "t"); });
  }
  carry_functions(draft, model.data());
  Model spec = finish(std::move(draft));
  require_meaningful_attributes(spec);
  return spec;
}

InputError unfit_spec(const Model& model, std::string what, std::string fix) {
  return InputError(
      {.rule = "SPC001", .where = model.origin(), .what = std::move(what), .fix = std::move(fix)});
}

/// The nodes that the outputs need and that depend on an input.
std::vector<NodeIndex> working_nodes(const Model& model) {
  std::unordered_set<std::string> needed(model.outputs().begin(), model.outputs().end());
  std::vector<NodeIndex> nodes;
  for (NodeIndex index = model.nodes().size(); index-- > 0;) {
    const Node& node = model.nodes()[index];
    const bool is_needed =
        std::ranges::any_of(node.outputs, [&](const auto& name) { return needed.contains(name); });
    if (!is_needed || model.data().analysis().computes_constants(index)) continue;
    nodes.push_back(index);
    for (const std::string& tensor : reads_of(node)) needed.insert(tensor);
  }
  return nodes;
}

void set_any_length(onnx::ValueInfoProto& info) {
  auto* shape = info.mutable_type()->mutable_tensor_type()->mutable_shape();
  shape->clear_dim();
  shape->add_dim()->set_dim_param("N");
}

}  // namespace

std::vector<std::string> spec_operands(const Model& model, const Region& region) {
  std::unordered_set<std::string> seen = kept_constants(model, region);
  std::vector<std::string> operands;
  for (const NodeIndex index : region.nodes) {
    const Node& node = model.nodes()[index];
    for (const std::string& tensor : reads_of(node)) {
      if (seen.insert(tensor).second) operands.push_back(tensor);
    }
    seen.insert(node.outputs.begin(), node.outputs.end());
  }
  return operands;
}

Model inline_functions(const Model& model) {
  if (model.data().draft.proto.functions().empty()) return model;
  check_model(model);
  Draft draft = model.data().draft;
  onnx::inliner::InlineLocalFunctions(draft.proto);
  return finish(std::move(draft));
}

Model make_spec(const Model& model, const Region& region, const std::string& name) {
  return build_spec(model, region, name, {}, {});
}

Model normalize_spec(const Model& model, const std::string& name) {
  check_model(model);
  Draft draft = apply_rewrites(inline_functions(model), {{kLoopWeightsRule}}).model.data().draft;
  for (auto& input : *draft.graph().mutable_input()) {
    if (input.type().has_tensor_type() && !input.type().tensor_type().has_shape()) set_any_length(input);
  }
  const Model source = finish(std::move(draft));
  if (source.outputs().empty()) throw unfit_spec(source, "the spec has no output", "declare its result");
  for (const std::string& output : source.outputs()) {
    if (source.producer(output) && !is_constant(source, output)) continue;
    throw unfit_spec(source, sformat("no node computes the output {} from an input", quote(output)),
                     "remove that output, or produce it with a node such as Identity");
  }
  Region region = make_region(source, working_nodes(source));
  for (const std::string& input : source.inputs()) {
    if (std::ranges::find(region.inputs, input) != region.inputs.end()) continue;
    throw unfit_spec(source, sformat("no output depends on the elements of the input {}", quote(input)),
                     "use that input, or remove it");
  }
  region.inputs = source.inputs();
  region.outputs = source.outputs();
  SpecNames names;
  for (const std::string& input : region.inputs) names.keep_if_safe(input);
  for (const std::string& output : region.outputs) names.keep_if_safe(output);
  return build_spec(source, region, name, std::move(names), region.inputs);
}

Model generalize_spec(const Model& spec) {
  const auto must_stay_scalar = [&](const std::string& tensor) {
    const std::optional<TensorType> type = static_type(spec, tensor);
    const bool is_single = type && element_count(type->shape) == 1;
    return std::ranges::any_of(spec.readers(tensor), [&](NodeIndex index) {
      const Node& node = spec.nodes()[index];
      return (node.op_type == "Clip" || node.op_type == "Dropout" ||
              (is_single && is_quantization_parameter(node, 1))) &&
             std::find(node.inputs.begin() + 1, node.inputs.end(), tensor) != node.inputs.end();
    });
  };
  Draft draft = spec.data().draft;
  for (auto& input : *draft.graph().mutable_input()) {
    if (!must_stay_scalar(input.name())) set_any_length(input);
  }
  for (auto& output : *draft.graph().mutable_output()) set_any_length(output);
  // A scalar written as [1,1,1] would raise the rank of every result.
  for (auto& tensor : *draft.graph().mutable_initializer()) {
    const std::optional<TensorType> type = static_type(spec, tensor.name());
    if (type && is_float(type->dtype) && element_count(type->shape) == 1) tensor.clear_dims();
  }
  draft.graph().clear_value_info();
  return finish(std::move(draft));
}

}  // namespace opsmith::graph
