#pragma once
#include "oplib_tile.h"

// Range reduction for sines. Each way splits x + shift * pi into whole half turns and an angle within pi / 2.
namespace oplib {

constexpr float kPi = 3.14159265F;
/// Up to here the half turns have 15 bits.
constexpr float kLargestModerateAngle = 100000.0F;

/// Negates the angle where the half turns are odd. It spoils those and `work`.
__aicore__ inline void NegateWhereOdd(const Floats& angle, const Floats& halfTurns, const Floats& work,
                                      int32_t length) {
  using namespace AscendC;
  Muls(halfTurns, halfTurns, 0.5F, length);
  Cast(work, halfTurns, RoundMode::CAST_FLOOR, length);
  Sub(work, halfTurns, work, length);
  Muls(work, work, -4.0F, length);
  Adds(work, work, 1.0F, length);
  Mul(angle, angle, work, length);
}

/// Cody and Waite's way.
__aicore__ inline void ReduceModerateAngle(const Floats& angle, const Floats& x, float shift,
                                           const Floats& halfTurns, const Floats& multiple,
                                           const Floats& work, int32_t length) {
  using namespace AscendC;
  // All but the last have 8 bits, so their multiples are exact.
  const float partsOfPi[] = {0x1.92p+1F, 0x1.fap-11F, 0x1.54p-19F, 0x1.1p-29F, 5.1266883e-12F};
  Muls(halfTurns, x, 1.0F / kPi, length);
  Adds(halfTurns, halfTurns, shift, length);
  Cast(halfTurns, halfTurns, RoundMode::CAST_RINT, length);
  Adds(multiple, halfTurns, -shift, length);
  Muls(angle, x, 1.0F, length);
  for (const float part : partsOfPi) {
    Muls(work, multiple, part, length);
    Sub(angle, angle, work, length);
  }
  NegateWhereOdd(angle, halfTurns, work, length);
}

/// Moves the whole part of `values` into `wholes`, and leaves at most 1/2.
__aicore__ inline void SplitOffWholes(const Floats& values, const Floats& wholes, int32_t length) {
  AscendC::Cast(wholes, values, AscendC::RoundMode::CAST_RINT, length);
  AscendC::Sub(values, values, wholes, length);
}

/// Payne and Hanek's way, in floats: x / (2 pi) as a sum of exact products of 12 bits by 12, largest first.
/// Whole turns leave each product before it is added, so the sum is exact for as long as it may still cancel.
__aicore__ inline void ReduceHugeAngle(const Floats& angle, const Floats& x, float shift,
                                       const Floats (&spare)[4], const Floats& work, int32_t length) {
  using namespace AscendC;
  // Of 2^13 / (2 pi), in base 4,096.
  const float digits[] = {1304, -830,  -1166, 1826, 169,  1278, 315, -1047,
                          -86,  -1425, -505,  -591, 1197, -866, 541, -2015};
  const Floats& high = spare[0];
  const Floats& low = spare[1];
  const Floats& term = spare[2];
  const Floats& halfTurns = spare[3];
  // Veltkamp's split, of x / 2^13 so that it cannot overflow.
  Muls(low, x, 0x1p-13F, length);
  Muls(high, low, 4097.0F, length);
  Sub(work, high, low, length);
  Sub(high, high, work, length);
  Sub(low, low, high, length);

  Duplicate(angle, shift, length);
  Duplicate(halfTurns, 0.0F, length);
  for (const float digit : digits) {
    for (int32_t part = 0; part < 2; ++part) {
      Muls(term, spare[part], digit, length);
      Muls(spare[part], spare[part], 0x1p-12F, length);
      SplitOffWholes(term, work, length);
      Muls(term, term, 2.0F, length);
      Add(angle, angle, term, length);
      SplitOffWholes(angle, work, length);
      Add(halfTurns, halfTurns, work, length);
    }
  }
  Muls(angle, angle, kPi, length);
  NegateWhereOdd(angle, halfTurns, work, length);
}

/// An angle within about pi / 2 whose sine is that of x + shift * pi, for any finite x and a shift of 0 or
/// 1/2. Only a tile with a huge x takes the long way, which leaves its other elements as they would be.
__aicore__ inline void ReduceAngle(const Floats& angle, const Floats& x, float shift,
                                   const Floats (&spare)[4], const Floats& work,
                                   const AscendC::LocalTensor<uint8_t>& bits, const Tile& tile) {
  using namespace AscendC;
  const int32_t length = tile.Length();
  Abs(angle, x, length);
  // A NaN may hide a huge value.
  const bool isModerate = Largest(angle, spare[0], work, tile) <= kLargestModerateAngle;
  if (isModerate) return ReduceModerateAngle(angle, x, shift, spare[0], spare[1], work, length);

  ReduceHugeAngle(angle, x, shift, spare, work, length);
  ReduceModerateAngle(spare[2], x, shift, spare[0], spare[1], work, length);
  Abs(work, x, length);
  CompareScalar(bits, work, kLargestModerateAngle, CMPMODE::GT, length);
  Select(angle, bits, angle, spare[2], SELMODE::VSEL_TENSOR_TENSOR_MODE, length);
}

}  // namespace oplib
