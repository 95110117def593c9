#include "base/process.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/start_dir.hpp>
#include <boost/process/v2/stdio.hpp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/diagnostic.h"
#include "base/text.h"

namespace opsmith {
namespace {

namespace process = boost::process::v2;

struct DieWithParent {
  template <typename Launcher, typename Path>
  boost::system::error_code on_exec_setup(Launcher& /*launcher*/, const Path& /*program*/,
                                          const char* const* /*arguments*/) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return {};
  }
};

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (const auto& entry : process::environment::current()) {
    if (!command.environment.contains(entry.key().string())) entries.push_back(entry.string());
  }
  for (const auto& [name, value] : command.environment) entries.push_back(sformat("{}={}", name, value));
  return entries;
}

process::process start(boost::asio::io_context& context, const Command& command, std::FILE* output) {
  try {
    return process::process(context, command.program.string(), command.arguments,
                            process::process_stdio{.in = nullptr, .out = output, .err = output},
                            process::process_environment(environment_of(command)),
                            process::process_start_dir(command.folder.string()), DieWithParent{});
  } catch (const boost::system::system_error& error) {
    throw InputError(
        {.rule = "IO003",
         .where = display_path(command.program),
         .what = sformat("cannot start this program: {}", error.code().message()),
         .fix = "install opsmith again, or in a checkout run `make build`, to restore its tools"});
  }
}

}  // namespace

ProcessResult run_process(const Command& command) {
  // A file, unlike a pipe, neither fills up nor stays open in a grandchild that outlives the child.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> capture(std::tmpfile(), std::fclose);
  if (!capture) throw std::system_error(errno, std::generic_category(), "cannot create a temporary file");

  boost::asio::io_context context;
  process::process child = start(context, command, command.show_output ? stderr : capture.get());
  bool ended = false;
  child.async_wait([&](boost::system::error_code /*error*/, int /*code*/) { ended = true; });
  if (command.time_limit) {
    context.run_for(std::chrono::duration_cast<std::chrono::milliseconds>(*command.time_limit));
    if (!ended) kill(child.id(), SIGKILL);
  }
  const bool timed_out = command.time_limit && !ended;
  context.run();

  const int status = child.native_exit_code();
  return {.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
          .timed_out = timed_out,
          .output = read_file(sformat("/proc/self/fd/{}", fileno(capture.get())))};
}

std::string describe_end(const ProcessResult& result) {
  if (result.timed_out) return "ran out of time";
  if (result.signal == 0) return sformat("exited with status {}", result.exit_code);
  return sformat("was killed by signal {} ({})", result.signal, strsignal(result.signal));
}

}  // namespace opsmith
