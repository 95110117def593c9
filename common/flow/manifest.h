#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "flow/context.h"

namespace opsmith::flow {

/// What opsmith reads back of a release's manifest.json; docs/formats.md describes all of it.
struct Manifest {
  Vendor target = Vendor::Aie;
  /// SHA-256 by file name. No name leaves the release.
  std::map<std::string, std::string> hashes;
  /// Of the recorded case, if there is one.
  std::optional<double> least_similarity;
  /// Each Ascend operator's files below kCannFolder, by its op type.
  std::map<std::string, std::vector<std::string>> ascend_sources;
};

/// That of the release in `folder`, which messages call `source`. Throws InputError VER001 or LIM001.
[[nodiscard]] Manifest read_manifest(const fs::path& folder, const fs::path& source);

/// VER001
[[nodiscard]] InputError not_a_release(const fs::path& source, const std::string& what);

}  // namespace opsmith::flow
