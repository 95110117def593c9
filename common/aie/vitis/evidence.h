#pragma once
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/files.h"

// Whether the vendor's tools did their work. They exit with 0 and print "Success!" after most failures, so
// only their logs and files count. `types` are the model's custom operators, as "domain.name"; `where` is
// what the user should open.
namespace opsmith::aie::vitis {

[[nodiscard]] Diagnostics judge_compile_log(std::string_view log, const std::vector<std::string>& types,
                                            const std::string& where);

/// `folder` is <cache_dir>/<cache_key>.
[[nodiscard]] Diagnostics judge_cache(const fs::path& folder, const std::vector<std::string>& types,
                                      const std::string& where);

[[nodiscard]] Diagnostics judge_run_log(std::string_view log, bool on_x86sim, const std::string& where);

}  // namespace opsmith::aie::vitis
