#include "graph/io/model_limits.h"

#include <algorithm>

#include "base/limit.h"
#include "base/tensor_limits.h"
#include "base/text.h"
#include "graph/analysis/analysis.h"

namespace opsmith::graph {
namespace {

constexpr Limit kModelNodes{"nodes in a model, with each call of a function expanded", 500'000,
                            "export the model in parts, or with its loops rolled up"};
/// Protobuf itself reads no more than about 30.
constexpr Limit kSubgraphLevels{"levels of subgraphs", 24, "nest fewer If, Loop and Scan nodes"};
constexpr Limit kFunctionLevels{"levels of function calls", 64, "inline the inner functions when you export"};

using NodeList = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

/// Spells the place only for a refusal, since every tensor of a model passes here.
void require_describable_tensor(const Shape& shape, const std::string& origin, const std::string& tensor) {
  if (!is_describable(shape)) require_describable(shape, place_of_tensor(origin, tensor));
}

/// Measures what inlining all functions would give, without doing so.
class LimitChecker {
 public:
  explicit LimitChecker(const Model::Data& data) : data_(data), origin_(data.draft.origin) {}

  struct Expansion {
    std::int64_t nodes = 0;
    std::int64_t call_levels = 0;
  };

  Expansion check_graph(const onnx::GraphProto& graph, int level) {
    require_within(kSubgraphLevels, level, origin_);
    for (const auto& tensor : graph.initializer()) check_stored(tensor, tensor.name());
    for (const auto& input : graph.input()) require_describable_type(input.type(), origin_, input.name());
    return check_nodes(graph.node(), level);
  }

 private:
  void check_stored(const onnx::TensorProto& stored, const std::string& tensor) const {
    require_describable_tensor({stored.dims().begin(), stored.dims().end()}, origin_, tensor);
  }

  Expansion check_nodes(const NodeList& nodes, int level) {
    Expansion total;
    const auto add = [&](Expansion part) {
      total = {total.nodes + part.nodes, std::max(total.call_levels, part.call_levels)};
      require_node_count(total.nodes, origin_);
    };
    add({.nodes = nodes.size()});
    for (const onnx::NodeProto& node : nodes) {
      for (const auto& attribute : node.attribute()) {
        if (attribute.has_t()) check_stored(attribute.t(), node.output().empty() ? "" : node.output(0));
      }
      for (const onnx::GraphProto* body : bodies_of(node)) add(check_graph(*body, level + 1));
      if (const onnx::FunctionProto* function = function_called_by(data_, node))
        add(check_function(*function));
    }
    return total;
  }

  Expansion check_function(const onnx::FunctionProto& function) {
    const auto [entry, is_new] = functions_.try_emplace(&function);
    if (is_new) {
      require_within(kFunctionLevels, ++open_calls_, origin_);
      const Expansion body = check_nodes(function.node(), 0);
      --open_calls_;
      require_within(kFunctionLevels, body.call_levels + 1, origin_);
      entry->second = {body.nodes, body.call_levels + 1};
    }
    if (entry->second) return *entry->second;
    throw InputError(
        {.rule = "MOD003",
         .where = origin_,
         .what = sformat("the function {} calls itself, directly or not", quote(function.name())),
         .fix = "ONNX has no recursion: write it with a Loop"});
  }

  const Model::Data& data_;
  const std::string& origin_;
  /// Empty while a function's own body is being measured.
  std::map<const onnx::FunctionProto*, std::optional<Expansion>> functions_;
  int open_calls_ = 0;
};

}  // namespace

void require_node_count(std::int64_t nodes, const std::string& origin) {
  require_within(kModelNodes, nodes, origin);
}

void require_within_limits(const Model::Data& data) {
  LimitChecker(data).check_graph(data.draft.graph(), 0);
}

void require_describable_type(const onnx::TypeProto& type, const std::string& origin,
                              const std::string& tensor) {
  Shape shape;
  shape.reserve(type.tensor_type().shape().dim_size());
  for (const auto& dim : type.tensor_type().shape().dim()) shape.push_back(dim.dim_value());
  require_describable_tensor(shape, origin, tensor);
}

void require_runnable_size(const Model& model) {
  const auto check = [&](const std::string& tensor) {
    const std::optional<TensorType> type = model.data().analysis().static_type(tensor);
    if (type && !is_storable(*type)) require_storable(*type, place_of_tensor(model.origin(), tensor));
  };
  std::ranges::for_each(model.inputs(), check);
  for (const Node& node : model.nodes()) std::ranges::for_each(node.outputs, check);
}

std::string place_of_tensor(const std::string& origin, const std::string& tensor) {
  return sformat("{}, tensor {}", origin, quote(tensor));
}

}  // namespace opsmith::graph
