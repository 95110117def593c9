#pragma once
#include <unordered_map>
#include <unordered_set>

#include "graph/draft.h"

namespace opsmith::graph {

/// Private to this module: one pass of a rule over a model. The rule reads the model as it was before the
/// pass, and adds nodes. Equal additions are made once, and those that nothing reads are dropped.
class Edit {
 public:
  explicit Edit(Model model) : model_(std::move(model)) {}

  /// Whether the rule replaces all that is used of the node. Call it in the nodes' order.
  [[nodiscard]] bool fits(NodeIndex index, void (*rule)(Edit&));
  /// Puts that replacement into effect.
  void accept();
  /// Empty if a replacement does not have the type of what it replaces, or needs an opset that cannot be had.
  [[nodiscard]] std::optional<Model> result();

  // What a rule can ask. Where there is no answer, the rule ends and does not fit.
  static void require(bool condition);
  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] NodeIndex index() const { return index_; }
  [[nodiscard]] const Node& node() const { return model_.nodes()[index_]; }
  [[nodiscard]] bool is(std::string_view type) const;
  /// Empty if it is left out.
  [[nodiscard]] std::string input(std::size_t position) const;
  [[nodiscard]] bool uses_output(std::size_t position) const;
  [[nodiscard]] Shape shape(const std::string& tensor, std::optional<std::size_t> rank = {}) const;
  [[nodiscard]] DType dtype(const std::string& tensor) const;
  [[nodiscard]] const Tensor& value(const std::string& constant);
  /// Null unless a node computes the tensor at run time; with `type`, a node of that type.
  [[nodiscard]] const Node* producer(const std::string& tensor, std::string_view type = "") const;
  template <typename Value>
  [[nodiscard]] Value attribute(const std::string& name, Value otherwise) const {
    const auto found = node().attributes.find(name);
    if (found == node().attributes.end()) return otherwise;
    require(std::holds_alternative<Value>(found->second));
    return std::get<Value>(found->second);
  }
  [[nodiscard]] std::int64_t integer(const std::string& name, std::int64_t otherwise = 0) const {
    return attribute(name, otherwise);
  }
  /// The earliest node of this pass that was given the same key.
  [[nodiscard]] NodeIndex first_with(const std::string& key);
  /// For masks.cpp: the tensors that may hold NaN or infinity, among the results of the first `nodes` nodes.
  struct Hazards {
    std::unordered_set<std::string> tensors;
    NodeIndex nodes = 0;
  };
  [[nodiscard]] Hazards& hazards() { return hazards_; }
  /// What a tensor is called after the replacements so far.
  [[nodiscard]] const std::string& current_name(const std::string& tensor) const;

  // What a rule can add. Each returns the new tensor. They spell nodes for opset 11 and later.
  std::string add(const std::string& op_type, const std::vector<std::string>& inputs,
                  const Attributes& attributes = {});
  std::string constant(const Tensor& value);
  std::string scalar(double number, DType dtype);
  std::string integers(const Shape& list);
  std::string cast(const std::string& tensor, DType dtype);
  std::string reshape(const std::string& tensor, const Shape& shape);
  std::string transpose(const std::string& tensor, const Shape& order);
  std::string slice(const std::string& tensor, std::int64_t axis, std::int64_t start, std::int64_t end,
                    std::int64_t step = 1);
  std::string concat(const std::vector<std::string>& tensors, std::int64_t axis);
  std::string squeeze(const std::string& tensor, const Shape& axes);
  std::string unsqueeze(const std::string& tensor, const Shape& axes);
  /// Keeps the axes.
  std::string reduce(const std::string& op_type, const std::string& tensor, const Shape& axes);
  /// The sum, or `tensor` if `addend` is left out.
  std::string plus(const std::string& tensor, const std::string& addend);

  // For rules that bring whole nodes, in any opset.
  /// `wanted`, or with a number if the model has it.
  [[nodiscard]] std::string new_name(const std::string& wanted);
  /// `name` of a body's tensor, unless the model defines it more than once.
  [[nodiscard]] std::string name_outside_body(const std::string& name);
  void adopt(onnx::NodeProto node);
  void adopt(onnx::TensorProto initializer);
  /// The node's own name, or else that of its first output.
  [[nodiscard]] const std::string& label() const;
  void require_opset(int opset) { wanted_opset_ = opset; }

  void replace_output(std::size_t position, const std::string& tensor);
  void replace(const std::string& tensor) { replace_output(0, tensor); }
  /// Adopts a changed copy of the node, with all its outputs.
  void replace_by(onnx::NodeProto changed);

 private:
  std::string along_axes(const std::string& op_type, const std::string& tensor, const Shape& axes);
  void collect_names();

  Model model_;
  Hazards hazards_;
  NodeIndex index_ = 0;
  std::map<std::size_t, std::string> proposed_;
  int wanted_opset_ = 0;
  int least_opset_ = 0;

  std::unordered_set<NodeIndex> replaced_;
  /// By the node before which they go.
  std::unordered_map<NodeIndex, std::vector<onnx::NodeProto>> added_;
  std::vector<onnx::TensorProto> constants_;
  /// Results of added nodes that have not yet taken over the name of a replaced tensor.
  std::unordered_set<std::string> unclaimed_;
  std::unordered_map<std::string, std::string> renamed_;

  /// The additions, by their serialised form without names.
  std::unordered_map<std::string, std::string> made_;
  /// How often each tensor's name is defined, in bodies too.
  std::unordered_map<std::string, int> definitions_;
  std::unordered_set<std::string> node_names_;
  std::unordered_map<std::string, int> last_numbers_;
  std::unordered_map<std::string, NodeIndex> firsts_;
  std::unordered_map<std::string, Tensor> values_;
};

}  // namespace opsmith::graph
