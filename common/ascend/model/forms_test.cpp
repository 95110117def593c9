#include <cmath>

#include "ascend/model/testing.h"

// The calls and forms that only kernels written by hand use.
namespace ascend_model {
namespace {

TEST_CASE("DataCopyParams counts blocks for DataCopy, and bytes for DataCopyPad") {
  run_kernel([](Bench& b) {
    const auto global = global_ramp();
    const auto rows = b.blank();
    const auto padded = b.blank();
    const auto moved = b.blank();
    DataCopyParams every_other{2, 1, 0, 0};
    every_other.srcGap = 1;
    DataCopy(rows, global, every_other);
    DataCopyPad(padded, global[5], DataCopyParams{1, 8, 0, 0}, {true, 1, 0, 0x3F800000});
    ::set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
    ::wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
    DataCopy(moved, rows, {2, 1, 0, 1});
    CHECK(Numbers{rows(7), rows(8), moved(16)} == Numbers{7, 16, 16});
    CHECK(numbers_in(padded, 4) == Numbers{1, 5, 6, 1});
    DataCopy(global[32], rows, {2, 1, 0, 1});
    DataCopyPad(global[60], padded, DataCopyParams{1, 8, 0, 0});
    CHECK(Numbers{global(40), global(48), global(61), global(62)} == Numbers{40, 16, 5, 62});
  });
  check_trap("ASC009", "blockLen is 65536",
             [](Bench& b) { DataCopyPad(global_ramp(), b.ones(), DataCopyParams{1, 65536, 0, 0}); });
}

TEST_CASE("calls that accumulate read their destination") {
  run_kernel([](Bench& b) {
    const auto sum = b.holding<float>({1, 2});
    const auto x = b.holding<float>({3, 4});
    Axpy(sum, x, 2.0F, 2);
    MulAddDst(sum, x, x, 2);
    FusedMulAdd(sum, x, x, 2);
    CHECK(numbers_in(sum, 2) == Numbers{51, 108});
  });
  check_trap("ASC005", "element 0", [](Bench& b) {
    const auto sum = b.blank();
    Axpy(sum, b.ones(), 2.0F, 8);
    sum.GetValue(0);
  });
}

TEST_CASE("in the repeat form, Select follows its mask and Compare does not") {
  run_kernel([](Bench& b) {
    const auto x = b.holding(ramp(192));
    const auto bits = b.blank<uint8_t>();
    // The second repeat starts at element 128.
    Compares(bits, x, 130.0F, CMPMODE::LT, 1, 2, {1, 1, 8, 16});
    CHECK(numbers_in(bits[7], 3) == Numbers{255, 3, 0});
    const auto y = b.ones();
    Select(y, bits, x, -1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 3, 2, {1, 1, 1, 8, 16, 8});
    CHECK(numbers_in(y[64], 4) == Numbers{128, 129, -1, 1});
    Compare(bits, x, y, CMPMODE::EQ, 64, 1, {});
    Select(y, bits, x[64], x, SELMODE::VSEL_CMPMASK_SPR, 4, 2, {});
    CHECK(numbers_in(y[64], 5) == Numbers{128, 129, 130, 67, 1});
  });
}

TEST_CASE("routines take a scalar base, and angles within the device's range") {
  run_kernel([](Bench& b) {
    const auto x = b.holding<float>({-1.5F, 2});
    const auto y = b.blank();
    Floor(y, x, 2);
    Ceil(y[8], x, b.blank<uint8_t>(1024), 2);
    Power(y[16], 4.0F, x, 2);
    Sin(y[24], x, 1);
    CHECK(Numbers{y(0), y(8), y(16), y(17), y(24)} == Numbers{-2, -1, 0.125F, 16, std::sin(-1.5F)});
  });
  check_trap("ASC008", "up to 65504", [](Bench& b) { Cos(b.blank(), b.holding<float>({70000}), 1); });
  check_trap("ASC008", "two types", [](Bench& b) { Axpy(b.ones(), b.holding<half>({1}), half(1), 1); });
}

TEST_CASE("Sum leaves out the padding of its rows, and GetAccVal has ReduceSum's result") {
  run_kernel([](Bench& b) {
    const auto x = b.holding(ramp(11));
    const auto y = b.blank();
    Sum(y, x, {2, 8, 3});
    CHECK(numbers_in(y, 2) == Numbers{3, 27});
    ReduceSum(y, x, b.blank(), 11);
    CHECK(GetAccVal<float>() == 55);
  });
  check_trap("ASC008", "inner is 3", [](Bench& b) { Sum(b.blank(), b.ones(), {2, 3, 3}); });
  check_trap("ASC005", "no ReduceSum", [](Bench&) { GetAccVal(); });
  check_trap("ASC016", "stops itself", [](Bench&) { Trap(); });
}

TEST_CASE("calls on bits") {
  run_kernel([](Bench& b) {
    const auto x = b.holding<int16_t>({-8, 6});
    const auto y = b.holding<int16_t>({12, 3});
    const auto z = b.blank<int16_t>();
    And(z, x, y, 2);
    Or(z[16], x, y, 2);
    Not(z[32], x, 2);
    ShiftRight(z[48], x, int16_t{2}, 2);
    ShiftLeft(z[64], x, int16_t{2}, 2);
    for (int at = 0; at < 5; ++at) CHECK(z.GetValue(at * int64_t{16}) == std::array{8, -4, 7, -2, -32}[at]);
  });
  check_trap("ASC008", "float", [](Bench& b) { And(b.blank(), b.ones(), b.ones(), 8); });
  check_trap("ASC009", "the shift is 33",
             [](Bench& b) { ShiftLeft(b.blank<int32_t>(), b.holding<int32_t>({1}), 33, 1); });
}

TEST_CASE("routines, progressions and the scaled Cast") {
  run_kernel([](Bench& b) {
    const auto x = b.holding<float>({-2, 0, 1});
    const auto y = b.blank();
    Sign(y, x, 3);
    CHECK(numbers_in(y, 3) == Numbers{-1, 0, 1});
    Power(y, x, 3.0F, 3);
    CHECK(numbers_in(y, 3) == Numbers{-8, 0, 1});
    Log(y, x, 3);
    CHECK(Numbers{y(1), y(2)} == Numbers{-INFINITY, 0});
    Silu(y, x, 3);
    CHECK(std::abs(y.GetValue(2) - 0.7310586) < 1e-6);
    ArithProgression(y, 5.0F, -2.0F, 3);
    y(1) = y(2);
    CHECK(numbers_in(y, 3) == Numbers{5, 1, 1});
    const auto narrow = b.blank<half>();
    SetDeqScale(0.5F);
    Cast(narrow, b.holding<int32_t>({7}), RoundMode::CAST_NONE, 1);
    CHECK(numbers_in(narrow, 1) == Numbers{3.5});
  });
  check_trap("ASC008", "needs a scale",
             [](Bench& b) { Cast(b.blank<half>(), b.holding<int32_t>({7}), RoundMode::CAST_NONE, 1); });
}

TEST_CASE("a routine needs the scratch that CANN's does") {
  run_kernel([](Bench& b) { Erf(b.blank(), b.ones(), b.blank<uint8_t>(768), 8); });
  check_trap("ASC008", "needs 768 B", [](Bench& b) { Erf(b.blank(), b.ones(), b.blank<uint8_t>(512), 8); });
  check_trap("ASC008", "needs 2048 B",
             [](Bench& b) { Erf(b.blank<half>(), b.holding<half>({1}), b.blank<uint8_t>(1792), 1); });
  check_trap("ASC003", "768 B that the Erf", [](Bench& b) {
    const auto all = b.blank((196'608 - 512) / 4);
    Erf(all, all[64], 8);
  });
}

TEST_CASE("lanes are picked, paired and copied") {
  run_kernel([](Bench& b) {
    const auto x = b.holding(ramp(128));
    const auto y = b.blank();
    uint64_t kept = 0;
    GatherMask(y, x, 2, false, 0, {1, 2, 8, 0}, kept);
    CHECK(Numbers{y(0), y(63), static_cast<float>(kept)} == Numbers{1, 127, 64});
    GatherMask(y, x, b.holding<uint32_t>({0b110100}), true, 5, {1, 1, 8, 0}, kept);
    CHECK(numbers_in(y, static_cast<int>(kept)) == Numbers{2, 4});
    PairReduceSum(y, x, 2, 64, 1, 1, 8);
    CHECK(Numbers{y(0), y(32)} == Numbers{1, 129});
    Copy(y, x, 64, 1, {1, 0, 8, 8});
    CHECK(y.GetValue(9) == 1);
  });
}

TEST_CASE("Copy has wider strides than other calls, and in counter mode counts the elements of each repeat") {
  run_kernel([](Bench& b) {
    const auto x = b.holding(ramp(2500));
    const auto y = b.holding(Numbers(160, -1));
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(70);
    Copy<float, false>(y, x, MASK_PLACEHOLDER, 2, {1, 1, 10, 300});
    CHECK(Numbers{y(69), y(70), y(80), y(149), y(150)} == Numbers{69, -1, 2400, 2469, -1});
  });
  check_trap("ASC009", "4096", [](Bench& b) { Copy(b.blank(), b.ones(), 8, 1, {1, 1, 4096, 8}); });
}

TEST_CASE("a reduction with a count ends counter mode") {
  run_kernel([](Bench& b) {
    const auto x = b.ones();
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(70);
    ReduceSum(b.blank(), x, b.blank(), 8);
    Adds<float, false>(x, x, 1, MASK_PLACEHOLDER, 1, {});
    CHECK(Numbers{x(63), x(64)} == Numbers{2, 1});
  });
}

TEST_CASE("a call with isSetMask false takes the core's mask, or its count") {
  run_kernel([](Bench& b) {
    const auto x = b.ones();
    SetVectorMask<float>(0, 0b10);
    Adds<float, false>(x, x, 1, MASK_PLACEHOLDER, 2, {});
    CHECK(Numbers{x(0), x(1), x(65)} == Numbers{1, 2, 2});
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(70);
    Muls<float, false>(x, x, 3, MASK_PLACEHOLDER, 1, {});
    Adds<float, false>(x, x, 1, 0);
    SetMaskNorm();
    ResetMask();
    CHECK(Numbers{x(69), x(70)} == Numbers{4, 1});
  });
  check_trap("ASC008", "not modelled", [](Bench& b) {
    SetMaskCount();
    WholeReduceSum(b.blank(), b.ones(), 8, 1, 1, 1, 8);
  });
}

TEST_CASE("one tensor is loaded, changed and stored through a bound queue") {
  run_kernel([](Bench& b) {
    using enum TPosition;
    const auto global = global_ramp();
    TQueBind<VECIN, VECOUT, 1> queue;
    b.pipe.InitBuffer(queue, 1, AlignUp(20, 32));
    auto x = queue.AllocTensor<float>();
    DataCopy(x, global, 8);
    queue.EnQue<GM, VECIN>(x);
    x = queue.DeQue<GM, VECIN, float>();
    Adds(x, x, 1.0F, 8);
    queue.EnQue<VECOUT, GM>(x);
    x = queue.DeQue<VECOUT, GM, float>();
    DataCopy(global, x, 8);
    queue.FreeTensor(x);
    CHECK(global.GetValue(7) == 8);
  });
}

}  // namespace
}  // namespace ascend_model
