#include <algorithm>
#include <bit>
#include <cmath>

#include "ascend/model/lanes.h"

namespace ascend_model {
namespace {

constexpr int64_t kLeastRoutineScratch = 256;

/// Keeps 9 significant bits, which misses the tolerances that the device's approximations miss.
float approximate(float exact) {
  if (!std::isnormal(exact)) return exact;
  return std::bit_cast<float>((std::bit_cast<uint32_t>(exact) + 0x4000) & 0xFFFF8000);
}

/// From one exponential, as in CANN, so that its error near zero is absolute and not relative.
float cancelling_tanh(float x) {
  constexpr float kSaturated = 10;
  const float power = std::exp(2 * std::clamp(x, -kSaturated, kSaturated));
  return (power - 1) / (power + 1);
}

/// Computes on elements of type T, widened to Wide.
template <typename T, typename Wide>
void compute_run(Op op, const Run& run, const void* scalar) {
  T* dst = run.dst.as<T>();
  const T* a = run.a.as<T>();
  const T* b = run.b.as<T>();
  const Wide constant = scalar != nullptr ? static_cast<Wide>(*static_cast<const T*>(scalar)) : 0;
  const auto generate = [&](auto element) {
    for (int64_t at = 0, count = run.count; at < count; ++at) dst[at] = static_cast<T>(element(at));
  };
  const auto unary = [&](auto function) {
    generate([=](int64_t at) { return function(static_cast<Wide>(a[at])); });
  };
  const auto binary = [&](auto function) {
    if (b == nullptr) return unary([=](Wide x) { return function(x, constant); });
    generate([=](int64_t at) { return function(static_cast<Wide>(a[at]), static_cast<Wide>(b[at])); });
  };
  switch (op) {
    case Op::Add:
    case Op::Adds:
      return binary(std::plus<Wide>());
    case Op::Sub:
      return binary(std::minus<Wide>());
    case Op::Mul:
    case Op::Muls:
      return binary(std::multiplies<Wide>());
    case Op::Max:
    case Op::Maxs:
    case Op::Relu:
      return binary([](Wide x, Wide y) { return x > y || std::isnan(x) ? x : y; });
    case Op::Min:
    case Op::Mins:
      return binary([](Wide x, Wide y) { return x < y || std::isnan(x) ? x : y; });
    case Op::CreateVecIndex:
      return generate([=](int64_t at) { return constant + static_cast<Wide>(at); });
    default:
      break;
  }
  if constexpr (std::is_same_v<Wide, float>) {
    switch (op) {
      case Op::Div:
        return binary(std::divides<>());
      case Op::LeakyRelu:
        return unary([=](float x) { return x < 0 ? x * constant : x; });
      case Op::Exp:
        return unary([](float x) { return std::exp(x); });
      case Op::Ln:
        return unary([](float x) { return std::log(x); });
      case Op::Sqrt:
        return unary([](float x) { return std::sqrt(x); });
      case Op::Rsqrt:
        return unary([](float x) { return approximate(1 / std::sqrt(x)); });
      case Op::Reciprocal:
        return unary([](float x) { return approximate(1 / x); });
      case Op::Abs:
        return unary([](float x) { return std::abs(x); });
      case Op::Tanh:
        return unary(cancelling_tanh);
      case Op::Erf:
        return unary([](float x) { return std::erf(x); });
      case Op::Sigmoid:
        return unary([](double x) { return static_cast<float>(1 / (1 + std::exp(-x))); });
      default:
        break;
    }
  }
}

void compute_typed(Op op, Type type, const Run& run, const void* scalar) {
  if (op == Op::Duplicate && run.dst.bytes == 2 * run.count) {
    std::fill_n(run.dst.as<uint16_t>(), run.count, *static_cast<const uint16_t*>(scalar));
  } else if (op == Op::Duplicate) {
    std::fill_n(run.dst.as<uint32_t>(), run.count, *static_cast<const uint32_t*>(scalar));
  } else if (type == Type::Float) {
    compute_run<float, float>(op, run, scalar);
  } else if (type == Type::Half) {
    compute_run<half, float>(op, run, scalar);
  } else if (type == Type::Int16) {
    compute_run<int16_t, int64_t>(op, run, scalar);
  } else {
    compute_run<int32_t, int64_t>(op, run, scalar);
  }
}

void require_operand_type(Op op, Type type) {
  switch (op) {
    case Op::Duplicate:
      return require_word(type);
    case Op::Relu:
      return require_type(type, {Type::Half, Type::Float, Type::Int32});
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Max:
    case Op::Min:
    case Op::Adds:
    case Op::Muls:
    case Op::Maxs:
    case Op::Mins:
    case Op::CreateVecIndex:
      return require_type(type, {Type::Half, Type::Float, Type::Int16, Type::Int32});
    default:
      return require_float(type);
  }
}

}  // namespace

void elementwise(Op op, const Local& dst, const Local* a, const Local* b, const void* scalar, Extent extent) {
  require_operand_type(op, dst.type);
  // With no more than this to hold, std::function need not allocate.
  for_each_run(dst, a, b, extent,
               [op, type = dst.type, scalar](const Run& run) { compute_typed(op, type, run, scalar); });
}

void routine(Op op, const Local& dst, const Local& src, const Local* tmp, int64_t count) {
  require_float(dst.type);
  for_each_run(dst, &src, nullptr, count, [&](const Run& run) {
    require_apart(run.dst, run.a, "src");
    if (tmp == nullptr) {
      require_spare(kLeastRoutineScratch);
    } else if (tmp->bytes < kLeastRoutineScratch) {
      trap(Fault::Unsupported, sformat("tmp has {} B, but needs {} B", tmp->bytes, kLeastRoutineScratch),
           "give it a larger buffer");
    } else {
      const Span used = write({*tmp, "tmp"}, 0, tmp->bytes);
      require_apart(used, run.a, "src");
      require_apart(run.dst, used, "tmp");
      used.mark(true);
    }
    compute_typed(op, dst.type, run, nullptr);
  });
}

}  // namespace ascend_model
