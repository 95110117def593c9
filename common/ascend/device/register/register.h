#pragma once
#include <string>
#include <vector>

#include "graph/types.h"

// Declarations only: an ONNX plugin compiles against them, and nothing runs it.
namespace ge {

class AscendString {
 public:
  AscendString();
  AscendString(const char* text);
  const char* GetString() const;
};

class Operator {
 public:
  template <typename T>
  graphStatus GetAttr(const char* name, T& value) const;
  template <typename T>
  Operator& SetAttr(const char* name, const T& value);
};

}  // namespace ge

namespace domi {

using Status = uint32_t;
inline constexpr Status SUCCESS = 0;
inline constexpr Status FAILED = 0xFFFFFFFF;

enum FrameworkType { CAFFE = 0, TENSORFLOW = 3, ONNX = 5 };
enum class ImplyType { BUILDIN, TVM };

class OpRegistrationData {
 public:
  explicit OpRegistrationData(const char* op_type);
  OpRegistrationData& FrameworkType(domi::FrameworkType framework);
  OpRegistrationData& OriginOpType(const char* origin);
  OpRegistrationData& OriginOpType(const std::vector<ge::AscendString>& origins);
  OpRegistrationData& ParseParamsByOperatorFn(Status (*function)(const ge::Operator&, ge::Operator&));
  OpRegistrationData& ImplyType(domi::ImplyType type);
};

}  // namespace domi

#define ASCEND_JOIN(a, b) a##b
#define ASCEND_PLUGIN_NAME(number) ASCEND_JOIN(registered_plugin_, number)
#define REGISTER_CUSTOM_OP(op_type)                                         \
  static const ::domi::OpRegistrationData ASCEND_PLUGIN_NAME(__COUNTER__) = \
      ::domi::OpRegistrationData(op_type)
