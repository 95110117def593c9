#pragma once
#include "oplib_tile.h"

// The exact remainder of floats, by long division.
namespace oplib {

constexpr float kDivisionBase = 256.0F;
/// The largest float over the smallest has 277 bits.
constexpr int32_t kMostDivisionDigits = 35;

/// Leaves in `rest` its remainder by `divisor`, which goes into it at most kDivisionBase times.
__aicore__ inline void DivideOutDigit(const Floats& rest, const Floats& divisor, const Floats& digit,
                                      const Floats& part, const Floats& work,
                                      const AscendC::LocalTensor<uint8_t>& bits, int32_t length) {
  using namespace AscendC;
  Div(digit, rest, divisor, length);
  Cast(digit, digit, RoundMode::CAST_FLOOR, length);
  // The divisor's upper 8 bits and its lower 16 both have exact multiples. Rounding up could overflow.
  Cast(work.ReinterpretCast<bfloat16_t>(), divisor, RoundMode::CAST_TRUNC, length);
  Cast(part, work.ReinterpretCast<bfloat16_t>(), RoundMode::CAST_NONE, length);
  Mul(work, digit, part, length);
  Sub(rest, rest, work, length);
  Sub(part, divisor, part, length);
  Mul(work, digit, part, length);
  Sub(rest, rest, work, length);
  // The quotient was rounded, so the digit may be off by one.
  Add(part, rest, divisor, length);
  CompareScalar(bits, rest, 0.0F, CMPMODE::LT, length);
  Select(rest, bits, part, rest, SELMODE::VSEL_TENSOR_TENSOR_MODE, length);
  Sub(part, rest, divisor, length);
  Compare(bits, rest, divisor, CMPMODE::GE, length);
  Select(rest, bits, part, rest, SELMODE::VSEL_TENSOR_TENSOR_MODE, length);
}

/// For operands that are not negative; NaN if one is not finite. It takes a step for each digit of the tile's
/// largest quotient.
__aicore__ inline void Remainder(const Floats& rest, const Floats& dividend, const Floats& divisor,
                                 const Floats (&spare)[3], const Floats& work,
                                 const AscendC::LocalTensor<uint8_t>& bits, const Tile& tile) {
  using namespace AscendC;
  const int32_t length = tile.Length();
  const Floats& scaled = spare[0];
  const Floats& factor = spare[1];
  // A divisor of 0 becomes NaN, which asks for no steps.
  CompareScalar(bits, divisor, 0.0F, CMPMODE::NE, length);
  Select(scaled, bits, divisor, __builtin_nanf(""), SELMODE::VSEL_TENSOR_SCALAR_MODE, length);
  int32_t digits = 1;
  for (; digits < kMostDivisionDigits; ++digits) {
    Div(factor, dividend, scaled, length);
    CompareScalar(bits, factor, kDivisionBase, CMPMODE::GT, length);
    Duplicate(factor, kDivisionBase, length);
    Select(factor, bits, factor, 1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, length);
    Mul(scaled, scaled, factor, length);
    if (Largest(factor, spare[2], work, tile) == 1.0F) break;
  }

  Muls(rest, dividend, 1.0F, length);
  DivideOutDigit(rest, scaled, spare[1], spare[2], work, bits, length);
  while (--digits > 0) {
    Muls(scaled, scaled, 1.0F / kDivisionBase, length);
    Max(scaled, scaled, divisor, length);
    DivideOutDigit(rest, scaled, spare[1], spare[2], work, bits, length);
  }
}

}  // namespace oplib
