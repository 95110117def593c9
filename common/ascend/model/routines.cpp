#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "ascend/model/lanes.h"

namespace ascend_model {
namespace {

/// A routine keeps some repeats of float intermediates, and more of them to widen half.
int64_t least_scratch(Op op, Type type) {
  if (op == Op::Ln || op == Op::Silu) return 0;
  if (op == Op::Erf) return (type == Type::Half ? 8 : 3) * kRepeatBytes;
  return (type == Type::Half ? 4 : 1) * kRepeatBytes;
}

/// From one exponential, as in CANN, so that its error near zero is absolute and not relative.
float cancelling_tanh(float x) {
  constexpr float kSaturated = 10;
  const float power = std::exp(2 * std::clamp(x, -kSaturated, kSaturated));
  return (power - 1) / (power + 1);
}

/// `y` is the other operand of a power.
float routine_of(Op op, float x, float y) {
  switch (op) {
    case Op::Ln:
      return std::log(x);
    case Op::Log2:
      return std::log2(x);
    case Op::Log10:
      return std::log10(x);
    case Op::Floor:
      return std::floor(x);
    case Op::Ceil:
      return std::ceil(x);
    case Op::Trunc:
      return std::trunc(x);
    case Op::Sin:
      return std::sin(x);
    case Op::Cos:
      return std::cos(x);
    case Op::Tan:
      return std::tan(x);
    case Op::Asin:
      return std::asin(x);
    case Op::Acos:
      return std::acos(x);
    case Op::Atan:
      return std::atan(x);
    case Op::Erf:
      return std::erf(x);
    case Op::Sign:
      return x > 0 ? 1.0F : x < 0 ? -1.0F : 0.0F;
    case Op::Power:
      return std::pow(x, y);
    case Op::PowerOfScalar:
      return std::pow(y, x);
    case Op::Silu:
      return x / (1 + std::exp(-x));
    case Op::Tanh:
      return cancelling_tanh(x);
    case Op::Sigmoid:
      return static_cast<float>(1 / (1 + std::exp(-double{x})));
    default:
      throw std::logic_error("that is no routine");
  }
}

template <typename T>
void compute_routine(Op op, const Run& run, const void* scalar) {
  const T* b = run.b.as<T>();
  const float constant = scalar != nullptr ? static_cast<float>(*static_cast<const T*>(scalar)) : 0;
  for (int64_t at = 0; at < run.count; ++at)
    run.dst.as<T>()[at] =
        routine_of(op, run.a.as<T>()[at], b != nullptr ? static_cast<float>(b[at]) : constant);
}

void require_small_angles(const Run& run, const Local& dst) {
  constexpr float kLargest = 65504;
  for (int64_t at = 0; at < run.count; ++at) {
    const float angle = float_at(run.a, at, dst.type);
    if (std::isfinite(angle) && std::abs(angle) > kLargest && !is_poisoned(run.a, at, dst.width)) {
      trap(Fault::Unsupported, sformat("element {} is {}, but the device takes up to 65504", at, angle),
           "reduce the angles by multiples of 2 pi first");
    }
  }
}

}  // namespace

void routine(Op op, const Local& dst, const Local& src, const Local* tmp, int64_t count, const Local* b,
             const void* scalar) {
  if ((op == Op::Power || op == Op::PowerOfScalar) && dst.type == Type::Int32)
    reject_unmodelled("its form for int32_t", "Cast to float");
  require_float(dst.type);
  const int64_t needed = least_scratch(op, dst.type);
  for_each_run(dst, &src, b, count, [&](const Run& run) {
    // Log is one instruction, which may work in place.
    if (op != Op::Ln) require_apart(run.dst, run.a, "src");
    require_apart(run.dst, run.b, "src1");
    use_scratch(tmp, needed, run.dst, run.a);
    if (op == Op::Sin || op == Op::Cos || op == Op::Tan) require_small_angles(run, dst);
    if (dst.type == Type::Half) return compute_routine<half>(op, run, scalar);
    compute_routine<float>(op, run, scalar);
  });
}

}  // namespace ascend_model
