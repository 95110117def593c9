#include "aie/sim/team.h"

#include <immintrin.h>

#include <exception>
#include <thread>

namespace opsmith::aie {
namespace {

/// Spins briefly, then lets other threads have the CPU between looks.
template <typename Condition>
void spin_until(Condition condition) {
  for (int looks = 0; !condition(); ++looks) {
    if (looks < 4096) {
      _mm_pause();
    } else {
      std::this_thread::yield();
    }
  }
}

}  // namespace

void Team::run(const ThreadPool& pool, const std::function<void(Team&)>& leader) {
  Team team;
  std::exception_ptr failure;
  const auto lead = [&] {
    try {
      leader(team);
    } catch (...) {
      failure = std::current_exception();
    }
    team.done_ = true;
  };
  const auto join = [&] {
    const int member = team.members_++;
    if (member == 0) return lead();
    for (unsigned seen = 0; !team.done_;) {
      spin_until([&] { return team.done_ || team.rounds_ != seen; });
      seen = team.rounds_;
      team.take_tasks(member);
    }
  };
  pool ? pool(join) : join();
  if (failure) std::rethrow_exception(failure);
}

void Team::round(int count, const std::function<void(int)>& task) {
  if (members_ == 1) {
    for (int index = 0; index < count; ++index) task(index);
    return;
  }
  task_ = &task;
  unfinished_.store(count, std::memory_order_relaxed);
  count_.store(count, std::memory_order_relaxed);
  for (int index = 0; index < count; ++index) tickets_.at(index).open.store(true, std::memory_order_release);
  ++rounds_;
  take_tasks(0);
  spin_until([&] { return unfinished_ == 0; });
}

void Team::take_tasks(int member) {
  // Members work towards each other in pairs from fixed places, so a task tends to stay on one thread and
  // find its data in that thread's cache.
  const int count = count_.load(std::memory_order_relaxed);
  const int start = (member + member % 2) * count / (members_ + members_ % 2);
  int finished = 0;
  for (int step = 0; step < count; ++step) {
    const int index = (member % 2 == 0 ? start + step : start + count - 1 - step) % count;
    std::atomic<bool>& open = tickets_.at(index).open;
    if (!open.load(std::memory_order_relaxed) || !open.exchange(false)) continue;
    (*task_)(index);
    ++finished;
  }
  unfinished_ -= finished;
}

}  // namespace opsmith::aie
