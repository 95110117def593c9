#include "ascend/model/definition.h"

#include <algorithm>

#include "ascend/host/element_types.h"
#include "ascend/host/stem.h"
#include "ascend/model/trap.h"
#include "ascendc/host_api/tiling/template_argument.h"
#include "register/op_impl_registry.h"

namespace ascend_model {
namespace {

std::deque<OpRecord> operators;
std::vector<opsmith::ascend::EntryInstance> entry_instances;

/// Several files may each register a part of one operator.
OpRecord* record_of(const char* type) {
  const auto found = std::ranges::find(operators, type, &OpRecord::type);
  return found != operators.end() ? &*found : &operators.emplace_back(OpRecord{.type = type});
}

template <typename Entry>
Entry& entry_named(std::deque<Entry>& entries, const char* name) {
  const auto found = std::ranges::find(entries, name, &Entry::name);
  return found != entries.end() ? *found : entries.emplace_back(Entry{.name = name});
}

ops::OpAttrDef& with_default(ops::OpAttrDef& attribute, opsmith::ascend::AttributeValue value) {
  static_cast<Attribute&>(attribute).value = std::move(value);
  return attribute;
}

void check_parameter(const Parameter& parameter, std::size_t columns) {
  const std::string name = opsmith::quote(parameter.name);
  if (parameter.option == ops::DYNAMIC) {
    trap(Fault::Definition, sformat("{} is DYNAMIC, which the host model lacks", name),
         "declare each tensor by itself");
  }
  if (columns == 0 || parameter.types.size() != columns || parameter.formats != columns) {
    trap(Fault::Definition,
         sformat("{} lists {} and {}, but the first output lists {}", name,
                 opsmith::counted(parameter.types.size(), "type"),
                 opsmith::counted(parameter.formats, "format"), opsmith::counted(columns, "type")),
         "give every DataType and Format one entry for each signature");
  }
  if (std::ranges::count(parameter.types, ge::DT_UNDEFINED) > 0)
    trap(Fault::Definition, sformat("{} lists DT_UNDEFINED", name), "name a type");
}

}  // namespace

bool declare_instances(KeyFields declared, KeySelections selections) {
  // Each file that includes the list declares it.
  entry_instances.clear();
  for (std::size_t number = 0; number < instances_in_all(selections); ++number) {
    const auto value_of = [&](const KeyField& field) { return argument_of(selections, number, field.name); };
    const uint64_t key = packed_key(declared, value_of);
    if (key == kNoKey) continue;
    std::vector<std::string> arguments;
    for (const KeyField& field : declared) {
      const uint64_t value = value_of(field);
      const auto type = std::ranges::find(opsmith::ascend::kElementTypes, static_cast<int>(value),
                                          &opsmith::ascend::ElementType::number);
      const bool is_type = field.held == KeyCode::TYPE && type != opsmith::ascend::kElementTypes.end();
      arguments.push_back(is_type ? std::string(type->in_kernel) : std::to_string(value));
    }
    entry_instances.push_back({key, std::move(arguments)});
  }
  return true;
}

const OpRecord& registered_operator() {
  if (operators.size() != 1) {
    trap(Fault::Definition,
         sformat("the host side defines {}", opsmith::counted(operators.size(), "operator")),
         "derive one class from OpDef, and register it with OP_ADD");
  }
  const OpRecord& op = operators.front();
  const auto require = [&](bool holds, std::string_view call) {
    if (!holds)
      trap(Fault::Definition, sformat("the definition of {} is incomplete", op.type),
           sformat("call {} in its constructor", call));
  };
  require(!op.outputs.empty(), "Output");
  require(op.infer_shape != nullptr, "SetInferShape");
  require(op.tiling != nullptr, "AICore().SetTiling");
  require(op.runs_on_910b, "AICore().AddConfig(\"ascend910b\")");
  const std::string stem = opsmith::ascend::stem_of(op.type);
  for (const std::string& name : op.entry_names) {
    if (name == stem) continue;
    trap(Fault::Definition,
         sformat("ExtendCfgInfo names the kernel {}, but the host model runs {}", opsmith::quote(name),
                 opsmith::quote(stem)),
         sformat("name the kernel's file and entry {}, there too", stem));
  }
  for (const auto* side : {&op.inputs, &op.outputs}) {
    for (const Parameter& parameter : *side) check_parameter(parameter, op.outputs.front().types.size());
  }
  return op;
}

opsmith::ascend::Definition definition_of(const OpRecord& op) {
  opsmith::ascend::Definition definition{.op_type = op.type, .instances = entry_instances};
  definition.signatures.resize(op.outputs.front().types.size());
  const auto add = [&](const std::deque<Parameter>& parameters, std::vector<std::string>& names, auto side) {
    for (const Parameter& parameter : parameters) {
      names.push_back(parameter.name);
      for (std::size_t column = 0; column < parameter.types.size(); ++column) {
        (definition.signatures[column].*side)
            .push_back(opsmith::ascend::element_type_numbered(parameter.types[column]).dtype);
      }
    }
  };
  add(op.inputs, definition.inputs, &opsmith::ascend::Signature::inputs);
  add(op.outputs, definition.outputs, &opsmith::ascend::Signature::outputs);
  for (const Attribute& attribute : op.attributes)
    definition.attributes.push_back({attribute.name, attribute.value, attribute.is_bool});
  return definition;
}

}  // namespace ascend_model

int ge::GetSizeByDataType(DataType type) {
  return type == DT_UNDEFINED ? -1
                              : static_cast<int>(size_of(opsmith::ascend::element_type_numbered(type).dtype));
}

namespace ops {

using ascend_model::Attribute;
using ascend_model::OpRecord;
using ascend_model::Parameter;

OpParamDef& OpParamDef::ParamType(Option option) {
  static_cast<Parameter*>(this)->option = option;
  return *this;
}
OpParamDef& OpParamDef::DataType(const std::vector<ge::DataType>& types) {
  static_cast<Parameter*>(this)->types = types;
  return *this;
}
OpParamDef& OpParamDef::Format(const std::vector<ge::Format>& formats) {
  static_cast<Parameter*>(this)->formats = formats.size();
  return *this;
}
OpParamDef& OpParamDef::DataType(std::initializer_list<ge::DataType> types) {
  return DataType(std::vector(types));
}
OpParamDef& OpParamDef::Format(std::initializer_list<ge::Format> formats) {
  return Format(std::vector(formats));
}

OpAttrDef& OpAttrDef::AttrType(Option option) {
  static_cast<Attribute*>(this)->option = option;
  return *this;
}
OpAttrDef& OpAttrDef::Float(float value) {
  return ascend_model::with_default(*this, value);
}
OpAttrDef& OpAttrDef::Int(int64_t value) {
  return ascend_model::with_default(*this, value);
}
OpAttrDef& OpAttrDef::String(const char* value) {
  return ascend_model::with_default(*this, value);
}
OpAttrDef& OpAttrDef::ListInt(const std::vector<int64_t>& value) {
  return ascend_model::with_default(*this, value);
}
OpAttrDef& OpAttrDef::Bool(bool value) {
  static_cast<Attribute*>(this)->is_bool = true;
  return Int(value ? 1 : 0);
}

OpAICoreDef& OpAICoreDef::SetTiling(ge::graphStatus (*function)(gert::TilingContext*)) {
  static_cast<OpRecord*>(this)->tiling = function;
  return *this;
}
OpAICoreDef& OpAICoreDef::AddConfig(const char* soc) {
  static_cast<OpRecord*>(this)->runs_on_910b |= std::string_view(soc) == "ascend910b";
  return *this;
}
OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config) {
  if (std::string_view(soc) == "ascend910b") static_cast<OpRecord*>(this)->entry_names = config.entry_names;
  return AddConfig(soc);
}

OpDef::OpDef(const char* type) : record_(ascend_model::record_of(type)) {}
OpParamDef& OpDef::Input(const char* name) {
  return ascend_model::entry_named(record_->inputs, name);
}
OpParamDef& OpDef::Output(const char* name) {
  return ascend_model::entry_named(record_->outputs, name);
}
OpAttrDef& OpDef::Attr(const char* name) {
  return ascend_model::entry_named(record_->attributes, name);
}
OpAICoreDef& OpDef::AICore() {
  return *record_;
}
OpDef& OpDef::SetInferShape(ge::graphStatus (*function)(gert::InferShapeContext*)) {
  record_->infer_shape = function;
  return *this;
}
OpDef& OpDef::SetInferDataType(ge::graphStatus (*function)(gert::InferDataTypeContext*)) {
  record_->infer_type = function;
  return *this;
}

}  // namespace ops

namespace gert {

OpImplRegisterV2::OpImplRegisterV2(const char* type) : record_(ascend_model::record_of(type)) {}
OpImplRegisterV2& OpImplRegisterV2::InferShape(ge::graphStatus (*function)(InferShapeContext*)) {
  record_->infer_shape = function;
  return *this;
}
OpImplRegisterV2& OpImplRegisterV2::InferDataType(ge::graphStatus (*function)(InferDataTypeContext*)) {
  record_->infer_type = function;
  return *this;
}
OpImplRegisterV2& OpImplRegisterV2::Tiling(ge::graphStatus (*function)(TilingContext*)) {
  record_->tiling = function;
  return *this;
}
OpImplRegisterV2& OpImplRegisterV2::parse_into(void* info, ge::graphStatus (*function)(TilingParseContext*)) {
  record_->compile_info = info;
  record_->parse = function;
  return *this;
}

}  // namespace gert
