#pragma once
#include <initializer_list>
#include <string>
#include <string_view>

#include "ascendc/model.h"
#include "base/text.h"

namespace ascend_model {

using opsmith::sformat;

/// Each has a rule of its own.
enum class Fault {
  Alignment,
  Bounds,
  Budget,
  Queue,
  Uninitialised,
  Ordering,
  Overlap,
  Unsupported,
  Truncation,
  Race,
  Compile,
  Definition,
  HostSide,
  Signature,
  Assertion,
  Bfloat16Cast
};

/// A call of the kernel's.
struct Step {
  const char* call = nullptr;
  Site site{nullptr, 0};
};

/// The call that runs, or ran last.
[[nodiscard]] inline Step& current_step() {
  static Step step;
  return step;
}

/// "op_kernel/add.cpp:12"
[[nodiscard]] std::string place_of(const Step& step);
/// "the Add at op_kernel/add.cpp:12"
[[nodiscard]] std::string describe(const Step& step);

/// Throws CheckError, placed at the current step, whose name is put before `what`.
[[noreturn, gnu::cold]] void trap(Fault fault, const std::string& what, const std::string& fix);

[[nodiscard]] std::string_view name_of(Type type);

void require_type(Type type, std::initializer_list<Type> allowed);
void require_float(Type type);
/// Any type of 16 or 32 bits.
void require_word(Type type);

/// Traps if the device's field cannot hold `value`.
void require_field(std::string_view name, int64_t value, int64_t most);
void require_count(int64_t count);

inline constexpr int64_t kBlockBytes = 32;
inline constexpr int64_t kRepeatBytes = 256;
inline constexpr int64_t kMostRepeats = 255;

[[nodiscard]] constexpr int64_t divide_up(int64_t value, int64_t unit) {
  return (value + unit - 1) / unit;
}
[[nodiscard]] constexpr int64_t whole_blocks(int64_t bytes) {
  return divide_up(bytes, kBlockBytes) * kBlockBytes;
}

}  // namespace ascend_model
