#include "graph/io/proto.h"

#include <cstring>
#include <unordered_set>

namespace opsmith::graph {
namespace {

/// ONNX keeps narrow elements in the low bytes of wider fields.
template <typename Field>
std::vector<std::byte> low_bytes(const Field& values, std::size_t width) {
  std::vector<std::byte> bytes(values.size() * width);
  for (int i = 0; i < values.size(); ++i) std::memcpy(bytes.data() + i * width, values.data() + i, width);
  return bytes;
}

std::vector<std::byte> typed_field_bytes(const onnx::TensorProto& proto, DType dtype) {
  const auto width = static_cast<std::size_t>(size_of(dtype));
  switch (dtype) {
    case DType::Float32:
      return low_bytes(proto.float_data(), width);
    case DType::Float64:
      return low_bytes(proto.double_data(), width);
    case DType::Int64:
      return low_bytes(proto.int64_data(), width);
    case DType::UInt32:
    case DType::UInt64:
      return low_bytes(proto.uint64_data(), width);
    default:
      return low_bytes(proto.int32_data(), width);
  }
}

struct AttributeEncoder {
  onnx::AttributeProto& proto;

  void operator()(std::int64_t value) const {
    proto.set_type(onnx::AttributeProto::INT);
    proto.set_i(value);
  }
  void operator()(float value) const {
    proto.set_type(onnx::AttributeProto::FLOAT);
    proto.set_f(value);
  }
  void operator()(const std::string& value) const {
    proto.set_type(onnx::AttributeProto::STRING);
    proto.set_s(value);
  }
  void operator()(const std::vector<std::int64_t>& values) const {
    proto.set_type(onnx::AttributeProto::INTS);
    proto.mutable_ints()->Add(values.begin(), values.end());
  }
  void operator()(const std::vector<float>& values) const {
    proto.set_type(onnx::AttributeProto::FLOATS);
    proto.mutable_floats()->Add(values.begin(), values.end());
  }
  void operator()(const std::vector<std::string>& values) const {
    proto.set_type(onnx::AttributeProto::STRINGS);
    for (const std::string& value : values) proto.add_strings(value);
  }
  void operator()(const Tensor& value) const {
    proto.set_type(onnx::AttributeProto::TENSOR);
    *proto.mutable_t() = encode_tensor(value);
  }
  void operator()(const OpaqueAttribute& value) const {
    if (!proto.ParseFromString(value.serialized)) throw std::logic_error("damaged opaque attribute");
  }
};

}  // namespace

std::optional<Tensor> decode_tensor(const onnx::TensorProto& proto, std::string_view raw_data) {
  const std::optional<DType> dtype = dtype_from_onnx(proto.data_type());
  if (!dtype) return std::nullopt;
  Tensor tensor{{*dtype, {proto.dims().begin(), proto.dims().end()}}, {}};
  const auto* first = reinterpret_cast<const std::byte*>(raw_data.data());
  tensor.bytes = raw_data.empty() ? typed_field_bytes(proto, *dtype)
                                  : std::vector<std::byte>(first, first + raw_data.size());
  if (std::ssize(tensor.bytes) != byte_count(tensor.type)) return std::nullopt;
  return tensor;
}

onnx::TensorProto encode_tensor(const Tensor& tensor, const std::string& name) {
  onnx::TensorProto proto;
  proto.set_name(name);
  proto.set_data_type(static_cast<int>(tensor.type.dtype));
  proto.mutable_dims()->Add(tensor.type.shape.begin(), tensor.type.shape.end());
  proto.set_raw_data(
      std::string_view(reinterpret_cast<const char*>(tensor.bytes.data()), tensor.bytes.size()));
  return proto;
}

Attribute decode_attribute(const onnx::AttributeProto& proto) {
  switch (proto.type()) {
    case onnx::AttributeProto::INT:
      return proto.i();
    case onnx::AttributeProto::FLOAT:
      return proto.f();
    case onnx::AttributeProto::STRING:
      return proto.s();
    case onnx::AttributeProto::INTS:
      return std::vector<std::int64_t>(proto.ints().begin(), proto.ints().end());
    case onnx::AttributeProto::FLOATS:
      return std::vector<float>(proto.floats().begin(), proto.floats().end());
    case onnx::AttributeProto::STRINGS:
      return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
    case onnx::AttributeProto::TENSOR:
      if (std::optional<Tensor> tensor = decode_tensor(proto.t())) return std::move(*tensor);
      [[fallthrough]];
    default:
      return OpaqueAttribute{proto.SerializeAsString()};
  }
}

onnx::AttributeProto encode_attribute(const std::string& name, const Attribute& attribute) {
  onnx::AttributeProto proto;
  std::visit(AttributeEncoder{proto}, attribute);
  proto.set_name(name);
  return proto;
}

ValueInfo decode_type(const std::string& name, const onnx::TypeProto& type) {
  ValueInfo info{.name = name, .dtype = dtype_from_onnx(type.tensor_type().elem_type())};
  if (!type.tensor_type().has_shape()) return info;
  info.dimensions.emplace();
  for (const auto& dim : type.tensor_type().shape().dim()) {
    Dimension& dimension = info.dimensions->emplace_back();
    dimension.symbol = dim.dim_param();
    if (dim.has_dim_value()) dimension.extent = dim.dim_value();
  }
  return info;
}

onnx::TypeProto encode_type(const TensorType& type) {
  onnx::TypeProto proto;
  proto.mutable_tensor_type()->set_elem_type(static_cast<int>(type.dtype));
  auto* shape = proto.mutable_tensor_type()->mutable_shape();
  for (const std::int64_t extent : type.shape) shape->add_dim()->set_dim_value(extent);
  return proto;
}

onnx::TypeProto type_of(const onnx::TensorProto& tensor) {
  onnx::TypeProto proto = encode_type({.shape = {tensor.dims().begin(), tensor.dims().end()}});
  proto.mutable_tensor_type()->set_elem_type(tensor.data_type());
  return proto;
}

std::optional<TensorType> as_static(const ValueInfo& info) {
  if (!info.dtype || !info.dimensions) return std::nullopt;
  TensorType type{*info.dtype, {}};
  for (const Dimension& dimension : *info.dimensions) {
    if (!dimension.extent || *dimension.extent < 0) return std::nullopt;
    type.shape.push_back(*dimension.extent);
  }
  return type;
}

onnx::ValueInfoProto named_type(const std::string& name, const onnx::TypeProto& type) {
  onnx::ValueInfoProto info;
  info.set_name(name);
  if (type.value_case() != onnx::TypeProto::VALUE_NOT_SET) *info.mutable_type() = type;
  return info;
}

onnx::NodeProto make_node(const std::string& op_type, const std::vector<std::string>& inputs,
                          const std::string& output, const Attributes& attributes) {
  onnx::NodeProto node;
  node.set_op_type(op_type);
  for (const std::string& input : inputs) node.add_input(input);
  node.add_output(output);
  for (const auto& [name, value] : attributes) *node.add_attribute() = encode_attribute(name, value);
  return node;
}

std::vector<const onnx::GraphProto*> bodies_of(const onnx::NodeProto& node) {
  std::vector<const onnx::GraphProto*> bodies;
  for (const auto& attribute : node.attribute()) {
    if (attribute.has_g()) bodies.push_back(&attribute.g());
    for (const auto& body : attribute.graphs()) bodies.push_back(&body);
  }
  return bodies;
}

std::vector<onnx::GraphProto*> mutable_bodies_of(onnx::NodeProto& node) {
  std::vector<onnx::GraphProto*> bodies;
  for (const onnx::GraphProto* body : bodies_of(node)) bodies.push_back(const_cast<onnx::GraphProto*>(body));
  return bodies;
}

std::vector<std::string> captures_of(const onnx::NodeProto& node) {
  std::vector<std::string> captures;
  for (const onnx::GraphProto* body : bodies_of(node)) {
    std::unordered_set<std::string> known(captures.begin(), captures.end());
    known.insert("");
    for (const auto& input : body->input()) known.insert(input.name());
    for (const auto& tensor : body->initializer()) known.insert(tensor.name());
    for (const auto& tensor : body->sparse_initializer()) known.insert(tensor.values().name());
    for (const auto& inner : body->node()) known.insert(inner.output().begin(), inner.output().end());

    const auto read = [&](const std::string& name) {
      if (known.insert(name).second) captures.push_back(name);
    };
    for (const auto& inner : body->node()) {
      for (const std::string& name : inner.input()) read(name);
      for (const std::string& name : captures_of(inner)) read(name);
    }
    for (const auto& output : body->output()) read(output.name());
  }
  return captures;
}

void visit_nodes(const onnx::NodeProto& node, const std::function<void(const onnx::NodeProto&)>& visit) {
  visit(node);
  for (const onnx::GraphProto* body : bodies_of(node)) {
    for (const auto& inner : body->node()) visit_nodes(inner, visit);
  }
}

void visit_tensors(onnx::GraphProto& graph, const std::function<void(onnx::TensorProto&)>& visit) {
  for (auto& tensor : *graph.mutable_initializer()) visit(tensor);
  for (auto& node : *graph.mutable_node()) visit_tensors(node, visit);
}

void visit_tensors(onnx::NodeProto& node, const std::function<void(onnx::TensorProto&)>& visit) {
  for (auto& attribute : *node.mutable_attribute()) {
    if (attribute.has_t()) visit(*attribute.mutable_t());
    for (auto& tensor : *attribute.mutable_tensors()) visit(tensor);
  }
  for (onnx::GraphProto* body : mutable_bodies_of(node)) visit_tensors(*body, visit);
}

void rename_tensors(onnx::NodeProto& node, const std::function<std::string(const std::string&)>& new_name) {
  const auto rename = [&](std::string& name) {
    if (!name.empty()) name = new_name(name);
  };
  for (std::string& name : *node.mutable_input()) rename(name);
  for (onnx::GraphProto* body : mutable_bodies_of(node)) {
    for (auto& tensor : *body->mutable_initializer()) rename(*tensor.mutable_name());
    for (auto* list : {body->mutable_input(), body->mutable_output(), body->mutable_value_info()}) {
      for (auto& info : *list) rename(*info.mutable_name());
    }
    for (auto& inner : *body->mutable_node()) rename_tensors(inner, new_name);
  }
  for (std::string& name : *node.mutable_output()) rename(name);
}

}  // namespace opsmith::graph
