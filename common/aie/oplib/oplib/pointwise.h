#pragma once
#include <type_traits>
#include <utility>

#include "oplib/value.h"

// The kernel side of the schedule in pointwise.py. A stage's kernel has synchronous ports: one input if it
// reads one tensor, otherwise two, and the output. Every buffer's type is bfloat16, also where it holds fp32.
// Its last parameter is `const uint32_t (&lp_params)[oplib::kPointwiseParams]`, and its body one call:
//
//   oplib::pointwise<oplib::Narrow, oplib::Narrow, oplib::Wide>(
//       a.data(), b.data(), out.data(), lp_params, [](oplib::Narrow x, oplib::Wide partial) { return ...; });
//
// The first template argument is how the result is stored: Narrow for an output, Wide for a partial. The
// rest are the operands in the Stage's order: Narrow for each of its inputs, then Wide for each partial.
// The function may return either kind. It also runs on padding, so it must accept any bits.
namespace oplib {

/// Where lp_params has what. Offsets and steps count bfloat16 elements.
namespace pointwise_param {
enum { kRows, kVectorsPerRow, kCoresPerChannel, kFirstOperand };
enum { kPort, kOffset, kCoreStep, kRowStep, kHasColumns, kPerOperand };
}  // namespace pointwise_param

inline constexpr unsigned kPointwiseOperands = 4;
inline constexpr unsigned kPointwiseParams =
    pointwise_param::kFirstOperand + kPointwiseOperands * unsigned{pointwise_param::kPerOperand};

/// Walks one operand of a pointwise tile, a vector at a time.
template <typename Value>
class PointwiseReader {
 public:
  static constexpr unsigned kVectorElements = std::is_same_v<Value, Wide> ? 2 * kLanes : kLanes;

  /// `spread` is room for one vector.
  OPLIB_INLINE PointwiseReader(const bfloat16* const (&ports)[2], const unsigned (&places)[2],
                               const uint32_t* params, bfloat16* spread)
      : row_(ports[params[pointwise_param::kPort]] + params[pointwise_param::kOffset] +
             places[params[pointwise_param::kPort]] * params[pointwise_param::kCoreStep]),
        row_step_(params[pointwise_param::kRowStep]),
        step_(params[pointwise_param::kHasColumns] * kVectorElements),
        spread_(spread) {}

  OPLIB_INLINE void start_row() {
    next_ = row_;
    // A row that is one scalar is spread into memory once, so that the inner loop needs no branch.
    if (step_ == 0) {
      aie::store_v(spread_, aie::broadcast<bfloat16, kLanes>(*row_));
      next_ = spread_;
    }
    row_ += row_step_;
  }

  OPLIB_INLINE Value next() {
    const bfloat16* from = next_;
    next_ += step_;
    if constexpr (std::is_same_v<Value, Wide>) {
      return load_wide(reinterpret_cast<const float*>(from));
    } else {
      return aie::load_v<kLanes>(from);
    }
  }

 private:
  const bfloat16* row_;
  const bfloat16* next_ = nullptr;
  unsigned row_step_;
  unsigned step_;
  bfloat16* spread_;
};

template <typename Result, typename Function, typename... Readers>
OPLIB_INLINE void pointwise_rows(bfloat16* out, unsigned rows, unsigned vectors, Function function,
                                 Readers... readers) {
  for (unsigned row = 0; row < rows; ++row) {
    (readers.start_row(), ...);
    for (unsigned vector = 0; vector < vectors; ++vector) {
      if constexpr (std::is_same_v<Result, Wide>) {
        store_wide(reinterpret_cast<float*>(out), widen(function(readers.next()...)));
      } else {
        aie::store_v(out, narrow(function(readers.next()...)));
      }
      out += PointwiseReader<Result>::kVectorElements;
    }
  }
}

template <typename Result, typename... Operands, typename Function>
OPLIB_INLINE void pointwise(const bfloat16* by_column, const bfloat16* by_row, bfloat16* out,
                            const uint32_t (&params)[kPointwiseParams], Function function) {
  static_assert(sizeof...(Operands) >= 1 && sizeof...(Operands) <= kPointwiseOperands);
  using namespace pointwise_param;
  set_modes();

  // A broadcast brings the records of all its cores, whose number is a power of two.
  const auto core = aie::tile::current().id();
  const unsigned last_place = params[kCoresPerChannel] - 1;
  const unsigned places[2] = {core.row & last_place, core.col & last_place};
  const bfloat16* const ports[2] = {by_column, by_row};
  alignas(64) bfloat16 spread[sizeof...(Operands)][kLanes];

  [&]<unsigned... Index>(std::integer_sequence<unsigned, Index...>) {
    pointwise_rows<Result>(
        out, params[kRows], params[kVectorsPerRow], function,
        PointwiseReader<Operands>(ports, places, params + kFirstOperand + Index * kPerOperand,
                                  spread[Index])...);
  }(std::make_integer_sequence<unsigned, sizeof...(Operands)>{});
}

/// For a stage that reads one tensor.
template <typename Result, typename Operand, typename Function>
OPLIB_INLINE void pointwise(const bfloat16* in, bfloat16* out, const uint32_t (&params)[kPointwiseParams],
                            Function function) {
  pointwise<Result, Operand>(in, in, out, params, function);
}

}  // namespace oplib
