#include "ascend/model/node.h"

#include "ascend/host/element_types.h"
#include "ascend/model/launch.h"

namespace ascend_model {
namespace {

using opsmith::ascend::AttributeValue;

/// An attribute's value, in each form that a context may hand out.
struct AttributeStorage {
  AttributeValue value;
  bool truth = false;
  gert::ContinuousVector list;
};

AttributeValue value_of(const Attribute& attribute, const opsmith::ascend::Call& call) {
  const std::string name = opsmith::quote(attribute.name);
  const auto given = call.attributes.find(attribute.name);
  if (given == call.attributes.end()) {
    if (attribute.option == ops::REQUIRED)
      trap(Fault::Signature, sformat("the attribute {} is missing", name),
           "give it a value, or make it OPTIONAL");
    return attribute.value;
  }
  if (given->second.index() == attribute.value.index()) return given->second;
  if (std::holds_alternative<float>(attribute.value) && std::holds_alternative<int64_t>(given->second)) {
    return static_cast<float>(std::get<int64_t>(given->second));
  }
  constexpr std::array kKinds{"Int", "Float", "String", "ListInt"};
  trap(Fault::Signature,
       sformat("the attribute {} is declared as {}, but given as {}", name,
               kKinds.at(attribute.value.index()), kKinds.at(given->second.index())),
       "make the two agree");
}

const void* address_in(AttributeStorage& storage, bool is_bool) {
  if (const auto* text = std::get_if<std::string>(&storage.value)) return text->c_str();
  if (const auto* list = std::get_if<std::vector<int64_t>>(&storage.value))
    return &(storage.list = {list->data(), list->size()});
  if (is_bool) return &(storage.truth = std::get<int64_t>(storage.value) != 0);
  return std::visit([](const auto& number) -> const void* { return &number; }, storage.value);
}

gert::Tensor described(const opsmith::TensorType& type) {
  gert::Tensor tensor;
  tensor.type = static_cast<ge::DataType>(opsmith::ascend::element_type_of(type.dtype).number);
  for (const int64_t extent : type.shape) tensor.shape.AppendDim(extent);
  return tensor;
}

template <typename Context>
void run_stage(std::string_view stage, ge::graphStatus (*function)(Context*), Node& node) {
  Context context(node);
  if (function != nullptr && function(&context) != ge::GRAPH_SUCCESS) {
    trap(Fault::HostSide, sformat("{} failed", stage),
         "give the operator inputs that it takes, or correct its host side");
  }
}

opsmith::TensorType inferred_type(const gert::Tensor& output, opsmith::DType dtype, const std::string& name) {
  opsmith::TensorType type{dtype};
  for (size_t axis = 0; axis < output.shape.GetDimNum(); ++axis) type.shape.push_back(output.shape[axis]);
  if (std::ranges::any_of(type.shape, [](int64_t extent) { return extent < 0; })) {
    trap(Fault::HostSide,
         sformat("shape inference gives {} the shape {}", opsmith::quote(name), opsmith::to_text(type.shape)),
         "set every extent");
  }
  if (output.type != described(type).type) {
    trap(Fault::HostSide,
         sformat("type inference does not give {} its signature's {}", opsmith::quote(name), name_of(dtype)),
         "make InferDataType agree with the DataType lists");
  }
  return type;
}

template <typename Tensors>
auto* tensor_at(Tensors& tensors, size_t index) {
  return index < tensors.size() ? &tensors[index] : nullptr;
}

}  // namespace

Tiled run_host_side(const OpRecord& op, const opsmith::ascend::Signature& signature,
                    const opsmith::ascend::Call& call, const opsmith::ascend::Platform& platform) {
  std::deque<AttributeStorage> storage;
  std::vector<const void*> addresses;
  for (const Attribute& attribute : op.attributes) {
    addresses.push_back(address_in(storage.emplace_back(value_of(attribute, call)), attribute.is_bool));
  }
  Node node{
      .op = op,
      .attributes = {addresses.data(), addresses.size()},
      .platform = {static_cast<uint32_t>(platform.vector_cores), static_cast<uint64_t>(platform.ub_bytes)}};
  for (const opsmith::Tensor& input : call.inputs) node.inputs.push_back(described(input.type));
  for (const opsmith::DType dtype : signature.outputs) node.outputs.push_back(described({dtype}));

  run_stage("type inference", op.infer_type, node);
  run_stage("shape inference", op.infer_shape, node);
  Tiled tiled;
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    tiled.outputs.push_back(
        inferred_type(node.outputs[index], signature.outputs[index], op.outputs[index].name));
  }
  run_stage("TilingParse", op.parse, node);
  run_stage("tiling", op.tiling, node);
  if (node.blocks < 1 || node.blocks > kMostBlocks) {
    trap(Fault::HostSide, sformat("tiling asks for {} blocks", node.blocks),
         sformat("call SetBlockDim with 1 to {}, for an empty tensor too", kMostBlocks));
  }
  tiled.launch = {node.blocks, node.tiling_key, platform};
  tiled.workspace_bytes = static_cast<int64_t>(node.workspaces.front());
  tiled.tiling_data.assign(static_cast<const char*>(node.tiling.GetData()),
                           std::min(node.tiling.GetDataSize(), node.tiling.GetCapacity()));
  return tiled;
}

}  // namespace ascend_model

namespace gert {

using ascend_model::tensor_at;

const char* ExtendedKernelContext::GetNodeName() const {
  return node_->op.type.c_str();
}
size_t ExtendedKernelContext::GetComputeNodeInputNum() const {
  return node_->inputs.size();
}
size_t ExtendedKernelContext::GetComputeNodeOutputNum() const {
  return node_->outputs.size();
}
const Tensor* ExtendedKernelContext::GetInputDesc(size_t index) const {
  return tensor_at(node_->inputs, index);
}
const Tensor* ExtendedKernelContext::GetOutputDesc(size_t index) const {
  return tensor_at(node_->outputs, index);
}
const RuntimeAttrs* ExtendedKernelContext::GetAttrs() const {
  return &node_->attributes;
}
void* ExtendedKernelContext::compile_info() const {
  return node_->op.compile_info;
}

fe::PlatFormInfos* TilingParseContext::GetPlatformInfo() const {
  return &node_->platform;
}

const Shape* InferShapeContext::GetInputShape(size_t index) const {
  return index < node_->inputs.size() ? &node_->inputs[index].shape : nullptr;
}
Shape* InferShapeContext::GetOutputShape(size_t index) {
  return index < node_->outputs.size() ? &node_->outputs[index].shape : nullptr;
}

ge::DataType InferDataTypeContext::GetInputDataType(size_t index) const {
  return index < node_->inputs.size() ? node_->inputs[index].type : ge::DT_UNDEFINED;
}
ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t index, ge::DataType type) {
  if (index >= node_->outputs.size()) return ge::GRAPH_FAILED;
  node_->outputs[index].type = type;
  return ge::GRAPH_SUCCESS;
}

fe::PlatFormInfos* TilingContext::GetPlatformInfo() const {
  return &node_->platform;
}
uint32_t TilingContext::GetBlockDim() const {
  return node_->blocks;
}
TilingData* TilingContext::GetRawTilingData() {
  return &node_->tiling;
}
size_t* TilingContext::GetWorkspaceSizes(size_t count) {
  return count <= node_->workspaces.size() ? node_->workspaces.data() : nullptr;
}
ge::graphStatus TilingContext::SetBlockDim(uint32_t blocks) {
  node_->blocks = blocks;
  return ge::GRAPH_SUCCESS;
}
ge::graphStatus TilingContext::SetTilingKey(uint64_t key) {
  node_->tiling_key = key;
  return ge::GRAPH_SUCCESS;
}

}  // namespace gert
