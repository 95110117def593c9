#pragma once
#include "oplib/less.h"
#include "oplib/storage.h"

// The k best of many values, with their indices. Of equal values the first is the better.
namespace oplib::detail {

/// Signed integers in the order of the values. NaN is the largest float.
OPLIB_INLINE Integers<int32> sort_keys(const Wide& x) {
  const auto rank = rank_of(x);
  return {aie::select(rank.rank, std::numeric_limits<int32>::max(), rank.nan)};
}
OPLIB_INLINE Integers<int32> sort_keys(const Narrow& x) {
  return sort_keys(widen(x));
}
template <typename T>
OPLIB_INLINE auto sort_keys(const Integers<T>& x) {
  auto keys = wrapped<std::conditional_t<sizeof(T) == 8, int64, int32>>(x);
  constexpr int32 kTopBit = std::numeric_limits<int32>::min();
  if constexpr (std::is_same_v<T, uint32>) keys.lanes = aie::bit_xor(kTopBit, keys.lanes);
  if constexpr (std::is_same_v<T, uint64>) keys.high = aie::bit_xor(kTopBit, keys.high);
  return keys;
}

template <typename Key>
struct Candidate {
  Key key;
  Key index;

  OPLIB_INLINE bool is_worse_than(const Candidate& other) const {
    return key < other.key || (key == other.key && index > other.index);
  }
};

/// A heap of up to `room` candidates with the worst on top, in memory that outlives it.
template <typename Key>
class BestValues {
 public:
  OPLIB_INLINE BestValues(Candidate<Key>* heap, unsigned& size, unsigned room)
      : heap_(heap), size_(size), room_(room) {}

  /// The lanes that may get in, if they come after all that was offered.
  OPLIB_INLINE Truths may_take(const Integers<Key>& keys) const {
    return size_ < room_ ? truth(true) : oplib::less(integer<Key>(heap_[0].key), keys);
  }

  void offer(Candidate<Key> candidate) {
    if (size_ == room_) {
      if (heap_[0].is_worse_than(candidate)) replace_top(candidate);
      return;
    }
    unsigned place = size_++;
    for (; place > 0 && candidate.is_worse_than(heap_[(place - 1) / 2]); place = (place - 1) / 2)
      heap_[place] = heap_[(place - 1) / 2];
    heap_[place] = candidate;
  }

  /// Empties the heap, and returns what it held, best first.
  OPLIB_INLINE const Candidate<Key>* sorted() {
    while (size_ > 0) {
      const Candidate<Key> worst = heap_[0];
      replace_top(heap_[--size_]);
      heap_[size_] = worst;
    }
    return heap_;
  }

 private:
  void replace_top(Candidate<Key> candidate) {
    unsigned place = 0;
    for (unsigned child = 1; child < size_; place = child, child = 2 * child + 1) {
      if (child + 1 < size_ && heap_[child + 1].is_worse_than(heap_[child])) ++child;
      if (!heap_[child].is_worse_than(candidate)) break;
      heap_[place] = heap_[child];
    }
    heap_[place] = candidate;
  }

  Candidate<Key>* heap_;
  unsigned& size_;
  unsigned room_;
};

}  // namespace oplib::detail
