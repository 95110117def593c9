#pragma once
#include <deque>
#include <map>

#include "ascend/host/host.h"
#include "register/op_def_registry.h"

// What an operator's host side has registered.
namespace ascend_model {

struct Parameter : ops::OpParamDef {
  std::string name;
  ops::Option option = ops::REQUIRED;
  std::vector<ge::DataType> types;
  std::size_t formats = 0;
};

struct Attribute : ops::OpAttrDef {
  std::string name;
  ops::Option option = ops::REQUIRED;
  opsmith::ascend::AttributeValue value;
  bool is_bool = false;
};

struct OpRecord : ops::OpAICoreDef {
  std::string type;
  std::deque<Parameter> inputs, outputs;
  std::deque<Attribute> attributes;
  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*infer_type)(gert::InferDataTypeContext*) = nullptr;
  ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
  ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
  void* compile_info = nullptr;
  std::vector<std::string> entry_names;
  bool runs_on_910b = false;
};

/// Throws CheckError unless there is exactly one, and it is complete.
[[nodiscard]] const OpRecord& registered_operator();

[[nodiscard]] opsmith::ascend::Definition definition_of(const OpRecord& op);

/// C++ that declares to the kernel the tiling data that the host side defined with macros.
[[nodiscard]] std::string tiling_declarations(const std::string& op_type);

}  // namespace ascend_model
