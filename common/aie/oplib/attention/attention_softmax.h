#pragma once
#include "oplib/attention_blocks.h"
#include "oplib/exp.h"

// A softmax over keys that come a few at a time. Each row has a peak, and a key's weight is e^(score - peak).
// The peak only has to keep weights in range, so it stays until a score is far above it. Most steps then need
// neither a maximum across lanes nor a rescaling of the sums.
namespace oplib::detail {

/// How far a score may be above its row's peak.
inline constexpr float kPeakSlack = 16.0F;
/// The first peak. It is finite, so that a score of minus infinity has the weight 0.
inline constexpr float kLowestPeak = -0x1.fffffep127F;

using Floats = aie::vector<float, kLanes>;

/// e^x in two terms, for x below 64. It is exactly 0 from -64 down.
OPLIB_INLINE Terms weight_of(const Wide& x) {
  constexpr int16 kFar = nearest_bfloat(64.0F);
  const Narrow rough = narrow(x);
  const Bits upper = upper_half(rough);
  const Mask vanishes = aie::ge(upper, int16{kSignBit | kFar}) & aie::le(upper, int16{kSignBit | kInfinity});
  const Octaves octaves = in_octaves(x, rough);
  const Wide doubled = doubled_exp(octaves.rest);
  // A product with 1 takes its term as it is, where a difference would first widen it.
  const Narrow high = narrow(doubled);
  const Terms mantissa{high, narrow(aie::msc(doubled, high, exact(1.0F)))};
  const Narrow scale =
      from_bits(aie::upshift(aie::add(octaves.exponent, int16{kExponentBias - 1}), kExponentShift));
  return {select(narrow(aie::mul(mantissa.high, scale)), exact(0.0F), vanishes),
          select(narrow(aie::mul(mantissa.low, scale)), exact(0.0F), vanishes)};
}

/// Replaces `rows` x `blocks` blocks of scores by their weights, which take the same room. Each row has a
/// block of `peaks`.
OPLIB_APART void weigh(float* __restrict scores, unsigned rows, unsigned blocks,
                       const float* __restrict peaks) {
  // The loop is too long to have twice, so the trips that only make up its minimum work on this.
  alignas(64) float idle[kBlockValues];
  aie::store_v(idle, aie::zeros<float, kBlockValues>());
  const unsigned count = rows * blocks;
  unsigned left = blocks;
  pipelined(count < kMinTrips ? kMinTrips : count, [&](unsigned trip) OPLIB_LAMBDA {
    const Terms upper = weight_of(aie::sub(load(scores), load(peaks)));
    const Terms lower = weight_of(aie::sub(load(scores + kLanes), load(peaks + kLanes)));
    reinterpret_cast<StoredFactor<float>*>(scores)->set(
        BlockTerms{aie::concat(upper.high, lower.high), aie::concat(upper.low, lower.low)});
    const bool has_next = trip + 1 < count;
    scores = has_next ? scores + kBlockValues : idle;
    peaks += --left == 0 && has_next ? kBlockValues : 0;
    left = left == 0 ? blocks : left;
  });
}

/// How far scores are above the peaks at this address.
OPLIB_INLINE Narrow lead_of(const Wide& scores, const float* peaks) {
  return narrow(aie::sub(scores, load(peaks)));
}

OPLIB_INLINE bool outgrows(const Narrow& upper_lead, const Narrow& lower_lead) {
  return !(aie::gt(upper_lead, exact(kPeakSlack)) | aie::gt(lower_lead, exact(kPeakSlack))).empty();
}

/// If these blocks of scores outgrow the peaks, makes the largest of each row its peak, and scales the row's
/// `sums` to match.
OPLIB_APART void raise_peaks(const float* scores, unsigned blocks, float* peaks, float* sums,
                             unsigned sum_blocks) {
  Floats upper = aie::load_v<kLanes>(peaks);
  Floats lower = aie::load_v<kLanes>(peaks + kLanes);
  for (; blocks > 0; --blocks, scores += kBlockValues) {
    upper = aie::max(upper, aie::load_v<kLanes>(scores));
    lower = aie::max(lower, aie::load_v<kLanes>(scores + kLanes));
  }
  if (!outgrows(lead_of(Wide(upper), peaks), lead_of(Wide(lower), peaks + kLanes))) return;
#pragma GCC unroll 3
  for (unsigned chunk = 1; chunk < kBlockSide; chunk *= 2) {
    const auto pairs = aie::interleave_unzip(upper, lower, chunk);
    const Floats larger = aie::max(pairs.first, pairs.second);
    const auto both = aie::interleave_zip(larger, larger, chunk);
    upper = both.first;
    lower = both.second;
  }
  alignas(64) float tops[kBlockValues];
  aie::store_v(tops, aie::concat(upper, lower));
  // The old peaks become their weights under the new ones.
  weigh(peaks, 1, 1, tops);
  const BlockTerms factors = reinterpret_cast<const StoredFactor<float>*>(peaks)->get();
  const Terms upper_factors{factors.high.extract<kLanes>(0), factors.low.extract<kLanes>(0)};
  const Terms lower_factors{factors.high.extract<kLanes>(1), factors.low.extract<kLanes>(1)};
  aie::store_v(peaks, load_block(tops));
  for (unsigned block = 0; block < sum_blocks; ++block, sums += kBlockValues) {
    const Wide lower_sums = load(sums + kLanes);
    store(sums, product(terms(load(sums)), upper_factors));
    store(sums + kLanes, product(terms(lower_sums), lower_factors));
  }
}

/// Adds the sums that eight queries have over other keys: the lines of `partial` from `first` on, which end
/// in the peak that they are relative to. `spare` is room for a block.
OPLIB_APART void add_partial(float* __restrict sums, unsigned sum_blocks, float* peaks, Lines<float> partial,
                             unsigned first, float* spare) {
#pragma GCC unroll 1
  for (unsigned half = 0; half < 2; ++half)
    store(spare + half * kLanes,
          partial.four_from(first + half * kHalfBlockRows).half_block(sum_blocks * kBlockSide));
  raise_peaks(spare, 1, peaks, sums, sum_blocks);
  weigh(spare, 1, 1, peaks);
  const bfloat16* const weights = reinterpret_cast<const StoredFactor<float>*>(spare)->values;
#pragma GCC unroll 1
  for (unsigned half = 0; half < 2; ++half) {
    const FourLines<float> lines = partial.four_from(first + half * kHalfBlockRows);
    const Terms weight{load(weights + half * kLanes), load(weights + kBlockValues + half * kLanes)};
    for (unsigned block = 0; block < sum_blocks; ++block) {
      float* const place = sums + block * kBlockValues + half * kLanes;
      store(place, add_product(load(place), terms(lines.half_block(block * kBlockSide)), weight));
    }
  }
}

}  // namespace oplib::detail
