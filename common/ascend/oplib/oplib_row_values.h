#pragma once
#include "oplib_reductions.h"
#include "oplib_tile.h"

// Values of which each row has one, such as its sum. Those of a tile's rows lie side by side in one vector,
// so the vector unit works on all of them at once.
namespace oplib {

constexpr int32_t kFloatsPerBlock = kBlockBytes / sizeof(float);

/// The repeat stride from one line of a tile to the next.
__aicore__ inline uint8_t PitchInBlocks(const Tile& tile) {
  return static_cast<uint8_t>(tile.Pitch() / kFloatsPerBlock);
}

/// Fills one block with each row's value, which a repeat with a block stride of 0 reads for all of its own.
__aicore__ inline void FillBlocks(const Floats& blocks, const Floats& rowValues, const Tile& tile) {
  AscendC::Brcb(blocks, rowValues, static_cast<uint8_t>((tile.lines + 7) / 8), {1, 8});
}

enum class RowStep { Add, Sub, Mul };

/// Each line of `values` plus, less or times its row's value.
template <RowStep Step>
__aicore__ inline void ByRow(const Floats& result, const Floats& values, const Floats& rowValues,
                             const Floats& work, const Tile& tile) {
  if (tile.lines == 1) {
    const float value = rowValues.GetValue(0);
    if constexpr (Step == RowStep::Mul) return AscendC::Muls(result, values, value, tile.Length());
    return AscendC::Adds(result, values, Step == RowStep::Sub ? -value : value, tile.Length());
  }
  FillBlocks(work, rowValues, tile);
  const AscendC::BinaryRepeatParams strides{1, 1, 0, PitchInBlocks(tile), PitchInBlocks(tile), 1};
  const auto lines = static_cast<uint8_t>(tile.lines);
  for (int32_t column = 0; column < tile.count; column += kVectorLength) {
    const auto mask = static_cast<uint64_t>(Least(kVectorLength, tile.count - column));
    if constexpr (Step == RowStep::Add)
      AscendC::Add(result[column], values[column], work, mask, lines, strides);
    if constexpr (Step == RowStep::Sub)
      AscendC::Sub(result[column], values[column], work, mask, lines, strides);
    if constexpr (Step == RowStep::Mul)
      AscendC::Mul(result[column], values[column], work, mask, lines, strides);
  }
}

/// Fills each line of a tile with its row's value.
__aicore__ inline void Spread(const Floats& values, const Floats& rowValues, const Floats& work,
                              const Tile& tile) {
  if (tile.lines == 1) return AscendC::Duplicate(values, rowValues.GetValue(0), tile.Length());
  FillLastVector(values, tile.Span());
  FillBlocks(work, rowValues, tile);
  for (int32_t column = 0; column < tile.Pitch(); column += kVectorLength) {
    const auto mask = static_cast<uint64_t>(Least(kVectorLength, tile.Pitch() - column));
    AscendC::Muls(values[column], work, 1.0F, mask, static_cast<uint8_t>(tile.lines),
                  {1, 0, PitchInBlocks(tile), 1});
  }
}

/// Each element's place along its row.
__aicore__ inline void CountPlaces(const Floats& places, const Tile& tile) {
  const auto first = static_cast<float>(static_cast<int32_t>(tile.column));
  FillLastVector(places, tile.Span());
  for (int32_t line = 0; line < tile.lines; ++line)
    AscendC::CreateVecIndex(places[line * tile.Pitch()], first, tile.count);
}

/// Keeps `count` vectors of row values. A reduction joins a tile's values, which it may spoil, to `totals`.
class RowReducer {
 public:
  __aicore__ inline RowReducer(AscendC::TPipe& pipe, const Floats& work, int32_t count) : line_(pipe, work) {
    pipe.InitBuffer(buffer_, (count + 1) * kVectorLength * sizeof(float));
    vectors_ = buffer_.Get<float>();
    partial_ = vectors_[count * kVectorLength];
  }

  __aicore__ inline Floats Start(int32_t number, float value) const {
    AscendC::Duplicate(vectors_[number * kVectorLength], value, kVectorLength);
    return vectors_[number * kVectorLength];
  }
  __aicore__ inline Floats Keep(int32_t number, const Floats& rowValues) const {
    AscendC::Muls(vectors_[number * kVectorLength], rowValues, 1.0F, kVectorLength);
    return vectors_[number * kVectorLength];
  }

  __aicore__ inline void Sum(const Floats& totals, const Floats& values, const Tile& tile) const {
    if (tile.lines == 1) return totals.SetValue(0, line_.Sum(totals.GetValue(0), values, tile.count));
    FoldLines<Kind::Sum>(values, tile);
    AscendC::WholeReduceSum(partial_, values, Folded(tile), tile.lines, 1, 1, PitchInBlocks(tile));
    AscendC::Add(totals, totals, partial_, tile.lines);
  }
  __aicore__ inline void Max(const Floats& totals, const Floats& values, const Tile& tile) const {
    if (tile.lines == 1) return totals.SetValue(0, line_.Max(totals.GetValue(0), values, tile.count));
    FoldLines<Kind::Max>(values, tile);
    AscendC::WholeReduceMax(partial_, values, Folded(tile), tile.lines, 1, 1, PitchInBlocks(tile),
                            AscendC::ReduceOrder::ORDER_ONLY_VALUE);
    AscendC::Max(totals, totals, partial_, tile.lines);
  }
  __aicore__ inline void Min(const Floats& totals, const Floats& values, const Tile& tile) const {
    if (tile.lines == 1) return totals.SetValue(0, line_.Min(totals.GetValue(0), values, tile.count));
    FoldLines<Kind::Min>(values, tile);
    AscendC::WholeReduceMin(partial_, values, Folded(tile), tile.lines, 1, 1, PitchInBlocks(tile),
                            AscendC::ReduceOrder::ORDER_ONLY_VALUE);
    AscendC::Min(totals, totals, partial_, tile.lines);
  }
  __aicore__ inline void Product(const Floats& totals, const Floats& values, const Tile& tile) const {
    for (int32_t line = 0; line < tile.lines; ++line)
      totals.SetValue(line, line_.Product(totals.GetValue(line), values[line * tile.Pitch()], tile.count));
  }
  __aicore__ inline void TimesExpOfSum(const Floats& totals, const Floats& values, const Tile& tile) const {
    for (int32_t line = 0; line < tile.lines; ++line) {
      const Floats logarithms = values[line * tile.Pitch()];
      totals.SetValue(line, line_.TimesExpOfSum(totals.GetValue(line), logarithms, tile.count));
    }
  }

 private:
  enum class Kind { Sum, Max, Min };

  __aicore__ inline static int32_t Folded(const Tile& tile) {
    return static_cast<int32_t>(Least(kVectorLength, tile.count));
  }

  /// Joins the later vectors of each line to its first, since a reduction's repeat costs several of theirs.
  template <Kind Fold>
  __aicore__ inline static void FoldLines(const Floats& values, const Tile& tile) {
    const uint8_t pitch = PitchInBlocks(tile);
    const AscendC::BinaryRepeatParams strides{1, 1, 1, pitch, pitch, pitch};
    const auto lines = static_cast<uint8_t>(tile.lines);
    for (int32_t column = kVectorLength; column < tile.count; column += kVectorLength) {
      const auto mask = static_cast<uint64_t>(Least(kVectorLength, tile.count - column));
      if constexpr (Fold == Kind::Sum) AscendC::Add(values, values, values[column], mask, lines, strides);
      if constexpr (Fold == Kind::Max) AscendC::Max(values, values, values[column], mask, lines, strides);
      if constexpr (Fold == Kind::Min) AscendC::Min(values, values, values[column], mask, lines, strides);
    }
  }

  Reducer line_;
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer_;
  Floats vectors_;
  Floats partial_;
};

}  // namespace oplib
