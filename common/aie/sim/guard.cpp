#include "aie/sim/guard.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>

#include "aie/sim/core.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

constexpr long kTickNanoseconds = 50'000'000;
constexpr int kMaxPrintedLines = 10'000;

/// The call that the last tick found running on this thread.
struct Sighting {
  const SimCore* core = nullptr;
  std::uint64_t call_serial = 0;
  long ticks = 0;
};

/// All that a tick reads. Its timer carries the address: in a loaded library, looking up a thread_local may
/// allocate after any dlopen, which deadlocks a thread that the tick found in malloc.
struct Watch {
  SimCore* const* running = nullptr;
  Sighting last_sighting;
  /// Set while a print allocates, when the thread must not be taken away from it.
  volatile bool is_printing = false;
};

thread_local Watch thread_watch;

void on_fault(int signal, siginfo_t* info, void* /*context*/) {
  SimCore* core = SimCore::running();
  if (core != nullptr && !core->failed()) core->interrupt(signal, info->si_addr);
  // Not a kernel's doing: end the process as the signal would have.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_tick(int signal, siginfo_t* info, void* /*context*/) {
  if (info->si_code != SI_TIMER) return;
  Watch& watch = *static_cast<Watch*>(info->si_value.sival_ptr);
  Sighting& last_sighting = watch.last_sighting;
  SimCore* core = *watch.running;
  if (core == nullptr || core->failed()) return;
  const bool same_call = core == last_sighting.core && core->call_serial() == last_sighting.call_serial;
  last_sighting = {core, core->call_serial(), same_call ? last_sighting.ticks + 1 : 0};
  const double seconds = last_sighting.ticks * (kTickNanoseconds / 1e9);
  if (seconds < core->options().call_seconds || watch.is_printing) return;
  sigset_t ticks;
  sigemptyset(&ticks);
  sigaddset(&ticks, signal);
  pthread_sigmask(SIG_UNBLOCK, &ticks, nullptr);
  core->interrupt(signal, nullptr);
}

/// Calls arrive one at a time, under stdout's own lock.
void print_labelled(const SimCore& core, std::string_view text) {
  static const SimCore* open_line = nullptr;
  static int lines = 0;
  std::string labelled;
  for (const char letter : text) {
    if (lines >= kMaxPrintedLines) break;
    if (open_line != &core) labelled += sformat("{}[core {},{}] ", open_line ? "\n" : "", core.col, core.row);
    labelled += letter;
    open_line = letter == '\n' ? nullptr : &core;
    if (letter == '\n' && ++lines == kMaxPrintedLines) {
      labelled +=
          sformat("[kernel prints end after {} lines; --print-core limits them to one core]\n", lines);
    }
  }
  std::fwrite(labelled.data(), 1, labelled.size(), stderr);
}

ssize_t on_print(void* /*cookie*/, const char* text, std::size_t size) {
  const SimCore* core = SimCore::running();
  thread_watch.is_printing = true;
  if (core == nullptr) {
    std::fwrite(text, 1, size, stderr);
  } else if (const auto& only = core->options().print_core; !only || only == TileId{core->col, core->row}) {
    print_labelled(*core, {text, size});
  }
  thread_watch.is_printing = false;
  return static_cast<ssize_t>(size);
}

void take_over_process() {
  struct sigaction action{};
  // A handler that ends a core never returns, so a signal that it blocked would stay blocked.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
  action.sa_sigaction = on_fault;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(signal, &action, nullptr);
  // Ticks must not nest: on a thread that stalls in the handler, they would overflow the signal stack.
  action.sa_flags &= ~SA_NODEFER;
  action.sa_sigaction = on_tick;
  sigaction(kTimeLimitSignal, &action, nullptr);

  // Unbuffered, so that each write arrives while its core is the one running.
  stdout = fopencookie(nullptr, "w", {.write = on_print});
  std::setvbuf(stdout, nullptr, _IONBF, 0);
}

}  // namespace

Guard::Guard(const SimOptions& options) {
  if (!options.guarded) return;
  static std::once_flag once;
  std::call_once(once, take_over_process);

  // In a loaded library, a thread's first use of a thread_local allocates, which a handler must not do.
  thread_watch.running = SimCore::running_slot();

  signal_stack_.resize(64 << 10);
  const stack_t stack{.ss_sp = signal_stack_.data(), .ss_size = signal_stack_.size()};
  sigaltstack(&stack, nullptr);

  if (options.call_seconds <= 0) return;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kTimeLimitSignal;
  event.sigev_value.sival_ptr = &thread_watch;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  const itimerspec ticks{.it_interval = {0, kTickNanoseconds}, .it_value = {0, kTickNanoseconds}};
  if (timer_t timer{}; timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) {
    timer_ = timer;
    timer_settime(timer, 0, &ticks, nullptr);
  }
}

Guard::~Guard() {
  if (timer_) timer_delete(*timer_);
  const stack_t none{.ss_flags = SS_DISABLE};
  if (!signal_stack_.empty()) sigaltstack(&none, nullptr);
}

}  // namespace opsmith::aie
