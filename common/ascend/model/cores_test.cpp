#include "ascend/model/testing.h"

namespace ascend_model {
namespace {

GlobalTensor<float> global_unwritten(int count) {
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<float*>(global_memory("unwritten", count * int64_t{4})));
  return tensor;
}

void add_ones(Bench& bench, const GlobalTensor<float>& sums) {
  SetAtomicAdd<float>();
  DataCopy(sums, bench.ones(), 8);
  SetAtomicNone();
}

TEST_CASE("blocks sum into one place between two SyncAlls, and each keeps its own UB") {
  const GlobalTensor<float> sums = global_unwritten(8);
  Numbers seen;
  const auto result = run_kernel(
      [&](Bench& b) {
        const auto own = b.holding<float>({static_cast<float>(GetBlockIdx())});
        if (GetBlockIdx() == 2) InitGlobalMemory(sums, 8, 10.0F);
        SyncAll();
        add_ones(b, sums);
        SyncAll();
        seen.push_back(sums.GetValue(7) + own.GetValue(0));
      },
      3);
  CHECK(seen == Numbers{13, 14, 15});
  CHECK(result.cores.at(2).stores == 2);
}

TEST_CASE("atomic stores keep the larger or the smaller") {
  const GlobalTensor<float> values = global_ramp(16);
  run_kernel([&](Bench& b) {
    const auto threes = b.holding(Numbers(8, 3));
    SetAtomicMax<float>();
    DataCopy(values, threes, 8);
    SetAtomicMin<float>();
    DataCopy(values[8], threes, 8);
    DisableDmaAtomic();
    CHECK(Numbers{values(0), values(7), values(8)} == Numbers{3, 7, 3});
  });
}

TEST_CASE("a SyncAll that not every block can reach is trapped") {
  check_trap(
      "ASC010", "block 0 waits here for block 2",
      [](Bench&) {
        if (GetBlockIdx() < 2) SyncAll();
      },
      4);
  check_trap(
      "ASC010", "block 1 waits here for block 0",
      [](Bench&) {
        if (GetBlockIdx() > 0) SyncAll();
      },
      2);
  check_trap(
      "ASC010", "block 1 waits here for block 0",
      [](Bench&) {
        for (int64_t round = 0; round <= GetBlockIdx(); ++round) SyncAll();
      },
      2);
  check_trap("ASC010", "49 blocks", [](Bench&) { SyncAll(); }, 49);
  check_trap("ASC008", "not modelled", [](Bench&) { SyncAll<false>(); });
  check_trap("ASC008", "not modelled",
             [](Bench& b) { SyncAll(GlobalTensor<int32_t>(), b.blank<int32_t>()); });
}

TEST_CASE("SyncAll needs another task type than AIV_ONLY, wherever that is stated") {
  check_trap("ASC010", "AIV_ONLY", [](Bench&) {
    SyncAll();
    KERNEL_TASK_TYPE(1, KERNEL_TYPE_MIX_AIV_1_0);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  });
  const auto overridden = [](Bench&) {
    KERNEL_TASK_TYPE(0, KERNEL_TYPE_MIX_AIV_1_0);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    SyncAll();
  };
  CHECK(run_kernel(overridden, 2).cores.size() == 2);
}

TEST_CASE("a trap in one waiting block ends them all") {
  check_trap(
      "ASC016", "GetBlockIdx() != 1",
      [](Bench&) {
        SyncAll();
        ASSERT(GetBlockIdx() != 1);
      },
      3);
}

TEST_CASE("SetValue reaches another block only once it is written back") {
  run_kernel(
      [flag = global_unwritten(8)](Bench&) {
        if (GetBlockIdx() == 1) flag.SetValue(0, 5);
        DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(flag);
        SyncAll();
        CHECK(flag.GetValue(0) == 5);
      },
      2);
  check_trap(
      "ASC010", "which block 1 writes",
      [flag = global_unwritten(8)](Bench&) {
        if (GetBlockIdx() == 1) flag.SetValue(0, 5);
        SyncAll();
        flag.GetValue(0);
      },
      2);
}

TEST_CASE("atomic stores that could give another result on a device are trapped") {
  check_trap("ASC005", "nothing has written", [](Bench& b) { add_ones(b, global_unwritten(8)); });
  check_trap("ASC006", "still atomic", [](Bench&) { SetAtomicAdd<float>(); });
  check_trap("ASC008", "is for half", [](Bench& b) {
    SetAtomicAdd<half>();
    DataCopy(global_ramp(), b.ones(), 8);
  });
  check_trap(
      "ASC010", "which block 0 writes",
      [sums = global_ramp()](Bench& b) {
        if (GetBlockIdx() == 0) InitGlobalMemory(sums, 8, 0.0F);
        add_ones(b, sums);
      },
      2);
  check_trap(
      "ASC010", "which block 0 writes",
      [sums = global_ramp()](Bench& b) {
        add_ones(b, sums);
        if (GetBlockIdx() == 1) sums.GetValue(0);
      },
      2);
}

}  // namespace
}  // namespace ascend_model
