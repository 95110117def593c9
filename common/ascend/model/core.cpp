#include "ascend/model/core.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace ascend_model {
namespace {

Span locate(const Operand& operand, int64_t offset, int64_t bytes) {
  const Buffer& buffer = buffer_of(operand);
  if (((operand.tensor.offset | buffer.start) & (operand.alignment - 1)) != 0) {
    trap(Fault::Alignment,
         sformat("{} starts at byte {} of a buffer at UB address {}, which is not aligned to {} B",
                 operand.role, operand.tensor.offset, buffer.start, operand.alignment),
         sformat(
             "start views at multiples of {} elements, and size the buffers before it in multiples of {} B",
             operand.alignment / operand.tensor.width, std::max(operand.alignment, kBlockBytes)));
  }
  const int64_t first = operand.tensor.offset + offset;
  if (first < 0 || first > buffer.bytes - bytes) {
    trap(Fault::Bounds,
         sformat("{} reaches bytes {} to {} of a buffer of {} B", operand.role, first, first + bytes - 1,
                 buffer.bytes),
         "correct the count or the offset, or give InitBuffer more bytes");
  }
  return {core().ub.data() + buffer.start + first, core().poison.data() + buffer.start + first, bytes};
}

std::span<BlockUse> uses_of(const Span& span) {
  if (span.bytes == 0) return {};
  const int64_t address = span.data - core().ub.data();
  BlockUse* uses = core().uses.data();
  return {uses + address / kBlockBytes, uses + divide_up(address + span.bytes, kBlockBytes)};
}

Span scalar_element(const Local& tensor, int64_t index) {
  const Span element = locate({tensor, "the element", tensor.width}, index * tensor.width, tensor.width);
  core().pipes.await(uses_of(element).front().write);
  ++core().work.scalar_accesses;
  return element;
}

}  // namespace

std::optional<int64_t> Span::first_poison() const {
  // Nearly always there is none, and a loop with no early exit vectorises.
  uint8_t any = 0;
  for (int64_t at = 0; at < bytes; ++at) any |= poison[at];
  if (any == 0) return std::nullopt;
  return std::find_if(poison, poison + bytes, [](uint8_t bits) { return bits != 0; }) - poison;
}

void Span::mark(bool is_poisoned) const {
  std::memset(poison, is_poisoned ? kPoisoned : 0, bytes);
}

void Span::assign(const void* source) const {
  std::memcpy(data, source, bytes);
  mark(false);
}

Buffer& buffer_of(const Operand& operand) {
  const Local& tensor = operand.tensor;
  if (tensor.buffer < core().first_buffer || tensor.buffer >= std::ssize(core().buffers)) {
    trap(Fault::Queue, sformat("{} has no buffer", operand.role),
         "take it from AllocTensor, DeQue or TBuf::Get, after InitBuffer and before the TPipe is reset or "
         "ends");
  }
  Buffer& buffer = core().buffers[tensor.buffer];
  if (buffer.lease != tensor.lease) {
    trap(Fault::Queue,
         sformat("{} has been freed; its buffer was last handled by {}", operand.role, describe(buffer.step)),
         "call FreeTensor once, after the tensor's last use");
  }
  return buffer;
}

Span read(const Operand& operand, int64_t offset, int64_t bytes) {
  const Span span = locate(operand, offset, bytes);
  const Pipes& pipes = core().pipes;
  const Instruction now = pipes.current();
  for (BlockUse& use : uses_of(span)) {
    pipes.require_after(use.write);
    (now.pipe == PIPE_V ? use.vector_read : use.store_read) = now.number;
  }
  return span;
}

Span write(const Operand& operand, int64_t offset, int64_t bytes) {
  const Span span = locate(operand, offset, bytes);
  const Pipes& pipes = core().pipes;
  for (BlockUse& use : uses_of(span)) {
    pipes.require_after(use.write);
    pipes.require_after({PIPE_V, use.vector_read});
    pipes.require_after({PIPE_MTE3, use.store_read});
    use = {.write = pipes.current()};
  }
  return span;
}

void issue_vector(int64_t repeats) {
  core().pipes.issue(PIPE_V);
  ++core().work.vector_calls;
  core().repeats_by_call[current_step().call] += repeats;
}

void require_apart(const Span& dst, const Span& src, const char* role) {
  if (!dst.overlaps(src)) return;
  const uint8_t* ub = core().ub.data();
  trap(Fault::Overlap,
       sformat("it writes {} B at UB address {}, which overlap the {} B of {} at {}", dst.bytes,
               dst.data - ub, src.bytes, role, src.data - ub),
       "write to another buffer");
}

void use_scratch(const Local* tmp, int64_t bytes, const Span& dst, const Span& src) {
  if (tmp == nullptr) return require_spare(bytes);
  if (tmp->bytes < bytes) {
    trap(Fault::Unsupported, sformat("tmp has {} B, but needs {} B", tmp->bytes, bytes),
         "give it a larger buffer");
  }
  const Span used = write({*tmp, "tmp"}, 0, tmp->bytes);
  require_apart(used, src, "src");
  require_apart(dst, used, "tmp");
  used.mark(true);
}

void get_local(const Local& tensor, int64_t index, void* value) {
  const Span element = scalar_element(tensor, index);
  if (element.first_poison()) {
    trap(Fault::Uninitialised,
         sformat("element {} is uninitialised or padding, or was computed from such", index),
         "write it first, or read only as far as the true length");
  }
  std::memcpy(value, element.data, element.bytes);
}

void set_local(const Local& tensor, int64_t index, const void* value) {
  const Span element = scalar_element(tensor, index);
  const BlockUse& use = uses_of(element).front();
  core().pipes.await({PIPE_V, use.vector_read});
  core().pipes.await({PIPE_MTE3, use.store_read});
  element.assign(value);
}

int64_t block_index() {
  return core().block;
}
int64_t block_count() {
  return core().launch.blocks;
}
uint64_t tiling_key() {
  return core().launch.tiling_key;
}

uint8_t* user_workspace(uint8_t* argument) {
  return core().launch.workspace != nullptr ? core().launch.workspace : argument;
}
void offer_workspace(uint8_t* system_workspace) {
  if (core().launch.workspace == nullptr) core().launch.workspace = system_workspace + kLibraryWorkspaceBytes;
}

void reject_tiling_key() {
  current_step() = {};
  trap(Fault::HostSide, sformat("the kernel has no instance for the tiling key {}", tiling_key()),
       "give GET_TPL_TILING_KEY one value for each declared argument, in a combination that ASCENDC_TPL_SEL "
       "lists");
}

}  // namespace ascend_model
