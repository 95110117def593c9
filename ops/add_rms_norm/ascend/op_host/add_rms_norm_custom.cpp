// The definition of AddRmsNormCustom, with its inference and its tiling function.
// Generated from scaffold/ascend/host.cpp.inja. Edit it as you like;
// `make generate OP=add_rms_norm` renders it again and keeps an edited file.
#include "add_rms_norm_custom_plan.h"
// The library's header brings those of CANN.
#include "oplib_context.h"

namespace add_rms_norm_custom_op {

constexpr size_t kInputs = 3;
// Its type tells the signatures apart.
constexpr size_t kFloatInput = 0;

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  return Checked("AddRmsNormCustom", [&] {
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
  return Checked("AddRmsNormCustom", [&] {
    const Shapes inputs = InputShapes(*context, kInputs);
    SetOutputShapes(*context, OutputShapes(inputs));
  });
}

static ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
  context->SetOutputDataType(0, context->GetInputDataType(kFloatInput));
  context->SetOutputDataType(1, context->GetInputDataType(kFloatInput));
  return ge::GRAPH_SUCCESS;
}

}  // namespace add_rms_norm_custom_op

namespace ops {

class AddRmsNormCustom : public OpDef {
 public:
  explicit AddRmsNormCustom(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
    Input("residual")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
    Input("scale")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
    Output("y")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
    Output("sum")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
    SetInferShape(add_rms_norm_custom_op::InferShape);
    SetInferDataType(add_rms_norm_custom_op::InferDataType);
    AICore().SetTiling(add_rms_norm_custom_op::TilingFunc);
    AICore().AddConfig("ascend910b");
    AICore().AddConfig("ascend910_93");
  }
};

OP_ADD(AddRmsNormCustom);

}  // namespace ops
