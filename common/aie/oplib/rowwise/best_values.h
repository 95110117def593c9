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

/// What a list keeps between calls, in front of its keys.
template <typename Key>
struct alignas(64) ListState {
  unsigned size = 0;
  /// Whether k candidates have at least the key `bar`.
  bool has_bar = false;
  Key bar = std::numeric_limits<Key>::min();
};

/// A list in memory that outlives it: the state, `room` keys, `room` indices, and k places of 16 bits. The room
/// is whole vectors. The lowest ZeroBits of every key are 0.
template <typename Key, unsigned ZeroBits>
class BestValues {
 public:
  OPLIB_INLINE BestValues(ListState<Key>* state, unsigned room, unsigned k)
      : state_(state),
        keys_(reinterpret_cast<Key*>(state + 1)),
        indices_(reinterpret_cast<int32*>(keys_ + room)),
        room_(room),
        k_(k) {}

  OPLIB_INLINE void clear() const { *state_ = {}; }
  [[nodiscard]] OPLIB_INLINE const Key* keys() const { return keys_; }
  [[nodiscard]] OPLIB_INLINE const int32* indices() const { return indices_; }

  /// Adds `count` candidates, which `write(keys, indices)` stores as whole vectors.
  template <typename Write>
  OPLIB_INLINE void offer(unsigned count, Write write) const {
    if (vectors_for(state_->size) + vectors_for(count) > room_ / kLanes) keep_best();
    const unsigned start = vectors_for(state_->size) * kLanes;
    write(keys_ + start, indices_ + start);
    if (!state_->has_bar && state_->size == start) {
      state_->size += count;
    } else {
      append_above(start, start + count, state_->bar, state_->has_bar ? 0 : count);
    }
    if (!state_->has_bar) keep_best();
  }

  /// Drops all but k.
  OPLIB_APART void keep_best() const {
    using Bits = std::make_unsigned_t<Key>;
    const unsigned size = state_->size;
    if (size <= k_) return;
    Key* const last = keys_ + (size - 1) / kLanes * kLanes;
    Key bar = std::numeric_limits<Key>::min();
    store(last, where(first_lanes(keys_ + size - last), load(last), integer<Key>(bar)));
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

  /// The places of the k candidates that keep_best() has left, best first.
  [[nodiscard]] OPLIB_APART const uint16* order() const {
    auto* const places = reinterpret_cast<uint16*>(indices_ + room_);
    const Key* const keys = keys_;
    for (unsigned first = 0; first < k_; first += kLanes) {
      const Integers<Key> own = load(keys + first);
      auto ranks = aie::zeros<int16, kLanes>();
      const auto count_if = [&](const Truths& is_better) OPLIB_LAMBDA {
        ranks = aie::add(ranks, aie::select(int16{0}, int16{1}, is_better));
      };
      // The lanes that come after the other candidate, and so lose a tie.
      uint32 later = ~0U;
      pipelined_if_long(k_, [&](unsigned other) OPLIB_LAMBDA {
        const Integers<Key> key = integer<Key>(keys[other]);
        later <<= unsigned{other >= first};
        count_if(less(own, key) | (Truths::from_uint32(later) & ~less(key, own)));
      });
      alignas(64) int16 lanes[kLanes];
      aie::store_v(lanes, ranks);
      invert(lanes, first, k_ - first < kLanes ? k_ - first : kLanes, places);
    }
    return places;
  }

 private:
  OPLIB_APART static void invert(const int16* __restrict ranks, unsigned first, unsigned count,
                                 uint16* __restrict places) {
    pipelined_repeating(count, [&](unsigned lane) OPLIB_LAMBDA { places[ranks[lane]] = first + lane; });
  }

  [[nodiscard]] OPLIB_INLINE unsigned count_reaching(Key key, unsigned vectors) const {
    const Integers<Key> least = integer<Key>(key);
    unsigned count = 0;
    pipelined_if_long(vectors, [&](unsigned vector) OPLIB_LAMBDA {
      count += (~less(load(keys_ + vector * kLanes), least)).count();
    });
    return count;
  }

  /// Moves those from `start` to `end` that exceed `bar` to the list's end, and the first `ties` that equal it.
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
