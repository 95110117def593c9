#include "base/overwrite.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "base/diagnostic.h"
#include "base/text.h"

namespace opsmith {
namespace {

using Identities = std::set<std::pair<dev_t, ino_t>>;

/// `path`, and all below it but for folders. Links are not followed.
std::vector<fs::path> entries_at(const fs::path& path) {
  std::error_code missing;
  const fs::file_status status = fs::symlink_status(path, missing);
  if (!fs::exists(status)) return {};
  if (!fs::is_directory(status)) return {path};
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (!fs::is_directory(entry.symlink_status())) entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

/// The file, and each link that the way to it goes through.
void add_identities(const fs::path& path, Identities& identities) {
  fs::path way;
  for (const fs::path& part : path) {
    way /= part;
    struct stat status{};
    if (lstat(way.c_str(), &status) != 0) return;
    const bool is_new = !S_ISDIR(status.st_mode) && identities.emplace(status.st_dev, status.st_ino).second;
    if (is_new && S_ISLNK(status.st_mode))
      add_identities(way.parent_path() / fs::read_symlink(way), identities);
  }
}

Identities identities_of(const std::vector<fs::path>& inputs) {
  Identities identities;
  for (const fs::path& input : inputs) {
    std::error_code missing;
    for (const fs::path& file : entries_at(fs::is_directory(input, missing) ? input / "" : input))
      add_identities(file, identities);
  }
  return identities;
}

bool is_among(const fs::path& entry, const Identities& identities) {
  struct stat status{};
  return lstat(entry.c_str(), &status) == 0 && identities.contains({status.st_dev, status.st_ino});
}

/// One to a line.
std::string listing(const std::vector<fs::path>& files) {
  constexpr std::size_t kMostNamed = 20;
  std::string text;
  for (std::size_t index = 0; index < std::min(files.size(), kMostNamed); ++index)
    text += '\n' + quote(display_path(files[index]));
  return files.size() > kMostNamed ? sformat("{}\nand {} more", text, files.size() - kMostNamed) : text;
}

std::vector<fs::path> entries_replaced(const Output& output) {
  if (output.is_own) return entries_at(output.path);
  std::error_code missing;
  return fs::is_regular_file(output.path, missing) ? std::vector{fs::canonical(output.path)}
                                                   : std::vector<fs::path>{};
}

}  // namespace

void require_replaceable(const Overwrite& overwrite) {
  std::vector<fs::path> read;
  std::vector<fs::path> foreign;
  const Output* reread = nullptr;
  const Output* occupied = nullptr;
  for (const Output& output : overwrite.outputs) {
    const std::vector<fs::path> entries = entries_replaced(output);
    const Identities inputs = entries.empty() ? Identities{} : identities_of(overwrite.inputs);
    for (const fs::path& entry : entries) {
      if (is_among(entry, inputs)) {
        read.push_back(entry);
        if (reread == nullptr) reread = &output;
      } else if (output.is_own && !overwrite.force && !output.is_own(entry)) {
        foreign.push_back(entry);
        if (occupied == nullptr) occupied = &output;
      }
    }
  }
  const std::string elsewhere =
      overwrite.option.empty() ? "" : sformat("give another {}, or ", overwrite.option);
  if (reread != nullptr) {
    throw InputError({.rule = reread->rule,
                      .where = display_path(reread->path),
                      .what = sformat("this command would replace {} that it reads:{}",
                                      counted(read.size(), "file"), listing(read)),
                      .fix = elsewhere + "move its inputs to another place, and name them there"});
  }
  if (occupied == nullptr) return;
  throw InputError(
      {.rule = occupied->rule,
       .where = display_path(occupied->path),
       .what = sformat("this command would replace {} that opsmith cannot show to be its own, unchanged:{}",
                       counted(foreign.size(), "file"), listing(foreign)),
       .fix = elsewhere + "move what you want to keep; --force (FORCE=1) deletes what is left"});
}

bool is_plain_file(const fs::path& path) {
  return fs::is_regular_file(fs::symlink_status(path));
}

void clear_way_for(fs::file_type type, const fs::path& path) {
  const fs::file_status status = fs::symlink_status(path);
  if (fs::exists(status) && status.type() != type) fs::remove_all(path);
}

}  // namespace opsmith
