// The definition of RopeCustom, with its inference and its tiling function.
// Generated from scaffold/ascend/host.cpp.inja. Edit it as you like;
// `make generate OP=rope` renders it again and keeps an edited file.
#include "rope_custom_plan.h"
// The library's header brings those of CANN.
#include "oplib_context.h"

namespace rope_custom_op {

constexpr size_t kInputs = 3;
// Its type tells the signatures apart.
constexpr size_t kFloatInput = 0;

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  return Checked("RopeCustom", [&] {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const int64_t floatBytes = context->GetInputDesc(kFloatInput)->GetDataType() == ge::DT_FLOAT ? 4 : 2;
    const Shapes inputs = InputShapes(*context, kInputs);
    Require(inputs[0].size() == 4, "input 0 must have rank 4, as in the spec");
    Require(inputs[1].size() == 3, "input 1 must have rank 3, as in the spec");
    Require(inputs[2].size() == 3, "input 2 must have rank 3, as in the spec");
    const Plan<Tiling> plan = MakePlan(inputs, floatBytes, platform.GetCoreNumAiv(), ubBytes);
    *context->GetTilingData<Tiling>() = plan.tiling;
    context->SetBlockDim(plan.blockDim);
    context->GetWorkspaceSizes(1)[0] = 0;
  });
}

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  return Checked("RopeCustom", [&] {
    const Shapes inputs = InputShapes(*context, kInputs);
    SetOutputShapes(*context, OutputShapes(inputs));
  });
}

static ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
  context->SetOutputDataType(0, context->GetInputDataType(kFloatInput));
  return ge::GRAPH_SUCCESS;
}

}  // namespace rope_custom_op

namespace ops {

class RopeCustom : public OpDef {
 public:
  explicit RopeCustom(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
    Input("cos")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
    Input("sin")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
    Output("y")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
    SetInferShape(rope_custom_op::InferShape);
    SetInferDataType(rope_custom_op::InferDataType);
    AICore().SetTiling(rope_custom_op::TilingFunc);
    AICore().AddConfig("ascend910b");
    AICore().AddConfig("ascend910_93");
  }
};

OP_ADD(RopeCustom);

}  // namespace ops
