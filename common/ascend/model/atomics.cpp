#include "ascend/model/atomics.h"

#include <algorithm>
#include <span>

namespace ascend_model {
namespace {

template <typename T, typename Wide>
void combine_as(Fold fold, void* dst, const void* src, int64_t bytes) {
  const std::span target(static_cast<T*>(dst), bytes / sizeof(T));
  std::transform(target.begin(), target.end(), static_cast<const T*>(src), target.begin(),
                 [=](T old, T given) {
                   // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t is a number here
                   const Wide a = static_cast<Wide>(old), b = static_cast<Wide>(given);
                   if (fold == Fold::Sum) return static_cast<T>(a + b);
                   return (fold == Fold::Max ? b > a : b < a) ? given : old;
                 });
}

}  // namespace

void set_atomic(Fold fold, Type type) {
  require_type(type, {Type::Half, Type::Float, Type::Bf16, Type::Int8, Type::Int16, Type::Int32});
  core().atomic = {fold, type, current_step()};
}

void clear_atomic() {
  core().atomic.reset();
}

void require_atomic_type(Type type) {
  const std::optional<Atomic>& atomic = core().atomic;
  if (!atomic || atomic->type == type) return;
  trap(
      Fault::Unsupported,
      sformat("it stores {}, but {} is for {}", name_of(type), describe(atomic->step), name_of(atomic->type)),
      "give both the same type, or call SetAtomicNone first");
}

void combine(const Atomic& atomic, void* dst, const void* src, int64_t bytes) {
  switch (atomic.type) {
    case Type::Half:
      return combine_as<half, float>(atomic.fold, dst, src, bytes);
    case Type::Bf16:
      return combine_as<bfloat16_t, float>(atomic.fold, dst, src, bytes);
    case Type::Int8:
      return combine_as<int8_t, int64_t>(atomic.fold, dst, src, bytes);
    case Type::Int16:
      return combine_as<int16_t, int64_t>(atomic.fold, dst, src, bytes);
    case Type::Int32:
      return combine_as<int32_t, int64_t>(atomic.fold, dst, src, bytes);
    default:
      return combine_as<float, float>(atomic.fold, dst, src, bytes);
  }
}

void require_atomic_cleared() {
  const std::optional<Atomic>& atomic = core().atomic;
  if (!atomic) return;
  current_step() = atomic->step;
  trap(Fault::Ordering, "stores are still atomic when the kernel ends, and so would the next kernel's be",
       "call SetAtomicNone after the last atomic store");
}

}  // namespace ascend_model
