#pragma once
#include <boost/unordered/unordered_node_map.hpp>
#include <mutex>
#include <unordered_map>

#include "graph/draft.h"

namespace opsmith::graph {

/// Private to this module and `golden`: the type of every tensor, and which are constants. Values are
/// computed only when a shape depends on them or a caller asks.
class Analysis {
 public:
  /// `data` must outlive this object. Throws InputError LIM001.
  explicit Analysis(const Model::Data& data);

  /// Has no value set when nothing is known.
  [[nodiscard]] const onnx::TypeProto& type(const std::string& tensor) const;
  [[nodiscard]] std::optional<TensorType> static_type(const std::string& tensor) const;
  [[nodiscard]] bool is_constant(const std::string& tensor) const;
  /// Throws ort::Failure if a computed constant cannot be computed.
  [[nodiscard]] std::optional<Tensor> value(const std::string& tensor) const;

  /// The small constants of this model that have been computed so far.
  [[nodiscard]] std::unordered_map<std::string, Tensor> computed_constants() const;

  /// Adds a constant to `draft` as the initializer `name`. A stored one shares its bytes.
  void copy_constant(const std::string& tensor, Draft& draft, const std::string& name) const;

  /// Whether all that the node produces is constant.
  [[nodiscard]] bool computes_constants(NodeIndex index) const;
  /// Whether the node is the Shape or Size of a static tensor, and so does not need that tensor's elements.
  [[nodiscard]] bool reads_only_shape(NodeIndex index) const;

  /// Why ONNX's inference refused a node, for those that it did.
  [[nodiscard]] const std::map<NodeIndex, std::string>& refusals() const { return refusals_; }
  /// The first of those nodes on which ONNX Runtime would crash.
  [[nodiscard]] std::optional<NodeIndex> first_hazard() const { return first_hazard_; }

 private:
  struct Fact {
    onnx::TypeProto type;
    bool constant = false;
  };

  [[nodiscard]] std::vector<onnx::TypeProto> infer(NodeIndex index) const;
  [[nodiscard]] std::vector<onnx::TypeProto> infer_in_isolation(NodeIndex index) const;
  [[nodiscard]] Draft isolate(NodeIndex index) const;
  [[nodiscard]] bool is_foldable(NodeIndex index) const;
  [[nodiscard]] const onnx::TensorProto* stored(const std::string& tensor) const;
  [[nodiscard]] std::optional<Tensor> known_value(const std::string& tensor) const;
  [[nodiscard]] Tensor evaluate(const std::string& tensor) const;

  const Model::Data& data_;
  boost::unordered_node_map<std::string_view, Fact> facts_;
  std::map<NodeIndex, std::string> refusals_;
  std::optional<NodeIndex> first_hazard_;
  mutable std::mutex computed_mutex_;
  /// Small computed constants.
  mutable std::unordered_map<std::string, Tensor> computed_;
};

/// No tensor that decides a shape has more elements than this.
inline constexpr std::int64_t kSmallElements = 1024;

/// The value of a Constant node with this attribute, if that holds plain numbers.
[[nodiscard]] std::optional<Tensor> literal_value(const onnx::AttributeProto& attribute);

/// The type that a custom node's attributes give its output number `position`.
[[nodiscard]] std::optional<TensorType> declared_output_type(const Node& node, std::size_t position);

/// Replaces the declared types of the draft's outputs by what `model` knows of them.
void declare_output_types(Draft& draft, const Model& model);

/// Those of the outputs of a node that has a LoopForm, or none. ONNX's inference leaves a Loop's open, and
/// does not see the constants that a body captures.
[[nodiscard]] std::vector<onnx::TypeProto> types_from_body(const Model::Data& data, const Analysis& analysis,
                                                           NodeIndex index);

/// Private to this module: the types of the outputs of a draft's one node, whose operator ONNX does not
/// define. They come from ONNX Runtime's inference, or else from one run on zeros. Empty if it has no such
/// operator either.
[[nodiscard]] std::vector<onnx::TypeProto> types_from_runtime(Draft draft);

}  // namespace opsmith::graph
