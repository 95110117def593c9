#pragma once
#include "oplib/sweep.h"
#include "oplib/terms.h"

// Where the samples of a box lie along one axis, and what each pixel there adds to each bin.
namespace oplib::detail {

inline constexpr int kMostBins = 8;

/// Pixels, with 32 fractional bits.
using Place = int64;
inline constexpr int kFractionBits = 32;
inline constexpr Place kOnePixel = Place{1} << kFractionBits;
/// A weight of 1 is 2 to this power.
inline constexpr int kWeightBits = 30;

/// Up to 2^28 pixels either way, which is also where NaN goes.
OPLIB_APART Place place_of(float pixels) {
  constexpr int kMantissa = 23;
  constexpr int kMostShift = 28 + kFractionBits - kMantissa;
  const auto bits = __builtin_bit_cast(uint32, pixels);
  const int shift = static_cast<int>(bits >> kMantissa & 0xFF) - 127 - kMantissa + kFractionBits;
  const Place mantissa = (bits & ((1U << kMantissa) - 1)) | 1U << kMantissa;
  const Place size = shift >= 0 ? mantissa << (shift < kMostShift ? shift : kMostShift)
                                : mantissa >> (shift > -32 ? -shift : 32);
  return bits >> 31 != 0 ? -size : size;
}

/// What the tiler says of one axis.
struct BinnedAxis {
  int32 size;
  int32 all_bins;
  int32 first_bin;
  int32 bins;
  /// How many pairs of pixels of a bin its weights have room for.
  int32 room;
};

/// Each bin has `count` samples, `step` apart, which is negative in a box whose corners are swapped.
struct BinSamples {
  Place first;
  Place step;
  int32 count;

  [[nodiscard]] OPLIB_INLINE Place first_of(int bin) const { return first + Place{bin * count} * step; }
  [[nodiscard]] OPLIB_INLINE Place last_of(int bin) const { return first_of(bin + 1) - step; }
};

OPLIB_APART BinSamples bin_samples(float start, float end, const BinnedAxis& axis, int32 ratio,
                                   bool is_widened) {
  // In float32, as in ONNX Runtime: its rounding decides how many samples there are.
  Place size = place_of(end - start);
  if (is_widened && size < kOnePixel) size = kOnePixel;
  const auto pixels = static_cast<int32>((size + kOnePixel - 1) >> kFractionBits);
  const int32 count = ratio > 0 ? ratio : pixels > 0 ? (pixels + axis.all_bins - 1) / axis.all_bins : 0;
  const Place step = count > 0 ? size / (Place{count} * axis.all_bins) : 0;
  return {place_of(start) + step / 2 + Place{axis.first_bin * count} * step, step, count};
}

/// A sample up to a pixel outside takes the edge's value, and one further out is 0. The margin is for a
/// sample right on that limit, whose place is rounded.
OPLIB_INLINE bool is_sampled(Place place, int32 size) {
  constexpr Place kMargin = kOnePixel >> 22;
  return place >= -kOnePixel - kMargin && place <= size * kOnePixel + kMargin;
}

/// The first of a sample's two pixels.
OPLIB_INLINE int32 pixel_at(Place place, int32 size) {
  const auto pixel = static_cast<int32>(place >> kFractionBits);
  return pixel < 0 ? 0 : pixel < size ? pixel : size - 1;
}

/// The first pixel that the bins from `first` to `last` take, and the one after their last.
OPLIB_APART std::pair<int32, int32> pixels_of_bins(const BinSamples& samples, int first, int last,
                                                   int32 size) {
  const int32 one = pixel_at(samples.first_of(first), size);
  const int32 other = pixel_at(samples.last_of(last), size);
  const int32 end = (one < other ? other : one) + 2;
  return {one < other ? one : other, end < size ? end : size};
}

/// Calls `visit(pixel, weight)` for each tap of a bin from pixel `begin` up to `end`. A sample's two weights
/// add up to `unit`.
template <typename Visit>
OPLIB_INLINE void for_taps(const BinSamples& samples, int bin, int32 size, int32 begin, int32 end,
                           uint32 unit, Visit visit) {
  constexpr int32 kFewSamples = 32;
  Place place = samples.first_of(bin);
  int32 left = samples.count;
  const Place lowest = (begin - 2) * kOnePixel;
  const bool skips = left > kFewSamples && samples.step > 0;
  if (skips && place < lowest) {
    const Place before = (lowest - place) / samples.step;
    if (before >= left) return;
    place += before * samples.step;
    left -= static_cast<int32>(before);
  }
  for (; left > 0 && !(skips && place >> kFractionBits > end); --left, place += samples.step) {
    if (!is_sampled(place, size)) continue;
    const int32 near = pixel_at(place, size);
    const int32 far = near + 1 < size ? near + 1 : near;
    const bool is_between = place > 0 && far > near;
    const auto share = is_between ? static_cast<uint32>(uint64{static_cast<uint32>(place)} * unit >> 32) : 0;
    if (near >= begin && near < end) visit(near, unit - share);
    if (far >= begin && far < end) visit(far, share);
  }
}

/// The weights of one pair of pixels in each bin, as two terms.
struct PairWeights {
  bfloat16 high[kMostBins][2];
  bfloat16 low[kMostBins][2];
};

/// A box along one axis. Its weights are those of the pairs from `begin` up to `end`, of which each bin has
/// `length`, from its `first` on, which counts from `begin`.
struct BoxAxis {
  BinSamples samples;
  int32 begin;
  int32 end;
  int32 length;
  int32 first[kMostBins];
};

/// Turns whole numbers into PairWeights, in place.
OPLIB_APART void split_weights(PairWeights* __restrict weights, int count) {
  constexpr unsigned kValues = 2 * kMostBins;
  pipelined_if_long(count, [&](unsigned pair) OPLIB_LAMBDA {
    const auto whole = aie::load_v<kValues>(reinterpret_cast<const int32*>(weights + pair));
    const Terms both = terms(Wide(aie::to_float(aie::concat(whole, whole), kWeightBits)));
    store(&weights[pair].high[0][0], Narrow(aie::interleave_zip(both.high, both.low, kValues).first));
  });
}

/// Makes the weights of the pairs from `begin` up to `end`. If a bin has more of those than there is room
/// for, it stops short of `end`. Unless `bins_of_pixels` is null, it sets a bit there for each pixel's bins.
OPLIB_APART void weigh_pixels(BoxAxis& box, const BinnedAxis& axis, int32 begin, int32 end,
                              PairWeights* __restrict weights, uint8* __restrict bins_of_pixels) {
  int32 length = 0;
  for (int bin = 0; bin < kMostBins; ++bin) {
    const int there = bin < axis.bins ? bin : axis.bins - 1;
    const auto [first_pixel, end_pixel] = pixels_of_bins(box.samples, there, there, axis.size);
    const int32 low = first_pixel >> 1;
    const int32 high = (end_pixel + 1) >> 1;
    box.first[bin] = low > begin ? low - begin : 0;
    const int32 pairs = (high < end ? high : end) - begin - box.first[bin];
    if (pairs > length) length = pairs;
  }
  if (length > axis.room) end = begin + (length = axis.room);
  box.begin = begin;
  box.end = end;
  box.length = length;

  auto* const sums = reinterpret_cast<uint32*>(weights);
  pipelined_repeating(length, [&](unsigned pair) OPLIB_LAMBDA {
    aie::store_v(sums + pair * 2 * kMostBins, aie::zeros<uint32, 2 * kMostBins>());
  });
  const uint32 unit = box.samples.count > 0 ? (1U << kWeightBits) / box.samples.count : 0;
  for (int bin = 0; bin < kMostBins; ++bin) {
    if (box.first[bin] > end - begin - length) box.first[bin] = end - begin - length;
    if (bin >= axis.bins) continue;
    const int32 first = begin + box.first[bin];
    for_taps(box.samples, bin, axis.size, 2 * begin, 2 * end, unit,
             [&](int32 pixel, uint32 weight) OPLIB_LAMBDA {
               sums[((pixel >> 1) - first) * 2 * kMostBins + 2 * bin + (pixel & 1)] += weight;
               if (bins_of_pixels != nullptr && weight != 0) bins_of_pixels[pixel - 2 * begin] |= 1 << bin;
             });
  }
  split_weights(weights, length);
}

}  // namespace oplib::detail
