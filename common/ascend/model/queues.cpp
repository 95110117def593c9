#include <algorithm>

#include "ascend/model/core.h"

namespace ascend_model {
namespace {

using AscendC::TPosition;

constexpr int64_t kMostBuffers = 64;
constexpr int64_t kMostAtOnePosition = 8;

void require_budget(int64_t used) {
  const Core& state = core();
  const int64_t budget = state.launch.ub_bytes() - state.spare_bytes;
  if (used <= budget) return;
  const std::string reason = state.spare_bytes == 0 ? ""
                                                    : sformat(" beside the {} B that {} needs",
                                                              state.spare_bytes, describe(state.spare_user));
  trap(Fault::Budget, sformat("the buffers take {} B, but the UB has {} B{}", used, budget, reason),
       "shorten the tile; leave 8448 B of the platform's UB size free");
}

void poison_buffer(const Buffer& buffer) {
  std::fill_n(core().poison.begin() + buffer.start, buffer.bytes, kPoisoned);
}

int32_t add_buffer(int64_t bytes, int32_t queue) {
  Core& state = core();
  if (state.pipe == nullptr)
    trap(Fault::Budget, "the TPipe has ended", "keep it alive for as long as the kernel runs");
  require_field("the size", bytes, UINT32_MAX);
  if (std::ssize(state.buffers) - state.first_buffer == kMostBuffers) {
    trap(Fault::Budget, sformat("a TPipe has at most {} buffers", kMostBuffers),
         "take several tensors from one TBuf");
  }
  require_budget(state.used_bytes + whole_blocks(bytes));
  state.buffers.push_back({.start = state.used_bytes,
                           .bytes = whole_blocks(bytes),
                           .queue = queue,
                           .state = queue < 0 ? Buffer::State::Held : Buffer::State::Free,
                           .step = current_step()});
  poison_buffer(state.buffers.back());
  state.used_bytes += whole_blocks(bytes);
  state.peak_bytes = std::max(state.peak_bytes, state.used_bytes);
  return static_cast<int32_t>(state.buffers.size() - 1);
}

Queue& queue_at(int32_t queue) {
  if (queue < 0 || queue >= std::ssize(core().queues))
    trap(Fault::Queue, "the queue has no buffers", "call InitBuffer on it first");
  return core().queues[queue];
}

Buffer& held_buffer(int32_t queue, const Local& tensor) {
  Buffer& buffer = buffer_of({tensor, "the tensor"});
  if (buffer.queue != queue)
    trap(Fault::Queue, "the tensor is not of this queue", "use the queue whose AllocTensor gave it");
  if (buffer.state != Buffer::State::Held) {
    trap(Fault::Queue, sformat("the tensor is in the queue since {}", describe(buffer.step)),
         "call DeQue first");
  }
  return buffer;
}

Local take_first(std::deque<int32_t>& line, pipe_t taker) {
  const int32_t index = line.front();
  line.pop_front();
  Buffer& buffer = core().buffers[index];
  core().pipes.wait(taker, buffer.handed_over);
  buffer.state = Buffer::State::Held;
  buffer.step = current_step();
  return {.buffer = index, .lease = buffer.lease, .bytes = buffer.bytes};
}

void hand_over(Buffer& buffer, Buffer::State state, pipe_t giver) {
  buffer.state = state;
  buffer.step = current_step();
  buffer.handed_over = core().pipes.signal(giver);
}

}  // namespace

void open_pipe(void* pipe) {
  if (core().pipe != nullptr)
    trap(Fault::Budget, "another TPipe is alive, and each takes the whole UB",
         "make one TPipe in the kernel's entry, and pass it on");
  core().pipe = pipe;
}

void close_pipe(void* pipe) {
  if (core().pipe != pipe) return;
  reset_pipe();
  core().pipe = nullptr;
}

void reset_pipe() {
  barrier(PIPE_ALL);
  core().first_buffer = static_cast<int32_t>(core().buffers.size());
  core().used_bytes = 0;
  core().spare_bytes = 0;
}

void* current_pipe() {
  return core().pipe;
}

void require_spare(int64_t bytes) {
  if (bytes <= core().spare_bytes) return;
  core().spare_bytes = bytes;
  core().spare_user = current_step();
  require_budget(core().used_bytes);
}

int32_t init_queue(TPosition from, TPosition to, int32_t depth, int64_t buffers, int64_t bytes) {
  Core& state = core();
  require_field("the number of buffers", buffers, UINT8_MAX);
  const bool loads = from == TPosition::GM || from == TPosition::VECIN;
  const bool stores = to == TPosition::GM || to == TPosition::VECOUT;
  const TPosition position = from == TPosition::GM ? to : from;
  const int64_t at_position =
      buffers + std::count_if(state.buffers.begin() + state.first_buffer, state.buffers.end(),
                              [&](const Buffer& buffer) {
                                return buffer.queue >= 0 && state.queues[buffer.queue].position == position;
                              });
  if (at_position > kMostAtOnePosition) {
    trap(Fault::Budget,
         sformat("the queues at this position have {} buffers, but there are events for {}", at_position,
                 kMostAtOnePosition),
         "pass several tensors through one queue, or give up double buffering");
  }
  const auto index = static_cast<int32_t>(state.queues.size());
  state.queues.push_back({.position = position,
                          .producer = loads ? PIPE_MTE2 : PIPE_V,
                          .consumer = stores ? PIPE_MTE3 : PIPE_V,
                          .depth = depth,
                          .buffers = buffers});
  for (int64_t each = 0; each < buffers; ++each) state.queues.back().free.push_back(add_buffer(bytes, index));
  return index;
}

int32_t init_scratch(int64_t bytes) {
  return add_buffer(bytes, -1);
}

Local scratch(int32_t buffer, int64_t offset, int64_t bytes) {
  Local tensor{.buffer = buffer, .offset = offset};
  const int64_t size = buffer_of({tensor, "the TBuf"}).bytes;
  tensor.bytes = bytes < 0 ? size : bytes;
  if (offset + tensor.bytes > size) {
    trap(Fault::Bounds,
         sformat("it asks for {} B from byte {} of a buffer of {} B", tensor.bytes, offset, size),
         "give InitBuffer more bytes");
  }
  return tensor;
}

Local allocate(int32_t queue) {
  Queue& state = queue_at(queue);
  if (state.free.empty())
    trap(Fault::Queue, "none of the queue's buffers is free, so the core would hang",
         "call FreeTensor first, or give InitBuffer more buffers");
  if (state.buffers == 1 && state.tiles > 0) ++core().work.single_buffer_waits;
  const Local tensor = take_first(state.free, state.producer);
  poison_buffer(buffer_of({tensor, "the queue"}));
  return tensor;
}

void enqueue(int32_t queue, const Local& tensor, pipe_t giver) {
  Queue& state = queue_at(queue);
  Buffer& buffer = held_buffer(queue, tensor);
  if (std::ssize(state.queued) >= state.depth) {
    trap(Fault::Queue, sformat("the queue is full at its depth of {}", state.depth),
         "call DeQue first, or raise the depth of the TQue");
  }
  hand_over(buffer, Buffer::State::Queued, giver == PIPE_ALL ? state.producer : giver);
  state.queued.push_back(tensor.buffer);
  core().work.tiles = std::max(core().work.tiles, ++state.tiles);
}

Local dequeue(int32_t queue, pipe_t taker) {
  Queue& state = queue_at(queue);
  if (state.queued.empty()) trap(Fault::Queue, "the queue is empty", "give each DeQue an EnQue before it");
  return take_first(state.queued, taker == PIPE_ALL ? state.consumer : taker);
}

void release(int32_t queue, const Local& tensor) {
  Queue& state = queue_at(queue);
  Buffer& buffer = held_buffer(queue, tensor);
  hand_over(buffer, Buffer::State::Free, state.consumer);
  ++buffer.lease;
  state.free.push_back(tensor.buffer);
}

bool has_queued(int32_t queue) {
  return !queue_at(queue).queued.empty();
}

uint64_t address_of(const Local& tensor) {
  return buffer_of({tensor, "the tensor"}).start + tensor.offset;
}

Local tensor_with_address(uint64_t address) {
  for (int32_t index = core().first_buffer; index < std::ssize(core().buffers); ++index) {
    const Buffer& buffer = core().buffers[index];
    const auto offset = static_cast<int64_t>(address - buffer.start);
    if (offset >= 0 && offset < buffer.bytes && buffer.state != Buffer::State::Free)
      return {.buffer = index, .lease = buffer.lease, .offset = offset, .bytes = buffer.bytes - offset};
  }
  trap(Fault::Bounds, sformat("no tensor in use has the UB address {}", address),
       "take each address from GetPhyAddr, within a tensor that is not yet freed");
}

void require_tensors_freed() {
  for (const Buffer& buffer : core().buffers) {
    if (buffer.queue < 0 || buffer.state == Buffer::State::Free) continue;
    current_step() = buffer.step;
    trap(Fault::Queue, "this tensor is never freed",
         "pair AllocTensor with FreeTensor, and EnQue with DeQue, on every path");
  }
}

}  // namespace ascend_model
