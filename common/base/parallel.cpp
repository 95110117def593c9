#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <thread>
#include <vector>

namespace opsmith {

std::size_t thread_count(int threads) {
  return threads > 0 ? threads : std::max(1U, std::thread::hardware_concurrency());
}

void for_each_in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> failures(count);
  const auto take_turns = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        failures[index] = std::current_exception();
        return;
      }
    }
  };
  std::vector<std::future<void>> workers(std::min(thread_count(threads), count));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, take_turns);
  for (std::future<void>& worker : workers) worker.get();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace opsmith
