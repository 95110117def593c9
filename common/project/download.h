#pragma once
#include <functional>
#include <string>

#include "project/release_config.h"

namespace opsmith::project {

/// Private to this module. Where the file of `source` is once it has been downloaded.
[[nodiscard]] fs::path download_path(const HubSource& source, const fs::path& downloads);

/// The file of `source` below `downloads`, fetched with the hub's `client` program unless it is there
/// and whole. It gets its name only once its checksum is right, and is hashed again if it has been written
/// to.
[[nodiscard]] fs::path download(const HubSource& source, const fs::path& downloads, const fs::path& client,
                                const std::function<void(const std::string&)>& announce);

}  // namespace opsmith::project
