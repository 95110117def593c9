#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "ascend/model/testing.h"

namespace ascend_model {
namespace {

template <typename To, typename From = float>
Numbers cast_of(const std::vector<From>& values, RoundMode mode) {
  Numbers result;
  run_kernel([&](Bench& b) {
    const auto target = b.blank<To>();
    Cast(target, b.holding(values), mode, std::ssize(values));
    result = numbers_in(target, static_cast<int>(values.size()));
  });
  return result;
}

TEST_CASE("casts round by their mode, and saturate") {
  using enum RoundMode;
  CHECK(cast_of<int16_t>({2.5, -2.5, 1e9, NAN}, CAST_RINT) == Numbers{2, -2, 32767, 0});
  CHECK(cast_of<int32_t>({2.5, -2.5}, CAST_ROUND) == Numbers{3, -3});
  CHECK(cast_of<float>({2.5, -2.5}, CAST_FLOOR) == Numbers{2, -3});
  CHECK(cast_of<half>({2049, 2051, 1e6}, CAST_RINT) == Numbers{2048, 2052, INFINITY});
  CHECK(cast_of<half>({2049, -2049}, CAST_ROUND) == Numbers{2050, -2050});
  CHECK(cast_of<half>({2049, -2049}, CAST_CEIL) == Numbers{2050, -2048});
  CHECK(cast_of<half>({2049, 2051, 2052}, CAST_ODD) == Numbers{2050, 2050, 2052});
  CHECK(cast_of<bfloat16_t>({257, 259}, CAST_RINT) == Numbers{256, 260});
  CHECK(cast_of<bfloat16_t>({259, -259}, CAST_TRUNC) == Numbers{258, -258});
  CHECK(cast_of<float, int64_t>({16'777'217}, CAST_CEIL) == Numbers{16'777'218});
  CHECK(cast_of<uint8_t, half>({-3, 300}, CAST_NONE) == Numbers{0, 255});
}

TEST_CASE("Tanh cancels near zero, and saturates") {
  run_kernel([](Bench& b) {
    const auto result = b.blank();
    Tanh(result, b.holding<float>({1e-9F, 100, -INFINITY, 0.5}), 4);
    CHECK(numbers_in(result, 3) == Numbers{0, 1, -1});
    CHECK(std::abs(result.GetValue(3) - std::tanh(0.5)) < 1e-7);
  });
}

TEST_CASE("rows are padded in the UB and packed in global memory") {
  run_kernel([](Bench& b) {
    const auto rows = b.blank();
    DataCopyPad(rows, global_ramp(), {2, 8, 4, 0, 0}, {true, 1, 0, -1});
    CHECK(numbers_in(rows, 11) == Numbers{-1, 0, 1, -1, -1, -1, -1, -1, -1, 3, 4});
    const auto target = global_ramp();
    DataCopyPad(target, rows, {2, 8, 0, 4, 0});
    CHECK(Numbers(target.GetPhyAddr(), target.GetPhyAddr(6)) == Numbers{-1, 0, 2, -1, 3, 5});
  });
}

TEST_CASE("the repeat form follows its mask and strides") {
  const auto result = run_kernel([](Bench& b) {
    const auto x = b.holding(ramp(128));
    const auto blocks = b.blank();
    Brcb(blocks, b.holding<float>({10, 20, 0, 0, 0, 0, 0, 0}), 1, {1, 8});
    Add(x, x, blocks, 9, 2, {1, 1, 0, 8, 8, 1});
    CHECK(numbers_in(x[7], 3) == Numbers{17, 18, 9});
    CHECK(numbers_in(x[71], 3) == Numbers{91, 92, 73});
    const uint64_t odd_lanes[] = {0b1010, 0};
    Muls(x, x, -1.0F, odd_lanes, 1, {});
    CHECK(numbers_in(x, 4) == Numbers{10, -11, 12, -13});
  });
  CHECK(result.cores.at(0).vector_repeats.at("Add") == 2);
  CHECK(result.ub_bytes == 1280);
}

TEST_CASE("NaN passes through extremes, and is only unequal") {
  run_kernel([](Bench& b) {
    const auto x = b.holding<float>({1, NAN, 3, 0, 0, 0, 0, 0});
    const auto y = b.blank();
    Max(y, b.ones(), x, 3);
    CHECK(std::isnan(y.GetValue(1)));
    Relu(y, x, 3);
    CHECK(std::isnan(y.GetValue(1)));
    ReduceMin(y, x, b.blank(), 3);
    CHECK(std::isnan(y.GetValue(0)));
    const auto bits = b.blank<uint8_t>();
    Compare(bits, x, x, CMPMODE::NE, 64);
    CHECK(bits.GetValue(0) == 0b10);
    Compare(bits, x, x, CMPMODE::GE, 64);
    CHECK(bits.GetValue(0) == 0b11111101);
  });
}

TEST_CASE("Reciprocal is an approximation, and Div is not") {
  run_kernel([](Bench& b) {
    const auto y = b.blank();
    Reciprocal(y, b.holding<float>({3}), 1);
    CHECK(y.GetValue(0) == 0.3330078125F);
    Div(y, b.ones(), b.holding<float>({3}), 1);
    CHECK(y.GetValue(0) == 1.0F / 3);
  });
}

TEST_CASE("reductions work on all, on repeats and on blocks") {
  run_kernel([](Bench& b) {
    const auto x = b.holding(ramp(128));
    const auto y = b.blank();
    ReduceSum(y[1], x, b.blank(), 100);
    CHECK(y.GetValue(1) == 4950);
    ReduceMax(y, b.holding<float>({1, 7, 7}), b.blank(), 3, true);
    CHECK(y.GetValue(0) == 7);
    CHECK(y.ReinterpretCast<uint32_t>().GetValue(1) == 1);
    WholeReduceSum(y, x, 3, 2, 1, 1, 8);
    CHECK(numbers_in(y, 2) == Numbers{3, 195});
    WholeReduceMax(y, x, 64, 2, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
    CHECK(numbers_in(y, 2) == Numbers{63, 127});
    BlockReduceSum(y, x, 1, 64, 1, 1, 8);
    CHECK(numbers_in(y, 2) == Numbers{28, 92});
    ReduceDataBlock<ReduceType::MAX>(y, x, 64, 1, 1, 1, 8);
    CHECK(numbers_in(y, 2) == Numbers{7, 15});
    ReduceRepeat<ReduceType::MIN>(y, x[8], 64, 1, 1, 1, 8);
    CHECK(numbers_in(y, 2) == Numbers{8, 0});
  });
}

TEST_CASE("sorting is descending and stable, whole or by merging runs") {
  run_kernel([](Bench& b) {
    Numbers scores(64, 0);
    scores[5] = scores[40] = 2;
    scores[33] = 3;
    const auto x = b.holding(scores);
    const auto places = b.holding(ramp<uint32_t>(64));
    const auto check_order = [&](const LocalTensor<float>& records) {
      const auto values = b.blank();
      const auto indices = b.blank<uint32_t>();
      Extract(values, indices, records, 2);
      CHECK(numbers_in(values, 4) == Numbers{3, 2, 2, 0});
      CHECK(numbers_in(indices, 5) == Numbers{33, 5, 40, 0, 1});
    };
    const auto whole = b.blank();
    LocalTensor<float> joined;
    Concat(joined, x, b.blank(), 4);
    Sort<float, true>(whole, joined, places, b.blank(), 2);
    check_order(whole);

    const auto runs = b.blank();
    const auto merged = b.blank();
    const uint16_t lengths[] = {32, 32, 0, 0};
    Sort32(runs, x, places, 2);
    MrgSort(merged, {runs, runs[64], runs, runs}, {lengths, false, 3, 1});
    check_order(merged);
  });
}

TEST_CASE("Gather takes offsets in bytes") {
  run_kernel([](Bench& b) {
    const auto y = b.blank<half>();
    Gather(y, b.holding(ramp<half>(16)), b.holding<uint32_t>({6, 0}), 4, 2);
    CHECK(numbers_in(y, 2) == Numbers{5, 2});
  });
}

}  // namespace
}  // namespace ascend_model
