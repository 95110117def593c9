#pragma once
#include <optional>

#include "ascend/model/core.h"

namespace ascend_model {

enum class Contents { Input, Given, Unwritten };

/// Memory with nothing mapped near it. Only an Input may not be written. `source` is null if Unwritten.
[[nodiscard]] uint8_t* allocate_global(std::string name, int64_t bytes, Contents contents,
                                       const void* source);

/// Copies for the current instruction, with all checks.
void load_global(const Span& dst, const void* src);
void store_global(void* dst, const Span& src);

/// The first element of an allocation that nothing has written.
[[nodiscard]] std::optional<int64_t> first_unwritten(const uint8_t* allocation, int64_t width);

/// Makes all stores so far precede what follows, as the end of a launch does.
void settle_global_memory();
/// The same for a SyncAll, which leaves out what SetValue has left in a core's cache.
void share_global_memory();

}  // namespace ascend_model
