#pragma once
#include "oplib/attention_softmax.h"
#include "oplib/reciprocal.h"
#include "oplib/tanh.h"
#include "oplib/tile.h"

// The kernel side of attention.py. A core holds some queries over the steps of a tile, and each step brings
// the next keys and values, with their part of the mask. A core that sees only some of a query's keys writes
// a partial result, which a later phase takes in.
namespace oplib {

/// What is added to the scores, and whether they first go through cap * tanh.
struct Unmasked;
struct Masked;
struct Uncapped;
struct Capped;

/// Where Tile::param has what. Pitches count elements, and places bytes.
namespace attention_param {
enum : unsigned {
  kCoreRows,
  /// Of all cores together. The last core may have fewer than the others.
  kRows,
  /// So many rows in a row are the same query of heads that share their keys.
  kGroup,
  /// What a step brings to one core, and how many of those the next core does not get too.
  kKeys,
  kCoreKeyStride,
  /// What a step brings to all, and how many of those are not brought again by the next.
  kStepKeys,
  kKeyStride,
  kHeadSize,
  kValueSize,
  kKeysAreContiguous,
  kMaskRows,
  /// How many values come before the first key's in a row of the mask, as a DMA starts at a whole word.
  kMaskLead,
  kTakesPartials,
  kWritesPartial,
  kScale,
  kCap,
  /// Query i sees the keys up to i plus this.
  kDiagonal,
  /// The score of the others. If it is minus infinity, they are skipped where they can be.
  kLaterScore,
  kZeroesEmptyRows,
  /// In the output's buffer, which starts with the queries in blocks until the result takes their place.
  kPeaksPlace,
  /// In the queries' buffer, which is free after the first step, and then starts with keys or values in
  /// blocks.
  kWeightsPlace,
  kSumsPlace,
  kEnd
};
}  // namespace attention_param

namespace attention_origin {
/// kQuery and kKey count from the start of the sequence, kRow and kKeyOfStep from the first core.
enum : unsigned { kQuery, kRow, kKey, kKeyOfStep, kEnd };
}  // namespace attention_origin

inline constexpr unsigned kAttentionParams = tile_params(attention_origin::kEnd, attention_param::kEnd);

namespace detail {

/// One call of one core.
template <bool IsMasked, bool IsCapped, typename Query, typename Key, typename Value, typename Bias>
class AttentionStep {
 public:
  using Frame = Tile<attention_origin::kEnd>;

  OPLIB_INLINE AttentionStep(const Frame& tile, void* scratch)
      : tile_(tile),
        scratch_(static_cast<uint8*>(scratch)),
        head_size_(tile.param(attention_param::kHeadSize)),
        value_size_(tile.param(attention_param::kValueSize)),
        sum_blocks_(blocks_for(value_size_) + 1),
        first_row_(tile.origin(attention_origin::kRow)) {
    using namespace attention_param;
    const unsigned rows_left = tile.param(kRows) - first_row_;
    rows_ = rows_left < tile.param(kCoreRows) ? rows_left : tile.param(kCoreRows);
    diagonal_ = static_cast<int32>(tile.param(kDiagonal)) + tile.origin(attention_origin::kQuery) -
                tile.origin(attention_origin::kKey);
    const int32 first_key = tile.origin(attention_origin::kKeyOfStep);
    const bool is_last_core = first_key + tile.param(kKeys) == tile.param(kStepKeys);
    const auto of_core = static_cast<int32>(tile.param(is_last_core ? kKeys : kCoreKeyStride));
    const auto of_step = static_cast<int32>(tile.param(tile.is_last_step() ? kStepKeys : kKeyStride));
    const int32 own = of_step - first_key < of_core ? of_step - first_key : of_core;
    const bool skips = tile.param(kLaterScore) == __builtin_bit_cast(uint32, -__builtin_inff());
    const int32 seen = skips ? diagonal_ + static_cast<int32>(rows_) : own;
    keys_ = seen <= 0 || own <= 0 ? 0 : seen < own ? seen : own;
  }

  OPLIB_INLINE void start() const {
    cut_into_blocks<false>(padded_lines(tile_.input<Query>(0), rows_, head_size_), queries(), false);
    const auto fill = [](float* to, unsigned blocks, float value) OPLIB_LAMBDA {
      for (; blocks > 0; --blocks, to += kBlockValues)
        aie::store_v(to, aie::broadcast<float, kBlockValues>(value));
    };
    fill(peaks(0), blocks_for(rows_), kLowestPeak);
    fill(sums(0), blocks_for(rows_) * sum_blocks_, 0);
  }

  OPLIB_INLINE void take_keys() const {
    if (keys_ == 0) return;
    write_products();
    if constexpr (IsMasked) {
      if (tile_.param(attention_param::kMaskLead) != 0) drop_mask_lead(tile_.input<Bias>(3));
    }
    write_scores(weights());
    weigh(weights(), blocks_for(rows_), blocks_for(keys_), peaks(0));
    add_values();
  }

  /// A partial result has a row for each query: its sums, then its total and its peak, eight times each.
  OPLIB_APART void write_partial(float* __restrict partial) const {
    for (unsigned row = 0; row < rows_; ++row) {
      const unsigned place = row % kBlockSide * kBlockSide;
      const float* const first = sums(row / kBlockSide) + place;
      const float* const peak = peaks(row / kBlockSide) + place;
      pipelined(sum_blocks_ + 1, [&](unsigned block) OPLIB_LAMBDA {
        aie::store_v(partial,
                     aie::load_v<kBlockSide>(block < sum_blocks_ ? first + block * kBlockValues : peak));
        partial += kBlockSide;
      });
    }
  }

  OPLIB_INLINE void take_partial() const {
    const Lines<float> partial =
        lines_of(tile_.input<float>(IsMasked ? 4 : 3), tile_.param(attention_param::kRows),
                 (sum_blocks_ + 1) * kBlockSide);
    for (unsigned row = 0; row < blocks_for(rows_); ++row)
      add_partial(sums(row), sum_blocks_, peaks(row), partial, first_row_ + row * kBlockSide, weights());
  }

  template <typename Result, typename After>
  OPLIB_APART void finish(After after) const {
    const unsigned last = sum_blocks_ - 1;
    const bool zeroes = tile_.param(attention_param::kZeroesEmptyRows) != 0;
    Result* result = tile_.output<Result>();
    for (unsigned row = 0; row < rows_; ++row) {
      float* const first = sums(row / kBlockSide) + row % kBlockSide * kBlockSide;
      if (row % kHalfBlockRows == 0) divide_by_totals(first, last, zeroes);
      const auto part = [&](unsigned block)
                            OPLIB_LAMBDA { return first + (block < last ? block : last) * kBlockValues; };
      for (unsigned block = 0; block < last; block += kHalfBlockRows, result += kLanes)
        store(result,
              after(load_eights<float>(part(block), part(block + 1), part(block + 2), part(block + 3))));
    }
  }

 private:
  template <typename T>
  OPLIB_INLINE static Lines<T> lines_of(const T* start, unsigned count, unsigned length) {
    return {start, count, length, blocks_for(length) * kBlockSide};
  }
  /// Lines along the head, which a product sums over, end in zeros. Past the end of any other line, what is
  /// computed is never used.
  template <typename T>
  OPLIB_INLINE static Lines<T> padded_lines(T* start, unsigned count, unsigned length) {
    if (length % kBlockSide != 0) zero_line_ends(reinterpret_cast<BitsOf<T>*>(start), count, length);
    return lines_of<T>(start, count, length);
  }
  OPLIB_INLINE unsigned key_pitch() const {
    return blocks_for(tile_.param(attention_param::kKeys)) * kBlockSide;
  }
  OPLIB_INLINE unsigned mask_pitch() const {
    return blocks_for(tile_.param(attention_param::kKeys) + tile_.param(attention_param::kMaskLead)) *
           kBlockSide;
  }

  OPLIB_APART void drop_mask_lead(Bias* __restrict mask) const {
    for (unsigned row = tile_.param(attention_param::kMaskRows); row > 0; --row, mask += mask_pitch()) {
      for (unsigned key = 0; key < keys_; ++key) mask[key] = mask[key + 1];
    }
  }

  OPLIB_INLINE StoredFactor<Query>* queries() const { return tile_.output<StoredFactor<Query>>(); }
  template <typename T>
  OPLIB_INLINE StoredFactor<T>* factors() const {
    return reinterpret_cast<StoredFactor<T>*>(scratch_);
  }
  OPLIB_INLINE float* block_at(uint8* buffer, unsigned place, unsigned block) const {
    return reinterpret_cast<float*>(buffer + tile_.param(place)) + block * kBlockValues;
  }

  // These are for eight queries, and `row` counts such blocks. A row's peak fills it, and so does the sum of
  // its weights, which is in the last block of the sums.
  OPLIB_INLINE float* peaks(unsigned row) const {
    return block_at(tile_.output<uint8>(), attention_param::kPeaksPlace, row);
  }
  OPLIB_INLINE float* sums(unsigned row) const {
    return block_at(scratch_, attention_param::kSumsPlace, row * sum_blocks_);
  }
  OPLIB_INLINE float* weights() const { return block_at(scratch_, attention_param::kWeightsPlace, 0); }

  /// Of the queries and keys, where their weights will be.
  OPLIB_INLINE void write_products() const {
    Key* const keys = tile_.input<Key>(1);
    if (tile_.param(attention_param::kKeysAreContiguous) != 0) {
      cut_into_blocks<false>(Lines<Key>{keys, head_size_, keys_, key_pitch()}, factors<Key>(), true);
    } else {
      cut_into_blocks<true>(padded_lines(keys, keys_, head_size_), factors<Key>(), false);
    }
    const unsigned depth = blocks_for(head_size_);
    const BlockGrid products{reinterpret_cast<uint8*>(weights()), blocks_for(keys_) * kSumBlockBytes,
                             kSumBlockBytes};
    add_block_products<2, 2, Sums::kReplaced>(products, StoredFactors<Query>(queries(), depth),
                                              StoredFactors<Key>(scratch_, depth), blocks_for(rows_),
                                              blocks_for(keys_), depth);
  }

  /// Turns the products into scores, and raises the peaks that those outgrow.
  OPLIB_APART void write_scores(float* __restrict scores) const {
    using namespace attention_param;
    const Terms scale = terms(tile_.float_param(kScale));
    [[maybe_unused]] const auto cap = tile_.param(kCap);
    const Lines<Bias> mask{tile_.input<Bias>(3), tile_.param(kMaskRows), keys_, mask_pitch()};
    const unsigned blocks = blocks_for(keys_);
    const bool hides_some = keys_ % kBlockSide != 0 || diagonal_ < static_cast<int32>(keys_ - 1);
    // The first step has no sums to scale.
    const unsigned scaled = tile_.is_first_step() ? 0 : sum_blocks_;
    float* peak = peaks(0);
    for (unsigned row = 0; row < blocks_for(rows_);
         ++row, scores += blocks * kBlockValues, peak += kBlockValues) {
      const auto masks = tabulated<2>([&](unsigned half) OPLIB_LAMBDA {
        return mask.four_from(first_row_ + row * kBlockSide + half * kHalfBlockRows);
      });
      std::array leads{exact(0.0F), exact(0.0F)};
      const auto score_block = [&](std::size_t block) OPLIB_LAMBDA {
        unrolled<2>([&](unsigned half) OPLIB_LAMBDA {
          float* const place = scores + block * kBlockValues + half * kLanes;
          Wide score = product(terms(load(place)), scale);
          if constexpr (IsCapped) score = product(terms(oplib::tanh(score)), terms(float_of_bits(cap)));
          if constexpr (IsMasked) score = aie::add(score, masks[half].half_block(block * kBlockSide));
          store(place, score);
          leads[half] = aie::max(leads[half], lead_of(score, peak + half * kLanes));
        });
      };
      // A tanh is too long to have twice.
      if constexpr (IsCapped) {
        for (unsigned block = 0; block < blocks; ++block) score_block(block);
      } else {
        pipelined_if_long(blocks, score_block);
      }
      if (hides_some) hide_keys(scores, row);
      // The leads include what is now hidden.
      if (hides_some || outgrows(leads[0], leads[1])) raise_peaks(scores, blocks, peak, sums(row), scaled);
    }
  }

  /// Replaces the scores of later keys, and of what only fills the last block.
  OPLIB_APART void hide_keys(float* scores, unsigned row) const {
    // No core has this many rows.
    constexpr int32 kFar = 128;
    const auto group = static_cast<int16>(tile_.param(attention_param::kGroup));
    const Bits columns = wrapped<int16>(Integers<int32>{lane_columns()}).lanes;
    const Bits rows = wrapped<int16>(Integers<int32>{lane_rows()}).lanes;
    const int32 last_seen = diagonal_ + static_cast<int32>(group == 1 ? row * kBlockSide : 0);
    const auto last_own = static_cast<int32>(keys_ - 1);
    const int32 last = last_seen < last_own ? last_seen : last_own;
    const unsigned first_block = last < 0 ? 0 : static_cast<unsigned>(last + 1) / kBlockSide;
    for (unsigned half = 2 * first_block; half < 2 * blocks_for(keys_); ++half) {
      float* const place = scores + half * kLanes;
      const auto key = static_cast<int32>(half / 2 * kBlockSide);
      const int32 ahead = key - diagonal_;
      const auto near = static_cast<int16>(ahead < -kFar ? -kFar : ahead < kFar ? ahead : kFar);
      // A key that is n past the diagonal is hidden from the first n queries, which have n * group rows.
      const Bits hidden_rows = aie::mul(aie::add(columns, near), group).template to_vector<int16>(0);
      const auto first_row = static_cast<int16>(row * kBlockSide + half % 2 * kHalfBlockRows);
      const Mask is_later = aie::gt(hidden_rows, aie::add(rows, first_row));
      const Wide seen = select(load(place), tile_.float_param(attention_param::kLaterScore), is_later);
      store(place, select(seen, broadcast_wide(-__builtin_inff()), aie::gt(lane_columns(), last_own - key)));
    }
  }

  OPLIB_INLINE void add_values() const {
    cut_into_blocks<false>(lines_of(tile_.input<Value>(2), keys_, value_size_), factors<Value>(), true);
    // A last column of ones sums the weights.
    const unsigned depth = blocks_for(keys_);
    StoredFactor<Value>* const ones = factors<Value>() + (sum_blocks_ - 1) * depth;
    const Lanes<Value> one(exact(1.0F));
    for (unsigned block = 0; block < depth; ++block) ones[block].set(block_terms(one, one));
    const BlockGrid totals{reinterpret_cast<uint8*>(sums(0)), sum_blocks_ * kSumBlockBytes, kSumBlockBytes};
    add_block_products<2, 2>(totals, StoredFactors<float>(weights(), depth),
                             StoredFactors<Value>(scratch_, depth), blocks_for(rows_), sum_blocks_, depth);
  }

  /// The sums of four queries, in half of each of `blocks` blocks. Their totals are in the next.
  OPLIB_APART static void divide_by_totals(float* __restrict sums, unsigned blocks, bool zeroes_empty_rows) {
    const Wide total = load(sums + blocks * kBlockValues);
    const Kinds is = classify(upper_half(total));
    const Mask is_empty = (is.zero | is.nan) & Mask(zeroes_empty_rows);
    const Terms inverse = terms(oplib::reciprocal(total));
    for (; blocks > 0; --blocks, sums += kBlockValues)
      store(sums, select(product(terms(load(sums)), inverse), broadcast_wide(0), is_empty));
  }

  const Frame& tile_;
  uint8* scratch_;
  unsigned head_size_;
  unsigned value_size_;
  unsigned sum_blocks_;
  unsigned first_row_;
  unsigned rows_ = 0;
  /// Those of this step that any of the core's queries sees.
  unsigned keys_ = 0;
  /// Query i of the core sees the step's keys up to i plus this.
  int32 diagonal_ = 0;
};

}  // namespace detail

/// softmax(scale * q k + mask) v. The types after Value are those of the mask, and of the operands that only
/// the schedule knows apart.
template <typename Masking, typename Capping, typename Result, typename Query, typename Key, typename Value,
          typename Bias = bfloat16, typename... Pasts, typename In1, typename In2, typename Out,
          typename After>
OPLIB_INLINE void attention(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kAttentionParams],
                            Unchanged /*before*/, After after) {
  using Step = detail::AttentionStep<std::is_same_v<Masking, Masked>, std::is_same_v<Capping, Capped>, Query,
                                     Key, Value, Bias>;
  const auto body = [&](const typename Step::Frame& tile) OPLIB_LAMBDA {
    const Step step(tile, in1.data());
    if (tile.is_first_step()) step.start();
    step.take_keys();
    if (tile.param(attention_param::kTakesPartials) != 0) step.take_partial();
    if (!tile.is_last_step()) return;
    if (tile.param(attention_param::kWritesPartial) != 0) {
      step.write_partial(tile.template output<float>());
    } else {
      step.template finish<Result>(after);
    }
  };
  for_tile<attention_origin::kEnd, /*HoldsColumnPort=*/true>(in1, in2, out, params, body);
}

}  // namespace oplib
