#pragma once
#include <map>
#include <set>

#include "base/token_reader.h"

// Private to this module: the review for code that the device's compiler rejects, though g++ takes it.
namespace opsmith::ascend {

enum class ScalarKind { Unknown, Constant, Signed, Unsigned, Float, Bfloat16 };

/// What one file must know of an operator's others.
struct SharedNames {
  /// Unknown if declarations disagree.
  std::map<std::string, ScalarKind, std::less<>> kinds;
  std::set<std::string, std::less<>> called_on_core;
  std::set<std::string, std::less<>> defined_for_core;
};

void note_names(std::string_view source, bool is_kernel, SharedNames& names);

[[nodiscard]] Diagnostics review_for_compiler(const std::string& file, std::string_view source,
                                              const SharedNames& names);

}  // namespace opsmith::ascend
