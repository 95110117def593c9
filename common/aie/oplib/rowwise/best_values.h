#pragma once
#include "oplib/lane_numbers.h"
#include "oplib/less.h"
#include "oplib/loops.h"
#include "oplib/storage.h"
#include "oplib/where.h"

// The k best of many values, with their indices. Of equal values the first is the better.
//
// Candidates are listed in the order in which they came. Vectors find the k-th best key a bit at a time, and
// the others' ranks by counting, so that only those that stay take scalar code.
namespace oplib::detail {

/// Signed integers that are the greater the better the value is. NaN is the largest float.
OPLIB_INLINE Integers<int32> sort_keys(const Wide& x, bool largest) {
  const auto rank = rank_of(x);
  const auto keys = aie::select(rank.rank, int32{kNan} << 16, rank.nan);
  return {aie::select(aie::neg(keys), keys, Truths(largest))};
}
OPLIB_INLINE Integers<int32> sort_keys(const Narrow& x, bool largest) {
  return sort_keys(widen(x), largest);
}
template <typename T>
OPLIB_INLINE auto sort_keys(const Integers<T>& x, bool largest) {
  auto keys = wrapped<std::conditional_t<sizeof(T) == 8, int64, int32>>(x);
  constexpr int32 kTopBit = std::numeric_limits<int32>::min();
  if constexpr (std::is_same_v<T, uint32>) keys.lanes = aie::bit_xor(kTopBit, keys.lanes);
  if constexpr (std::is_same_v<T, uint64>) keys.high = aie::bit_xor(kTopBit, keys.high);
  return where(Truths(largest), keys,
               by_halves(keys, keys, [](const auto& half, const auto&) { return aie::bit_not(half); }));
}

OPLIB_INLINE unsigned vectors_for(unsigned values) {
  return (values + kLanes - 1) / kLanes;
}

/// One more in the lanes where it holds.
OPLIB_INLINE aie::vector<int16, kLanes> counted(const aie::vector<int16, kLanes>& counts,
                                                const Truths& holds) {
  return aie::add(counts, aie::select(int16{0}, int16{1}, holds));
}

/// What a list keeps between calls, in front of its keys.
template <typename Key>
struct alignas(64) ListState {
  unsigned size = 0;
  /// Whether k candidates have at least the key `bar`.
  bool has_bar = false;
  Key bar = std::numeric_limits<Key>::min();
};

/// A list in memory that outlives it: the state, `room` keys, `room` indices, and k places of 16 bits. The
/// room is whole vectors. The lowest ZeroBits of every key are 0.
template <typename Key, unsigned ZeroBits>
class BestValues {
 public:
  OPLIB_INLINE BestValues(ListState<Key>* state, unsigned room, unsigned k)
      : state_(state),
        keys_(reinterpret_cast<Key*>(state + 1)),
        indices_(reinterpret_cast<int32*>(keys_ + room)),
        room_(room),
        k_(k) {}

  /// Those of a key that stand for its value.
  static constexpr Key kValueBits = -(Key{1} << ZeroBits);

  OPLIB_INLINE void clear() const { *state_ = {}; }
  [[nodiscard]] OPLIB_INLINE const Key* keys() const { return keys_; }
  [[nodiscard]] OPLIB_INLINE const int32* indices() const { return indices_; }

  /// Adds `count` candidates, which `write(keys, indices)` stores as whole vectors.
  template <typename Write>
  OPLIB_INLINE void offer(unsigned count, Write write) const {
    if (!state_->has_bar || vectors_for(state_->size) + vectors_for(count) > room_ / kLanes) keep_best();
    const unsigned start = vectors_for(state_->size) * kLanes;
    write(keys_ + start, indices_ + start);
    if (!state_->has_bar && state_->size == start) {
      state_->size += count;
    } else {
      append_above(start, start + count, state_->bar, state_->has_bar ? 0 : count);
    }
  }

  /// Drops all but k.
  OPLIB_APART void keep_best() const {
    using Bits = std::make_unsigned_t<Key>;
    const unsigned size = state_->size;
    if (size <= k_) return;
    end_with_least(keys_, size);
    Key bar = std::numeric_limits<Key>::min();
    // The last key that too few reach is the one just above the bar.
    unsigned above = 0;
    for (Bits bit = Bits{1} << (kBitsOf<Key> - 1); bit >> ZeroBits != 0; bit >>= 1) {
      const auto tried = static_cast<Key>(static_cast<Bits>(bar) + bit);
      const unsigned reaching = tried <= state_->bar ? size : count_reaching(tried, vectors_for(size));
      if (reaching < k_) {
        above = reaching;
        continue;
      }
      bar = tried;
      if (reaching == k_) {
        above = 0;
        break;
      }
    }
    *state_ = {.size = 0, .has_bar = true, .bar = bar};
    append_above(0, size, bar, k_ - above);
  }

  /// The places of the k best candidates, best first. It may change the lowest ZeroBits of their keys.
  [[nodiscard]] OPLIB_INLINE const uint16* order() const {
    auto* const places = reinterpret_cast<uint16*>(indices_ + room_);
    if constexpr (ZeroBits >= kBitsOf<uint16>) {
      if (k_ <= kMostInRounds) {
        order_in_rounds(keys_, state_->size, k_, places);
        return places;
      }
    }
    keep_best();
    order_by_ranks(places);
    return places;
  }

 private:
  /// Up to here, a pass for each result is faster than one for each bit.
  static constexpr unsigned kMostInRounds = 16;

  /// With its place in its lowest bits, each key is unique, and the next best is the largest below the last.
  OPLIB_APART static void order_in_rounds(int32* __restrict keys, unsigned size, unsigned k,
                                          uint16* __restrict places) {
    constexpr int32 kLastPlace = std::numeric_limits<uint16>::max();
    const unsigned vectors = vectors_for(size);
    const auto first = aie::sub(kLastPlace, counting_from(0).lanes);
    pipelined_repeating(vectors, [&](unsigned vector) OPLIB_LAMBDA {
      int32* const at = keys + vector * kLanes;
      aie::store_v(
          at, aie::bit_or(aie::load_v<kLanes>(at), aie::sub(first, static_cast<int32>(vector * kLanes))));
    });
    end_with_least(keys, size);
    uint32 last = std::numeric_limits<int32>::max();
    for (unsigned found = 0; found < k; ++found) {
      // Without a sign, the differences of those below the last wrap around to the top.
      const auto lasts = aie::broadcast<uint32, kLanes>(last);
      auto nearest = aie::zeros<uint32, kLanes>();
      pipelined_repeating(vectors, [&](unsigned vector) OPLIB_LAMBDA {
        nearest = aie::max(
            nearest, aie::sub(aie::load_v<kLanes>(keys + vector * kLanes).template cast_to<uint32>(), lasts));
      });
      last += aie::reduce_max(nearest);
      places[found] = ~last;
    }
  }

  /// Fills up the last vector with a key that no search stops at.
  OPLIB_INLINE static void end_with_least(Key* keys, unsigned size) {
    Key* const last = keys + (size - 1) / kLanes * kLanes;
    store(last,
          where(first_lanes(keys + size - last), load(last), integer<Key>(std::numeric_limits<Key>::min())));
  }

  /// Of a list of k.
  OPLIB_APART void order_by_ranks(uint16* places) const {
    const Key* const keys = keys_;
    for (unsigned first = 0; first < k_; first += kLanes) {
      const Integers<Key> own = load(keys + first);
      auto ranks = aie::zeros<int16, kLanes>();
      const auto own_places = wrapped<int16>(counting_from(first)).lanes;
      pipelined_if_long(k_, [&](unsigned other) OPLIB_LAMBDA {
        const Integers<Key> key = integer<Key>(keys[other]);
        const Truths loses_tie = aie::gt(own_places, static_cast<int16>(other));
        ranks = counted(ranks, less(own, key) | (loses_tie & ~less(key, own)));
      });
      alignas(64) int16 lanes[kLanes];
      aie::store_v(lanes, ranks);
      invert(lanes, first, k_ - first < kLanes ? k_ - first : kLanes, places);
    }
  }

  OPLIB_APART static void invert(const int16* __restrict ranks, unsigned first, unsigned count,
                                 uint16* __restrict places) {
    pipelined_repeating(count, [&](unsigned lane) OPLIB_LAMBDA { places[ranks[lane]] = first + lane; });
  }

  [[nodiscard]] OPLIB_INLINE unsigned count_reaching(Key key, unsigned vectors) const {
    const Integers<Key> least = integer<Key>(key);
    auto counts = aie::zeros<int16, kLanes>();
    pipelined_if_long(vectors, [&](unsigned vector) OPLIB_LAMBDA {
      counts = counted(counts, ~less(load(keys_ + vector * kLanes), least));
    });
    return aie::reduce_add(counts);
  }

  /// Moves those from `start` to `end` that exceed `bar` to the list's end, and the first `ties` that equal
  /// it.
  OPLIB_APART void append_above(unsigned start, unsigned end, Key bar, unsigned ties) const {
    Key* const keys = keys_;
    int32* const indices = indices_;
    const Integers<Key> bars = integer<Key>(bar);
    unsigned size = state_->size;
    for (unsigned first = start; first < end; first += kLanes) {
      const Integers<Key> lanes = load(keys + first);
      uint32 left = (ties > 0 ? ~less(lanes, bars) : less(bars, lanes)).to_uint32();
      if (end - first < kLanes) left &= (1U << (end - first)) - 1;
      for (; left != 0; left &= left - 1) {
        // The device counts leading zeros only.
        const unsigned from = first + kLanes - 1 - __builtin_clz(left & -left);
        const Key key = keys[from];
        const int32 index = indices[from];
        keys[size] = key;
        indices[size] = index;
        const bool takes_tie = key == bar && ties > 0;
        size += unsigned{key != bar || takes_tie};
        ties -= unsigned{takes_tie};
      }
    }
    state_->size = size;
  }

  ListState<Key>* state_;
  Key* keys_;
  int32* indices_;
  unsigned room_;
  unsigned k_;
};

}  // namespace oplib::detail
