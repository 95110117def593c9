#include "board/ssh.h"

#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "base/shell.h"
#include "base/text.h"
#include "base/write_failure.h"

namespace opsmith::board {
namespace {

constexpr std::string_view kVendorUser = "amd-edf";
constexpr int kSshFailed = 255;
constexpr int kNoSuchProgram = 127;
constexpr double kMostConnectSeconds = 60;

/// Any other question, such as whether to trust a new host key, gets no answer. Nor does the ssh of a jump
/// host, which inherits this helper but not our options.
constexpr std::string_view kAskPassword = R"(#!/bin/sh
grep -q NumberOfPasswordPrompts=1 "/proc/$PPID/cmdline" || exit 1
case $1 in *[Pp]assword*:*) ;; *) exit 1 ;; esac
IFS= read -r password <"$OPSMITH_PASSWORD_PIPE" && printf '%s\n' "$password"
)";

std::string board_password() {
  const char* password = std::getenv("BOARD_PASSWORD");
  return password != nullptr ? password : "";
}

VariableNames ssh_variables() {
  return network_variables({"SSH_*", "KRB5*", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"});
}

/// Holds the password for the helper. In ssh's environment, a ProxyCommand would inherit it and SendEnv could
/// send it; a file would outlast a kill.
class PasswordPipe {
 public:
  PasswordPipe() {
    // Opened for reading too, it needs no reader yet.
    if (mkfifo(path().c_str(), S_IRUSR | S_IWUSR) == 0) pipe_.reset(std::fopen(path().c_str(), "r+e"));
    if (!pipe_) throw write_error(path(), {errno, std::generic_category()});
    // ssh asks once for each of the methods keyboard-interactive and password.
    std::fputs(sformat("{0}\n{0}\n", board_password()).c_str(), pipe_.get());
    std::fflush(pipe_.get());
  }

  [[nodiscard]] fs::path path() const { return folder_ / "password"; }

 private:
  TempFolder folder_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe_{nullptr, std::fclose};
};

[[noreturn]] void throw_ssh_failure(const ProcessResult& result, const std::string& host) {
  const std::string said = trim(result.output);
  const auto says = [&](std::string_view text) { return said.find(text) != std::string::npos; };
  if (says("REMOTE HOST IDENTIFICATION HAS CHANGED")) {
    throw InputError({.rule = "BRD002",
                      .where = host,
                      .what = "the board's host key has changed, so nothing was sent to it",
                      .fix =
                          "if the board was reinstalled, remove its old key with `ssh-keygen -R` and log in "
                          "once with ssh; if not, another machine answers in its place"});
  }
  if (says("Host key verification failed")) {
    throw InputError({.rule = "BRD002",
                      .where = host,
                      .what = "ssh does not know the board's host key, so nothing was sent to it",
                      .fix = "log in once with ssh, and check the fingerprint that it shows"});
  }
  const std::string last = trim(said.substr(said.rfind('\n') + 1));
  if (says("Permission denied (") || says("Too many authentication failures")) {
    throw InputError({.rule = "BRD001",
                      .where = host,
                      .what = "the board refused the login: " + last,
                      .fix =
                          "check BOARD_USER, and BOARD_KEY or BOARD_PASSWORD; a key with a passphrase must "
                          "be in your ssh agent"});
  }
  throw Lost({.rule = "BRD003",
              .where = host,
              .what = sformat("no connection to the board: {}",
                              result.timed_out || last.empty() ? "ssh " + describe_end(result) : last),
              .fix = "check that it is up and that `ssh` reaches it"});
}

}  // namespace

std::vector<std::string> ssh_arguments(const Settings& settings, bool has_password) {
  std::vector<std::string> words{"-T"};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  add("-F", settings.ssh_config);
  add("-l", settings.user);
  add("-p", settings.port);
  add("-i", settings.key);
  if (!settings.key.empty()) add("-o", "IdentitiesOnly=yes");
  add("-o", has_password ? "BatchMode=no" : "BatchMode=yes");
  if (has_password) add("-o", "NumberOfPasswordPrompts=1");
  add("-o",
      sformat("ConnectTimeout={}", std::ceil(std::min(settings.time_limit.count(), kMostConnectSeconds))));
  add("-o", "ServerAliveInterval=10");
  add("-o", "RemoteCommand=none");
  add("--", settings.host);
  return words;
}

Ssh::Ssh(Settings settings, std::string search_path, const fs::path& scratch)
    : settings_(std::move(settings)),
      search_path_(std::move(search_path)),
      folder_(scratch),
      has_password_(!board_password().empty()) {
  if (settings_.host.empty()) {
    throw InputError(
        {.rule = "BRD001", .what = "no board is named", .fix = "set BOARDHOST, or give --boardhost"});
  }
  if (!settings_.key.empty()) static_cast<void>(read_file(settings_.key));
  if (settings_.host.find('@') != std::string::npos) settings_.user.clear();
  if (configured_user() == kVendorUser && settings_.user.empty()) settings_.user = kVendorUser;
  write_file(folder_ / "askpass", kAskPassword);
  fs::permissions(folder_ / "askpass", fs::perms::owner_all);
}

// In an ssh config the first value wins, so the vendor's user goes last, and ssh says which one applies.
std::string Ssh::configured_user() const {
  const std::string own = settings_.ssh_config.empty() ? "Include ~/.ssh/config /etc/ssh/ssh_config"
                                                       : read_file(settings_.ssh_config);
  write_file(folder_ / "config", sformat("{}\nHost *\nUser {}\n", own, kVendorUser));
  const ProcessResult result =
      run_process({.program = "/usr/bin/env",
                   .arguments = {"ssh", "-G", "-F", folder_ / "config", "--", settings_.host},
                   .inherited = ssh_variables(),
                   .environment = {{"PATH", search_path_}}});
  for (const std::string& line : split(result.output, '\n')) {
    if (line.starts_with("user ")) return trim(line.substr(5));
  }
  throw InputError({.rule = "BRD001",
                    .where = settings_.host,
                    .what = sformat("cannot use ssh: {}", trim(result.output)),
                    .fix = result.exit_code == kNoSuchProgram ? "install the OpenSSH client"
                                                              : "correct the host's name or the ssh config"});
}

std::string Ssh::command_line() const {
  return "ssh " + shell_words(ssh_arguments(settings_, has_password_));
}

ProcessResult Ssh::run(const std::vector<std::string>& words, const fs::path& input, const fs::path& output,
                       Seconds time_limit) const {
  const std::string line = sformat("exec {} {} <{} >{}", command_line(), shell_word(shell_words(words)),
                                   shell_word(input), shell_word(output));
  Command command{.program = "/bin/sh",
                  .arguments = {"-c", line},
                  .inherited = ssh_variables(),
                  .environment = {{"PATH", search_path_}},
                  .time_limit = time_limit,
                  .is_remote = true};
  std::optional<PasswordPipe> password;
  if (has_password_) {
    command.environment.insert({{"SSH_ASKPASS", folder_ / "askpass"},
                                {"SSH_ASKPASS_REQUIRE", "force"},
                                {"OPSMITH_PASSWORD_PIPE", password.emplace().path()}});
  }
  ProcessResult result = run_process(command);
  if (result.exit_code == kSshFailed || result.signal != 0) throw_ssh_failure(result, settings_.host);
  return result;
}

}  // namespace opsmith::board
