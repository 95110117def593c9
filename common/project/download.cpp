#include "project/download.h"

#include <sys/stat.h>

#include "base/diagnostic.h"
#include "base/hash.h"
#include "base/mapped_file.h"
#include "base/process.h"
#include "base/text.h"

namespace opsmith::project {
namespace {

/// The client may print a whole traceback, whose end has the cause.
std::string last_lines(const std::string& output) {
  constexpr std::ptrdiff_t kKept = 4;
  std::vector<std::string> lines = split(trim(output), '\n');
  lines.erase(lines.begin(), lines.end() - std::min(kKept, std::ssize(lines)));
  return join(lines, "\n");
}

fs::path seal_path(const fs::path& file) {
  return file.string() + ".checked";
}

/// Hashing a model would slow every command. Unlike its date, no copy or `touch` can set a file's time of
/// change back.
std::string seal_of(const fs::path& file) {
  struct stat status{};
  stat(file.c_str(), &status);
  return sformat("{} {} {}.{}\n", status.st_size, status.st_ino, status.st_ctim.tv_sec,
                 status.st_ctim.tv_nsec);
}

bool is_sealed(const fs::path& file) {
  return fs::is_regular_file(file) && fs::is_regular_file(seal_path(file)) &&
         read_file(seal_path(file)) == seal_of(file);
}

/// Seals a file that has the checksum.
bool is_whole(const fs::path& file, const std::string& checksum) {
  if (is_sealed(file)) return true;
  if (!fs::is_regular_file(file) || sha256(map_file(file).view) != checksum) return false;
  write_file(seal_path(file), seal_of(file));
  return true;
}

}  // namespace

fs::path download_path(const HubSource& source, const fs::path& downloads) {
  return downloads / source.sha256 / fs::path(source.file).filename();
}

fs::path download(const HubSource& source, const fs::path& downloads, const fs::path& client,
                  const std::function<void(const std::string&)>& announce) {
  fs::path target = download_path(source, downloads);
  if (is_sealed(target)) return target;
  const FileLock lock(downloads / ".lock");
  if (is_whole(target, source.sha256)) return target;

  const std::string where = sformat("{} of {} on huggingface.co", source.file, source.repo);
  if (announce) announce("Downloading " + where);
  const TempFolder staging(downloads);
  Command command{
      .program = client,
      .arguments = {"download", source.repo, source.file, "--local-dir", staging.path().string()},
      .inherited = network_variables({"HF_*", "HUGGINGFACE_*", "HF_TOKEN", "HF_TOKEN_PATH",
                                      "HUGGING_FACE_HUB_TOKEN", "HF_HUB_DISABLE_IMPLICIT_TOKEN"}),
      .environment = {{"HF_HUB_DISABLE_PROGRESS_BARS", "1"}, {"HF_HUB_DISABLE_UPDATE_CHECK", "1"}}};
  if (!source.revision.empty()) command.arguments.push_back("--revision=" + source.revision);
  const ProcessResult result = run_process(command);
  if (!result.succeeded() || !fs::is_regular_file(staging / source.file)) {
    throw InputError(
        {.rule = "PRJ007",
         .where = where,
         .what = sformat("the download gave no file; the hub's client {}:\n{}", describe_end(result),
                         last_lines(result.output)),
         .fix = "check the network and the names in release.yaml, or set `model` there to a local file"});
  }
  if (const std::string checksum = sha256(map_file(staging / source.file).view); checksum != source.sha256) {
    throw InputError(
        {.rule = "PRJ008",
         .where = where,
         .what =
             sformat("the download has the SHA-256 {}, and release.yaml expects {}", checksum, source.sha256),
         .fix = "pin the `revision` that has your file, or update `sha256` if you trust the new one"});
  }
  fs::create_directories(target.parent_path());
  fs::rename(staging / source.file, target);
  write_file(seal_path(target), seal_of(target));
  return target;
}

}  // namespace opsmith::project
