#include "ascend/model/serve.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "ascend/host/protocol.h"
#include "ascend/model/global_memory.h"
#include "ascend/model/launch.h"
#include "ascend/model/node.h"
#include "base/write_failure.h"

namespace ascend_model {
namespace {

namespace ascend = opsmith::ascend;

int last_step_file = -1;

void note_last_step(int signal) {
  const Step& step = current_step();
  if (step.call != nullptr) dprintf(last_step_file, "%s:%d", step.site.file, step.site.line);
  std::raise(signal);
}

/// Leaves the place of the kernel's last call behind if the process is killed, and limits its processor time.
void watch(const opsmith::fs::path& folder, opsmith::Seconds limit) {
  last_step_file = creat((folder / ascend::kLastStepFile).c_str(), S_IRUSR | S_IWUSR);
  static std::array<char, 1 << 16> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = note_last_step;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF})
    sigaction(signal, &action, nullptr);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  const auto microseconds = static_cast<int64_t>(limit.count() * 1e6);
  const itimerval timer{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void* open_library(const opsmith::fs::path& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library != nullptr) return library;
  const std::string_view reason = dlerror();
  trap(Fault::Compile, sformat("it does not link: {}", reason.substr(reason.find(": ") + 2)),
       "define what is declared; docs/reference/ascend-kernels.md lists what the host model has");
}

ascend::CallResult run_call(const OpRecord& op, const ascend::Request& request) {
  Tiled tiled = run_host_side(op, request.signature, request.call, request.options.platform);
  std::vector<uint8_t*> arguments;
  for (std::size_t index = 0; index < op.inputs.size(); ++index) {
    const std::vector<std::byte>& bytes = request.call.inputs[index].bytes;
    arguments.push_back(allocate_global("the input " + opsmith::quote(op.inputs[index].name),
                                        std::ssize(bytes), Contents::Input, bytes.data()));
  }
  for (std::size_t index = 0; index < op.outputs.size(); ++index) {
    arguments.push_back(allocate_global("the output " + opsmith::quote(op.outputs[index].name),
                                        byte_count(tiled.outputs[index]), Contents::Unwritten, nullptr));
  }
  tiled.launch.workspace = allocate_global(
      "the workspace (what tiling asks for beyond GetLibApiWorkSpaceSize())",
      std::max<int64_t>(tiled.workspace_bytes - kLibraryWorkspaceBytes, 0), Contents::Unwritten, nullptr);
  arguments.push_back(tiled.launch.workspace);
  arguments.push_back(allocate_global("the tiling data", std::ssize(tiled.tiling_data), Contents::Input,
                                      tiled.tiling_data.data()));

  const auto entry =
      reinterpret_cast<void (*)(uint8_t**)>(dlsym(open_library(request.kernel), ascend::kLaunchSymbol));
  ascend::CallResult result = run_blocks(tiled.launch, [&] { entry(arguments.data()); });
  result.outputs.emplace();
  for (std::size_t index = 0; index < op.outputs.size(); ++index) {
    const opsmith::TensorType& type = tiled.outputs[index];
    const uint8_t* data = arguments[op.inputs.size() + index];
    if (const auto element = first_unwritten(data, size_of(type.dtype))) {
      trap(Fault::Uninitialised,
           sformat("no block writes element {} of the output {}, which is {}", *element,
                   opsmith::quote(op.outputs[index].name), to_text(type)),
           "make the blocks and tiles cover all of it, the tail too, for every tiling key");
    }
    const auto* bytes = reinterpret_cast<const std::byte*>(data);
    result.outputs->push_back({type, {bytes, bytes + byte_count(type)}});
  }
  return result;
}

}  // namespace

void serve(const char* folder) {
  const ascend::Request request = ascend::read_request(folder);
  watch(folder, request.options.time_limit);
  ascend::Answer answer;
  try {
    open_library(request.host_side);
    const OpRecord& op = registered_operator();
    answer.definition = definition_of(op);
    answer.tiling_declarations = tiling_declarations(op.type);
    if (!request.kernel.empty()) answer.result = run_call(op, request);
  } catch (const opsmith::Error& error) {
    answer.result.diagnostics = error.diagnostics();
  }
  try {
    ascend::write_answer(folder, answer);
  } catch (const opsmith::WriteError& error) {
    if (!opsmith::is_lack_of_room(error.reason)) throw;
    std::_Exit(error.reason.value());
  }
}

}  // namespace ascend_model
