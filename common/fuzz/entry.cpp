#include <cstddef>

#include "fuzz/targets.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the sanitizers chose the names.

// Protobuf's library is not instrumented, so ASan does not see it grow the containers that we read.
extern "C" const char* __asan_default_options() {
  return "detect_container_overflow=0";
}

// ONNX Runtime asks about the processor once, and never frees the answer.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:cpuinfo_x86_linux_init";
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  opsmith::fuzz::OPSMITH_FUZZ_TARGET({bytes, size});
  return 0;
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
