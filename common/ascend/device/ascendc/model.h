#pragma once
#include "numbers.h"
#include "parameters.h"

// What the model's library does for the kernel headers. Kernels do not call it themselves.
#pragma GCC visibility push(default)
namespace ascend_model {

/// As a default argument, the place of the call.
struct Site {
  static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
  const char* file;
  int line;
};
#define ASCEND_CALLER ::ascend_model::Site site = ::ascend_model::Site::here()

/// A view of a UB buffer.
struct Local {
  Type type = Type::Other;
  int32_t width = 0;
  int32_t buffer = -1;
  /// Which of the buffer's allocations it belongs to.
  int32_t lease = 0;
  /// From the buffer's start, in bytes.
  int64_t offset = 0;
  int64_t bytes = 0;
};

/// A lane count, or a bit for each lane.
struct Mask {
  template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
  Mask(T lanes) : count(lanes) {}
  Mask(const uint64_t* bitmap) : bits(bitmap) {}
  /// A call with isSetMask false takes the mask that the core holds.
  [[nodiscard]] Mask unless_held(bool is_set) const {
    Mask mask = *this;
    mask.is_held = !is_set;
    return mask;
  }
  int64_t count = 0;
  const uint64_t* bits = nullptr;
  bool is_held = false;
};

/// The repeat form of a call.
struct Repeats {
  Mask mask;
  int64_t times;
  AscendC::BinaryRepeatParams strides;
  /// Copy has wider strides, and in counter mode its count is that of each repeat.
  bool is_copy = false;
};

inline Repeats unary_repeats(Mask mask, int64_t times, const AscendC::UnaryRepeatParams& unary) {
  return {
      mask, times, {unary.dstBlkStride, unary.srcBlkStride, 1, unary.dstRepStride, unary.srcRepStride, 8}};
}

/// The elements that a call works on: the first `count`, unless there are `repeats`.
struct Extent {
  Extent(int64_t elements, bool sets_mask = true) : count(elements), is_held(!sets_mask) {}
  Extent(const Repeats& form) : repeats(&form) {}
  int64_t count = 0;
  /// The count is then the one that the core holds.
  bool is_held = false;
  const Repeats* repeats = nullptr;
};

enum class Op {
  Add,
  Sub,
  Mul,
  Max,
  Min,
  Div,
  Adds,
  Muls,
  Maxs,
  Mins,
  LeakyRelu,
  Exp,
  Ln,
  Sqrt,
  Rsqrt,
  Reciprocal,
  Abs,
  Relu,
  Duplicate,
  CreateVecIndex,
  Tanh,
  Erf,
  Sigmoid,
  Silu,
  Sign,
  Power,
  PowerOfScalar,
  Floor,
  Ceil,
  Trunc,
  Log2,
  Log10,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Axpy,
  MulAddDst,
  FusedMulAdd,
  // From here on they work on bits.
  And,
  Or,
  Not,
  ShiftLeft,
  ShiftRight,
  Copy
};
enum class Fold { Sum, Max, Min };

/// Tells a trap, or the report of a crash, where the kernel is.
void enter(const char* call, Site site);

int64_t block_index();
int64_t block_count();
uint64_t tiling_key();
void read_tiling(void* data, int64_t bytes, const void* tiling);

uint8_t* user_workspace(uint8_t* argument);
void offer_workspace(uint8_t* system_workspace);

[[noreturn]] void fail_assertion(const char* condition, Site site);
[[noreturn]] void stop_at_trap();
[[noreturn]] void reject_tiling_key();
[[noreturn]] void reject_unmodelled(const char* what, const char* fix);

/// Where a kernel's task type is stated. A later one of these overrides an earlier one.
enum class Stated { Nowhere, AsDefault, ForKey, ForInstance };
void state_task_type(bool is_aiv_only, Stated where);

void sync_all();
void set_atomic(Fold fold, Type type);
void clear_atomic();
/// The cache line of `address`, or all lines if that is null.
void write_back(const void* address);
void fill_global(void* dst, int64_t count, const void* value, Type type, int64_t width);

void set_mask_mode(AscendC::MaskMode mode);
void set_mask(Mask mask);
void set_dequantisation_scale(float scale);

void open_pipe(void* pipe);
void close_pipe(void* pipe);
void reset_pipe();
void* current_pipe();
int32_t init_queue(AscendC::TPosition from, AscendC::TPosition to, int32_t depth, int64_t buffers,
                   int64_t bytes);
int32_t init_scratch(int64_t bytes);
/// A negative `bytes` asks for all of it.
Local scratch(int32_t buffer, int64_t offset, int64_t bytes);
Local allocate(int32_t queue);
/// PIPE_ALL stands for the pipe that the queue's positions imply.
void enqueue(int32_t queue, const Local& tensor, pipe_t giver = PIPE_ALL);
Local dequeue(int32_t queue, pipe_t taker = PIPE_ALL);
void release(int32_t queue, const Local& tensor);
bool has_queued(int32_t queue);
uint64_t address_of(const Local& tensor);
/// To the end of the buffer that has this address.
Local tensor_with_address(uint64_t address);

int32_t free_event(AscendC::HardEvent event, bool reserve);
void release_event(AscendC::HardEvent event, int32_t id);
void set_flag(AscendC::HardEvent event, int32_t id);
void wait_flag(AscendC::HardEvent event, int32_t id);
void barrier(pipe_t pipe);

void get_local(const Local& tensor, int64_t index, void* value);
void set_local(const Local& tensor, int64_t index, const void* value);
void get_global(const void* address, int64_t bytes, void* value);
void set_global(void* address, int64_t bytes, const void* value);

struct Padding {
  bool is_set;
  int64_t left, right;
  const void* value;
};
void load_rows(const Local& dst, const void* src, const AscendC::DataCopyExtParams& rows,
               const Padding& padding);
void store_rows(void* dst, const Local& src, const AscendC::DataCopyExtParams& rows);
void load_blocks(const Local& dst, const void* src, int64_t count);
void store_blocks(void* dst, const Local& src, int64_t count);
void move_blocks(const Local& dst, const Local& src, int64_t count);
AscendC::DataCopyExtParams widened(const AscendC::DataCopyParams& rows);
void load_blocks(const Local& dst, const void* src, const AscendC::DataCopyParams& rows);
void store_blocks(void* dst, const Local& src, const AscendC::DataCopyParams& rows);
void move_blocks(const Local& dst, const Local& src, const AscendC::DataCopyParams& rows);

/// What an operation does not take is null.
void elementwise(Op op, const Local& dst, const Local* a, const Local* b, const void* scalar, Extent extent);
void routine(Op op, const Local& dst, const Local& src, const Local* tmp, int64_t count,
             const Local* b = nullptr, const void* scalar = nullptr);
void progression(const Local& dst, double first, double step, int64_t count);
void cast(const Local& dst, const Local& src, AscendC::RoundMode mode, Extent extent);
void compare(const Local& bits, const Local& a, const Local* b, const void* scalar, AscendC::CMPMODE mode,
             Extent extent);
void select(const Local& dst, const Local& bits, const Local& a, const Local* b, const void* scalar,
            AscendC::SELMODE mode, Extent extent);
void broadcast_blocks(const Local& dst, const Local& src, int64_t repeats,
                      const AscendC::BrcbRepeatParams& strides);
void gather(const Local& dst, const Local& src, const Local& offsets, int64_t base, int64_t count);
/// Takes `pattern` if `bits` is null, and `count` lanes of each repeat unless that is negative. Gives the
/// number kept.
int64_t gather_mask(const Local& dst, const Local& src, const Local* bits, int64_t pattern, int64_t count,
                    const AscendC::GatherMaskParams& strides);

/// Each list has 16 blocks.
void transpose_blocks(const Local* dst, const Local* src, const AscendC::TransDataTo5HDParams& params);
struct BroadcastShapes {
  const uint32_t *dst, *src;
  int32_t rank, axis;
};
void broadcast(const Local& dst, const Local& src, const BroadcastShapes& shapes, const Local* tmp);

void reduce(Fold fold, const Local& dst, const Local& src, const Local& tmp, int64_t count, bool with_index);
uint32_t last_sum();
void sum_rows(const Local& dst, const Local& src, const Local* tmp, const AscendC::SumParams& rows);
void reduce_repeats(Fold fold, const Local& dst, const Local& src, const Repeats& repeats,
                    AscendC::ReduceOrder order);
/// Folds each `lanes` lanes of a repeat into one result.
void reduce_groups(Fold fold, const Local& dst, const Local& src, const Repeats& repeats, int64_t lanes);

/// With `tmp` it sorts all the records, and without it each run of 32.
void sort(const Local& dst, const Local& scores, const Local& indices, const Local* tmp, int64_t repeats);
void merge(const Local& dst, const Local* sources, const AscendC::MrgSort4Info& info);
void check_concat(const Local& src, int64_t repeats);
void extract(const Local& values, const Local& indices, const Local& records, int64_t repeats);

}  // namespace ascend_model
#pragma GCC visibility pop
