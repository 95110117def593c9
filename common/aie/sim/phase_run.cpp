#include "aie/sim/phase_run.h"

#include <algorithm>
#include <ranges>

#include "aie/plan/footprint.h"
#include "aie/plan/rules.h"
#include "aie/plan/stall.h"
#include "aie/sim/dump.h"
#include "aie/sim/l2.h"
#include "base/text.h"
#include "base/write_failure.h"

namespace opsmith::aie {
namespace {

/// The DDR channels are spread over a few tasks.
constexpr int kReadTasks = 4;
constexpr int kWriteTasks = 2;
constexpr int kTaskCount = kStampCores + kReadTasks + kWriteTasks;

/// The channels' tasks come at both ends, so that two threads each get some of them and half of the cores.
/// Where two channels serve half of the cores each, no data then passes from one thread to the other.
constexpr int kFirstCoreTask = (kReadTasks + kWriteTasks) / 2;

int task_at_an_end(int nth, int place) {
  return nth % 2 == 0 ? place : kTaskCount - 1 - place;
}

/// Whether no two channels write the same place in DDR. If they do, they must take turns.
bool ddr_writes_are_apart(const Phase& phase) {
  Footprint written;
  std::int64_t elements = 0;
  for (const Transfer& transfer : phase.transfers) {
    if (transfer.route != Route::L2ToL3) continue;
    unite(written, footprint_of(transfer.legs.front().target));
    elements += volume(transfer.legs.front().target);
  }
  return elements_in(written) == elements;
}

class PhaseRun {
 public:
  PhaseRun(const RunState& run, const Stamp& stamp, int phase_index)
      : run_(run),
        plan_(run.program.plan),
        phase_(stamp.phases[phase_index]),
        locks_(plan_, phase_),
        assignment_{run.program, run.options, stamp, phase_index, locks_},
        l2_(plan_, phase_, run.l2_memory, run.poison) {
    for (const auto& core : run.cores) core->begin_phase(assignment_);
    check_kernel_signature();
    connect_legs();
  }

  Diagnostics finish() {
    while (play_round()) dump_l2();
    const bool cores_done = std::ranges::all_of(run_.cores, &SimCore::finished);
    Diagnostics diagnostics = collect_diagnostics();
    if (!has_errors(diagnostics) && !(cores_done && locks_.transfers_done())) diagnostics.push_back(stall());
    if (has_errors(diagnostics)) throw CheckError(diagnostics);
    store_counts();
    return diagnostics;
  }

 private:
  struct alignas(64) Connection {
    LegStream stream;
    int transfer = 0;
    int leg = 0;
  };

  void check_kernel_signature() const {
    const abi::Kernel& kernel = run_.cores.front()->kernel();
    const KernelSignature signature{std::vector<bool>(kernel.is_async, kernel.is_async + kernel.ports),
                                    kernel.params};
    const Diagnostics mismatches = check_signature(plan_, phase_, signature);
    if (has_errors(mismatches)) throw CheckError(mismatches);
  }

  [[nodiscard]] Storage storage_of(BufferId buffer, Core core) const {
    const Level level = plan_.buffers[buffer].level;
    if (level == Level::L3) return run_.ddr.storage(buffer);
    if (level == Level::L2) return l2_.storage(buffer);
    const std::vector<BufferId>& arguments = phase_.kernel.arguments;
    return run_.cores[index_of(core)]->l1().storage(std::ranges::find(arguments, buffer) - arguments.begin());
  }

  void connect_legs() {
    int reads = 0;
    int writes = 0;
    const bool shares_writes = std::ranges::count(phase_.transfers, Route::L2ToL3, &Transfer::route) > 1 &&
                               run_.result_watch.written_in.empty() && ddr_writes_are_apart(phase_);
    for (int transfer_index = 0; transfer_index < std::ssize(phase_.transfers); ++transfer_index) {
      const Transfer& transfer = phase_.transfers[transfer_index];
      for (int leg_index = 0; leg_index < std::ssize(transfer.legs); ++leg_index) {
        const Leg& leg = transfer.legs[leg_index];
        LegStream stream(leg.source, storage_of(leg.source.buffer, leg.core), leg.target,
                         storage_of(leg.target.buffer, leg.core));
        const bool writes_result = plan_.buffers[leg.target.buffer].operand == std::ssize(plan_.operands) - 1;
        if (writes_result && !run_.result_watch.written_in.empty()) {
          stream.watch(run_.result_watch, assignment_.phase_index);
        } else if (l2_.watches().contains(leg.target.buffer)) {
          stream.watch(l2_.watches().at(leg.target.buffer), 0);
        }
        int task = kFirstCoreTask + index_of(leg.core);
        if (transfer.route == Route::L3ToL2) {
          task = task_at_an_end(reads, reads % kReadTasks / 2);
          ++reads;
        }
        if (transfer.route == Route::L2ToL3)
          task = task_at_an_end(shares_writes ? writes++ : 0, kReadTasks / 2);
        connections_.at(task).push_back({std::move(stream), transfer_index, leg_index});
      }
    }
  }

  /// Returns whether there was anything to do and no core failed.
  bool play_round() {
    if (!locks_.advance() && std::ranges::none_of(run_.cores, &SimCore::can_run)) return false;
    if (l2_.watches().empty()) {
      static_assert(kTaskCount <= Team::kMaxTasks);
      run_.team.round(kTaskCount, play_task_);
    } else {
      // Writers that share a place take turns, so that the same one always comes last.
      for (int task = 0; task < kTaskCount; ++task) play_task(task);
    }
    return first_failed_ == kStampCores;
  }

  void play_task(int task) {
    for (Connection& connection : connections_.at(task)) {
      connection.stream.move_to(locks_.moved(connection.transfer, connection.leg));
    }
    const int index = task - kFirstCoreTask;
    // Cores after a failed one are spared, or sixteen endless calls would each run out their time.
    if (index < 0 || index >= first_failed_ || !run_.cores[index]->can_run()) return;
    run_.cores[index]->resume();
    if (!run_.cores[index]->failed()) return;
    int known = first_failed_;
    while (index < known && !first_failed_.compare_exchange_weak(known, index)) {
    }
  }

  void dump_l2() {
    if (run_.options.dump.empty()) return;
    for (const BufferId id : l2_.buffers()) {
      if (!is_dumped(run_.options, plan_.buffers[id])) continue;
      for (std::int64_t& next = dumped_[id]; next < locks_.filled(id); ++next) {
        dump_slot(
            run_.options, plan_.buffers[id], l2_.storage(id), next,
            sformat("phase{}_stamp{}_iteration{}", assignment_.phase_index, assignment_.stamp.index, next));
      }
    }
  }

  void store_counts() const {
    if (run_.options.counts_file.empty() || run_.cores.front()->counts().empty()) return;
    std::string bytes;
    for (const auto& core : run_.cores)
      bytes.append(reinterpret_cast<const char*>(core->counts().data()),
                   std::span(core->counts()).size_bytes());
    append_file(run_.options.counts_file, bytes);
  }

  Diagnostics collect_diagnostics() {
    Diagnostics diagnostics;
    for (const auto& core : run_.cores | std::views::take(first_failed_ + 1)) {
      merge_first_of_each_rule(diagnostics, core->take_diagnostics());
    }
    for (const auto& [buffer, watch] : l2_.watches()) {
      if (watch.conflict) diagnostics.push_back(conflict_diagnostic(plan_.buffers[buffer], *watch.conflict));
    }
    return diagnostics;
  }

  [[nodiscard]] Diagnostic stall() const {
    std::array<CoreWait, kStampCores> waits;
    std::ranges::transform(run_.cores, waits.begin(), &SimCore::wait);
    return stall_diagnostic(locks_, waits, assignment_.stamp, assignment_.phase_index);
  }

  const RunState& run_;
  const Plan& plan_;
  const Phase& phase_;
  Locks locks_;
  Assignment assignment_;
  L2Memory l2_;
  /// Per task.
  std::array<std::vector<Connection>, kTaskCount> connections_;
  std::function<void(int)> play_task_ = [this](int task) { play_task(task); };
  std::atomic<int> first_failed_ = kStampCores;
  std::map<BufferId, std::int64_t> dumped_;
};

}  // namespace

Diagnostics run_phase(const RunState& run, const Stamp& stamp, int phase_index) {
  return PhaseRun(run, stamp, phase_index).finish();
}

}  // namespace opsmith::aie
