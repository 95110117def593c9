#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "target/context.h"

namespace opsmith {

inline constexpr int kManifestFormat = 1;
inline constexpr const char* kCaseInputs = "case/inputs.npz";
inline constexpr const char* kCaseExpected = "case/expected.npz";
inline constexpr const char* kSourcesFolder = "cann";

/// What opsmith reads back of a release's manifest.json; docs/reference/formats.md describes all of it.
struct Manifest {
  const Target* target = nullptr;
  /// SHA-256 by file name. No name leaves the release.
  std::map<std::string, std::string> hashes;
  /// Of the recorded case, if there is one.
  std::optional<double> least_similarity;
  /// The files below kSourcesFolder of each operator that a replay compiles, by its op type.
  std::map<std::string, std::vector<std::string>> sources;
  /// Whether the manifest itself says nothing but what `release` wrote.
  bool is_unedited = false;
};

/// That of the release in `folder`, which messages call `source`. Throws InputError VER001 or LIM001.
[[nodiscard]] Manifest read_manifest(const Context& context, const fs::path& folder, const fs::path& source);

/// The text of manifest.json, with a hash of all else that it says.
[[nodiscard]] std::string sealed_manifest(nlohmann::json manifest);

/// Unpacks a release into the empty `scratch`, and returns its folder. Throws as unpack_tarball does.
[[nodiscard]] fs::path unpacked_release(const fs::path& tarball, const fs::path& scratch);

/// VER001
[[nodiscard]] InputError not_a_release(const fs::path& source, const std::string& what);

}  // namespace opsmith
