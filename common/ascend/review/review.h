#pragma once
#include "base/diagnostic.h"
#include "base/files.h"

namespace opsmith::ascend {

/// What the text of op_host/ and op_kernel/ shows to be wrong, or, as warnings, poor style. `sources` are by
/// their paths below `folder`. A comment `review: allow ID` on a finding's line drops it.
[[nodiscard]] Diagnostics review_sources(const FileSet& sources, const fs::path& folder);

}  // namespace opsmith::ascend
