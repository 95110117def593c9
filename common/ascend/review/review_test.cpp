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
