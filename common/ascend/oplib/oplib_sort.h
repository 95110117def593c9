#pragma once
#include "oplib_rows.h"

// Keeps the largest values of a row as its tiles come by, with their places. Of equal values the first wins.
namespace oplib {

class Ranking {
 public:
  /// It takes up to `capacity` values at a time, a multiple of 64 and at most 8,128.
  __aicore__ inline Ranking(AscendC::TPipe& pipe, int32_t capacity, int32_t k)
      : capacity_(capacity), kept_(Padded(k, kVectorLength)) {
    pipe.InitBuffer(buffer_, capacity * (2 + 2 * kRecordFloats) * sizeof(float));
    values_ = buffer_.Get<float>();
    places_ = values_[capacity].ReinterpretCast<int32_t>();
    records_[0] = values_[2 * capacity];
    records_[1] = values_[(2 + kRecordFloats) * capacity];
  }

  __aicore__ inline void Clear() { count_ = 0; }

  /// Adds `sign` times a tile's values. Only a row's last tile may be no multiple of 64 long.
  __aicore__ inline void Add(const Floats& values, float sign, const Tile& tile) {
    for (int32_t done = 0; done < tile.count;) {
      if (count_ == capacity_) Sort();
      const auto part = static_cast<int32_t>(Least(tile.count - done, capacity_ - count_));
      const int32_t padded = Padded(part, kVectorLength);
      AscendC::Duplicate(values_[count_ + padded - kVectorLength], -__builtin_inff(), kVectorLength);
      AscendC::Muls(values_[count_], values[done], sign, part);
      AscendC::CreateVecIndex(places_[count_], static_cast<int32_t>(tile.column + done), padded);
      count_ += padded;
      done += part;
    }
  }

  /// Puts the values in descending order, and forgets those that cannot be among the first k.
  __aicore__ inline void Sort() {
    constexpr int32_t kFirstRun = 32;
    const AscendC::LocalTensor<uint32_t> places = places_.ReinterpretCast<uint32_t>();
    AscendC::Sort32(records_[0], values_, places, count_ / kFirstRun);
    int32_t side = 0;
    for (int32_t run = kFirstRun; run < count_; run *= kMergedRuns, side = 1 - side) {
      for (int32_t start = 0; start < count_; start += kMergedRuns * run)
        Merge(records_[1 - side][start * kRecordFloats], records_[side][start * kRecordFloats], run,
              count_ - start);
    }
    count_ = static_cast<int32_t>(Least(count_, kept_));
    AscendC::Extract(values_, places, records_[side], count_ / kFirstRun);
  }

  /// After Sort: a tile of the result.
  __aicore__ inline void TakeValues(const Floats& to, float sign, const Tile& tile) const {
    AscendC::Muls(to, values_[tile.column], sign, tile.count);
  }
  __aicore__ inline void TakePlaces(const Floats& to, const Tile& tile) const {
    AscendC::Cast(to, places_[tile.column], AscendC::RoundMode::CAST_NONE, tile.count);
  }

 private:
  /// A record is a value and its place.
  static constexpr int32_t kRecordFloats = 2;
  static constexpr int32_t kMergedRuns = 4;

  /// Merges up to four runs of the `left` records that `from` starts with.
  __aicore__ inline static void Merge(const Floats& to, const Floats& from, int32_t run, int32_t left) {
    const auto runs = static_cast<int32_t>(Least(kMergedRuns, (left + run - 1) / run));
    if (runs == 1) return AscendC::DataCopy(to, from, left * kRecordFloats);
    uint16_t lengths[kMergedRuns] = {};
    Floats lists[kMergedRuns] = {from, from, from, from};
    for (int32_t each = 0; each < runs; ++each) {
      lengths[each] = static_cast<uint16_t>(Least(run, left - each * run));
      lists[each] = from[each * run * kRecordFloats];
    }
    const AscendC::MrgSortSrcList<float> sources(lists[0], lists[1], lists[2], lists[3]);
    AscendC::MrgSort(to, sources,
                     AscendC::MrgSort4Info(lengths, false, static_cast<uint16_t>((1 << runs) - 1), 1));
  }

  int32_t capacity_;
  int32_t kept_;
  int32_t count_ = 0;
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer_;
  Floats values_;
  AscendC::LocalTensor<int32_t> places_;
  Floats records_[2];
};

}  // namespace oplib
