#include "base/hash.h"

#include <boost/hash2/sha2.hpp>
#include <boost/hash2/xxh3.hpp>

#include "base/mapped_file.h"
#include "base/paths.h"

namespace opsmith {

std::string sha256(std::string_view bytes) {
  boost::hash2::sha2_256 hash;
  hash.update(bytes.data(), bytes.size());
  return to_string(hash.result());
}

std::string sha256_of_files(const std::vector<fs::path>& files) {
  boost::hash2::sha2_256 hash;
  for (const fs::path& file : files) {
    const SharedBytes bytes = map_file(file);
    hash.update(bytes.view.data(), bytes.view.size());
  }
  return to_string(hash.result());
}

std::string fingerprint(const std::vector<std::string_view>& parts) {
  // One update per hash: Boost's XXH3 fails an assertion when short updates follow long ones of some lengths.
  const auto digest = [](std::string_view bytes) {
    boost::hash2::xxh3_128 hash;
    hash.update(bytes.data(), bytes.size());
    return to_string(hash.result());
  };
  std::string digests;
  for (const std::string_view part : parts) digests += digest(part);
  return digest(digests);
}

std::string fingerprint_path(const fs::path& path) {
  if (!fs::is_directory(path)) return fingerprint({map_file(path).view});
  FileSet files;
  for (const std::string& name : files_below(path)) files[name] = fingerprint_path(path / name);
  std::vector<std::string_view> parts;
  for (const auto& [name, contents] : files) parts.insert(parts.end(), {name, contents});
  return fingerprint(parts);
}

}  // namespace opsmith
