#include "ascend/host/host.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "ascend/host/compile.h"
#include "base/installation.h"
#include "base/testing.h"

namespace opsmith::ascend {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;

constexpr const char* kHostSide = R"(#include <cstdio>
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Factors)
TILING_DATA_FIELD_DEF_ARR(float, 3, values);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(ScaleTiling)
TILING_DATA_FIELD_DEF(uint8_t, fault);
TILING_DATA_FIELD_DEF_STRUCT(Factors, factors);
TILING_DATA_FIELD_DEF(int64_t, length);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ScaleRows, ScaleTiling)
ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  if (shape.GetDimNum() != 2) return std::fputs("x is no matrix", stderr), ge::GRAPH_FAILED;
  ScaleTiling tiling;
  tiling.factors.get_values()[2] = *context->GetAttrs()->GetAttrPointer<float>(0);
  tiling.set_fault(*context->GetAttrs()->GetInt(1));
  tiling.set_length(shape.GetDim(1));
  auto* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
  return context->SetBlockDim(shape.GetDim(0));
}
}
struct ScaleRows : ops::OpDef {
  explicit ScaleRows(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Attr("factor").AttrType(ops::OPTIONAL).Float(2);
    Attr("fault").AttrType(ops::OPTIONAL).Int(0);
    SetInferShape([](gert::InferShapeContext* context) {
      *context->GetOutputShape(0) = *context->GetInputShape(0);
      return ge::GRAPH_SUCCESS;
    });
    AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
  }
};
OP_ADD(ScaleRows);
)";

constexpr const char* kKernel = R"(#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void scale_rows(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR tiling) {
  GET_TILING_DATA(plan, tiling);
  if (plan.fault == 1) *static_cast<volatile int*>(nullptr) = 0;
  for (volatile int fault = plan.fault; fault == 2;) {}
  if (plan.fault == 3 && GetBlockIdx() == 1) return;
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 64);
  GlobalTensor<DTYPE_X> in, out;
  in.SetGlobalBuffer((__gm__ DTYPE_X*)x + GetBlockIdx() * plan.length);
  out.SetGlobalBuffer((__gm__ DTYPE_Y*)(plan.fault == 4 ? x : y) + GetBlockIdx() * plan.length);
  const auto row = buffer.Get<DTYPE_X>();
  const DataCopyExtParams copy(1, plan.length * sizeof(DTYPE_X), 0, 0, 0);
  DataCopyPad(row, in, copy, {});
  PipeBarrier<PIPE_ALL>();
  Muls(row, row, DTYPE_X(plan.factors.values[2]), plan.length);
  PipeBarrier<PIPE_ALL>();
  DataCopyPad(out, row, copy);
}
)";

const Cache& test_cache() {
  static const TempFolder folder;
  static const Cache cache(folder.path());
  return cache;
}

HostOperator scale_rows(const std::string& kernel = kKernel) {
  return load_on_host({{"op_host/scale_rows.cpp", kHostSide}, {"op_kernel/scale_rows.cpp", kernel}},
                      "ops/scale", test_cache());
}

Tensor matrix(DType dtype, double factor = 1) {
  return make_tensor({dtype, {2, 2}}, {factor, 2 * factor, 3 * factor, 4 * factor});
}

TEST_CASE("an operator runs in each of its signatures, with its attributes, and on nothing") {
  const HostOperator op = scale_rows();
  CHECK(op.definition.signatures.at(0) == Signature{{DType::Float16}, {DType::Float16}});
  const Tensor empty = zeros({DType::Float32, {1, 0}});
  const auto results =
      run_on_host(op, {{{matrix(DType::Float16)}}, {{matrix(DType::Float32)}, {{"factor", 0.5F}}}, {{empty}}},
                  test_cache());
  CHECK(results[0].outputs == std::vector{matrix(DType::Float16, 2)});
  CHECK(results[1].outputs == std::vector{matrix(DType::Float32, 0.5)});
  CHECK(results[1].cores.at(1).stored_bytes == 8);
  CHECK(results[2].outputs == std::vector{empty});
}

TEST_CASE("a call that fails says why and where, and the next one runs") {
  std::vector<Call> calls{{{zeros({DType::Float32, {3}})}}, {{matrix(DType::Int32)}}};
  for (const std::int64_t fault : {1, 2, 3, 4, 0})
    calls.push_back({{matrix(DType::Float32)}, {{"fault", fault}}});
  const auto results = run_on_host(scale_rows(), calls, test_cache(), {.time_limit = Seconds(0.3)});
  const auto check = [&](int call, const std::string& rule, const std::string& where,
                         const std::string& words) {
    const Diagnostic& found = results[call].diagnostics.at(0);
    CHECK(found.rule == rule);
    CHECK(found.where == "ops/scale/" + where);
    CHECK_THAT(found.what, ContainsSubstring(words));
    CHECK(!results[call].outputs);
  };
  check(0, "ASC013", "op_host", "tiling failed: x is no matrix");
  check(1, "ASC015", "op_host", "but not (int32)");
  check(2, "ASC014", "op_kernel/scale_rows.cpp:4", "signal 11");
  check(3, "ASC014", "op_kernel/scale_rows.cpp:4", "still runs");
  check(4, "ASC005", "op_kernel/scale_rows.cpp", "no block writes element 2");
  check(5, "ASC002", "op_kernel/scale_rows.cpp:20", "writes to the input \"x\"");
  CHECK(results[6].outputs);
}

TEST_CASE("what does not compile, or defines no operator, is refused") {
  const HostOperator op =
      scale_rows("#include \"kernel_operator.h\"\nfloat twice(bfloat16_t x) { return x + x; }\n");
  const Diagnostic error =
      thrown_by<CheckError>([&] { return run_on_host(op, {{{matrix(DType::Float32)}}}, test_cache()); });
  CHECK(error.rule == "ASC011");
  CHECK_THAT(error.where, EndsWith("op_kernel/scale_rows.cpp:2"));
  CHECK(thrown_by<CheckError>([] { return load_on_host({{"op_host/a.cpp", ""}}, "a", test_cache()); }).rule ==
        "ASC012");
}

TEST_CASE("a program of the user's own launches a bare kernel") {
  const TempFolder folder;
  write_file(folder / "main.cpp", R"(#include "host_launch.h"
#include "kernel_operator.h"
void mark(GM_ADDR y, int step) {
  AscendC::GlobalTensor<uint8_t> out;
  out.SetGlobalBuffer(y);
  out.SetValue(AscendC::GetBlockIdx() * step, 7);
}
int main() {
  uint8_t* y = ascend_model::global_memory("y", 128);
  const bool runs = ascend_model::launch(2, [&] { mark(y, 64); });
  return runs && y[64] == 7 && !ascend_model::launch(2, [&] { mark(y, 128); }) ? 0 : 1;
})");
  const fs::path library = installation::library("libopsmith_ascend.so");
  const ProcessResult built =
      run_process({.program = installation::tool("g++"),
                   .arguments = {"-std=c++20", "main.cpp", "-I", installation::share("ascend_device"),
                                 library, "-Wl,-rpath," + library.parent_path().string()},
                   .folder = folder.path()});
  REQUIRE(built.output.empty());
  const ProcessResult ran = run_process({.program = folder / "a.out"});
  CHECK(ran.succeeded());
  CHECK_THAT(ran.output, ContainsSubstring("ASC002") && ContainsSubstring("main.cpp:6"));
}

TEST_CASE("a place in a header of the library names the file that exists") {
  const TempFolder folder;
  write_file(folder / "op_kernel/oplib_sort.h", "// the operator's own copy\n");
  const HostOperator op{.folder = folder.path()};
  CHECK(place_in(op, "op_kernel/oplib_rows.h:12") ==
        display_path(installation::share("ascend_oplib/oplib_rows.h:12")));
  CHECK(place_in(op, "op_kernel/oplib_sort.h:1") == display_path(folder / "op_kernel/oplib_sort.h:1"));
  CHECK(place_in(op, "op_host") == display_path(folder / "op_host"));
}

}  // namespace
}  // namespace opsmith::ascend
