#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "ascend/host/host.h"
#include "base/testing.h"

// An operator in the style of CANN's own repositories: registered in parts, with a template for its entry.
namespace opsmith::ascend {
namespace {

constexpr const char* kKeys = R"(#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(Mark, ASCENDC_TPL_UINT_DECL(MODE, 3, ASCENDC_TPL_UI_MIX, 1, 10, 13, 20, 30),
    ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_BF16, ASCENDC_TPL_INPUT(0)), ASCENDC_TPL_BOOL_DECL(FLAG, 0, 1));
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(MODE, ASCENDC_TPL_UI_RANGE, 1, 10, 13),
        ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT), ASCENDC_TPL_BOOL_SEL(FLAG, 0, 1)),
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(MODE, ASCENDC_TPL_UI_LIST, 20),
        ASCENDC_TPL_DATATYPE_SEL(T, C_DT_BF16), ASCENDC_TPL_BOOL_SEL(FLAG, 1)));
)";

constexpr const char* kKeyedDefinition = R"(#include "register/op_def_registry.h"
struct Mark : ops::OpDef {
  explicit Mark(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Attr("mode").Int();
    Attr("workspace").Int();
    ops::OpAICoreConfig config;
    AICore().AddConfig("ascend910b", config.DynamicShapeSupportFlag(true).ExtendCfgInfo("opFile.value", "mark"));
  }
};
OP_ADD(Mark);
)";

constexpr const char* kKeyedTiling = R"(#include "keys.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"
struct Info { uint64_t ub; };
IMPL_OP_INFERSHAPE(Mark).InferShape([](gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = {3};
  return ge::GRAPH_SUCCESS;
});
ge::graphStatus Parse(gert::TilingParseContext* context) {
  platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
      .GetCoreMemSize(platform_ascendc::CoreMemType::UB, context->GetCompiledInfo<Info>()->ub);
  return ge::GRAPH_SUCCESS;
}
ge::graphStatus Tile(gert::TilingContext* context) {
  const int mode = *context->GetAttrs()->GetInt(0);
  OP_CHECK_IF(mode < 0, OP_LOGE(context, "mode is %d", mode), return ge::GRAPH_FAILED);
  ASCENDC_TPL_SEL_PARAM(context, mode, mode == 20 ? C_DT_BF16 : C_DT_FLOAT, mode % 2 == 0);
  *context->GetTilingData<int64_t>() = context->GetCompileInfo<Info>()->ub;
  context->GetWorkspaceSizes(1)[0] = Ops::Base::CeilAlign<int64_t>(*context->GetAttrs()->GetInt(1), 4);
  return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(Mark).Tiling(Tile).TilingParse<Info>(Parse);
)";

constexpr const char* kKeyedKernel = R"(#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"
#include "keys.h"
template <int MODE, typename T, bool FLAG>
__global__ __aicore__ void mark(GM_ADDR, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(int64_t, ub, tiling);
  ASSERT(AscendC::GetUserWorkspace(nullptr) == workspace);
  AscendC::GlobalTensor<float> out, spare;
  out.SetGlobalBuffer((__gm__ float*)y);
  spare.SetGlobalBuffer((__gm__ float*)workspace);
  spare(0) = ub;
  out(0) = MODE + 100 * FLAG;
  out(1) = static_cast<float>(T(sizeof(T)));
  out(2) = spare(0);
}
)";

TEST_CASE("the tiling key picks the entry's instance, and the workspace starts after the library's") {
  const TempFolder folder;
  const Cache cache(folder.path());
  const HostOperator op = load_on_host({{"op_host/mark_def.cpp", kKeyedDefinition},
                                        {"op_host/mark_tiling.cpp", kKeyedTiling},
                                        {"op_kernel/keys.h", kKeys},
                                        {"op_kernel/mark.cpp", kKeyedKernel}},
                                       "ops/mark", cache);
  const auto call = [](std::int64_t mode, std::int64_t workspace = (16 << 20) + 1) {
    return Call{{zeros({DType::Float32, {1}})}, {{"mode", mode}, {"workspace", workspace}}};
  };
  const auto results =
      run_on_host(op, {call(11), call(12), call(30), call(-1), call(11, 4096), call(20)}, cache);
  CHECK(results[0].outputs == std::vector{make_tensor({DType::Float32, {3}}, {11, 4, 196'352})});
  CHECK(results[1].outputs == std::vector{make_tensor({DType::Float32, {3}}, {112, 4, 196'352})});
  const auto check_fault = [&](int index, const std::string& rule, const std::string& words) {
    CHECK(results[index].diagnostics.at(0).rule == rule);
    CHECK_THAT(to_text(results[index].diagnostics), Catch::Matchers::ContainsSubstring(words));
  };
  check_fault(2, "ASC013", "no instance");
  check_fault(3, "ASC013", "mode is -1");
  check_fault(4, "ASC002", "which has 0 B");
  check_fault(5, "ASC036", "bfloat16_t");
}

}  // namespace
}  // namespace opsmith::ascend
