#pragma once
#include <cstring>

// The two bounded calls of the C library that tiling functions use.
using errno_t = int;
inline constexpr errno_t EOK = 0;

inline errno_t memset_s(void* dst, size_t capacity, int byte, size_t count) {
  if (dst == nullptr || count > capacity) return -1;
  std::memset(dst, byte, count);
  return EOK;
}

inline errno_t memcpy_s(void* dst, size_t capacity, const void* src, size_t count) {
  if (dst == nullptr || src == nullptr || count > capacity) return -1;
  std::memcpy(dst, src, count);
  return EOK;
}
