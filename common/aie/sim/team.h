#pragma once
#include <array>
#include <atomic>
#include <cstdint>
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
  /// More threads than this would mostly wait for each other.
  static constexpr int kMaxMembers = 8;

  /// Runs `leader` on one thread of `pool`, while the others help with its rounds. An empty pool stands for
  /// the calling thread alone. Rethrows what `leader` throws.
  static void run(const ThreadPool& pool, const std::function<void(Team&)>& leader);

  /// Calls `task`, which must not throw, once for each index below `count`, and waits for all of them.
  void round(int count, const std::function<void(int)>& task);

 private:
  /// The tasks that one member has yet to start, a bit each. Passing a cache line between threads can cost as
  /// much as a task, so each member works from a line of its own and looks at the others' only when that is
  /// empty.
  struct alignas(64) Share {
    std::atomic<std::uint32_t> tasks = 0;
    const std::function<void(int)>* task = nullptr;
  };

  void take_tasks(int member);

  std::array<Share, kMaxMembers> shares_;
  alignas(64) std::atomic<int> unfinished_ = 0;
  alignas(64) std::atomic<int> members_ = 0;
  std::atomic<bool> done_ = false;
};

}  // namespace opsmith::aie
