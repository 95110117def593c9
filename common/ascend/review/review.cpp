#include "ascend/review/review.h"

#include "ascend/review/compiler_review.h"
#include "ascend/review/file_review.h"

namespace opsmith::ascend {

Diagnostics review_sources(const FileSet& sources, const fs::path& folder) {
  FileSet code;
  SharedNames names;
  for (const auto& [name, text] : sources) {
    if (!is_among(fs::path(name).extension().string(), ".cpp .cc .h .hpp")) continue;
    // The compiler also takes a carriage return alone as the end of a line.
    std::string& source = code[name] = text;
    if (source.find('\n') == std::string::npos) std::ranges::replace(source, '\r', '\n');
    note_names(source, name.starts_with("op_kernel/"), names);
  }
  Diagnostics found;
  for (const auto& [name, source] : code) {
    const std::string file = display_path(folder / name);
    if (name.starts_with("op_kernel/")) {
      merge_into(found, review_kernel_file(file, source));
      merge_into(found, review_for_compiler(file, source, names));
    } else {
      merge_into(found, review_host_file(file, source));
    }
  }
  return found;
}

}  // namespace opsmith::ascend
