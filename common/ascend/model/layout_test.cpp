#include "ascend/model/testing.h"

namespace ascend_model {
namespace {

/// Of 16 consecutive blocks.
template <typename T>
void transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const TransDataTo5HDParams& params) {
  LocalTensor<T> to[16];
  LocalTensor<T> from[16];
  for (int64_t block = 0; block < 16; ++block) {
    to[block] = dst[block * kBlockBytes / dst.view.width];
    from[block] = src[block * kBlockBytes / src.view.width];
  }
  TransDataTo5HD<T>(to, from, params);
}

TEST_CASE("TransDataTo5HD transposes 16 blocks of any width") {
  run_kernel([](Bench& b) {
    const auto halves = b.blank<half>(256);
    transpose(halves, b.holding(ramp<half>(256)), {});
    CHECK(Numbers{halves.GetValue(1), halves.GetValue(16), halves.GetValue(254)} == Numbers{16, 1, 239});
    const auto floats = b.blank();
    transpose(floats, b.holding(ramp(128)), {});
    CHECK(Numbers{floats(1), floats(15), floats(16), floats(126)} == Numbers{8, 120, 1, 119});
    const auto bytes = b.blank<uint8_t>(512);
    transpose(bytes, b.holding(ramp<uint8_t>(512)), {false, true, 1, 0, 0});
    CHECK(numbers_in(bytes[32], 3) == Numbers{17, 49, 81});
  });
  check_trap("ASC005", "element 16", [](Bench& b) {
    const auto bytes = b.blank<uint8_t>(512);
    transpose(bytes, b.holding(ramp<uint8_t>(512)), {});
    bytes.GetValue(16);
  });
}

TEST_CASE("a single repeat of TransDataTo5HD starts one stride in") {
  run_kernel([](Bench& b) {
    const auto src = b.holding(ramp(256));
    const auto dst = b.blank(256);
    transpose(dst, src, {false, false, 2, 16, 16});
    CHECK(Numbers{dst(0), dst(128)} == Numbers{0, 128});
    transpose(dst, src, {false, false, 1, 0, 16});
    CHECK(dst.GetValue(0) == 128);
  });
}

TEST_CASE("the address of a freed tensor is refused") {
  check_trap("ASC002", "no tensor in use", [](Bench& b) {
    TQue<TPosition::VECIN, 1> queue;
    b.pipe.InitBuffer(queue, 1, 512);
    auto tensor = queue.AllocTensor<float>();
    const std::vector<uint64_t> addresses(16, tensor.GetPhyAddr());
    queue.FreeTensor(tensor);
    TransDataTo5HD<float>(addresses.data(), addresses.data(), {});
  });
}

TEST_CASE("Broadcast repeats a column or an aligned row") {
  static constexpr uint32_t kColumn[]{2, 1};
  static constexpr uint32_t kRow[]{1, 8};
  static constexpr uint32_t kOddRow[]{1, 3};
  static constexpr uint32_t kOdd[]{2, 3};
  static constexpr uint32_t kEven[]{2, 8};
  run_kernel([](Bench& b) {
    const auto src = b.holding(ramp(8));
    const auto dst = b.blank();
    Broadcast<float, 2, 1>(dst, src, kOdd, kColumn);
    CHECK(numbers_in(dst, 6) == Numbers{0, 0, 0, 1, 1, 1});
    BroadCast<float, 2, 0>(dst, src, kEven, kRow);
    CHECK(numbers_in(dst[6], 4) == Numbers{6, 7, 0, 1});
  });
  check_trap("ASC001", "a row of 12 B",
             [](Bench& b) { Broadcast<float, 2, 0>(b.blank(), b.ones(), kOdd, kOddRow); });
  check_trap("ASC008", "along axis 0",
             [](Bench& b) { Broadcast<float, 2, 0>(b.blank(), b.ones(), kOdd, kColumn); });
}

}  // namespace
}  // namespace ascend_model
