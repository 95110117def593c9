#pragma once
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace opsmith {

/// For the start of our own programs; a library must leave its host's allocator alone.
inline void tune_allocator() {
  // A large graph is a great many small blocks, which glibc's fast bins would sort over and over when freed.
  mallopt(M_MXFAST, 0);
  // Each case then reuses the pages of the last one's tensors, and does not fault in new ones.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);

  // Page faults are a tenth of a short command's time, so the heap that it needs comes now, in huge pages.
  constexpr int kHeapBytes = 16 << 20;
  mallopt(M_TOP_PAD, kHeapBytes);
  void* volatile block = std::malloc(1 << 20);
  std::free(block);
  madvise(static_cast<char*>(sbrk(0)) - kHeapBytes, kHeapBytes, MADV_HUGEPAGE);
}

}  // namespace opsmith
