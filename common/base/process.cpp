#include "base/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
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
#include <thread>
#include <utility>

#include "base/diagnostic.h"
#include "base/escapes.h"
#include "base/installation.h"
#include "base/text.h"

namespace opsmith {
namespace {

namespace process = boost::process::v2;

std::vector<std::string> environment_of(const Command& command) {
  std::map<std::string, std::string> variables = command.environment;
  variables.merge(inherited_variables(command.inherited));
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.push_back(sformat("{}={}", name, value));
  return entries;
}

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

Stream output_stream(int descriptor, const char* mode) {
  Stream stream(fdopen(descriptor, mode), std::fclose);
  if (!stream) throw std::system_error(errno, std::generic_category(), "cannot capture a program's output");
  return stream;
}

/// A pipe whose lines go to standard error, escaped: a kernel or ONNX Runtime may print any bytes.
class OutputRelay {
 public:
  OutputRelay() {
    std::array ends{-1, -1};
    std::ignore = pipe2(ends.data(), O_CLOEXEC);
    inlet_ = output_stream(ends[1], "w");
    reader_ = std::jthread([this](const Stream& outlet) { pass_on(outlet); }, output_stream(ends[0], "r"));
  }

  [[nodiscard]] std::FILE* inlet() const { return inlet_.get(); }

  /// Waits for the last line, and says whether there was any.
  bool finish() {
    inlet_.reset();
    reader_.join();
    return has_passed_any_;
  }

 private:
  void pass_on(const Stream& outlet) {
    std::string line;
    for (int letter = 0; letter != EOF;) {
      letter = std::getc(outlet.get());
      if (letter != EOF) line += static_cast<char>(letter);
      has_passed_any_ |= letter != EOF;
      if (letter == '\n' || letter == EOF) std::fputs(for_terminal(std::exchange(line, {})).c_str(), stderr);
    }
  }

  bool has_passed_any_ = false;
  /// Joined after the inlet has closed, which ends it.
  std::jthread reader_;
  Stream inlet_{nullptr, std::fclose};
};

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
  const Stream capture = output_stream(memfd_create("output", MFD_CLOEXEC), "w");
  std::optional<OutputRelay> relay;
  if (command.show_output) relay.emplace();

  boost::asio::io_context context;
  process::process child = start(context, command, relay ? relay->inlet() : capture.get());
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
          .output = read_file(sformat("/proc/self/fd/{}", fileno(capture.get()))),
          .showed_output = relay && relay->finish()};
}

}  // namespace

ProcessResult run_process(const Command& command) {
  if (command.is_remote) return run_to_end(command);
  // A compiler that is killed leaves its temporary files, so they go where we remove them.
  const TempFolder temporaries;
  Command local = command;
  local.environment.emplace("TMPDIR", temporaries.path());
  return run_to_end(local);
}

std::string describe_end(const ProcessResult& result) {
  if (result.timed_out) return "ran out of time";
  if (result.signal == 0) return sformat("exited with status {}", result.exit_code);
  return sformat("was killed by signal {} ({})", result.signal, strsignal(result.signal));
}

}  // namespace opsmith
