// x times 2 or 3, in the style of CANN's own repositories: registered in parts, with a template for its
// entry.
#include "register/op_def_registry.h"

namespace ops {
class Multiple : public OpDef {
 public:
  explicit Multiple(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Attr("factor").AttrType(OPTIONAL).Int(2);
    AICore().AddConfig("ascend910b", OpAICoreConfig().DynamicShapeSupportFlag(true));
  }
};
OP_ADD(Multiple);
}  // namespace ops
