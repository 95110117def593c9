// keeper PARENT linger|sweep PROGRAM [ARGUMENT...]: runs the program for run_process, adopts its orphans, and
// ends as it ends.
//
// On SIGTERM, or when the process PARENT dies in any way, the keeper kills all its descendants. With "sweep",
// it also kills those that outlive the program. All stay in opsmith's process group, so the terminal's
// signals and prompts work for them as usual. Its name lacks "opsmith", so that it survives `pkill opsmith`.

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <vector>

namespace {

namespace fs = std::filesystem;

/// As a shell reports it.
constexpr int kCannotStart = 127;

std::vector<pid_t> children() {
  const std::string mark = "PPid:\t" + std::to_string(getpid());
  std::vector<pid_t> found;
  std::error_code no_proc;
  for (const fs::path& process : fs::directory_iterator("/proc", no_proc)) {
    std::ifstream status(process / "status");
    for (std::string line; std::getline(status, line);) {
      if (line == mark) found.push_back(std::stoi(process.filename()));
    }
  }
  return found;
}

/// Killing a child makes its children ours, so this goes on until there are none, or none that we may kill.
void kill_descendants() {
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    bool killed = false;
    for (const pid_t child : children()) {
      if (kill(child, SIGKILL) == 0) killed |= waitpid(child, nullptr, 0) == child;
    }
    if (!killed) return;
  }
}

[[noreturn]] void die_of(int signal) {
  // A core dump of the keeper would only mislead.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  kill(getpid(), signal);
  _exit(EXIT_FAILURE);
}

[[noreturn]] void keep(pid_t program, bool may_linger) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  while (sigwaitinfo(&awaited, nullptr) != SIGTERM) {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended != program) continue;
      if (!may_linger || WIFSIGNALED(status)) kill_descendants();
      if (WIFSIGNALED(status)) die_of(WTERMSIG(status));
      _exit(WEXITSTATUS(status));
    }
  }
  kill_descendants();
  die_of(SIGKILL);
}

}  // namespace

int main(int count, char** words) try {
  if (count < 4) return kCannotStart;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // It comes when the thread that started us ends, and that thread waits for us.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != std::stoi(words[1])) return kCannotStart;

  const pid_t program = fork();
  if (program > 0) keep(program, std::string_view(words[2]) == "linger");
  if (program == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    execv(words[3], words + 3);
  }
  std::perror(words[3]);
  return kCannotStart;
} catch (const std::exception& error) {
  std::fprintf(stderr, "keeper: %s\n", error.what());
  return EXIT_FAILURE;
}
