#pragma once
#include <string_view>

#include "base/limit.h"

// JSON that comes from outside.
namespace opsmith {

/// Code that copies or prints a document recurses once for each level.
inline constexpr Limit kNestingLevels{"levels of nesting", 64, "flatten the file's lists and mappings"};

/// Throws InputError LIM001 if `text` nests too deeply. Whether it is valid is left to its parser.
void require_shallow_json(std::string_view text, std::string_view where);

}  // namespace opsmith
