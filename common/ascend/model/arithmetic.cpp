#include <algorithm>
#include <bit>
#include <cmath>

#include "ascend/model/lanes.h"

namespace ascend_model {
namespace {

/// Keeps 9 significant bits, which misses the tolerances that the device's approximations miss.
float approximate(float exact) {
  if (!std::isnormal(exact)) return exact;
  return std::bit_cast<float>((std::bit_cast<uint32_t>(exact) + 0x4000) & 0xFFFF8000);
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
      case Op::Axpy:
        return generate([=](int64_t at) { return a[at] * constant + dst[at]; });
      case Op::MulAddDst:
        return generate([=](int64_t at) { return a[at] * b[at] + dst[at]; });
      case Op::FusedMulAdd:
        return generate([=](int64_t at) { return a[at] * dst[at] + b[at]; });
      default:
        break;
    }
  }
}

template <typename T>
void shift_run(Op op, const Run& run, const void* scalar) {
  const int64_t places = *static_cast<const T*>(scalar);
  require_field("the shift", places, 8 * sizeof(T));
  std::transform(run.a.as<T>(), run.a.as<T>() + run.count, run.dst.as<T>(), [=](int64_t value) {
    return static_cast<T>(op == Op::ShiftLeft ? value << places : value >> places);
  });
}

void compute_bits(Op op, Type type, const Run& run, const void* scalar) {
  if (op == Op::ShiftLeft || op == Op::ShiftRight) {
    if (type == Type::Int16) return shift_run<int16_t>(op, run, scalar);
    if (type == Type::UInt16) return shift_run<uint16_t>(op, run, scalar);
    return type == Type::Int32 ? shift_run<int32_t>(op, run, scalar) : shift_run<uint32_t>(op, run, scalar);
  }
  for (int64_t at = 0; at < run.dst.bytes; ++at) {
    const uint8_t a = run.a.data[at];
    if (op == Op::And || op == Op::Or) {
      run.dst.data[at] = op == Op::And ? a & run.b.data[at] : a | run.b.data[at];
    } else {
      run.dst.data[at] = op == Op::Not ? ~a : a;
    }
  }
}

void compute_typed(Op op, Type type, const Run& run, const void* scalar) {
  if (op == Op::Duplicate && run.dst.bytes == 2 * run.count) {
    std::fill_n(run.dst.as<uint16_t>(), run.count, *static_cast<const uint16_t*>(scalar));
  } else if (op == Op::Duplicate) {
    std::fill_n(run.dst.as<uint32_t>(), run.count, *static_cast<const uint32_t*>(scalar));
  } else if (op >= Op::And) {
    compute_bits(op, type, run, scalar);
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
    case Op::Copy:
      return require_word(type);
    case Op::And:
    case Op::Or:
    case Op::Not:
      return require_type(type, {Type::Int16, Type::UInt16});
    case Op::ShiftLeft:
    case Op::ShiftRight:
      return require_type(type, {Type::Int16, Type::UInt16, Type::Int32, Type::UInt32});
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
  if (op == Op::Axpy && a->type != dst.type) reject_unmodelled("its form for two types", "Cast src first");
  // With no more than this to hold, std::function need not allocate.
  for_each_run(
      dst, a, b, extent,
      [op, type = dst.type, scalar](const Run& run) { compute_typed(op, type, run, scalar); },
      op == Op::Axpy || op == Op::MulAddDst || op == Op::FusedMulAdd);
}

void progression(const Local& dst, double first, double step, int64_t count) {
  require_operand_type(Op::CreateVecIndex, dst.type);
  for_each_run(dst, nullptr, nullptr, count, [&](const Run& run) {
    for (int64_t at = 0; at < count; ++at) {
      const double value = first + step * static_cast<double>(at);
      if (dst.type == Type::Half) run.dst.as<half>()[at] = value;
      if (dst.type == Type::Float) run.dst.as<float>()[at] = static_cast<float>(value);
      if (dst.type == Type::Int16) run.dst.as<int16_t>()[at] = static_cast<int16_t>(std::llround(value));
      if (dst.type == Type::Int32) run.dst.as<int32_t>()[at] = static_cast<int32_t>(std::llround(value));
    }
  });
}

}  // namespace ascend_model
