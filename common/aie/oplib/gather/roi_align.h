#pragma once
#include "oplib/lane_numbers.h"
#include "oplib/max.h"
#include "oplib/mul.h"
#include "oplib/roi_bins.h"
#include "oplib/transposition.h"

// The kernel side of roi_align.py. A vector of a piece is two neighbouring pixels of each of 16 channels. A
// vector of sums is 16 channels of one bin, then of the next. The held buffer has the boxes, then their
// weights.
namespace oplib {

/// Where SweepCall::param has what. Pitches and lengths count pairs of pixels.
namespace roi_param {
enum : unsigned {
  kOwnBoxes,
  kAllBoxes,
  kSums,
  kPitch,
  kPieceStride,
  kPieceLength,
  kRatio,
  kLeastSize,
  kAxes
};
inline constexpr unsigned kEnd = kAxes + 2 * sizeof(detail::BinnedAxis) / sizeof(uint32);
}  // namespace roi_param

inline constexpr unsigned kRoiAlignParams = sweep_param::kEnd + roi_param::kEnd;

namespace detail {

inline constexpr int kBoxChannels = kLanes / 2;
inline constexpr int kBinRowVectors = kMostBins / 2;
inline constexpr int kBinRowSums = kMostBins * kBoxChannels;

/// How many rows the weights along y are made for at most.
inline constexpr int kWeighedRows = 256;

struct alignas(64) Box {
  /// For each of those rows, a bit for each bin that it falls into.
  uint8 bins_of_rows[kWeighedRows];
  BoxAxis y;
  BoxAxis x;
  bool has_image;
};
static_assert(sizeof(Box) == 448);

/// The pairs from `begin` up to `end` of one row of the image, of which the first is at `pixels`.
template <typename Pixel>
struct RowPart {
  const Pixel* pixels;
  int32 row;
  int32 begin;
  int32 end;
};

/// One box, with what belongs to it.
struct BoxWork {
  Box& box;
  const BinnedAxis& down;
  const BinnedAxis& across;
  PairWeights* weights;
  float* sums;
};

OPLIB_INLINE Narrow repeated_pair(const bfloat16 (&pair)[2]) {
  return aie::broadcast<uint32, kBoxChannels>(*reinterpret_cast<const uint32*>(pair)).cast_to<bfloat16>();
}

using BinRow = std::array<Terms, kBinRowVectors>;

/// Pools a row along x.
template <typename Pixel>
OPLIB_INLINE BinRow pooled_row(const Pixel* pixels, const BoxAxis& x, const PairWeights* weights) {
  auto sums =
      tabulated<kMostBins>([](unsigned /*bin*/) OPLIB_LAMBDA { return aie::zeros<accfloat, kLanes>(); });
  auto next = tabulated<kMostBins>([&](unsigned bin) OPLIB_LAMBDA { return pixels + x.first[bin] * kLanes; });
  pipelined_if_long<2>(x.length, [&](unsigned /*pair*/) OPLIB_LAMBDA {
    unrolled<kMostBins>([&](unsigned bin) OPLIB_LAMBDA {
      const auto values = terms(load(next[bin]));
      sums[bin] = aie::mac(sums[bin], repeated_pair(weights->low[bin]), high_term(values));
      sums[bin] = add_product(sums[bin], repeated_pair(weights->high[bin]), values);
      next[bin] += kLanes;
    });
    ++weights;
  });
  return tabulated<kBinRowVectors>([&](unsigned vector) OPLIB_LAMBDA {
    const auto [left, right] = unzipped(sums[2 * vector], sums[2 * vector + 1]);
    return terms(aie::add(left, right));
  });
}

/// Adds a row, pooled along x, to each of these bins along y.
template <typename Pixel>
OPLIB_INLINE void add_to_bins(const Pixel* pixels, int32 row, uint32 bins, const BoxWork& work) {
  const BinRow pooled = pooled_row(pixels, work.box.x, work.weights + work.down.room);
  const PairWeights* of_pair = work.weights + (row >> 1);
  do {
    const int bin = __builtin_ctz(bins);
    const PairWeights& both = of_pair[-work.box.y.first[bin]];
    const auto spread = [&](const bfloat16(&pair)[2]) OPLIB_LAMBDA {
      return broadcast_bits(reinterpret_cast<const uint16*>(pair)[row & 1]);
    };
    const Terms weight{spread(both.high[bin]), spread(both.low[bin])};
    float* sums = work.sums + bin * kBinRowSums;
    const auto added = tabulated<kBinRowVectors>([&](unsigned vector) OPLIB_LAMBDA {
      return add_product(load(sums + vector * kLanes), weight, pooled[vector]);
    });
    unrolled<kBinRowVectors>([&](unsigned vector)
                                 OPLIB_LAMBDA { store(sums + vector * kLanes, added[vector]); });
    bins &= bins - 1;
  } while (bins != 0);
}

OPLIB_APART void weigh_rows_from(int32 pair, Box& box, const BinnedAxis& down, PairWeights* weights) {
  const int32 left = (down.size + 1) / 2 - pair;
  constexpr unsigned kBytes = 64;
  unrolled<kWeighedRows / kBytes>([&](unsigned vector) OPLIB_LAMBDA {
    aie::store_v(box.bins_of_rows + vector * kBytes, aie::zeros<uint8, kBytes>());
  });
  weigh_pixels(box.y, down, pair, pair + (left < kWeighedRows / 2 ? left : kWeighedRows / 2), weights,
               box.bins_of_rows);
}

OPLIB_INLINE Mask lanes_of_second_bin() {
  return ~first_lanes(kBoxChannels);
}

}  // namespace detail

struct RoiAverage {
  OPLIB_INLINE static Wide first_sums(const detail::BoxWork& /*work*/, int /*vector*/) {
    return aie::zeros<accfloat, kLanes>();
  }

  /// The weights are mostly those of the whole image, and last for a round.
  template <typename Pixel>
  OPLIB_INLINE static void add_row(const detail::BoxWork& work, const detail::RowPart<Pixel>& part) {
    using namespace detail;
    BoxAxis& y = work.box.y;
    const int32 pair = part.row >> 1;
    if (pair < y.begin || pair >= y.end) weigh_rows_from(pair, work.box, work.down, work.weights);
    const int32 row = part.row - 2 * y.begin;
    const uint32 bins = work.box.bins_of_rows[row];
    if (bins == 0) return;
    BoxAxis& x = work.box.x;
    for (int32 begin = part.begin; begin < part.end; begin = x.end) {
      if (x.begin != begin || x.end != part.end)
        weigh_pixels(x, work.across, begin, part.end, work.weights + work.down.room, nullptr);
      add_to_bins(part.pixels + (begin - part.begin) * kLanes, row, bins, work);
    }
  }
};

/// As ONNX defines it: the largest of all taps, each times its weight.
struct RoiMaximum {
  /// A sample outside the image counts as 0.
  OPLIB_APART static Wide first_sums(const detail::BoxWork& work, int vector) {
    using namespace detail;
    const auto is_inside = [](const BinSamples& samples, int bin, int32 size) {
      return samples.count > 0 && is_sampled(samples.first_of(bin), size) &&
             is_sampled(samples.last_of(bin), size);
    };
    const auto least = [&](int bin) {
      constexpr uint16 kMinusInfinity = 0xFF80;
      const bool is_whole = work.box.has_image &&
                            is_inside(work.box.y.samples, vector / kBinRowVectors, work.down.size) &&
                            is_inside(work.box.x.samples, bin, work.across.size);
      return broadcast_bits(is_whole ? kMinusInfinity : 0);
    };
    const int bin = vector % kBinRowVectors * 2;
    return widen(aie::select(least(bin), least(bin + 1), lanes_of_second_bin()));
  }

  template <typename Pixel>
  OPLIB_APART static void add_tap(const Pixel* pair, bool is_right, uint32 weight, bool is_second_bin,
                                  float* __restrict sums) {
    using namespace detail;
    const auto [left, right] = unzipped(load(pair), load(pair));
    const Wide factor(aie::to_float(aie::broadcast<int32, kLanes>(static_cast<int32>(weight)), kWeightBits));
    const Wide largest = oplib::max(load(sums), oplib::mul(select(left, right, Mask(is_right)), factor));
    store(sums, select(load(sums), largest, is_second_bin ? lanes_of_second_bin() : ~lanes_of_second_bin()));
  }

  template <typename Pixel>
  OPLIB_APART static void add_row_to_bins(const detail::BoxWork& work, const detail::RowPart<Pixel>& part,
                                          uint32 row_weight, float* sums) {
    for (int bin = 0; bin < work.across.bins; ++bin) {
      detail::for_taps(work.box.x.samples, bin, work.across.size, 2 * part.begin, 2 * part.end, row_weight,
                       [&](int32 pixel, uint32 weight) OPLIB_LAMBDA {
                         add_tap(part.pixels + ((pixel >> 1) - part.begin) * kLanes, (pixel & 1) != 0, weight,
                                 (bin & 1) != 0, sums + (bin >> 1) * kLanes);
                       });
    }
  }

  template <typename Pixel>
  OPLIB_INLINE static void add_row(const detail::BoxWork& work, const detail::RowPart<Pixel>& part) {
    using namespace detail;
    for (int bin = 0; bin < work.down.bins; ++bin) {
      for_taps(work.box.y.samples, bin, work.down.size, part.row, part.row + 1, 1U << kWeightBits,
               [&](int32 /*row*/, uint32 weight)
                   OPLIB_LAMBDA { add_row_to_bins(work, part, weight, work.sums + bin * kBinRowSums); });
    }
  }
};

namespace detail {

/// The boxes of one core.
class CoreBoxes {
 public:
  OPLIB_INLINE explicit CoreBoxes(const SweepCall& call)
      : call_(call),
        axes_(reinterpret_cast<const BinnedAxis*>(call.params + sweep_param::kEnd + roi_param::kAxes)),
        room_(call.param(roi_param::kOwnBoxes)) {}

  [[nodiscard]] OPLIB_INLINE const BinnedAxis& down() const { return axes_[0]; }
  [[nodiscard]] OPLIB_INLINE const BinnedAxis& across() const { return axes_[1]; }

  /// For the boxes whose bits are set.
  template <typename Visit>
  OPLIB_INLINE void for_these(uint32 boxes, Visit visit) const {
    auto* const first = reinterpret_cast<Box*>(call_.held);
    auto* const weights = reinterpret_cast<PairWeights*>(first + room_);
    auto* const sums = reinterpret_cast<float*>(call_.output + call_.param(roi_param::kSums));
    const int weights_step = axes_[0].room + axes_[1].room;
    const int sums_step = axes_[0].bins * kBinRowSums;
    for (; boxes != 0; boxes &= boxes - 1) {
      const int box = __builtin_ctz(boxes);
      visit(BoxWork{first[box], axes_[0], axes_[1], weights + box * weights_step, sums + box * sums_step});
    }
  }

  template <typename Visit>
  OPLIB_INLINE void for_each(Visit visit) const {
    const int32 left = call_.param(roi_param::kAllBoxes) - core_number() * room_;
    for_these(left <= 0 ? 0 : (1U << (left < room_ ? left : room_)) - 1, visit);
  }

  /// The boxes that reach a row, which counts through all images.
  [[nodiscard]] OPLIB_INLINE static uint32 at_row(int32 row) {
    return (aie::le(aie::load_v<kMostBoxes>(first_rows_), row) &
            aie::gt(aie::load_v<kMostBoxes>(end_rows_), row))
        .to_uint32();
  }

  /// Overwrites the corners, by way of the output, which is still free.
  OPLIB_APART void read() const {
    using namespace roi_param;
    constexpr int kBoxValues = 5;
    const auto* arrived =
        reinterpret_cast<const uint32*>(call_.held) + place_in_column() * room_ * kBoxValues;
    auto* kept = reinterpret_cast<uint32*>(call_.output);
    for (int word = 0; word < room_ * kBoxValues; ++word) kept[word] = arrived[word];
    const auto* corners = reinterpret_cast<const float*>(kept);
    aie::store_v(end_rows_, aie::zeros<int32, kMostBoxes>());
    int number = 0;
    for_each([&](const BoxWork& work) OPLIB_LAMBDA {
      const auto begin = [&](BoxAxis& box, const float* start, const BinnedAxis& axis) OPLIB_LAMBDA {
        box.samples =
            bin_samples(start[0], start[2], axis, call_.param(kRatio), call_.param(kLeastSize) != 0);
        box.begin = box.end = 0;
      };
      begin(work.box.x, corners, work.across);
      begin(work.box.y, corners + 1, work.down);
      const auto image = static_cast<uint32>(place_of(corners[kBoxValues - 1]) >> kFractionBits);
      work.box.has_image = image < call_.params[sweep_param::kImages];
      const auto [low, high] = pixels_of_bins(work.box.y.samples, 0, work.down.bins - 1, work.down.size);
      first_rows_[number] = image * work.down.size + low;
      end_rows_[number++] = work.box.has_image ? image * work.down.size + high : 0;
      corners += kBoxValues;
    });
  }

 private:
  static constexpr unsigned kMostBoxes = 16;
  alignas(64) static inline int32 first_rows_[kMostBoxes];
  alignas(64) static inline int32 end_rows_[kMostBoxes];

  const SweepCall& call_;
  const BinnedAxis* axes_;
  int32 room_;
};

/// What pads a row of an odd length may be NaN, which a weight of 0 would not hide.
template <typename Pixel>
OPLIB_INLINE void clear_right_pixels(Pixel* pair) {
  const Mask is_right = aie::neq(aie::bit_and(1, counting_from(0).lanes), 0);
  auto* bits = reinterpret_cast<BitsOf<Pixel>*>(pair);
  aie::store_v(bits, aie::select(aie::load_v<kLanes>(bits), BitsOf<Pixel>{0}, is_right));
}

template <typename Mode, typename Pixel>
OPLIB_INLINE void pool_piece(const SweepCall& call, const CoreBoxes& boxes) {
  using namespace roi_param;
  // Where the next piece begins. It is counted up, since a core has no divider.
  static int32 row;
  static int32 column;
  const unsigned piece = call.indices[sweep_param::kPieces];
  if (piece == 0) row = column = 0;
  const auto rows_before = static_cast<int32>(call.indices[sweep_param::kImages]) * boxes.down().size;
  const int32 pitch = call.param(kPitch);
  auto* pixels = reinterpret_cast<Pixel*>(call.piece);
  int32 left = call.param(piece + 1 == call.params[sweep_param::kPieces] ? kPieceLength : kPieceStride);
  while (left > 0) {
    const int32 pairs = left < pitch - column ? left : pitch - column;
    const RowPart<Pixel> part{pixels, row, column, column + pairs};
    pixels += pairs * kLanes;
    left -= pairs;
    column += pairs;
    if (column == pitch) {
      if (boxes.across().size % 2 != 0) clear_right_pixels(pixels - kLanes);
      column = 0;
      ++row;
    }
    boxes.for_these(CoreBoxes::at_row(rows_before + part.row),
                    [&](const BoxWork& work) OPLIB_LAMBDA { Mode::add_row(work, part); });
  }
}

/// Turns a row of bins by channel into channels by bin. `out` lies before `sums`, and never reaches them.
template <typename Result, typename After>
OPLIB_APART void store_bin_rows(const float* __restrict sums, int rows, Result* __restrict out, After after) {
  pipelined_if_long(rows, [&](unsigned /*row*/) OPLIB_LAMBDA {
    const auto by_channel = interleaved<3>(tabulated<kBinRowVectors>(
        [&](unsigned vector) OPLIB_LAMBDA { return aie::load_v<kLanes>(sums + vector * kLanes); }));
    unrolled<kBinRowVectors>(
        [&](unsigned vector) OPLIB_LAMBDA { store(out + vector * kLanes, after(Wide(by_channel[vector]))); });
    sums += kBinRowSums;
    out += kBinRowSums;
  });
}

}  // namespace detail

template <typename Mode, typename Result, typename Corner, typename Pixel, typename In1, typename In2,
          typename Out, typename After>
OPLIB_INLINE void roi_align(In1& corners, In2& images, Out& out, const uint32_t (&params)[kRoiAlignParams],
                            Unchanged /*before*/, After after) {
  using namespace detail;
  static_assert(std::is_same_v<Corner, float>);
  for_piece(corners, images, out, params, [&](const SweepCall& call) OPLIB_LAMBDA {
    const CoreBoxes boxes(call);
    if (call.begins_round()) boxes.read();
    if (call.begins_output()) {
      boxes.for_each([&](const BoxWork& work) OPLIB_LAMBDA {
        pipelined(work.down.bins * kBinRowVectors, [&](unsigned vector) OPLIB_LAMBDA {
          store(work.sums + vector * kLanes, Mode::first_sums(work, vector));
        });
      });
    }
    pool_piece<Mode, Pixel>(call, boxes);
    if (!call.ends_output()) return;
    auto* results = reinterpret_cast<Result*>(call.output);
    boxes.for_each([&](const BoxWork& work) OPLIB_LAMBDA {
      store_bin_rows(work.sums, work.down.bins, results, after);
      results += work.down.bins * kBinRowSums;
    });
  });
}

}  // namespace oplib
