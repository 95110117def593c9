#pragma once
#include <functional>
#include <vector>

#include "base/files.h"

// The rule for all that a command replaces or removes: only what opsmith can show that it wrote, or the very
// file that the user named, and never what the command reads.
namespace opsmith {

/// A file, or a folder that is replaced whole.
struct Output {
  fs::path path;
  /// Whether opsmith can show that it wrote this file, which is `path` or lies below it; see is_plain_file.
  /// Empty for the file that the user named, which may be anything and is written through links.
  std::function<bool(const fs::path& file)> is_own;
  /// The id of a refusal.
  std::string rule = "IO006";
};

struct Overwrite {
  /// The files that the command reads. A folder stands for all below it. They need not exist.
  std::vector<fs::path> inputs;
  std::vector<Output> outputs;
  /// Gives up files that are not opsmith's, but no input.
  bool force = false;
  /// The option that chooses another place, if there is one.
  std::string option;
};

/// Throws InputError, naming the files, if replacing the outputs would break the rule. Files are told apart
/// by identity, so links and ".." change nothing. Call it before any work, and again just before replacing.
void require_replaceable(const Overwrite& overwrite);

/// Neither a link nor a device: all that opsmith ever writes.
[[nodiscard]] bool is_plain_file(const fs::path& path);

/// For an output that has passed that check: removes what is at `path` unless it is of this type, since a
/// rename cannot replace it and a write would go through a link.
void clear_way_for(fs::file_type type, const fs::path& path);

}  // namespace opsmith
