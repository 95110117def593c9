#include <algorithm>

#include "base/bounded_read.h"
#include "base/escapes.h"
#include "base/libarchive.h"
#include "base/npy.h"
#include "base/text.h"

// Apart from npy.cpp, so that a release's library can write npy files without linking libarchive.
namespace opsmith {
namespace {

constexpr Limit kTensorFileBytes{"bytes of tensors in a file", std::int64_t{8} << 30,
                                 "save fewer or smaller tensors"};

ArchiveReader open_npz(const fs::path& path) {
  return {path,
          archive_read_support_format_zip_seekable,
          {.rule = "IO004",
           .where = display_path(path),
           .what = "this is not a whole npz file",
           .fix = "save it again with numpy.savez"}};
}

}  // namespace

Tensor read_npy(const fs::path& path) {
  return parse_npy(read_within(path, kTensorFileBytes), display_path(path));
}

TensorMap read_npz(const fs::path& path) {
  const std::string where = display_path(path);
  for (ArchiveReader survey = open_npz(path); survey.next();)
    require_within(kTensorFileBytes, survey.unpacked_bytes(), where);
  TensorMap tensors;
  for (ArchiveReader reader = open_npz(path); reader.next();) {
    const std::string member = reader.name();
    const std::string name = member.ends_with(".npy") ? member.substr(0, member.size() - 4) : member;
    tensors[name] = parse_npy(reader.contents(), sformat("{}, member {}", where, quote(member)));
  }
  return tensors;
}

void write_npz(const fs::path& path, const TensorMap& tensors) {
  ArchiveWriter writer([](archive* format) {
    return std::min({archive_write_set_format_zip(format), archive_write_zip_set_compression_store(format)});
  });
  for (const auto& [name, tensor] : tensors) {
    if (valid_utf8(name) != name || name.find('\0') != std::string::npos) {
      throw InputError(
          {.rule = "IO004",
           .where = path.filename().string(),
           .what = sformat("an npz file cannot hold the name {}, which is not UTF-8 text", quote(name)),
           .fix = "rename that input or output of the model; ONNX too asks for UTF-8"});
    }
    writer.add(name + ".npy", serialize_npy(tensor));
  }
  write_file(path, writer.finish());
}

}  // namespace opsmith
