#include "base/tar.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "base/libarchive.h"
#include "base/paths.h"
#include "base/text.h"

namespace opsmith {

std::string pack_tarball(const fs::path& folder, const std::string& top) {
  ArchiveWriter writer([](archive* format) {
    return std::min({archive_write_set_format_pax_restricted(format), archive_write_add_filter_gzip(format),
                     archive_write_set_options(format, "gzip:!timestamp")});
  });
  for (const std::string& name : files_below(folder))
    writer.add(fs::path(top) / name, read_file(folder / name));
  return writer.finish();
}

void unpack_tarball(const fs::path& tarball, const fs::path& folder) {
  const auto refusal = [&](const std::string& what) {
    return Diagnostic{.rule = "IO005",
                      .where = display_path(tarball),
                      .what = what,
                      .fix = "copy it again, or make it again with `release --archive`"};
  };
  const auto set_format = [](archive* format) {
    return std::min(archive_read_support_format_tar(format), archive_read_support_filter_gzip(format));
  };
  const Diagnostic damaged = refusal("this is not a whole .tar.gz file");
  // A first pass meets the limits before the disk fills. A pipe can be read only once.
  if (!fs::is_fifo(tarball)) {
    for (ArchiveReader survey(tarball, set_format, damaged); survey.next();) {
    }
  }
  for (ArchiveReader reader(tarball, set_format, damaged); reader.next();) {
    const std::string name = reader.name();
    const auto refuse = [&](std::string_view problem) {
      throw InputError(refusal(sformat("the member {} {}", quote(name), problem)));
    };
    if (!stays_inside(name)) refuse("would leave its folder");
    if (reader.is_folder()) continue;
    if (!reader.is_plain_file()) refuse("is not a plain file");
    if (fs::exists(folder / name)) refuse("comes twice");
    write_file(folder / name, reader.contents());
  }
}

}  // namespace opsmith
