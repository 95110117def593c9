#pragma once
#include <cstring>
#include <deque>
#include <optional>

#include "ascend/host/host.h"
#include "ascend/model/pipes.h"

namespace ascend_model {

/// What all blocks of a launch share.
struct Launch {
  int64_t blocks = 1;
  uint64_t tiling_key = 0;
  opsmith::ascend::Platform platform;
  /// Past the library's part. Null if the launch does not know it.
  uint8_t* workspace = nullptr;

  [[nodiscard]] int64_t ub_bytes() const { return platform.ub_bytes + opsmith::ascend::kUnreportedUbBytes; }
};

/// The start of a workspace, which the vendor's library keeps for itself.
inline constexpr int64_t kLibraryWorkspaceBytes = 16 << 20;

/// How copies to global memory combine with what is there.
struct Atomic {
  Fold fold;
  Type type;
  Step step;
};

/// What a vector call with isSetMask false goes by.
struct HeldMask {
  /// The low word is then a count of elements.
  bool is_counter = false;
  std::array<uint64_t, 2> words{UINT64_MAX, UINT64_MAX};
};

struct Buffer {
  enum class State { Free, Held, Queued };

  int64_t start = 0;
  int64_t bytes = 0;
  /// Negative for a TBuf.
  int32_t queue = -1;
  State state = State::Held;
  int32_t lease = 0;
  /// The last call that changed its state.
  Step step;
  /// What its next holder waits for.
  Clock handed_over{};
};

struct Queue {
  AscendC::TPosition position;
  pipe_t producer;
  pipe_t consumer;
  int32_t depth;
  std::deque<int32_t> free;
  std::deque<int32_t> queued;
  int64_t buffers = 0;
  int64_t tiles = 0;
};

/// The last instructions to touch a block of the UB.
struct BlockUse {
  Instruction write;
  uint32_t vector_read = 0;
  uint32_t store_read = 0;
};

/// The vector core that runs the current block.
struct Core {
  Launch launch;
  int64_t block = 0;
  Pipes pipes;
  HeldMask mask;
  std::optional<Atomic> atomic;
  std::optional<float> dequantisation_scale;
  /// The bits of what ReduceSum gave.
  std::optional<uint32_t> last_sum;
  Stated task_type_stated = Stated::Nowhere;
  bool is_aiv_only = false;
  std::optional<Step> last_sync_all;

  std::vector<uint8_t> ub;
  /// A set bit marks the same bit of `ub` as holding nothing that the kernel put there.
  std::vector<uint8_t> poison;
  std::vector<BlockUse> uses;

  void* pipe = nullptr;
  /// Those before `first_buffer` ended with a Reset or an earlier TPipe.
  std::vector<Buffer> buffers;
  int32_t first_buffer = 0;
  std::vector<Queue> queues;
  int64_t used_bytes = 0;
  int64_t peak_bytes = 0;
  /// The most that a call has needed beside the buffers.
  int64_t spare_bytes = 0;
  Step spare_user;

  opsmith::ascend::CoreWork work;
  /// Becomes work.vector_repeats when the block ends. Comparing addresses spares each call a search by name.
  std::map<const char*, int64_t> repeats_by_call;
};

[[nodiscard]] inline Core& core() {
  static Core the_core;
  return the_core;
}

inline constexpr uint8_t kPoisoned = 0xFF;

/// Checked bytes of the UB.
struct Span {
  uint8_t* data = nullptr;
  uint8_t* poison = nullptr;
  int64_t bytes = 0;

  template <typename T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(data);
  }
  [[nodiscard]] Span part(int64_t offset, int64_t length) const {
    return {data + offset, poison + offset, length};
  }
  [[nodiscard]] Span element(int64_t index, int64_t width) const { return part(index * width, width); }
  [[nodiscard]] bool overlaps(const Span& other) const {
    return bytes > 0 && other.bytes > 0 && data < other.data + other.bytes && other.data < data + bytes;
  }

  /// The offset of the first poisoned byte.
  [[nodiscard]] std::optional<int64_t> first_poison() const;
  void mark(bool is_poisoned) const;
  /// Takes the data and the poison of as many bytes of `source`.
  void copy_from(const Span& source) const {
    std::memmove(data, source.data, bytes);
    std::memmove(poison, source.poison, bytes);
  }
  /// Takes as many bytes of `source`, as good data.
  void assign(const void* source) const;
};

/// A tensor in a call, with the name that messages give it.
struct Operand {
  const Local& tensor;
  const char* role;
  /// A power of two.
  int64_t alignment = kBlockBytes;
};

/// The buffer of a tensor that the kernel may still use.
[[nodiscard]] Buffer& buffer_of(const Operand& operand);

/// Checks an access of the current instruction to `bytes` bytes from `offset` on, and records it.
[[nodiscard]] Span read(const Operand& operand, int64_t offset, int64_t bytes);
[[nodiscard]] Span write(const Operand& operand, int64_t offset, int64_t bytes);

/// Starts a vector instruction, and counts it.
void issue_vector(int64_t repeats);

void require_apart(const Span& dst, const Span& src, const char* role);

/// Traps unless the buffers leave `bytes` of the UB to the current call.
void require_spare(int64_t bytes);

/// For a routine that needs `bytes` of `tmp`, or of the spare UB if that is null.
void use_scratch(const Local* tmp, int64_t bytes, const Span& dst, const Span& src);

/// Traps on a queue's tensor that was never freed.
void require_tensors_freed();

}  // namespace ascend_model
