#pragma once
#include <cstdint>

// Launches a bare kernel entry on the host model, from a program of your own.
#pragma GCC visibility push(default)
namespace ascend_model {

/// Global memory that holds a copy of `contents`, or nothing yet if that is null. It lasts as long as the
/// program, which reads it through the pointer.
uint8_t* global_memory(const char* name, int64_t bytes, const void* contents = nullptr);

bool launch(int64_t blocks, void (*kernel)(const void*), const void* closure);

/// Calls `kernel` once for each block. On a trap it prints the diagnostic and returns false.
template <typename Kernel>
[[nodiscard]] bool launch(int64_t blocks, const Kernel& kernel) {
  return launch(blocks, [](const void* closure) { (*static_cast<const Kernel*>(closure))(); }, &kernel);
}

}  // namespace ascend_model
#pragma GCC visibility pop
