#include "ascend/review/review.h"

#include <catch2/catch_test_macros.hpp>

#include "base/text.h"

namespace opsmith::ascend {
namespace {

constexpr const char* kMembers =
    "\n} GlobalTensor<float> xGm, yGm; LocalTensor<float> a, b, c; LocalTensor<half> h;";

std::string findings(const std::string& code, const std::string& side = "op_kernel") {
  std::vector<std::string> rules;
  for (const Diagnostic& found : review_sources({{side + "/k.cpp", code + kMembers}}, "op")) {
    rules.push_back(found.rule + (found.severity == Severity::Error ? "!" : ""));
  }
  return join(rules);
}

TEST_CASE("poor style in a kernel is a warning") {
  CHECK(findings("Add(h, h, h, n);") == "ASC020");
  CHECK(findings("AscendC::DataCopy(yGm[i], a, n);") == "ASC021");
  CHECK(findings("v = xGm.GetValue(0);") == "ASC022");
  CHECK(findings("AscendC::printf(\"x\");") == "ASC022");
  CHECK(findings("ReduceSum<float>(a, b, a, n);") == "ASC023");
  CHECK(findings("ReduceSum(a, b, c, n); Muls(c, b, s, n);") == "ASC023");
  CHECK(findings("Rsqrt(a, b, n);") == "ASC024");
  CHECK(findings("class K { TPipe pipe; };") == "ASC025");
  CHECK(findings("Cast(h, a, RoundMode::CAST_TRUNC, n);") == "ASC031");
}

TEST_CASE("what cannot work on the device is an error") {
  CHECK(findings("v = std::exp(v);") == "ASC026!");
  CHECK(findings("#include <cmath>") == "ASC026!");
  CHECK(findings("__global__ __aicore__ void k(GM_ADDR x, bool flag) {}") == "ASC027!");
  CHECK(findings("constexpr int kTimes = 256; Add(a, b, c, 64, kTimes, {1, 1, 1, 8, 8, 8});") == "ASC029!");
  CHECK(findings("Compare(bits, a, b, CMPMODE::LT, 100);") == "ASC029!");
  CHECK(findings("pipe.InitBuffer(q, 2, n); a = q.AllocTensor<float>();") == "ASC030!");
}

std::string findings_in_body(const std::string& body) {
  return findings(
      "struct Plan { uint32_t length; int64_t rows; };\nconstexpr uint32_t kLanes = 64;\n"
      "__aicore__ inline void f(GM_ADDR x, const Plan& plan, float scale, LocalTensor<bfloat16_t> t) {" +
      body + "}");
}

TEST_CASE("what the device's compiler rejects is an error") {
  const std::string caller = " __global__ __aicore__ void k() { n = Twice(n); }";
  CHECK(findings("inline int Twice(int n) { return 2 * n; }" + caller) == "ASC032!");
  CHECK(findings("__aicore__ inline int Twice(int n) { return 2 * n; }" + caller).empty());
  CHECK(findings("#define Twice(n) { if (n) { n *= 2; } }\n" + caller).empty());
  CHECK(findings("inline int OnlyForTiling(int n) { return 2 * n; }" + caller).empty());
  for (const char* body : {"xGm.SetGlobalBuffer((float*)x);", "p = reinterpret_cast<const half*>(x + 4);"})
    CHECK(findings_in_body(body) == "ASC033!");
  for (const char* body : {"double sum = 0;", "v = static_cast<double>(scale) / 3;"})
    CHECK(findings_in_body(body) == "ASC034!");
  for (const char* body :
       {"v = static_cast<float>(plan.length);", "v = (float)plan.length;", "v = float(plan.length - 1);",
        "v = 1.0f / plan.length;", "float n = plan.length;", "v = (uint32_t)(scale * 2);"})
    CHECK(findings_in_body(body) == "ASC035!");
  for (const char* body : {"v = static_cast<float>(t.GetValue(0));", "v = (bfloat16_t)scale;"})
    CHECK(findings_in_body(body) == "ASC036!");
}

TEST_CASE("the casts that the device's compiler takes give no finding") {
  for (const char* body :
       {"p = (__gm__ float*)x; q = reinterpret_cast<__gm__ half*>(x);", "v = (float)plan.rows;",
        "v = static_cast<float>(static_cast<int32_t>(plan.length));", "v = 1.0f / kLanes;",
        "v = ToFloat(t.GetValue(0)); w = bfloat16_t(0.5f);", "n = sizeof(float) * plan.length;",
        "GlobalTensor<double> wide; n = sizeof(double);", "v = (float)unknown;"})
    CHECK(findings_in_body(body).empty());
}

TEST_CASE("a tiling field's type is known from the host side") {
  const FileSet sources{{"op_host/t.h", "TILING_DATA_FIELD_DEF(uint32_t, count);"},
                        {"op_kernel/k.cpp", "__aicore__ void f() { v = (float)tiling.count; }"}};
  CHECK(review_sources(sources, "op").at(0).rule == "ASC035");
}

TEST_CASE("the host side has rules of its own") {
  CHECK(findings("#include \"kernel_operator.h\"", "op_host") == "ASC026!");
  CHECK(findings("EXEC_KERNEL_CMD(k, blocks, x, x.numel());", "op_host") == "ASC027!");
  CHECK(findings("const int kBlocks = 8; context->SetBlockDim(kBlocks);", "op_host") == "ASC028");
  CHECK(findings("ub = 192 * 1024;", "op_host") == "ASC028");
  CHECK(findings("#include <vector>\nn = std::min(n, m); context->SetBlockDim(n);", "op_host").empty());
}

TEST_CASE("sound code, comments and allowed lines give no finding") {
  CHECK(findings("DataCopy(a, b, n); v = a.GetValue(0); Add(a, b, c, 256); // Rsqrt(a, b, n);").empty());
  CHECK(findings("ReduceSum(a, b, c, n); Exp(b, c, n); Cast(a, h, RoundMode::CAST_NONE, n);").empty());
  CHECK(findings("class K { TPipe* pipe; }; a = q.AllocTensor<float>(); Finish(q, a);").empty());
  CHECK(findings("a = q.template AllocTensor<T>(); q.FreeTensor(a);").empty());
  CHECK(findings("Rsqrt(a, b, n);  // review: allow ASC024").empty());
}

TEST_CASE("a finding is placed at its line in the operator's folder, however lines end") {
  for (const char* source : {"\xEF\xBB\xBF\r\nRsqrt(a, b, n);\r\n", "// k\rRsqrt(a, b, n);\r"}) {
    CHECK(review_sources({{"op_kernel/k.h", source}}, "op").at(0).where == "op/op_kernel/k.h:2");
  }
}

}  // namespace
}  // namespace opsmith::ascend
