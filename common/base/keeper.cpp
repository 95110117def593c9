#include "base/keeper.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/process/v2/posix/detail/close_handles.hpp>
#include <csignal>
#include <cstdlib>
#include <fstream>

#include "base/files.h"

namespace opsmith {
namespace {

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
  // By another name, it survives `pkill opsmith` and cleans up.
  prctl(PR_SET_NAME, "keeper");
  // Else it would hold the parent's locks and pipes.
  boost::system::error_code ignored;
  boost::process::v2::posix::detail::close_all({STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}, ignored);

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

bool fork_under_keeper(pid_t parent, bool may_linger) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // It comes when the forking thread ends, and that thread waits for us.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) _exit(EXIT_FAILURE);

  const pid_t program = fork();
  if (program < 0) return false;
  if (program > 0) keep(program, may_linger);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, &before, nullptr);
  return true;
}

}  // namespace opsmith
