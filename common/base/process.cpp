#include "base/process.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/posix/vfork_launcher.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/start_dir.hpp>
#include <boost/process/v2/stdio.hpp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/installation.h"
#include "base/text.h"
#include "base/write_failure.h"

namespace opsmith {
namespace {

namespace process = boost::process::v2;

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (const auto& entry : process::environment::current()) {
    if (!command.environment.contains(entry.key().string())) entries.push_back(entry.string());
  }
  for (const auto& [name, value] : command.environment) entries.push_back(sformat("{}={}", name, value));
  return entries;
}

InputError cannot_start(const fs::path& program, const std::string& reason) {
  return InputError(
      {.rule = "IO003",
       .where = display_path(program),
       .what = "cannot start this program: " + reason,
       .fix = "install opsmith again, or in a checkout run `make build`, to restore its tools"});
}

/// Under a keeper (keeper_main.cpp), and by vfork: a fork of this large process costs more than many a child.
process::process start(boost::asio::io_context& context, const Command& command, std::FILE* output) {
  if (access((command.folder / command.program).c_str(), X_OK) != 0)
    throw cannot_start(command.program, std::strerror(errno));
  const fs::path keeper = installation::library("keeper");
  std::vector<std::string> arguments{std::to_string(getpid()), command.is_remote ? "linger" : "sweep",
                                     command.program};
  arguments.insert(arguments.end(), command.arguments.begin(), command.arguments.end());
  try {
    return process::posix::vfork_launcher()(
        context, keeper.string(), arguments,
        process::process_stdio{.in = nullptr, .out = output, .err = output},
        process::process_environment(environment_of(command)),
        process::process_start_dir(command.folder.string()));
  } catch (const boost::system::system_error& error) {
    throw cannot_start(keeper, error.code().message());
  }
}

ProcessResult run_to_end(const Command& command) {
  // Unlike a pipe, a file does not stay open in a process that lingers. In memory, it can tell of a full
  // disk.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> capture(
      fdopen(memfd_create("output", MFD_CLOEXEC), "w"), std::fclose);
  if (!capture) throw std::system_error(errno, std::generic_category(), "cannot capture a program's output");

  boost::asio::io_context context;
  process::process child = start(context, command, command.show_output ? stderr : capture.get());
  bool ended = false;
  child.async_wait([&](boost::system::error_code /*error*/, int /*code*/) { ended = true; });
  if (command.time_limit) {
    context.run_for(std::chrono::duration_cast<std::chrono::milliseconds>(*command.time_limit));
    if (!ended) kill(child.id(), SIGTERM);
  }
  const bool timed_out = command.time_limit && !ended;
  context.run();

  const int status = child.native_exit_code();
  return {.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
          .timed_out = timed_out,
          .output = read_file(sformat("/proc/self/fd/{}", fileno(capture.get())))};
}

}  // namespace

ProcessResult run_process(const Command& command) {
  if (command.is_remote) return run_to_end(command);
  // A compiler that is killed leaves its temporary files, so they go where we remove them.
  const TempFolder temporaries;
  Command local = command;
  local.environment.emplace("TMPDIR", temporaries.path());
  ProcessResult result = run_to_end(local);
  if (!result.succeeded()) throw_if_out_of_room(command.program, result.output);
  return result;
}

std::string describe_end(const ProcessResult& result) {
  if (result.timed_out) return "ran out of time";
  if (result.signal == 0) return sformat("exited with status {}", result.exit_code);
  return sformat("was killed by signal {} ({})", result.signal, strsignal(result.signal));
}

}  // namespace opsmith
