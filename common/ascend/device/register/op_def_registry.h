#pragma once
#include <string>
#include <vector>

#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

#pragma GCC visibility push(default)
// These classes are handles on a record that the model keeps.
namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC };

struct OpParamDef {
  OpParamDef& ParamType(Option option);
  OpParamDef& DataType(std::initializer_list<ge::DataType> types);
  OpParamDef& DataType(const std::vector<ge::DataType>& types);
  OpParamDef& Format(std::initializer_list<ge::Format> formats);
  OpParamDef& Format(const std::vector<ge::Format>& formats);
  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*formats*/) { return *this; }
  OpParamDef& AutoContiguous() { return *this; }
};

struct OpAttrDef {
  OpAttrDef& AttrType(Option option);
  OpAttrDef& Float(float value = 0);
  OpAttrDef& Int(int64_t value = 0);
  OpAttrDef& Bool(bool value = false);
  OpAttrDef& String(const char* value = "");
  OpAttrDef& ListInt(const std::vector<int64_t>& value = {});
};

/// Its flags steer CANN's build, and mean nothing to a run.
struct OpAICoreConfig {
  OpAICoreConfig& DynamicCompileStaticFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicFormatFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicRankSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicShapeSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& NeedCheckSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& PrecisionReduceFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
    if (std::string(key) == "opFile.value" || std::string(key) == "opInterface.value")
      entry_names.emplace_back(value);
    return *this;
  }

  /// What it calls the kernel's file and entry.
  std::vector<std::string> entry_names;
};

struct OpAICoreDef {
  OpAICoreDef& SetTiling(ge::graphStatus (*function)(gert::TilingContext*));
  OpAICoreDef& AddConfig(const char* soc);
  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config);
};

class OpDef {
 public:
  explicit OpDef(const char* type);
  OpParamDef& Input(const char* name);
  OpParamDef& Output(const char* name);
  OpAttrDef& Attr(const char* name);
  OpDef& SetInferShape(ge::graphStatus (*function)(gert::InferShapeContext*));
  OpDef& SetInferDataType(ge::graphStatus (*function)(gert::InferDataTypeContext*));
  OpAICoreDef& AICore();

 private:
  ascend_model::OpRecord* record_;
};

}  // namespace ops
#pragma GCC visibility pop

#define OP_ADD(OpType) static const OpType OpType##_definition(#OpType)
