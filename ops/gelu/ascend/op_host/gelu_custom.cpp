// The definition of GeluCustom, with its inference and its tiling function.
// Generated from scaffold/ascend/host.cpp.inja. Edit it as you like;
// `make generate OP=gelu` renders it again and keeps an edited file.
#include "gelu_custom_plan.h"
// The library's header brings those of CANN.
#include "oplib_context.h"

namespace gelu_custom_op {

constexpr size_t kInputs = 1;
// Its type tells the signatures apart.
constexpr size_t kFloatInput = 0;

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  return Checked("GeluCustom", [&] {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const int64_t floatBytes = context->GetInputDesc(kFloatInput)->GetDataType() == ge::DT_FLOAT ? 4 : 2;
    const Shapes inputs = InputShapes(*context, kInputs);
    const Plan<Tiling> plan = MakePlan(inputs, floatBytes, platform.GetCoreNumAiv(), ubBytes);
    *context->GetTilingData<Tiling>() = plan.tiling;
    context->SetBlockDim(plan.blockDim);
    context->GetWorkspaceSizes(1)[0] = 0;
  });
}

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  return Checked("GeluCustom", [&] {
    const Shapes inputs = InputShapes(*context, kInputs);
    SetOutputShapes(*context, OutputShapes(inputs));
  });
}

static ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
  context->SetOutputDataType(0, context->GetInputDataType(kFloatInput));
  return ge::GRAPH_SUCCESS;
}

}  // namespace gelu_custom_op

namespace ops {

class GeluCustom : public OpDef {
 public:
  explicit GeluCustom(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
    Output("y")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
    SetInferShape(gelu_custom_op::InferShape);
    SetInferDataType(gelu_custom_op::InferDataType);
    AICore().SetTiling(gelu_custom_op::TilingFunc);
    AICore().AddConfig("ascend910b");
    AICore().AddConfig("ascend910_93");
  }
};

OP_ADD(GeluCustom);

}  // namespace ops
