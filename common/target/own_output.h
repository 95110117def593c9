#pragma once
#include <string>
#include <vector>

#include "target/context.h"

// Outputs whose names opsmith chooses, and which have no manifest. The proof that base/overwrite.h asks for
// is a receipt in build/written/, with the hash of each file as it was written.
namespace opsmith {

struct OwnOutput {
  /// A file, or a folder that is replaced whole.
  fs::path path;
  /// As in Overwrite.
  std::vector<fs::path> inputs;
  std::string option;
  /// Patterns for what a program that runs in the folder adds to it, which needs no receipt.
  std::vector<std::string> products;
};

/// Throws InputError IO006 if publishing would lose a file. Call it before any work.
void require_own_output(const Context& context, const OwnOutput& output);

/// Each checks again, and replaces the output in one step.
void publish_folder(const Context& context, const OwnOutput& output, TempFolder& staging);
void publish_folder(const Context& context, const OwnOutput& output, const FileSet& files);
/// `staged` is on the output's file system. A file that it replaces passes its permissions on.
void publish_file(const Context& context, const OwnOutput& output, const fs::path& staged);

}  // namespace opsmith
