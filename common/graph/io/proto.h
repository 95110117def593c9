#pragma once
#include <onnx/onnx_pb.h>

#include <functional>
#include <string_view>

#include "graph/model.h"

// Private to this module: conversions between ONNX's messages and our values, and walks over the messages.
namespace opsmith::graph {

[[nodiscard]] std::optional<Tensor> decode_tensor(const onnx::TensorProto& proto, std::string_view raw_data);
[[nodiscard]] inline std::optional<Tensor> decode_tensor(const onnx::TensorProto& proto) {
  return decode_tensor(proto, proto.raw_data());
}
[[nodiscard]] onnx::TensorProto encode_tensor(const Tensor& tensor, const std::string& name = "");

[[nodiscard]] Attribute decode_attribute(const onnx::AttributeProto& proto);
[[nodiscard]] onnx::AttributeProto encode_attribute(const std::string& name, const Attribute& attribute);

[[nodiscard]] ValueInfo decode_type(const std::string& name, const onnx::TypeProto& type);
[[nodiscard]] onnx::TypeProto encode_type(const TensorType& type);
[[nodiscard]] onnx::TypeProto type_of(const onnx::TensorProto& tensor);
[[nodiscard]] std::optional<TensorType> as_static(const ValueInfo& info);

[[nodiscard]] onnx::ValueInfoProto named_type(const std::string& name, const onnx::TypeProto& type);
[[nodiscard]] onnx::NodeProto make_node(const std::string& op_type, const std::vector<std::string>& inputs,
                                        const std::string& output, const Attributes& attributes = {});

/// The graphs among a node's attributes.
[[nodiscard]] std::vector<const onnx::GraphProto*> bodies_of(const onnx::NodeProto& node);
[[nodiscard]] std::vector<onnx::GraphProto*> mutable_bodies_of(onnx::NodeProto& node);

/// See Node::captures.
[[nodiscard]] std::vector<std::string> captures_of(const onnx::NodeProto& node);

/// Calls `visit` on the node and on each node of its bodies, at any depth.
void visit_nodes(const onnx::NodeProto& node, const std::function<void(const onnx::NodeProto&)>& visit);

/// Calls `visit` on each initializer and tensor attribute, at any depth.
void visit_tensors(onnx::GraphProto& graph, const std::function<void(onnx::TensorProto&)>& visit);
void visit_tensors(onnx::NodeProto& node, const std::function<void(onnx::TensorProto&)>& visit);

/// Renames every tensor that the node or its bodies mention.
void rename_tensors(onnx::NodeProto& node, const std::function<std::string(const std::string&)>& new_name);

/// Removes the items for which `unwanted` holds, in linear time.
template <typename Item, typename Predicate>
void erase_items(google::protobuf::RepeatedPtrField<Item>& items, Predicate unwanted) {
  int kept = 0;
  for (int i = 0; i < items.size(); ++i) {
    if (!unwanted(items.Get(i))) items.SwapElements(kept++, i);
  }
  items.DeleteSubrange(kept, items.size() - kept);
}

}  // namespace opsmith::graph
