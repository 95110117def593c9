#include <onnx/checker.h>
#include <onnx/shape_inference/implementation.h>

#include <unordered_set>

#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/guarded_inference.h"
#include "graph/io/io.h"
#include "graph/io/model_limits.h"
#include "graph/run.h"

namespace opsmith::graph {
namespace {

/// The checker needs only the types of the weights, so they become inputs.
onnx::ModelProto without_weights(const Draft& draft) {
  onnx::ModelProto proto = draft.proto;
  onnx::GraphProto& graph = *proto.mutable_graph();
  const auto is_weight = [&](const auto& named) { return draft.weights.contains(named.name()); };
  erase_items(*graph.mutable_input(), is_weight);
  for (const auto& tensor : graph.initializer()) {
    if (is_weight(tensor)) *graph.add_input() = named_type(tensor.name(), type_of(tensor));
  }
  erase_items(*graph.mutable_initializer(), is_weight);
  return proto;
}

/// The checker wants a rank on every input and output. ONNX Runtime does not, and neither do we.
void check_structure(onnx::ModelProto proto) {
  for (auto* list : {proto.mutable_graph()->mutable_input(), proto.mutable_graph()->mutable_output()}) {
    for (auto& info : *list) {
      if (info.type().has_tensor_type()) info.mutable_type()->mutable_tensor_type()->mutable_shape();
    }
  }
  onnx::checker::check_model(proto);
}

/// ONNX infers this operator through its body, and forgets the default of `axes` on the way.
void spell_out_default_axes(onnx::GraphProto& graph) {
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    for (onnx::GraphProto* body : mutable_bodies_of(node)) spell_out_default_axes(*body);
    if (node.op_type() == "MeanVarianceNormalization" && node.domain().empty() && node.attribute().empty())
      *node.add_attribute() =
          onnx::OpSchemaRegistry::Schema(node.op_type())->attributes().at("axes").default_value;
  }
}

InputError invalid_model(const Model& model, const std::string& complaint) {
  return InputError(
      {.rule = "MOD004",
       .where = model.origin(),
       .what = "the ONNX checker refuses this model: " + complaint,
       .fix = sformat("compare the node with its operator's definition in opset {}", model.opset())});
}

void require_no_hazard(const Model& model) {
  const Analysis& analysis = model.data().analysis();
  if (const std::optional<NodeIndex> index = analysis.first_hazard()) {
    throw invalid_model(
        model, sformat("at {}, {}", describe(model.nodes()[*index]), analysis.refusals().at(*index)));
  }
}

}  // namespace

std::optional<std::string> checker_complaint(const Draft& draft, bool infer) {
  try {
    check_structure(without_weights(draft));
    if (infer) {
      onnx::ModelProto proto = without_weights(draft);
      spell_out_default_axes(*proto.mutable_graph());
      onnx::shape_inference::InferShapes(proto, guarded_schemas(),
                                         onnx::ShapeInferenceOptions(/*check_type=*/true, /*strict_mode=*/1));
    }
  } catch (const std::runtime_error& error) {
    return trim(error.what());
  } catch (const std::invalid_argument& error) {
    return trim(error.what());
  }
  return std::nullopt;
}

void check_model(const Model& model) {
  require_no_hazard(model);
  if (const auto complaint = checker_complaint(model.data().draft, /*infer=*/true))
    throw invalid_model(model, *complaint);
}

void require_runnable(const Model& model) {
  require_no_hazard(model);
  require_runnable_size(model);
}

}  // namespace opsmith::graph
