#pragma once
#include <cstddef>
#include <functional>

namespace opsmith {

/// What `--threads` means: that many, or with 0 one for each core.
[[nodiscard]] std::size_t thread_count(int threads);

/// Calls `work` with each index below `count`, on up to thread_count(threads) threads. If a call throws, its
/// thread takes no more. Once the others have finished, the exception of the lowest index arrives here.
void for_each_in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace opsmith
