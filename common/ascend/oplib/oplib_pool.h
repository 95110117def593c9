#pragma once
#include "oplib_pool_tiling.h"
#include "oplib_tile.h"

// The kernel side of oplib_pool_plan.h. A tile's outputs lie along a line. For each line of the input that
// their windows meet, each tap is gathered for all of them at once.
namespace oplib {

enum class Fold { Max, Sum };

template <typename In, typename Out, Fold Kind>
class Pool {
 public:
  __aicore__ inline Pool(AscendC::TPipe& pipe, GM_ADDR input, GM_ADDR result, const PoolTiling& tiling)
      : tiling_(tiling), last_(tiling.axes[kPoolAxes - 1]) {
    input_.SetGlobalBuffer(reinterpret_cast<__gm__ In*>(input));
    result_.SetGlobalBuffer(reinterpret_cast<__gm__ Out*>(result));
    const auto length = static_cast<int32_t>(tiling.tileLength);
    pipe.InitBuffer(inQueue_, 2, length * sizeof(In));
    pipe.InitBuffer(outQueue_, 2, length * sizeof(Out));
    pipe.InitBuffer(buffer_, 3 * length * sizeof(float));
    line_ = buffer_.Get<float>();
    tap_ = line_[length];
    const AscendC::LocalTensor<int32_t> offsets = line_[2 * length].ReinterpretCast<int32_t>();
    const auto outputs = static_cast<int32_t>(Least(tiling.tileOutputs, last_.outputs));
    AscendC::CreateVecIndex(offsets, int32_t{0}, outputs);
    AscendC::Muls(offsets, offsets, static_cast<int32_t>(last_.stride * sizeof(float)), outputs);
    offsets_ = offsets.ReinterpretCast<uint32_t>();
  }

  __aicore__ inline int64_t FirstTile() const { return AscendC::GetBlockIdx() * tiling_.formerTiles; }
  __aicore__ inline int64_t EndTile() const {
    return Least(FirstTile() + tiling_.formerTiles, tiling_.tiles);
  }
  /// The lines of a window.
  __aicore__ inline int64_t Lines() const { return tiling_.axes[0].taps * tiling_.axes[1].taps; }

  /// Starts a tile. Returns its length in whole vectors.
  __aicore__ inline int32_t Start(int64_t tile, const Floats& folded) {
    outputLine_ = tile / tiling_.tilesPerLine;
    firstOutput_ = tile % tiling_.tilesPerLine * tiling_.tileOutputs;
    count_ = static_cast<int32_t>(Least(tiling_.tileOutputs, last_.outputs - firstOutput_));
    start_ = firstOutput_ * last_.stride - last_.pad;
    span_ = static_cast<int32_t>((count_ - 1) * last_.stride + (last_.taps - 1) * last_.dilation + 1);
    countedLines_ = 0;
    AscendC::Duplicate(folded, kNeutral, Padded(count_, kVectorLength));
    return Padded(count_, kVectorLength);
  }

  /// Loads what a line of the windows has of the input. Returns its length in whole vectors, which may be 0.
  __aicore__ inline int32_t Load(int64_t line, const Floats& values, const Floats& work) {
    const PoolAxis& planes = tiling_.axes[0];
    const PoolAxis& rows = tiling_.axes[1];
    const int64_t plane = Source(planes, outputLine_ / rows.outputs % planes.outputs, line / rows.taps);
    const int64_t row = Source(rows, outputLine_ % rows.outputs, line % rows.taps);
    if (Counts(planes, plane) && Counts(rows, row)) ++countedLines_;
    const int32_t count = Overlap(0, last_.length);
    if (plane < 0 || plane >= planes.length || row < 0 || row >= rows.length || count == 0) return 0;

    const int64_t image = outputLine_ / (rows.outputs * planes.outputs);
    const int64_t offset =
        ((image * planes.length + plane) * rows.length + row) * last_.length + Most(start_, 0);
    AscendC::LocalTensor<In> local = inQueue_.template AllocTensor<In>();
    const AscendC::DataCopyExtParams run{1, static_cast<uint32_t>(count * sizeof(In)), 0, 0, 0};
    AscendC::DataCopyPad(local, input_[offset], run, AscendC::DataCopyPadExtParams<In>{false, 0, 0, In{}});
    inQueue_.EnQue(local);
    local = inQueue_.template DeQue<In>();
    FillLastVector(values, count);
    Widen(values, local, work, count);
    inQueue_.FreeTensor(local);
    return Padded(count, kVectorLength);
  }

  /// What Load has brought, and the outputs, without their slack.
  __aicore__ inline Tile Loaded() const { return OneLine(Overlap(0, last_.length)); }
  __aicore__ inline Tile Outputs() const { return OneLine(count_); }

  /// Folds in each tap of the line that was loaded, or of a function of it.
  __aicore__ inline void Add(const Floats& values, const Floats& folded) const {
    AscendC::Muls(LineAmongPads(0), values, 1.0F, Overlap(0, last_.length));
    FoldTaps(0, folded);
  }

  /// Makes the sums averages.
  __aicore__ inline void DivideByCounts(const Floats& folded, const Floats& counts) const {
    const int32_t counted = Overlap(last_.firstCounted, last_.endCounted);
    const Floats line = LineAmongPads(last_.firstCounted);
    if (counted > 0)
      AscendC::Duplicate(line, static_cast<float>(static_cast<int32_t>(countedLines_)), counted);
    AscendC::Duplicate(counts, 0.0F, count_);
    FoldTaps(last_.firstCounted, counts);
    AscendC::Div(folded, folded, counts, count_);
  }

  __aicore__ inline void Store(const Floats& values, const Floats& work) {
    AscendC::LocalTensor<Out> local = outQueue_.template AllocTensor<Out>();
    Narrow(local, values, work, count_);
    outQueue_.EnQue(local);
    local = outQueue_.template DeQue<Out>();
    const AscendC::DataCopyExtParams run{1, static_cast<uint32_t>(count_ * sizeof(Out)), 0, 0, 0};
    AscendC::DataCopyPad(result_[outputLine_ * last_.outputs + firstOutput_], local, run);
    outQueue_.FreeTensor(local);
  }

 private:
  static constexpr float kNeutral = Kind == Fold::Max ? -__builtin_inff() : 0.0F;
  static constexpr int32_t kPerBlock = kBlockBytes / sizeof(float);

  __aicore__ inline static int64_t Source(const PoolAxis& axis, int64_t output, int64_t tap) {
    return output * axis.stride + tap * axis.dilation - axis.pad;
  }
  __aicore__ inline static bool Counts(const PoolAxis& axis, int64_t place) {
    return place >= axis.firstCounted && place < axis.endCounted;
  }

  /// How many of the places from `first` up to `end` the tile's windows span, and how many come before those.
  __aicore__ inline int32_t Overlap(int64_t first, int64_t end) const {
    return static_cast<int32_t>(Most(0, Least(start_ + span_, end) - Most(start_, first)));
  }
  __aicore__ inline int32_t Margin(int64_t first) const {
    return static_cast<int32_t>(Least(span_, Most(0, first - start_)));
  }

  /// Fills the line with pads, and returns where its values from place `first` on go, which is on a block.
  __aicore__ inline Floats LineAmongPads(int64_t first) const {
    AscendC::Duplicate(line_, kNeutral, span_ + kPerBlock);
    return line_[Padded(Margin(first), kPerBlock)];
  }

  __aicore__ inline void FoldTaps(int64_t first, const Floats& folded) const {
    const int32_t shift = Padded(Margin(first), kPerBlock) - Margin(first);
    for (int64_t tap = 0; tap < last_.taps; ++tap) {
      AscendC::Gather(tap_, line_, offsets_,
                      static_cast<uint32_t>((shift + tap * last_.dilation) * sizeof(float)), count_);
      if constexpr (Kind == Fold::Max) {
        AscendC::Max(folded, folded, tap_, count_);
      } else {
        AscendC::Add(folded, folded, tap_, count_);
      }
    }
  }

  const PoolTiling& tiling_;
  const PoolAxis& last_;
  AscendC::GlobalTensor<In> input_;
  AscendC::GlobalTensor<Out> result_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> inQueue_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> outQueue_;
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer_;
  Floats line_;
  Floats tap_;
  AscendC::LocalTensor<uint32_t> offsets_;

  int64_t outputLine_ = 0;
  int64_t firstOutput_ = 0;
  /// The place in a line of the input at which the tile's windows start, and how many they span.
  int64_t start_ = 0;
  int32_t span_ = 0;
  int32_t count_ = 0;
  int64_t countedLines_ = 0;
};

}  // namespace oplib
