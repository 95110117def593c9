#include "aie/sim/mapping.h"

#include <sys/mman.h>

#include <new>

namespace opsmith::aie {

Mapping::Mapping(std::int64_t bytes) : bytes_(bytes) {
  void* whole = mmap(nullptr, bytes + 2 * kZoneBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (whole == MAP_FAILED) throw std::bad_alloc();
  begin_ = static_cast<std::byte*>(whole) + kZoneBytes;
  if (mprotect(begin_, bytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
}

Mapping::~Mapping() {
  munmap(begin_ - kZoneBytes, bytes_ + 2 * kZoneBytes);
}

}  // namespace opsmith::aie
