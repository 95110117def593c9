#pragma once
#include "oplib/lane_numbers.h"
#include "oplib/max.h"
#include "oplib/mul.h"
#include "oplib/roi_bins.h"
#include "oplib/transposition.h"

// The kernel side of roi_align.py. A vector of a piece is two neighbouring pixels of each of 16 channels. A
// vector of sums is 16 channels of one bin, then of the next. The held buffer has the boxes, then their weights.
namespace oplib {

/// Where SweepCall::param has what. Pitches and lengths count pairs of pixels.
namespace roi_param {
enum : unsigned { kOwnBoxes, kAllBoxes, kSums, kPitch, kPieceStride, kPieceLength, kRatio, kLeastSize, kAxes };
inline constexpr unsigned kEnd = kAxes + 2 * sizeof(detail::BinnedAxis) / sizeof(uint32);
}  // namespace roi_param

inline constexpr unsigned kRoiAlignParams = sweep_param::kEnd + roi_param::kEnd;

namespace detail {

inline constexpr int kBoxChannels = kLanes / 2;
inline constexpr int kBinRowVectors = kMostBins / 2;
inline constexpr int kBinRowSums = kMostBins * kBoxChannels;

struct alignas(64) Box {
  BoxAxis y;
  BoxAxis x;
  int32 image;
};
static_assert(sizeof(Box) <= 192);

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
  auto sums = tabulated<kMostBins>([](unsigned /*bin*/) OPLIB_LAMBDA { return aie::zeros<accfloat, kLanes>(); });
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

/// Adds a row, pooled along x, to each bin along y that it falls into.
template <typename Pixel>
OPLIB_APART void add_to_bins(const Pixel* __restrict pixels, int32 row, const BoxWork& work,
                             float* __restrict sums) {
  const BinRow pooled = pooled_row(pixels, work.box.x, work.weights + work.down.room);
  const BoxAxis& y = work.box.y;
  const int32 pair = (row >> 1) - y.begin;
  const auto length = static_cast<uint32>(y.length);
  for (int bin = 0; bin < work.down.bins; ++bin, sums += kBinRowSums) {
    const auto place = static_cast<uint32>(pair - y.first[bin]);
    if (place >= length) continue;
    const auto bits = [&](const bfloat16(&both)[2]) { return reinterpret_cast<const uint16*>(both)[row & 1]; };
    const uint16 high = bits(work.weights[place].high[bin]);
    if (high == 0) continue;
    const Terms weight{broadcast_bits(high), broadcast_bits(bits(work.weights[place].low[bin]))};
    unrolled<kBinRowVectors>([&](unsigned vector) OPLIB_LAMBDA {
      store(sums + vector * kLanes, add_product(load(sums + vector * kLanes), weight, pooled[vector]));
    });
  }
}

OPLIB_INLINE Mask lanes_of_second_bin() {
  return ~first_lanes(kBoxChannels);
}

}  // namespace detail

struct RoiAverage {
  OPLIB_INLINE static Wide first_sums(const detail::BoxWork& /*work*/, int /*vector*/, bool /*has_image*/) {
    return aie::zeros<accfloat, kLanes>();
  }

  /// The weights are mostly those of the whole image, and last for a round.
  template <typename Pixel>
  OPLIB_INLINE static void add_row(const detail::BoxWork& work, const detail::RowPart<Pixel>& part) {
    using namespace detail;
    BoxAxis& y = work.box.y;
    const int32 pair = part.row >> 1;
    if (pair < y.begin || pair >= y.end) weigh_pixels(y, work.down, pair, (work.down.size + 1) / 2, work.weights);
    if (pair < y.lowest || pair >= y.highest) return;
    BoxAxis& x = work.box.x;
    for (int32 begin = part.begin; begin < part.end; begin = x.end) {
      if (x.begin != begin || x.end != part.end)
        weigh_pixels(x, work.across, begin, part.end, work.weights + work.down.room);
      add_to_bins(part.pixels + (begin - part.begin) * kLanes, part.row, work, work.sums);
    }
  }
};

/// As ONNX defines it: the largest of all taps, each times its weight.
struct RoiMaximum {
  /// A sample outside the image counts as 0.
  OPLIB_APART static Wide first_sums(const detail::BoxWork& work, int vector, bool has_image) {
    using namespace detail;
    const auto is_inside = [](const BinSamples& samples, int bin, int32 size) {
      return samples.count > 0 && is_sampled(samples.first_of(bin), size) &&
             is_sampled(samples.last_of(bin), size);
    };
    const auto least = [&](int bin) {
      constexpr uint16 kMinusInfinity = 0xFF80;
      const bool is_whole = has_image && is_inside(work.box.y.samples, vector / kBinRowVectors, work.down.size) &&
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
        room_(call.param(roi_param::kOwnBoxes)) {
    const int32 left = call.param(roi_param::kAllBoxes) - core_number() * room_;
    count_ = left < room_ ? left : room_;
  }

  [[nodiscard]] OPLIB_INLINE const BinnedAxis& across() const { return axes_[1]; }

  template <typename Visit>
  OPLIB_INLINE void for_each(Visit visit) const {
    auto* box = reinterpret_cast<Box*>(call_.held);
    auto* weights = reinterpret_cast<PairWeights*>(box + room_);
    auto* sums = reinterpret_cast<float*>(call_.output + call_.param(roi_param::kSums));
    const std::size_t weights_step = axes_[0].room + axes_[1].room;
    const std::size_t sums_step = axes_[0].bins * kBinRowSums;
    for (const Box* end = box + count_; box < end; ++box, weights += weights_step, sums += sums_step)
      visit(BoxWork{*box, axes_[0], axes_[1], weights, sums});
  }

  /// Overwrites the corners, by way of the output, which is still free.
  OPLIB_APART void read() const {
    using namespace roi_param;
    constexpr int kBoxValues = 5;
    const auto* arrived = reinterpret_cast<const uint32*>(call_.held) + place_in_column() * room_ * kBoxValues;
    auto* kept = reinterpret_cast<uint32*>(call_.output);
    for (int word = 0; word < room_ * kBoxValues; ++word) kept[word] = arrived[word];
    const auto* corners = reinterpret_cast<const float*>(kept);
    for_each([&](const BoxWork& work) OPLIB_LAMBDA {
      const auto begin = [&](BoxAxis& box, const float* start, const BinnedAxis& axis) OPLIB_LAMBDA {
        box.samples = bin_samples(start[0], start[2], axis, call_.param(kRatio), call_.param(kLeastSize) != 0);
        box.begin = box.end = 0;
      };
      begin(work.box.x, corners, work.across);
      begin(work.box.y, corners + 1, work.down);
      work.box.image = static_cast<int32>(place_of(corners[kBoxValues - 1]) >> kFractionBits);
      corners += kBoxValues;
    });
  }

 private:
  const SweepCall& call_;
  const BinnedAxis* axes_;
  int32 room_;
  int32 count_;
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
  const auto image = static_cast<int32>(call.indices[sweep_param::kImages]);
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
    boxes.for_each([&](const BoxWork& work) OPLIB_LAMBDA {
      if (work.box.image == image) Mode::add_row(work, part);
    });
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
        const bool has_image = static_cast<uint32>(work.box.image) < params[sweep_param::kImages];
        pipelined(work.down.bins * kBinRowVectors, [&](unsigned vector) OPLIB_LAMBDA {
          store(work.sums + vector * kLanes, Mode::first_sums(work, vector, has_image));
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
