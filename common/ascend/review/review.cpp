#include "ascend/review/review.h"

#include "ascend/review/file_review.h"

namespace opsmith::ascend {

Diagnostics review_sources(const FileSet& sources, const fs::path& folder) {
  Diagnostics found;
  for (const auto& [name, text] : sources) {
    if (!is_among(fs::path(name).extension().string(), ".cpp .cc .h .hpp")) continue;
    // The compiler also takes a carriage return alone as the end of a line.
    std::string source = text;
    if (source.find('\n') == std::string::npos) std::ranges::replace(source, '\r', '\n');
    const auto review = name.starts_with("op_kernel/") ? review_kernel_file : review_host_file;
    merge_into(found, review(display_path(folder / name), source));
  }
  return found;
}

}  // namespace opsmith::ascend
