#pragma once
#include <malloc.h>

namespace opsmith {

/// For the start of our own programs; a library must leave its host's allocator alone.
inline void tune_allocator() {
  // A large graph is a great many small blocks, which glibc's fast bins would sort over and over when freed.
  mallopt(M_MXFAST, 0);
  // Each case then reuses the pages of the last one's tensors, and does not fault in new ones.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

}  // namespace opsmith
