#pragma once
#include <array>
#include <atomic>
#include <functional>

namespace opsmith::aie {

/// Calls its argument on each thread of some pool, and returns when all calls have. The calls may also
/// happen one after another.
using ThreadPool = std::function<void(const std::function<void()>&)>;

/// Threads that share the tasks of many short rounds. A round lasts microseconds, too short to put a thread
/// to sleep in between.
class Team {
 public:
  static constexpr int kMaxTasks = 32;

  /// Runs `leader` on one thread of `pool`, while the others help with its rounds. An empty pool stands for
  /// the calling thread alone. Rethrows what `leader` throws.
  static void run(const ThreadPool& pool, const std::function<void(Team&)>& leader);

  /// Calls `task`, which must not throw, once for each index below `count`, and waits for all of them.
  void round(int count, const std::function<void(int)>& task);

 private:
  struct alignas(64) Ticket {
    std::atomic<bool> open = false;
  };

  void take_tasks(int member);

  std::array<Ticket, kMaxTasks> tickets_;
  const std::function<void(int)>* task_ = nullptr;
  alignas(64) std::atomic<int> unfinished_ = 0;
  alignas(64) std::atomic<unsigned> rounds_ = 0;
  std::atomic<int> count_ = 0;
  std::atomic<int> members_ = 0;
  std::atomic<bool> done_ = false;
};

}  // namespace opsmith::aie
