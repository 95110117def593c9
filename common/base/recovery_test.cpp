#include <sys/stat.h>

#include <catch2/catch_test_macros.hpp>
#include <csignal>

#include "base/cache.h"
#include "base/process.h"
#include "base/testing.h"
#include "base/text.h"
#include "base/write_failure.h"

namespace opsmith {
namespace {

ProcessResult run_script(const std::string& script, double seconds = 60) {
  return run_process({.program = "/bin/sh", .arguments = {"-c", script}, .time_limit = Seconds(seconds)});
}

bool is_running(const std::string& pid) {
  return kill(std::stoi(pid), 0) == 0;
}

TEST_CASE("a rewritten file keeps its permissions, and a link to it stays a link") {
  const TempFolder folder;
  write_file(folder / "shared/release.yaml", "old");
  const fs::perms mode = fs::perms::owner_all | fs::perms::group_read;
  fs::permissions(folder / "shared/release.yaml", mode);
  fs::create_symlink("shared/release.yaml", folder / "link");
  write_file(folder / "link", "new");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(read_file(folder / "shared/release.yaml") == "new");
  CHECK(fs::status(folder / "link").permissions() == mode);
}

TEST_CASE("a pipe is written to and not replaced") {
  const TempFolder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  const FileLock reader(folder / "pipe");
  write_file(folder / "pipe", "text");
  CHECK(fs::is_fifo(folder / "pipe"));
}

TEST_CASE("the next write removes what a killed process left, and spares work in progress") {
  const TempFolder root;
  const TempFolder in_use(root / "elsewhere");
  write_file(root / "elsewhere/.opsmith-tmp-1/file", "");
  write_file(root / "elsewhere/.opsmith-tmp-2", "");
  write_file(root / "elsewhere/.mine", "");
  // A process sweeps each folder once, and by another name this one is new to it.
  fs::rename(root / "elsewhere", root / "ops");
  write_file(root / "ops/new", "");
  CHECK_FALSE(fs::exists(root / "ops/.opsmith-tmp-1"));
  CHECK_FALSE(fs::exists(root / "ops/.opsmith-tmp-2"));
  CHECK(fs::exists(root / "ops/.mine"));
  CHECK(fs::exists(root / "ops" / in_use.path().filename()));
}

TEST_CASE("a cache entry is made where its kind's folder leads, which may be another file system") {
  const TempFolder root;
  const TempFolder elsewhere;
  fs::create_directory_symlink(elsewhere.path(), root / "kind");
  fs::path made_in;
  const fs::path entry = Cache(root.path()).get("kind", "key", [&](const fs::path& staging) {
    made_in = fs::canonical(staging);
  });
  CHECK(fs::is_directory(entry));
  CHECK(made_in.string().starts_with(fs::canonical(elsewhere.path()).string()));
}

TEST_CASE("a cache entry is made again whatever has become of it") {
  const TempFolder folder;
  const Cache cache(folder.path());
  const auto value_of = [&](const std::string& key) {
    const auto produce = [&](const fs::path& files) { write_file(files / "value", key); };
    return read_file(cache.get("kind", key, produce) / "value");
  };
  REQUIRE(value_of("other") == "other");
  for (const char* damage : {"rm a/seal", "rm -r a/files", "rm a/files/value", ": > a/seal", "rm -r a; : > a",
                             "rm a/seal; mkdir a/seal", "rm -r a; ln -s nowhere a", "rm -r a; cp -r other a",
                             "chmod 0 a/files/value"}) {
    CAPTURE(damage);
    REQUIRE(value_of("a") == "a");
    REQUIRE(run_process({.program = "/bin/sh", .arguments = {"-c", damage}, .folder = folder / "kind"})
                .succeeded());
    CHECK(value_of("a") == "a");
  }
}

TEST_CASE("a child leaves neither a process nor a temporary file, however it ends") {
  const std::string start = "setsid sleep 600 & echo $! $(mktemp); ";
  for (const char* end : {"exit 0", "kill -KILL $$"}) {
    const std::vector<std::string> left = split(trim(run_script(start + end).output), ' ');
    REQUIRE(left.size() == 2);
    CHECK_FALSE(is_running(left[0]));
    CHECK_FALSE(fs::exists(left[1]));
  }
}

TEST_CASE("a time limit ends the grandchildren too") {
  ProcessResult result;
  // A loaded machine may need longer to start them.
  for (double seconds = 0.05; result.output.empty(); seconds *= 2)
    result = run_script("sh -c 'sleep 600 & echo $!; wait' & wait", seconds);
  CHECK(result.timed_out);
  CHECK_FALSE(is_running(result.output));
}

TEST_CASE("what a failing program prints is passed on, and never taken for a full disk") {
  const ProcessResult result = run_script("echo 'File too large'; exit 1");
  CHECK(result.exit_code == 1);
  CHECK(result.output == "File too large\n");
}

TEST_CASE("a program of ours tells of a lack of room by its exit status") {
  const Diagnostic error = thrown_by([] { throw_if_out_of_room("the simulator", ENOSPC); });
  CHECK(error.rule == "IO002");
  CHECK(error.what == "the simulator cannot write its files: No space left on device");
  CHECK_NOTHROW(throw_if_out_of_room("the simulator", EXIT_FAILURE));
}

}  // namespace
}  // namespace opsmith
