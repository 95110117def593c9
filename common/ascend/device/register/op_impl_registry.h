#pragma once
#include "exe_graph/runtime/tiling_context.h"

#pragma GCC visibility push(default)
namespace ascend_model {
struct OpRecord;
}

namespace gert {

/// Gives an operator its functions from other files than its OpDef's.
class OpImplRegisterV2 {
 public:
  explicit OpImplRegisterV2(const char* type);
  OpImplRegisterV2& InferShape(ge::graphStatus (*function)(InferShapeContext*));
  OpImplRegisterV2& InferDataType(ge::graphStatus (*function)(InferDataTypeContext*));
  OpImplRegisterV2& Tiling(ge::graphStatus (*function)(TilingContext*));
  template <typename CompileInfo>
  OpImplRegisterV2& TilingParse(ge::graphStatus (*function)(TilingParseContext*)) {
    static CompileInfo info;
    return parse_into(&info, function);
  }

 private:
  OpImplRegisterV2& parse_into(void* info, ge::graphStatus (*function)(TilingParseContext*));

  ascend_model::OpRecord* record_;
};

}  // namespace gert
#pragma GCC visibility pop

#define ASCEND_JOINED(a, b) a##b
#define ASCEND_NUMBERED(name, number) ASCEND_JOINED(name, number)
#define IMPL_OP(OpType)                                                                    \
  static const ::gert::OpImplRegisterV2 ASCEND_NUMBERED(OpType##_functions, __COUNTER__) = \
      ::gert::OpImplRegisterV2(#OpType)
#define IMPL_OP_INFERSHAPE IMPL_OP
#define IMPL_OP_OPTILING IMPL_OP
