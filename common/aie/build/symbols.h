#pragma once
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/files.h"

// What a kernel's object file gives away about its use of the device.
namespace opsmith::aie {

struct ObjectSymbols {
  /// KER002 for each kind of function that it calls and a core lacks: libm, the heap, I/O, the rest of libc.
  Diagnostics missing_functions;
  /// AIE027 for each static that is too large for a core's heap.
  Diagnostics large_statics;
};

/// `file` is the place to name where the object does not know a line.
[[nodiscard]] ObjectSymbols inspect_symbols(const fs::path& object, const std::string& file);

}  // namespace opsmith::aie
