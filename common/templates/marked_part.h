#pragma once
#include <string>

#include "base/files.h"

namespace opsmith {

/// The document at `path` with its marked part, from "<!-- opsmith:NAME -->" to "<!-- /opsmith:NAME -->",
/// replaced by that of `rendered`. All else stays, line ends too. A document without the marks gets the part
/// at its end. Throws InputError DOC001 if it has just one of them, or more than a pair.
[[nodiscard]] std::string with_marked_part(const fs::path& path, const std::string& rendered);

}  // namespace opsmith
