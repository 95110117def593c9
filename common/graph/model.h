#pragma once
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/tensor.h"

// An ONNX model as an immutable value, and a plain view of its main graph.
namespace opsmith::graph {

/// A graph, a type or a sparse tensor: an attribute that the view does not open.
struct OpaqueAttribute {
  std::string serialized;
  bool operator==(const OpaqueAttribute&) const = default;
};

using Attribute = std::variant<std::int64_t, float, std::string, std::vector<std::int64_t>,
                               std::vector<float>, std::vector<std::string>, Tensor, OpaqueAttribute>;
using Attributes = std::map<std::string, Attribute>;

/// A position in Model::nodes().
using NodeIndex = std::size_t;

struct Node {
  /// May be empty, and need not be unique.
  std::string name;
  std::string op_type;
  /// Empty for ONNX's own operators.
  std::string domain;
  /// An empty name holds the place of an optional tensor that is left out.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// As written; plain_form() adds the defaults. A Constant node shows none: use constant_value().
  Attributes attributes;
  /// The outer tensors that the node's bodies (If, Loop, Scan) read, at any depth.
  std::vector<std::string> captures;
};

/// An extent, or a symbol, or neither when nothing is known.
struct Dimension {
  std::optional<std::int64_t> extent;
  std::string symbol;
  bool operator==(const Dimension&) const = default;
};

/// What is known of a tensor's type.
struct ValueInfo {
  std::string name;
  /// Empty if unknown, and for strings, sequences and the types that DType lacks.
  std::optional<DType> dtype;
  /// Empty if the rank is unknown.
  std::optional<std::vector<Dimension>> dimensions;
  bool operator==(const ValueInfo&) const = default;
};

/// "float32[batch,8]", with "?" for what is unknown.
[[nodiscard]] std::string to_text(const ValueInfo& info);

/// Copies share everything, and a model made from another shares its weights. Safe to read from many threads.
/// References that a model hands out live as long as any copy of it.
class Model {
 public:
  struct Data;
  explicit Model(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  /// Where it came from, for diagnostics.
  [[nodiscard]] const std::string& origin() const;
  /// The version of ONNX's own operator set.
  [[nodiscard]] int opset() const;
  /// Without those that have an initializer, which count as constants.
  [[nodiscard]] const std::vector<std::string>& inputs() const;
  [[nodiscard]] const std::vector<std::string>& outputs() const;
  /// Sorted: a node comes after all whose results it reads.
  [[nodiscard]] const std::vector<Node>& nodes() const;

  /// Empty for graph inputs and initializers.
  [[nodiscard]] std::optional<NodeIndex> producer(const std::string& tensor) const;
  /// The nodes that take or capture `tensor`, each once, in order.
  [[nodiscard]] const std::vector<NodeIndex>& readers(const std::string& tensor) const;

  /// For this module only.
  [[nodiscard]] const Data& data() const { return *data_; }

 private:
  std::shared_ptr<const Data> data_;
};

/// `node "gate" (Sigmoid)`, or `the Tanh node that produces "c"` when it has no name.
[[nodiscard]] std::string describe(const Node& node);

/// "mydomain.gelu", or "Add" for ONNX's own operators.
[[nodiscard]] std::string qualified_type(const Node& node);

/// The node with the differences between opsets and exporters taken out:
/// - attributes that are left out have their defaults, and the type is the standard_type;
/// - constant operands that some opset spells as attributes are attributes, and leave `inputs`: `axes`
///   (Reduce*, Squeeze, Unsqueeze), `starts`, `ends`, `axes` and `steps` (Slice), `split`, `pads` and `value`
///   (Pad), `k` (TopK), `min` and `max` (Clip; absent when there is no such bound);
/// - a Softmax, LogSoftmax or Hardmax before opset 13 that spans several axes has `flatten` = 1;
/// - empty names at the end of `inputs` and `outputs` are gone.
[[nodiscard]] Node plain_form(const Model& model, NodeIndex index);

}  // namespace opsmith::graph
