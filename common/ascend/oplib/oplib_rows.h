#pragma once
#include "oplib_rows_tiling.h"
#include "oplib_tile.h"

// The kernel side of oplib_rows_plan.h: a core's tiles, and their way through the queues.
namespace oplib {

/// The tiles of some lines and columns, in order.
class TileWalk {
 public:
  __aicore__ inline TileWalk(const RowsTiling& tiling, int64_t line, int64_t endLine, int64_t column,
                             int64_t endColumn)
      : tiling_(tiling), line_(line), endLine_(endLine), column_(column), endColumn_(endColumn) {}

  __aicore__ inline Tile First() const { return At(line_, column_); }
  __aicore__ inline Tile After(const Tile& tile) const {
    const bool endsLines = tile.column + tile.count == endColumn_;
    return endsLines ? At(tile.line + tile.lines, column_) : At(tile.line, tile.column + tile.count);
  }
  /// Whether there is one tile, which later passes then find in UB.
  __aicore__ inline bool IsOneTile() const { return !After(First()).Exists(); }

 private:
  __aicore__ inline Tile At(int64_t line, int64_t column) const {
    if (line >= endLine_) return {};
    // A tile's lines are evenly spaced only along the innermost axis.
    const int64_t inner = tiling_.extents[kLineAxes - 1];
    const int64_t lines = Least(tiling_.tileLines, Least(endLine_ - line, inner - line % inner));
    return {line, column, static_cast<int32_t>(lines),
            static_cast<int32_t>(Least(tiling_.tileColumns, endColumn_ - column))};
  }

  const RowsTiling& tiling_;
  int64_t line_;
  int64_t endLine_;
  int64_t column_;
  int64_t endColumn_;
};

__aicore__ inline int64_t FirstRow(const RowsTiling& tiling) {
  return AscendC::GetBlockIdx() / tiling.columnCores * tiling.formerRows;
}
__aicore__ inline int64_t EndRow(const RowsTiling& tiling) {
  return Least(FirstRow(tiling) + tiling.formerRows, tiling.rows);
}

/// This core's share of an elementwise operator.
__aicore__ inline TileWalk OwnTiles(const RowsTiling& tiling) {
  const int64_t column = AscendC::GetBlockIdx() % tiling.columnCores * tiling.formerLength;
  return {tiling, FirstRow(tiling), EndRow(tiling), column,
          Least(column + tiling.formerLength, tiling.columns)};
}

/// How many rows from `row` on one tile takes.
__aicore__ inline int32_t RowsAtOnce(const RowsTiling& tiling, int64_t row) {
  if (tiling.tileLines == 1) return 1;
  return TileWalk(tiling, row, EndRow(tiling), 0, 1).First().lines;
}

__aicore__ inline TileWalk TilesOfRow(const RowsTiling& tiling, int64_t row, int32_t rows = 1) {
  return {tiling, row * tiling.segments, (row + rows) * tiling.segments, 0, tiling.columns};
}

/// Where a result goes that has one value for each row.
__aicore__ inline Tile StartOfRow(const RowsTiling& tiling, int64_t row, int32_t rows = 1) {
  return {row * tiling.segments, 0, rows, 1};
}

/// A tensor in global memory, or a view of it that starts at the element `start`, and a queue of tiles of it.
template <typename T, AscendC::TPosition Position>
class Operand {
 public:
  __aicore__ inline Operand(AscendC::TPipe& pipe, GM_ADDR address, const RowsTiling& tiling,
                            const Strides& strides, uint8_t buffers, int64_t start = 0)
      : tiling_(tiling), strides_(strides), start_(start) {
    global_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    pipe.InitBuffer(queue_, buffers, tiling.tileLength * sizeof(T));
  }

 protected:
  /// A copy gives each of its rows at least a block of UB.
  static constexpr int32_t kPerBlock = kBlockBytes / sizeof(T);

  /// `repeats` tells whether an earlier tile has the same place, because the tensor is broadcast.
  __aicore__ inline int64_t Offset(const Tile& tile, bool& repeats) const {
    int64_t offset = start_ + tile.column * strides_.column;
    repeats = strides_.column == 0 && tile.column > 0;
    for (int64_t axis = kLineAxes - 1, line = tile.line; line > 0; line /= tiling_.extents[axis--]) {
      const int64_t index = line % tiling_.extents[axis];
      offset += index * strides_.line[axis];
      repeats = repeats || (index > 0 && strides_.line[axis] == 0);
    }
    return offset;
  }

  /// The elements of a line that global memory has side by side, and the blocks of UB up to the next line.
  __aicore__ inline uint32_t Run(const Tile& tile) const { return strides_.column == 0 ? 1 : tile.count; }
  __aicore__ inline uint32_t BlocksBetween(const Tile& tile) const {
    return (tile.Pitch() - Run(tile)) / kPerBlock;
  }
  __aicore__ inline int64_t LineStride() const { return strides_.line[kLineAxes - 1]; }
  __aicore__ inline static uint32_t Bytes(int64_t elements) {
    return static_cast<uint32_t>(elements * sizeof(T));
  }

  const RowsTiling& tiling_;
  const Strides& strides_;
  int64_t start_;
  AscendC::GlobalTensor<T> global_;
  AscendC::TQue<Position, 1> queue_;
};

template <typename Element, typename T = typename Stored<Element>::Type>
class Input : public Operand<T, AscendC::TPosition::VECIN> {
 public:
  using Operand<T, AscendC::TPosition::VECIN>::Operand;

  __aicore__ inline void CopyIn(const Tile& tile) {
    bool repeats = false;
    const int64_t offset = this->Offset(tile, repeats);
    const int64_t step = this->strides_.column;
    const AscendC::LocalTensor<T> local = this->queue_.template AllocTensor<T>();
    const AscendC::DataCopyPadExtParams<T> noPadding{false, 0, 0, T{}};
    const uint32_t run = this->Run(tile);
    if (LiesApart()) {
      const AscendC::GlobalTensor<T> lowest = this->global_[offset + Least(0, step) * (tile.count - 1)];
      const uint32_t gap = this->Bytes(Most(step, -step) - 1);
      AscendC::DataCopyPad(local, lowest, {static_cast<uint16_t>(tile.count), sizeof(T), gap, 0, 0},
                           noPadding);
    } else if (tile.lines > 1 && this->LineStride() >= run) {
      const uint32_t gap = this->Bytes(this->LineStride() - run);
      const auto lines = static_cast<uint16_t>(tile.lines);
      AscendC::DataCopyPad(local, this->global_[offset],
                           {lines, this->Bytes(run), gap, this->BlocksBetween(tile), 0}, noPadding);
    } else {
      for (int32_t line = 0; line < tile.lines; ++line) {
        const AscendC::GlobalTensor<T> from = this->global_[offset + line * this->LineStride()];
        AscendC::DataCopyPad(local[line * tile.Pitch()], from, {1, this->Bytes(run), 0, 0, 0}, noPadding);
      }
    }
    this->queue_.EnQue(local);
  }

  /// Takes the tile that CopyIn has queued, as floats.
  __aicore__ inline void Widen(const Floats& values, const Floats& work, const Tile& tile) {
    AscendC::LocalTensor<T> local = this->queue_.template DeQue<T>();
    if (LiesApart()) CloseUp(local, tile.count);
    FillLastVector(values, tile.Span());
    oplib::Widen(values, local, work, tile.Span());
    this->queue_.FreeTensor(local);
    if (this->strides_.column != 0 || tile.count == 1) return;
    for (int32_t start = 0; start < tile.Span(); start += tile.Pitch())
      AscendC::Duplicate(values[start], values.GetValue(start), tile.count);
  }

 private:
  __aicore__ inline bool LiesApart() const { return this->strides_.column > 1 || this->strides_.column < 0; }

  /// Puts side by side, and in order, the elements that came in a block each.
  __aicore__ inline void CloseUp(const AscendC::LocalTensor<T>& local, int32_t count) const {
    for (int32_t place = 1; place < count; ++place)
      local.SetValue(place, local.GetValue(place * this->kPerBlock));
    if (this->strides_.column > 0) return;
    for (int32_t low = 0, high = count - 1; low < high; ++low, --high) {
      const T lower = local.GetValue(low);
      local.SetValue(low, local.GetValue(high));
      local.SetValue(high, lower);
    }
  }
};

/// For a kernel that always widens into the same floats, and never changes them. What is still there from the
/// last tile, such as a norm's scale, is not loaded again, and a line that all lines share is loaded once.
template <typename Element>
class KeptInput : public Input<Element> {
 public:
  using Input<Element>::Input;

  __aicore__ inline void CopyIn(const Tile& tile) {
    bool repeats = false;
    const int64_t offset = this->Offset(tile, repeats);
    isThere_ = offset == keptOffset_ && tile.count == kept_.count && tile.lines <= kept_.lines;
    if (isThere_) return;
    keptOffset_ = offset;
    kept_ = tile;
    Input<Element>::CopyIn(Distinct(tile));
  }

  __aicore__ inline void Widen(const Floats& values, const Floats& work, const Tile& tile) {
    if (isThere_) return;
    const Tile distinct = Distinct(tile);
    if (distinct.lines < tile.lines) FillLastVector(values, tile.Span());
    Input<Element>::Widen(values, work, distinct);
    for (int32_t done = distinct.lines; done < tile.lines; done *= 2) {
      const auto lines = static_cast<int32_t>(Least(done, tile.lines - done));
      AscendC::Muls(values[done * tile.Pitch()], values, 1.0F, (lines - 1) * tile.Pitch() + tile.count);
    }
  }

 private:
  __aicore__ inline Tile Distinct(Tile tile) const {
    if (this->LineStride() == 0) tile.lines = 1;
    return tile;
  }

  Tile kept_;
  int64_t keptOffset_ = 0;
  bool isThere_ = false;
};

template <typename Element, typename T = typename Stored<Element>::Type>
class Output : public Operand<T, AscendC::TPosition::VECOUT> {
 public:
  using Operand<T, AscendC::TPosition::VECOUT>::Operand;

  /// Queues a tile for CopyOut.
  __aicore__ inline void Narrow(const Floats& values, const Floats& work, const Tile& tile) {
    const AscendC::LocalTensor<T> local = this->queue_.template AllocTensor<T>();
    oplib::Narrow(local, values, work, tile.Span());
    if (this->strides_.column > 1) {
      for (int32_t place = tile.count - 1; place > 0; --place)
        local.SetValue(place * this->kPerBlock, local.GetValue(place));
    }
    this->queue_.EnQue(local);
  }

  /// A result that is smaller than the others is written only by the first tile at each of its places.
  __aicore__ inline void CopyOut(const Tile& tile) {
    AscendC::LocalTensor<T> local = this->queue_.template DeQue<T>();
    bool repeats = false;
    const AscendC::GlobalTensor<T> to = this->global_[this->Offset(tile, repeats)];
    const uint32_t run = this->Run(tile);
    const auto lines = static_cast<uint16_t>(this->LineStride() == 0 ? 1 : tile.lines);
    AscendC::DataCopyExtParams rows{lines, this->Bytes(run), this->BlocksBetween(tile), 0, 0};
    if (lines > 1) rows.dstStride = this->Bytes(this->LineStride() - run);
    if (this->strides_.column > 1)
      rows = {static_cast<uint16_t>(tile.count), sizeof(T), 0, this->Bytes(this->strides_.column - 1), 0};
    if (!repeats) AscendC::DataCopyPad(to, local, rows);
    this->queue_.FreeTensor(local);
  }
};

}  // namespace oplib
