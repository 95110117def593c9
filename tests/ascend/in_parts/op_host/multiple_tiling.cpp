#include "../op_kernel/multiple_keys.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {
struct Machine {
  int64_t cores;
};

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Parse(gert::TilingParseContext* context) {
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->GetCompiledInfo<Machine>()->cores = platform.GetCoreNumAiv();
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
  using Ops::Base::CeilAlign, Ops::Base::CeilDiv;
  auto* plan = context->GetTilingData<MultipleTiling>();
  OP_CHECK_NULL_WITH_CONTEXT(context, plan);
  plan->count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  plan->perBlock = CeilAlign<int64_t>(CeilDiv(plan->count, context->GetCompileInfo<Machine>()->cores), 32);
  ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), *context->GetAttrs()->GetInt(0));
  context->SetScheduleMode(1);
  return context->SetBlockDim(CeilDiv(plan->count, plan->perBlock));
}

IMPL_OP_INFERSHAPE(Multiple).InferShape(InferShape);
IMPL_OP_OPTILING(Multiple).Tiling(Tile).TilingParse<Machine>(Parse);
}  // namespace optiling
