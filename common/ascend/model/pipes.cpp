#include "ascend/model/pipes.h"

#include <algorithm>

#include "ascend/model/core.h"

namespace ascend_model {
namespace {

constexpr std::array kPipeNames{"S", "V", "MTE2", "MTE3"};
constexpr int32_t kEventIds = 8;

pipe_t setter_of(AscendC::HardEvent event) {
  return static_cast<pipe_t>(static_cast<int>(event) / PIPE_ALL);
}
pipe_t waiter_of(AscendC::HardEvent event) {
  return static_cast<pipe_t>(static_cast<int>(event) % PIPE_ALL);
}

std::string flag_name(const Pipes::Flag& flag) {
  return sformat("flag {} of {}_{}", flag.second, kPipeNames[setter_of(flag.first)],
                 kPipeNames[waiter_of(flag.first)]);
}

constexpr const char* kPairFlags = "give each SetFlag one WaitFlag with the same event and id";

}  // namespace

void Pipes::issue(pipe_t pipe) {
  // The compiler orders vector calls among themselves.
  if (pipe == PIPE_V) finished_[pipe][pipe] = issued_[pipe].size();
  issued_[pipe].push_back(current_step());
  current_ = {pipe, static_cast<uint32_t>(issued_[pipe].size())};
}

void Pipes::require_same_instruction(Instruction earlier) const {
  if (earlier.pipe == current_.pipe && earlier.number == current_.number) return;
  const char* first = kPipeNames[earlier.pipe];
  const char* second = kPipeNames[current_.pipe];
  trap(Fault::Ordering,
       sformat("on pipe {} it touches the same bytes as {} on pipe {}, and nothing makes it wait", second,
               describe(issued_[earlier.pipe][earlier.number - 1]), first),
       earlier.pipe == current_.pipe ? sformat("put PipeBarrier<PIPE_{}>() between them", first)
                                     : sformat("pass the tensor through a queue, or put SetFlag and WaitFlag "
                                               "of HardEvent::{}_{} between them",
                                               first, second));
}

Clock Pipes::signal(pipe_t pipe) const {
  Clock clock = finished_[pipe];
  clock[pipe] = issued_[pipe].size();
  return clock;
}

void Pipes::wait(pipe_t pipe, const Clock& clock) {
  for (int waiter = 0; waiter < PIPE_ALL; ++waiter) {
    if (pipe != PIPE_S && waiter != pipe) continue;
    for (int other = 0; other < PIPE_ALL; ++other)
      finished_[waiter][other] = std::max(finished_[waiter][other], clock[other]);
  }
}

void Pipes::await(Instruction instruction) {
  if (instruction.number <= finished_[PIPE_S][instruction.pipe]) return;
  Clock clock{};
  clock[instruction.pipe] = instruction.number;
  wait(PIPE_S, clock);
}

int32_t free_event(AscendC::HardEvent event, bool reserve) {
  int32_t id = 0;
  while (core().pipes.reserved.contains({event, id})) ++id;
  if (reserve) core().pipes.reserved.emplace(event, id);
  return id;
}

void release_event(AscendC::HardEvent event, int32_t id) {
  core().pipes.reserved.erase({event, id});
}

void set_flag(AscendC::HardEvent event, int32_t id) {
  require_field("the event's id", id, kEventIds - 1);
  Pipes& pipes = core().pipes;
  const auto [flag, is_new] =
      pipes.raised.insert({{event, id}, {pipes.signal(setter_of(event)), current_step()}});
  if (!is_new)
    trap(Fault::Ordering,
         sformat("{} is still set by {}", flag_name(flag->first), describe(flag->second.step)), kPairFlags);
}

void wait_flag(AscendC::HardEvent event, int32_t id) {
  Pipes& pipes = core().pipes;
  const auto flag = pipes.raised.extract({event, id});
  if (!flag)
    trap(Fault::Ordering, sformat("{} is not set, so the core would hang", flag_name({event, id})),
         kPairFlags);
  pipes.wait(waiter_of(event), flag.mapped().clock);
}

void barrier(pipe_t pipe) {
  if (pipe == PIPE_ALL) ++core().work.full_barriers;
  Pipes& pipes = core().pipes;
  for (const pipe_t each : {PIPE_V, PIPE_MTE2, PIPE_MTE3}) {
    if (pipe == each || pipe == PIPE_ALL) pipes.wait(pipe == PIPE_ALL ? PIPE_S : each, pipes.signal(each));
  }
}

void require_flags_lowered() {
  if (core().pipes.raised.empty()) return;
  const auto& [flag, raised] = *core().pipes.raised.begin();
  current_step() = raised.step;
  trap(Fault::Ordering, sformat("{} is still set when the kernel ends", flag_name(flag)), kPairFlags);
}

}  // namespace ascend_model
