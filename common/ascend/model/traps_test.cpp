#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "ascend/model/testing.h"

namespace ascend_model {
namespace {

struct InQueue : TQue<TPosition::VECIN, 1> {
  InQueue(Bench& bench, int buffers) { bench.pipe.InitBuffer(*this, buffers, 256); }
};

TEST_CASE("a trap names the line of the call") {
  int line = 0;
  const auto kernel = [&](Bench& b) {
    line = __LINE__ + 1;
    Abs(b.blank()[1], b.ones(), 8);
  };
  const std::string where = opsmith::thrown_by<opsmith::CheckError>([&] { return run_kernel(kernel); }).where;
  CHECK(where == sformat("{}:{}", __FILE__, line));
}

TEST_CASE("an operand off its alignment is trapped") {
  check_trap("ASC001", "src starts at byte 12", [](Bench& b) { Abs(b.blank(), b.ones()[3], 8); });
  check_trap("ASC001", "aligned to 8 B",
             [](Bench& b) { ReduceMax(b.blank()[1], b.ones(), b.blank(), 8, true); });
  check_trap("ASC001", "aligned to 256 B",
             [](Bench& b) { Sort32(b.blank()[8], b.ones(), b.blank<uint32_t>(), 1); });
  check_trap("ASC001", "offset 2",
             [](Bench& b) { Gather(b.blank(), b.ones(), b.holding<uint32_t>({2}), 0, 1); });
}

TEST_CASE("an access beyond a buffer or an allocation is trapped") {
  check_trap("ASC002", "0 to 515 of a buffer of 512 B", [](Bench& b) { Duplicate(b.blank(), 0.0F, 129); });
  check_trap("ASC002", "bytes -4 to -1", [](Bench& b) { b.ones().GetValue(-1); });
  check_trap("ASC002", "512 to 515",
             [](Bench& b) { Gather(b.blank(), b.ones(), b.holding<uint32_t>({512}), 0, 1); });
  check_trap("ASC002", "of ramp, which has 28 B", [](Bench& b) { DataCopy(b.blank(), global_ramp(7), 8); });
  check_trap("ASC002", "of ramp, which has 28 B", [](Bench& b) { DataCopy(global_ramp(7), b.ones(), 8); });
  check_trap("ASC002", "in no tensor", [](Bench& b) { DataCopy(b.blank(), GlobalTensor<float>(), 8); });
}

TEST_CASE("the UB's budget is enforced") {
  check_trap("ASC003", "196864 B", [](Bench& b) { b.blank<uint8_t>(196'609); });
  check_trap("ASC003", "8192 B that the Select", [](Bench& b) {
    const auto all = b.blank(48'000);
    Select(all, b.blank<uint8_t>(), all, all, SELMODE::VSEL_TENSOR_TENSOR_MODE, 64);
  });
  check_trap("ASC003", "at most 64", [](Bench& b) {
    for (int count = 0; count < 65; ++count) b.blank();
  });
  check_trap("ASC003", "have 10 buffers", [](Bench& b) {
    for (int count = 0; count < 5; ++count) const InQueue queue(b, 2);
  });
  check_trap("ASC003", "another TPipe", [](Bench&) { const TPipe second; });
}

TEST_CASE("a queue's protocol is enforced") {
  check_trap("ASC004", "is empty", [](Bench& b) { InQueue(b, 1).DeQue<float>(); });
  check_trap("ASC004", "never freed", [](Bench& b) { InQueue(b, 1).AllocTensor<float>(); });
  check_trap("ASC004", "has no buffer", [](Bench& b) { Abs(b.blank(), LocalTensor<float>(), 8); });
  check_trap("ASC004", "depth of 1", [](Bench& b) {
    InQueue queue(b, 2);
    for (int count = 0; count < 2; ++count) queue.EnQue(queue.AllocTensor<float>());
  });
  check_trap("ASC004", "would hang", [](Bench& b) {
    InQueue queue(b, 1);
    for (int count = 0; count < 2; ++count) queue.AllocTensor<float>();
  });
  for (const bool frees_again : {false, true}) {
    check_trap("ASC004", "has been freed", [=](Bench& b) {
      InQueue queue(b, 1);
      auto tensor = queue.AllocTensor<float>();
      queue.FreeTensor(tensor);
      frees_again ? queue.FreeTensor(tensor) : Duplicate(tensor, 0.0F, 8);
    });
  }
}

TEST_CASE("poison is trapped where it reaches a reduction, a scalar or global memory") {
  const auto padded = [](Bench& b) {
    const auto tensor = b.blank();
    DataCopyPad(tensor, global_ramp(), {1, 20, 0, 0, 0}, {});
    synchronise<HardEvent::MTE2_V>();
    Exp(tensor, tensor, 64);
    synchronise<HardEvent::V_MTE3>();
    return tensor;
  };
  check_trap("ASC005", "element 5 of src", [&](Bench& b) { ReduceSum(b.blank(), padded(b), b.blank(), 8); });
  check_trap("ASC005", "element 6", [&](Bench& b) { padded(b).GetValue(6); });
  check_trap("ASC005", "byte 20 of ramp", [&](Bench& b) { DataCopy(global_ramp(), padded(b), 8); });
  CHECK_NOTHROW(run_kernel([&](Bench& b) { ReduceSum(b.blank(), padded(b), b.blank(), 5); }));
}

TEST_CASE("Select takes the poison of its bit and of the lane that it picks") {
  const auto selected = [](Bench& b) {
    const auto bits = b.blank<uint8_t>();
    const auto result = b.blank();
    CompareScalar(bits, b.holding<float>({1, -1}), 0.0F, CMPMODE::GT, 64);
    Select(result, bits, b.ones(), b.blank(), SELMODE::VSEL_TENSOR_TENSOR_MODE, 64);
    return result;
  };
  run_kernel([&](Bench& b) { CHECK(selected(b).GetValue(0) == 1); });
  check_trap("ASC005", "element 1", [&](Bench& b) { selected(b).GetValue(1); });
  check_trap("ASC005", "element 2", [&](Bench& b) { selected(b).GetValue(2); });
}

TEST_CASE("pipes that nothing orders are trapped") {
  check_trap("ASC006", "on pipe V it touches the same bytes as the DataCopy", [](Bench& b) {
    const auto tensor = b.blank();
    DataCopy(tensor, global_ramp(), 8);
    Abs(tensor, tensor, 8);
  });
  check_trap("ASC006", "on pipe MTE2 it touches the same bytes as the Abs", [](Bench& b) {
    const auto tensor = b.ones();
    Abs(b.blank(), tensor, 8);
    DataCopy(tensor, global_ramp(), 8);
  });
  const auto store_twice = [](Bench& b, bool has_barrier) {
    const auto target = global_ramp();
    DataCopy(target, b.ones(), 8);
    if (has_barrier) PipeBarrier<PIPE_MTE3>();
    DataCopy(target, b.ones(), 8);
  };
  check_trap("ASC006", "on pipe MTE3", [&](Bench& b) { store_twice(b, false); });
  CHECK_NOTHROW(run_kernel([&](Bench& b) { store_twice(b, true); }));
  check_trap("ASC006", "flag 1 of V_MTE3 is not set", [](Bench&) { WaitFlag<HardEvent::V_MTE3>(1); });
  check_trap("ASC006", "when the kernel ends", [](Bench&) { SetFlag<HardEvent::V_MTE3>(1); });
}

TEST_CASE("overlap is trapped, unless an elementwise call is exactly in place") {
  const auto check_overlap = [](const std::string& call, void (*kernel)(Bench&, const LocalTensor<float>&)) {
    check_trap("ASC007", call + ": it writes", [=](Bench& b) { kernel(b, b.ones(256)); });
  };
  check_overlap("Abs", [](Bench&, const auto& x) { Abs(x[8], x, 16); });
  check_overlap("Add", [](Bench&, const auto& x) { Add(x, x, x, 64, 1, {1, 1, 0, 8, 8, 8}); });
  check_overlap("Tanh", [](Bench&, const auto& x) { Tanh(x, x, 16); });
  check_overlap("Brcb", [](Bench&, const auto& x) { Brcb(x, x, 1, {1, 8}); });
  check_overlap("Gather", [](Bench& b, const auto& x) { Gather(x, x, b.holding<uint32_t>({0}), 0, 1); });
  check_overlap("Cast", [](Bench&, const auto& x) {
    Cast(x, x.template ReinterpretCast<half>(), RoundMode::CAST_NONE, 16);
  });
  check_overlap("MrgSort", [](Bench&, const auto& x) {
    const uint16_t lengths[] = {4, 4, 0, 0};
    MrgSort(x, {x, x[64], x, x}, {lengths, false, 3, 1});
  });
}

TEST_CASE("a type, a mode or a tmp that the device does not take is trapped") {
  check_trap("ASC008", "does not take bfloat16_t",
             [](Bench& b) { Abs(b.blank<bfloat16_t>(), b.blank<bfloat16_t>(), 8); });
  check_trap("ASC008", "none from float to int8_t",
             [](Bench& b) { Cast(b.blank<int8_t>(), b.ones(), RoundMode::CAST_RINT, 8); });
  check_trap("ASC008", "does not take CAST_NONE",
             [](Bench& b) { Cast(b.blank<bfloat16_t>(), b.ones(), RoundMode::CAST_NONE, 8); });
  check_trap("ASC008", "does not take int32_t",
             [](Bench& b) { CompareScalar(b.blank<uint8_t>(), b.blank<int32_t>(), 0, CMPMODE::LT, 64); });
  check_trap("ASC008", "need 64 B",
             [](Bench& b) { ReduceSum(b.blank(), b.ones(1024), b.blank()[120], 1024); });
}

TEST_CASE("what the device would silently cut short is trapped") {
  check_trap("ASC009", "copies only 32", [](Bench& b) { DataCopy(b.blank(), global_ramp(), 9); });
  check_trap("ASC009", "compares only 64",
             [](Bench& b) { CompareScalar(b.blank<uint8_t>(), b.ones(), 0.0F, CMPMODE::LT, 72); });
  check_trap("ASC009", "repeatTime is 256", [](Bench& b) { Abs(b.blank(), b.ones(), 64, 256, {}); });
  check_trap("ASC009", "stride is 256", [](Bench& b) { Abs(b.blank(), b.ones(), 64, 1, {1, 1, 256, 8}); });
  check_trap("ASC009", "blockCount is 4096",
             [](Bench& b) { DataCopyPad(global_ramp(), b.ones(), {4096, 4, 0, 0, 0}); });
  check_trap("ASC009", "rightPadding is 9",
             [](Bench& b) { DataCopyPad(b.blank(), global_ramp(), {1, 4, 0, 0, 0}, {true, 0, 9, 0}); });
}

TEST_CASE("two cores may not write one byte, nor one line with SetValue") {
  const auto target = global_ramp();
  check_trap(
      "ASC010", "block 1 touches byte 28",
      [&](Bench& b) { DataCopy(target[7 * GetBlockIdx()], b.ones(), 8); }, 2);
  check_trap("ASC010", "64 B line at byte 0", [&](Bench&) { target.SetValue(GetBlockIdx(), 1); }, 2);
  CHECK_NOTHROW(run_kernel([&](Bench&) { target.SetValue(16 * GetBlockIdx(), 1); }, 2));
  CHECK_NOTHROW(run_kernel([&](Bench& b) { DataCopy(target[8 * GetBlockIdx()], b.ones(), 8); }, 2));
}

}  // namespace
}  // namespace ascend_model
