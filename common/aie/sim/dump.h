#pragma once
#include <string_view>

#include "aie/plan/plan.h"
#include "aie/sim/options.h"
#include "aie/sim/stream.h"

namespace opsmith::aie {

/// Whether the user asked for `buffer`, by its name or as "all".
[[nodiscard]] bool is_dumped(const SimOptions& options, const Buffer& buffer);

/// Writes one slot as <dump folder>/<buffer>/<label>.npy.
void dump_slot(const SimOptions& options, const Buffer& buffer, const Storage& storage, std::int64_t filling,
               std::string_view label);

}  // namespace opsmith::aie
