#include "board/session.h"

#include <cmath>

#include "base/hash.h"
#include "base/installation.h"
#include "base/tar.h"
#include "base/text.h"

namespace opsmith::board {
namespace {

/// What comes before it is the chatter of the user's login scripts.
constexpr std::string_view kReplyMark = "opsmith-reply\n";
constexpr int kStayedLocked = 75;
/// Copying, waiting for the lock and running.
constexpr int kStepsOfAJob = 3;
constexpr Seconds kLoginTime{10};

}  // namespace

Session::Session(const Settings& settings, const std::string& search_path, const fs::path& scratch)
    : settings_(settings),
      search_path_(search_path),
      scratch_(scratch),
      ssh_(settings, search_path, scratch) {}

std::string Session::ask(const std::string& action, const std::vector<std::string>& more,
                         const fs::path& input) const {
  std::vector<std::string> words{"bash",    "-c",   read_file(installation::share("board_job.sh")),
                                 "opsmith", action, settings_.folder};
  words.insert(words.end(), more.begin(), more.end());
  const TempFolder work(scratch_);
  const ProcessResult result =
      ssh_.run(words, input, work / "reply", kStepsOfAJob * settings_.time_limit + kLoginTime);
  if (result.exit_code == kStayedLocked) {
    throw CheckError({.rule = "BRD007",
                      .where = settings_.host,
                      .what = sformat("another job kept the board for {} s", settings_.time_limit.count()),
                      .fix = "try again later, or wait longer with --board-timeout"});
  }
  const std::string reply = read_file(work / "reply");
  const std::size_t mark = reply.find(kReplyMark);
  if (result.succeeded() && mark != std::string::npos) return reply.substr(mark + kReplyMark.size());
  throw InputError({.rule = "BRD006",
                    .where = settings_.host,
                    .what = sformat("the board cannot take a job: {}", trim(result.output)),
                    .fix = "it needs bash, tar, flock and timeout, and room in a folder that you may write "
                           "(--board-dir)"});
}

void Session::tar(const std::vector<std::string>& arguments) const {
  Command command{.program = "/usr/bin/env",
                  .arguments = {"tar"},
                  .inherited = user_variables(),
                  .environment = {{"PATH", search_path_}}};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  const ProcessResult result = run_process(command);
  if (result.succeeded()) return;
  throw InputError({.rule = "IO003",
                    .where = "tar",
                    .what = sformat("it {}: {}", describe_end(result), trim(result.output)),
                    .fix = "install tar, and check that the disk has room"});
}

std::string Session::greet() const {
  return trim(ask("hello", {}, "/dev/null"));
}

JobResult Session::run(const Job& job, const fs::path& results) const {
  const TempFolder work(scratch_);
  std::map<std::string, fs::path> by_hash;
  std::string names;
  std::string hashes;
  for (const auto& [name, path] : job.files) {
    const std::string hash = fingerprint_path(path);
    names += hash + '\0' + name + '\0';
    if (by_hash.emplace(hash, fs::absolute(path)).second) hashes += hash + '\n';
  }
  write_files(work.path(), {{"hashes", hashes}, {"up/files", names}});

  JobResult result;
  fs::create_directory(work / "up/new");
  for (const std::string& hash : split(ask("missing", {}, work / "hashes"), '\n')) {
    if (!by_hash.contains(hash)) continue;
    fs::create_symlink(by_hash.at(hash), work / "up/new" / hash);
    ++result.copied;
  }
  tar({"-chf", work / "up.tar", "-C", work / "up", "."});

  const std::string seconds = sformat("{:.0f}", std::ceil(settings_.time_limit.count()));
  write_file(work / "down.tar", ask("run", {seconds, job.command}, work / "up.tar"));
  unpack_tarball(work / "down.tar", results);
  result.log = read_file(results / "log");
  result.timed_out = fs::exists(results / "timed-out");
  return result;
}

std::vector<std::string> Session::describe(const std::string& command) const {
  return {sformat("Connect with: {}", ssh_.command_line()),
          sformat("Copy those of these files that the board lacks into {}/opsmith-<user>.", settings_.folder),
          sformat("Lock the board, and run for at most {} s: {}", settings_.time_limit.count(), command),
          "Fetch the outputs, the log and the profile, and remove the job's folder."};
}

}  // namespace opsmith::board
