#include "aie/sim/team.h"

#include <immintrin.h>

#include <algorithm>
#include <bit>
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
    while (member < kMaxMembers && !team.done_) {
      spin_until([&] { return team.done_ || team.shares_.at(member).tasks != 0; });
      team.take_tasks(member);
    }
  };
  pool ? pool(join) : join();
  if (failure) std::rethrow_exception(failure);
}

void Team::round(int count, const std::function<void(int)>& task) {
  const int members = std::min<int>(members_, kMaxMembers);
  if (members == 1) {
    for (int index = 0; index < count; ++index) task(index);
    return;
  }
  // A task goes to the same member in every round, and so tends to find its data in that thread's cache.
  const auto first_task_bit = [&](int member) { return std::uint64_t{1} << (member * count / members); };
  unfinished_.store(count, std::memory_order_relaxed);
  for (int member = members - 1; member >= 0; --member) {
    shares_.at(member).task = &task;
    shares_.at(member).tasks.store(first_task_bit(member + 1) - first_task_bit(member),
                                   std::memory_order_release);
  }
  take_tasks(0);
  spin_until([&] { return unfinished_ == 0; });
}

void Team::take_tasks(int member) {
  const int members = std::min<int>(members_, kMaxMembers);
  int finished = 0;
  for (int step = 0; step < members; ++step) {
    Share& share = shares_.at((member + step) % members);
    // Neighbours work towards each other, so that the one that is done first takes over what lies next to its
    // own.
    for (std::uint32_t open = share.tasks; open != 0; open = share.tasks) {
      const int index = member % 2 == 0 ? std::countr_zero(open) : std::bit_width(open) - 1;
      if (!share.tasks.compare_exchange_weak(open, open & ~(1U << index))) continue;
      (*share.task)(index);
      ++finished;
    }
  }
  unfinished_ -= finished;
}

}  // namespace opsmith::aie
