#include "ascend/model/crew.h"

#include <exception>
#include <semaphore>
#include <thread>

#include "ascend/model/global_memory.h"

namespace ascend_model {
namespace {

/// Unwinds a waiting block once another has trapped.
struct Dismissal {};

/// A block with a thread of its own, which runs only while the first block waits for it.
class Follower {
 public:
  explicit Follower(std::function<void()> run)
      : thread_([this, run = std::move(run)] {
          try {
            await_turn();
            run();
          } catch (...) {
            failure_ = std::current_exception();
          }
          has_ended_ = true;
          paused_.release();
        }) {}
  Follower(const Follower&) = delete;
  ~Follower() {
    is_dismissed_ = true;
    resumed_.release();
  }

  /// Runs it to its next SyncAll. False if it ends instead.
  bool advance() {
    std::swap(core(), core_);
    resumed_.release();
    paused_.acquire();
    std::swap(core(), core_);
    if (failure_) std::rethrow_exception(failure_);
    return !has_ended_;
  }

  /// On its own thread.
  void pause() {
    paused_.release();
    await_turn();
  }

 private:
  void await_turn() {
    resumed_.acquire();
    if (is_dismissed_) throw Dismissal();
  }

  Core core_;
  std::binary_semaphore resumed_{0}, paused_{0};
  std::exception_ptr failure_;
  bool has_ended_ = false;
  bool is_dismissed_ = false;
  std::jthread thread_;
};

struct Crew {
  const std::function<void(int64_t)>& run_block;
  /// Blocks 1 and up, from the first SyncAll on.
  std::deque<Follower> followers;
};
Crew* crew = nullptr;

[[noreturn]] void trap_missed_barrier(int64_t waiting, int64_t ended) {
  trap(Fault::Race,
       sformat("block {} waits here for block {}, which has ended, so it would hang", waiting, ended),
       "call SyncAll equally often in every block, also in those that have no work");
}

}  // namespace

void take_turns(int64_t blocks, const std::function<void(int64_t)>& run_block) {
  Crew own{run_block};
  crew = &own;
  run_block(0);
  for (int64_t block = 1; block < blocks; ++block) {
    if (own.followers.empty()) {
      run_block(block);
    } else if (own.followers[block - 1].advance()) {
      trap_missed_barrier(block, 0);
    }
  }
}

void state_task_type(bool is_aiv_only, Stated where) {
  if (where <= core().task_type_stated) return;
  core().task_type_stated = where;
  core().is_aiv_only = is_aiv_only;
}

void require_task_type() {
  if (!core().is_aiv_only || !core().last_sync_all) return;
  current_step() = *core().last_sync_all;
  trap(Fault::Race, "the task type is AIV_ONLY, whose launch has no synchronisation of cores",
       "write MIX_AIV_1_0 in place of AIV_ONLY");
}

void sync_all() {
  core().last_sync_all = current_step();
  const int64_t blocks = core().launch.blocks;
  const int cores = core().launch.platform.vector_cores;
  if (blocks > cores) {
    trap(Fault::Race, sformat("{} blocks cannot all wait on {} cores, so it would hang", blocks, cores),
         "launch at most GetCoreNumAiv() blocks");
  }
  barrier(PIPE_ALL);
  if (core().block > 0) {
    if (crew->followers.empty()) trap_missed_barrier(core().block, 0);
    return crew->followers[core().block - 1].pause();
  }
  const Step step = current_step();
  for (int64_t block = 1; block < blocks; ++block) {
    if (std::ssize(crew->followers) < block)
      crew->followers.emplace_back([block] { crew->run_block(block); });
    const bool has_arrived = crew->followers[block - 1].advance();
    current_step() = step;
    if (!has_arrived) trap_missed_barrier(0, block);
  }
  share_global_memory();
}

}  // namespace ascend_model
