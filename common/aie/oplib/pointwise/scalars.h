#pragma once
#include "oplib/pointwise.h"

// Scalars such as scales and zero points, which before.onnxtxt packs into a pointwise step's last operand.
// The kernel gives a function of them, which returns the function of its other operands.
namespace oplib {

/// Terms that are exact in bfloat16.
class Scalars {
 public:
  /// `operand` is their place among the step's operands.
  OPLIB_INLINE Scalars(const void* by_column, const void* by_row, const uint32_t* params, unsigned operand)
      : terms_(static_cast<const uint16*>(detail::first_row(
            by_column, by_row, params,
            params + pointwise_param::kFirstOperand + operand * pointwise_param::kPerOperand,
            sizeof(uint16)))) {}

  /// In every lane.
  OPLIB_INLINE Narrow operator[](unsigned term) const { return broadcast_bits(terms_[term]); }

 private:
  const uint16* terms_;
};

template <typename Result, typename... Operands, typename WithScalars>
OPLIB_INLINE void pointwise_with_scalars(const void* by_column, const void* by_row, void* out,
                                         const uint32_t (&params)[kPointwiseParams],
                                         WithScalars with_scalars) {
  set_modes();
  pointwise<Result, Operands...>(by_column, by_row, out, params,
                                 with_scalars(Scalars(by_column, by_row, params, sizeof...(Operands))));
}

}  // namespace oplib
