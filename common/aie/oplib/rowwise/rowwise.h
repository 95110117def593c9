#pragma once
#include <utility>

#include "oplib/lane_numbers.h"
#include "oplib/reductions.h"
#include "oplib/tile.h"
#include "oplib/turned_rows.h"

// The kernel side of the schedule in rowwise.py. A kernel says what it does with one row:
//
//   const auto compute = [](auto& row, auto x) {
//     const auto peak = row.max([&](oplib::At at) { return x[at]; });
//     row.store([&](oplib::At at) { return oplib::sub(x[at], peak); });
//   };
//   oplib::rowwise<bfloat16, bfloat16>(in1, in2, out, lp_params, compute);
//
// The template arguments are the stored types of the result and of the operands. If the reduced axes include
// the innermost, a vector holds 32 values of one row, and a reduction gives its result in every lane.
// Otherwise, and for short rows that the core transposes, each lane has a row of its own. A row that does not
// fit a core takes several phases, each of which runs all of `compute` and skips the passes that are not its
// own.
namespace oplib {

/// Where Tile::param has what. Steps count elements.
namespace rowwise_param {
enum Mode : unsigned { kWhole, kPartial, kCombine, kFinish };
enum Result : unsigned { kEveryValue, kVectorPerRow, kValuePerRow };
/// kTurned is where the workspace has a tensor's transposed rows, in bytes; 0 if they are not transposed.
inline constexpr unsigned kRowStep = 0, kLineStep = 1, kVectorStep = 2, kToSpread = 3, kTurned = 4,
                          kPerTensor = 5;
inline constexpr unsigned kOperands = 4;
enum : unsigned {
  kMode,
  kPass,
  kRows,
  /// Side by side in a tile's row, when each lane has a row of its own.
  kGroups,
  kLines,
  kVectors,
  /// The lanes of a line's last vector that hold values; 0 when each lane has a row of its own.
  kLastLanes,
  kCount,
  kStatesInput,
  kStateBytes,
  kResult,
  kOutput,
  kFirstOperand = kOutput + kPerTensor,
  kEnd = kFirstOperand + kOperands * kPerTensor
};
}  // namespace rowwise_param

inline constexpr unsigned kRowwiseParams = tile_params(1, rowwise_param::kEnd);

/// A vector's place in a row, which is lines of vectors.
struct At {
  unsigned line;
  unsigned vector;
};

/// One tensor's part of a row.
template <typename T>
struct RowOf {
  T* first;
  unsigned line_step;
  unsigned vector_step;

  OPLIB_INLINE T* address(At at) const { return first + at.line * line_step + at.vector * vector_step; }
  OPLIB_INLINE Lanes<T> operator[](At at) const { return load(address(at)); }
};

template <typename Result>
class Row {
 public:
  OPLIB_INLINE Row(const Tile<1>& tile, RowOf<Result> result)
      : tile_(tile),
        result_(result),
        mode_(tile.param(rowwise_param::kMode)),
        lines_(tile.param(rowwise_param::kLines)),
        vectors_(tile.param(rowwise_param::kVectors)),
        last_lanes_(tile.param(rowwise_param::kLastLanes)) {}

  /// Each reduces what `value_at` gives. A maximum or minimum is NaN if any value is.
  template <typename Function>
  OPLIB_INLINE auto sum(Function value_at) {
    return reduce<detail::Arithmetic<false>>(value_at);
  }
  template <typename Function>
  OPLIB_INLINE auto product(Function value_at) {
    return reduce<detail::Arithmetic<true>>(value_at);
  }
  template <typename Function>
  OPLIB_INLINE auto max(Function value_at) {
    return reduce<detail::Extreme<true>>(value_at);
  }
  template <typename Function>
  OPLIB_INLINE auto min(Function value_at) {
    return reduce<detail::Extreme<false>>(value_at);
  }

  /// How many values a reduction takes.
  OPLIB_INLINE Wide count() const { return tile_.float_param(rowwise_param::kCount); }

  /// The indices of the values along the reduced axis, if there is just one.
  OPLIB_INLINE Integers<int32> position(At at) const {
    const int32 first = tile_.origin(0) + static_cast<int32>(at.line + at.vector * kLanes);
    return last_lanes_ == 0 ? integer<int32>(first) : counting_from(first);
  }

  /// Computes a float once for the passes that follow. There is room for one such value.
  template <typename Function>
  OPLIB_INLINE auto keep(Function value_at) const {
    using T = typename detail::ElementOf<decltype(value_at(At{}))>::Type;
    const RowOf<T> kept{tile_.template workspace<T>(), vectors_ * kLanes, kLanes};
    if (mode_ != rowwise_param::kCombine && passes_ <= tile_.param(rowwise_param::kPass))
      store_each(kept, lines_, vectors_, value_at);
    return kept;
  }

  template <typename Function>
  OPLIB_INLINE void store(Function value_at) const {
    using namespace rowwise_param;
    if (mode_ != kWhole && mode_ != kFinish) return;
    // A single value may lie anywhere, so it goes by way of a vector.
    alignas(64) Result vector[kLanes];
    const unsigned kind = tile_.param(kResult);
    const bool is_all = kind == kEveryValue;
    store_each(kind == kValuePerRow ? RowOf<Result>{vector, 0, 0} : result_, is_all ? lines_ : 1,
               is_all ? vectors_ : 1, value_at);
    if (kind == kValuePerRow) *result_.first = vector[0];
  }

 private:
  /// A loop runs along a line, or down the lines if each is one whole vector.
  struct Runs {
    unsigned count;
    unsigned length;
    bool goes_down;

    OPLIB_INLINE Runs(unsigned lines, unsigned vectors, bool down)
        : count(down ? 1 : lines), length(down ? lines : vectors), goes_down(down) {}
    OPLIB_INLINE At at(unsigned run, unsigned index) const {
      return {run + index * unsigned{goes_down}, index * unsigned{!goes_down}};
    }
  };

  template <typename T, typename Function>
  OPLIB_INLINE static void store_each(RowOf<T> to, unsigned lines, unsigned vectors, Function value_at) {
    const Runs runs(lines, vectors, vectors == 1);
    for (unsigned run = 0; run < runs.count; ++run) {
      pipelined_repeating(runs.length, [&](unsigned index) OPLIB_LAMBDA {
        oplib::store(to.address(runs.at(run, index)), value_at(runs.at(run, index)));
      });
    }
  }

  template <typename Reduction, typename Total, typename Function>
  OPLIB_INLINE Total reduce_values(const Total& neutral, Function value_at) const {
    const bool is_ragged = last_lanes_ % kLanes != 0;
    const Runs runs(lines_, vectors_, vectors_ == 1 && !is_ragged);
    const unsigned whole = runs.length - unsigned{is_ragged};
    const unsigned in_pipeline = whole < kMinTrips ? 0 : whole;
    const Truths is_value = first_lanes(static_cast<int32>(last_lanes_));
    Total total = neutral;
    for (unsigned run = 0; run < runs.count; ++run) {
      const auto merged = [&](unsigned index)
                              OPLIB_LAMBDA { return Reduction::merge(total, value_at(runs.at(run, index))); };
      if (in_pipeline > 0)
        pipelined(in_pipeline, [&](unsigned index) OPLIB_LAMBDA { total = merged(index); });
      for (unsigned index = in_pipeline; index < runs.length; ++index)
        total = where(is_value | Truths(index < whole), merged(index), total);
    }
    return last_lanes_ == 0 ? total : detail::across_lanes<Reduction>(total);
  }

  template <typename Reduction, typename Function>
  OPLIB_INLINE auto reduce(Function value_at) {
    using namespace rowwise_param;
    auto total = Reduction::template neutral<decltype(value_at(At{}))>();
    using T = typename detail::ElementOf<decltype(total)>::Type;
    const auto state = [&](unsigned index) OPLIB_LAMBDA {
      const uint8* states = tile_.template input<uint8>(tile_.param(kStatesInput));
      return load(reinterpret_cast<const T*>(states + index * tile_.param(kStateBytes)));
    };

    const unsigned pass = passes_++;
    const bool is_current = pass == tile_.param(kPass);
    if (mode_ == kWhole || (mode_ == kPartial && is_current)) {
      total = reduce_values<Reduction>(total, value_at);
    } else if (mode_ == kCombine) {
      for (unsigned part = 0; is_current && part < lines_; ++part)
        total = Reduction::merge(total, state(part));
    } else if (pass < tile_.param(kPass)) {
      total = state(pass);
    }
    if (is_current) oplib::store(tile_.template output<T>(), total);
    return total;
  }

  const Tile<1>& tile_;
  RowOf<Result> result_;
  unsigned mode_;
  unsigned lines_;
  unsigned vectors_;
  unsigned last_lanes_;
  unsigned passes_ = 0;
};

/// Where a tensor is broadcast along the lanes, each line brings one value in a vector's room.
template <typename T>
OPLIB_INLINE void spread_lines(T* lines, unsigned count) {
  using Bits = detail::BitsOf<T>;
  for (Bits* line = reinterpret_cast<Bits*>(lines); count > 0; --count, line += kLanes)
    store(line, integer<Bits>(*line));
}

/// `steps` is where the tensor's parameters start.
template <typename T>
OPLIB_INLINE T* turned_rows(const Tile<1>& tile, unsigned steps) {
  return reinterpret_cast<T*>(tile.workspace<uint8>() + tile.param(steps + rowwise_param::kTurned));
}

/// Transposes the kLanes rows of number `index` from a box to the workspace, or back.
template <bool ToLanes, typename Bits>
OPLIB_APART void turn_rows(const Tile<1>& tile, void* box, unsigned index, unsigned steps) {
  using namespace rowwise_param;
  auto* const rows = static_cast<Bits*>(box) + index * tile.param(steps + kRowStep);
  const detail::RowSquares squares = detail::squares_of_rows(tile.param(steps + kRowStep) / kLanes);
  const unsigned values = tile.param(steps + kLineStep) != 0 ? tile.param(kLines) : 1;
  if constexpr (ToLanes) {
    detail::turn_squares(rows, squares, turned_rows<Bits>(tile, steps), detail::kSquaresOfVectors, values);
  } else {
    // Tiles may overlap, and must then agree on what fills a row's last word.
    if (values % 2 != 0) store(turned_rows<Bits>(tile, steps) + values * kLanes, integer<Bits>(0));
    detail::turn_squares(turned_rows<Bits>(tile, steps), detail::kSquaresOfVectors, rows, squares, values);
  }
}

template <typename Result, typename... Operands, typename In1, typename In2, typename Out, typename Function>
OPLIB_INLINE void rowwise(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kRowwiseParams],
                          Function compute) {
  using namespace rowwise_param;
  static_assert(sizeof...(Operands) >= 1 && sizeof...(Operands) <= kOperands);
  const auto do_rows = [&]<unsigned... Index>(const Tile<1>& tile,
                                              std::integer_sequence<unsigned, Index...>) OPLIB_LAMBDA {
    (spread_lines(tile.input<Operands>(Index), tile.param(kFirstOperand + Index * kPerTensor + kToSpread)),
     ...);
    constexpr bool kMayTurn = (detail::kCanTurn<Result> && ... && detail::kCanTurn<Operands>);
    const bool turns = kMayTurn && tile.param(kOutput + kTurned) != 0;
    for (unsigned index = 0; index < tile.param(kRows); ++index) {
      if constexpr (kMayTurn) {
        if (turns)
          (turn_rows<true, detail::BitsOf<Operands>>(tile, tile.input<Operands>(Index), index,
                                                     kFirstOperand + Index * kPerTensor),
           ...);
      }
      for (unsigned group = 0; group < tile.param(kGroups); ++group) {
        const auto row_of = [&]<typename T>(T* box, unsigned steps) OPLIB_LAMBDA {
          const unsigned vector_step = tile.param(steps + kVectorStep);
          T* const first = turns ? turned_rows<T>(tile, steps) : box + index * tile.param(steps + kRowStep);
          return RowOf<T>{first + group * vector_step, tile.param(steps + kLineStep), vector_step};
        };
        Row<Result> row(tile, row_of(tile.output<Result>(), kOutput));
        compute(row, row_of(tile.input<Operands>(Index), kFirstOperand + Index * kPerTensor)...);
      }
      if constexpr (kMayTurn) {
        if (turns) turn_rows<false, detail::BitsOf<Result>>(tile, tile.output<Result>(), index, kOutput);
      }
    }
  };
  for_tile<1>(in1, in2, out, params, [&](const Tile<1>& tile) OPLIB_LAMBDA {
    do_rows(tile, std::make_integer_sequence<unsigned, sizeof...(Operands)>{});
  });
}

}  // namespace oplib
