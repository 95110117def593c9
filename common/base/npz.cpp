#include "base/npy.h"
#include "base/text.h"
#include "base/zip.h"

// Apart from npy.cpp, so that a release's library can write npy files without linking libarchive.
namespace opsmith {

TensorMap read_npz(const fs::path& path) {
  TensorMap tensors;
  for (const auto& [member, bytes] : read_zip(path)) {
    const std::string name = member.ends_with(".npy") ? member.substr(0, member.size() - 4) : member;
    tensors[name] = parse_npy(bytes, sformat("{}, member {}", display_path(path), quote(member)));
  }
  return tensors;
}

void write_npz(const fs::path& path, const TensorMap& tensors) {
  FileSet members;
  for (const auto& [name, tensor] : tensors) members[name + ".npy"] = serialize_npy(tensor);
  write_zip(path, members);
}

}  // namespace opsmith
