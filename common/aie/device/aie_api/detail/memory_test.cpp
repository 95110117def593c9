#include <catch2/catch_test_macros.hpp>

#include "opsmith/testing.h"

using namespace opsmith::device::testing;

TEST_CASE("a misaligned access drops the low address bits and is reported") {
  static std::vector<unsigned> reports;
  TestCore core;
  core.misaligned = [](opsmith::abi::Core*, const void*, unsigned alignment) {
    reports.push_back(alignment);
  };
  alignas(64) int16 data[128];
  aie::store_v(data, counting<int16, 128>());

  CHECK(aie::load_v<64>(data + 32).get(0) == 32);
  CHECK(aie::load_unaligned_v<32>(data + 3).get(0) == 3);
  CHECK(reports.empty());
  CHECK(aie::load_v<8>(data + 11).get(0) == 8);
  aie::store_v(data + 40, counting<int16, 32>(-32));
  CHECK(data[32] == -32);
  CHECK((*aie::cbegin_vector<16>(data + 17)).get(0) == 16);
  CHECK(reports == std::vector<unsigned>{16, 64, 32});
}

TEST_CASE("iterators step by whole vectors") {
  alignas(64) float data[32] = {};
  auto out = aie::begin_restrict_vector<8>(data);
  *out++ = counting<float, 8>(1);
  out[1] = counting<float, 8>(20);
  CHECK(Numbers{data[7], data[8], data[16]} == Numbers{8, 0, 20});
  CHECK(out - aie::begin_vector<8>(data) == 1);
}
