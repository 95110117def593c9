// The first `count` values of each row, or half of them for 0, scaled.
// It has an attribute of each type, and a workspace.
#include <string>

#include "head_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const gert::RuntimeAttrs& attributes = *context->GetAttrs();
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  const int64_t columns = shape.GetDim(shape.GetDimNum() - 1);
  int64_t extents[] = {shape.GetShapeSize() / columns, columns};
  float gain = *attributes.GetFloat(1);
  if (std::string(attributes.GetStr(3)) == "divide") gain = 1 / gain;
  for (size_t place = 0; place < attributes.GetListInt(4)->GetSize(); ++place)
    gain *= attributes.GetListInt(4)->GetData()[place];

  HeadTiling tiling;
  tiling.set_count(context->GetOutputShape(0)->GetStorageShape().GetDim(shape.GetDimNum() - 1));
  tiling.set_extents(extents);
  tiling.set_gain(gain);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetTilingKey(*attributes.GetBool(2) ? 2 : 1);
  context->SetBlockDim(1);
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + 64;
  return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext* context) {
  gert::Shape& shape = *context->GetOutputShape(0) = *context->GetInputShape(0);
  const int64_t count = *context->GetAttrs()->GetInt(0);
  int64_t& columns = shape[shape.GetDimNum() - 1];
  if (count > 8 || count > columns) return GRAPH_FAILED;
  columns = count == 0 ? columns / 2 : count;
  return GRAPH_SUCCESS;
}
}  // namespace ge

namespace ops {
class HeadCustom : public OpDef {
 public:
  explicit HeadCustom(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Attr("count").AttrType(OPTIONAL).Int(3);
    Attr("gain").AttrType(REQUIRED).Float();
    Attr("negate").AttrType(OPTIONAL).Bool(false);
    Attr("mode").AttrType(OPTIONAL).String("multiply");
    Attr("factors").AttrType(OPTIONAL).ListInt({1, 1});
    SetInferShape(ge::InferShape);
    AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
  }
};
OP_ADD(HeadCustom);
}  // namespace ops
