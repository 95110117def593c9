#pragma once
#include <functional>
#include <thread>

namespace opsmith::aie {

/// A ThreadPool.
inline void on_three_threads(const std::function<void()>& work) {
  const std::jthread second(work);
  const std::jthread third(work);
  work();
}

}  // namespace opsmith::aie
