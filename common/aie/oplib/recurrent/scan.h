#pragma once
#include "oplib/storage.h"
#include "oplib/tile.h"

// The kernel side of scan.py. The first input is asynchronous: it brings a tile's first states and the
// tensors that stay the same, and the core holds it over all steps, with the states behind it in fp32.
namespace oplib {

/// Where Tile::param has what. A step is two nested loops over vectors. Offsets and strides count values.
namespace scan_param {
inline constexpr unsigned kMostOperands = 12;
/// An operand that is the same in all lanes comes as `kScalars` values, which are spread to vectors at
/// `kSpreadPlace`, in bytes of the workspace.
enum : unsigned { kBox, kOffset, kStep, kOuter, kInner, kScalars, kScalarStride, kSpreadPlace, kPerTensor };
enum : unsigned {
  kSteps,
  kOuterTrips,
  kInnerTrips,
  /// Whether the output stays over all calls of a tile.
  kHoldsOutput,
  /// Whether the sums are over some of the rows, and so are stored as they are.
  kGivesParts,
  /// Whether the one operand is such parts, and there are no states.
  kAddsParts,
  kResult,
  kFirstOperand = kResult + kPerTensor,
  kEnd = kFirstOperand + kMostOperands * kPerTensor
};
}  // namespace scan_param

inline constexpr unsigned kScanParams = tile_params(0, scan_param::kEnd);

/// Whether a step's results are added up over the inner loop.
using Summed = std::true_type;
using Unsummed = std::false_type;

namespace detail {

/// An operand's vectors in one step.
template <typename T>
struct StepVectors {
  const T* first;
  unsigned outer_stride;
  unsigned inner_stride;

  OPLIB_INLINE Lanes<T> at(unsigned outer, unsigned inner) const {
    return oplib::load(first + outer * outer_stride + inner * inner_stride);
  }
};

template <typename Word>
OPLIB_APART void spread_scalars(Word* __restrict vectors, const Word* scalars, unsigned count,
                                unsigned stride) {
  pipelined_repeating(count, [&](unsigned row) OPLIB_LAMBDA {
    oplib::store(vectors + row * kLanes, integer<Word>(scalars[row * stride]));
  });
}

template <typename T>
OPLIB_INLINE StepVectors<T> vectors_of_step(const Tile<0>& tile, unsigned operand, unsigned step) {
  using namespace scan_param;
  const uint32_t* own = tile.params_from(kFirstOperand + operand * kPerTensor);
  const T* first = tile.input<T>(own[kBox]) + own[kOffset] + step * own[kStep];
  if (own[kScalars] == 0) return {first, own[kOuter], own[kInner]};
  auto* const spread = reinterpret_cast<BitsOf<T>*>(tile.workspace<uint8>() + own[kSpreadPlace]);
  spread_scalars(spread, reinterpret_cast<const BitsOf<T>*>(first), own[kScalars], own[kScalarStride]);
  return {reinterpret_cast<const T*>(spread), own[kOuter], own[kInner]};
}

/// The states of one place follow each other.
template <unsigned States, typename T>
OPLIB_INLINE void start_state(const Tile<0>& tile, unsigned state) {
  using namespace scan_param;
  const StepVectors<T> given = vectors_of_step<T>(tile, state, 0);
  float* place = tile.workspace<float>() + state * kLanes;
  for (unsigned outer = 0; outer < tile.param(kOuterTrips); ++outer) {
    for (unsigned inner = 0; inner < tile.param(kInnerTrips); ++inner, place += States * kLanes)
      oplib::store(place, given.at(outer, inner));
  }
}

/// One inner loop. It returns the sum of its results, or else stores them.
template <typename Form, unsigned States, typename Result, typename Advance, typename After, typename... T>
OPLIB_APART Wide advance_states(float* __restrict states, Result* __restrict out, unsigned out_stride,
                                unsigned outer, unsigned trips, Advance advance, After after,
                                StepVectors<T>... operands) {
  Wide sum = broadcast_wide(0.0F);
  pipelined_if_long(trips, [&](unsigned inner) OPLIB_LAMBDA {
    float* const place = states + inner * States * kLanes;
    const auto next = [&]<unsigned... State>(std::integer_sequence<unsigned, State...>) OPLIB_LAMBDA {
      return advance(load_wide(place + State * kLanes)..., operands.at(outer, inner)...);
    }(std::make_integer_sequence<unsigned, States>());
    unrolled<States>([&](unsigned state) OPLIB_LAMBDA { store_wide(place + state * kLanes, next[state]); });
    if constexpr (Form::value) {
      sum = aie::add(sum, next[States]);
    } else {
      oplib::store(out + inner * out_stride, after(next[States]));
    }
  });
  return sum;
}

/// `at` counts values of the output.
template <typename Result, typename After>
OPLIB_INLINE void store_sum(const Tile<0>& tile, unsigned at, const Wide& sum, After after) {
  if (tile.param(scan_param::kGivesParts) != 0) return store_wide(tile.output<float>() + at, sum);
  oplib::store(tile.output<Result>() + at, after(sum));
}

template <typename Form, unsigned States, typename Result, typename Advance, typename After, typename... T>
OPLIB_INLINE void take_step(const Tile<0>& tile, unsigned step, Advance advance, After after,
                            StepVectors<T>... operands) {
  using namespace scan_param;
  const uint32_t* result = tile.params_from(kResult);
  const unsigned trips = tile.param(kInnerTrips);
  for (unsigned outer = 0; outer < tile.param(kOuterTrips); ++outer) {
    const unsigned at = step * result[kStep] + outer * result[kOuter];
    const Wide sum = advance_states<Form, States>(tile.workspace<float>() + outer * trips * States * kLanes,
                                                  tile.output<Result>() + at, result[kInner], outer, trips,
                                                  advance, after, operands...);
    if constexpr (Form::value) store_sum<Result>(tile, at, sum, after);
  }
}

template <typename Result, typename After>
OPLIB_INLINE void add_parts(const Tile<0>& tile, After after) {
  using namespace scan_param;
  const uint32_t* result = tile.params_from(kResult);
  for (unsigned step = 0; step < tile.param(kSteps); ++step) {
    const StepVectors<float> parts = vectors_of_step<float>(tile, 0, step);
    for (unsigned outer = 0; outer < tile.param(kOuterTrips); ++outer) {
      Wide sum = parts.at(outer, 0);
      for (unsigned inner = 1; inner < tile.param(kInnerTrips); ++inner)
        sum = aie::add(sum, parts.at(outer, inner));
      store_sum<Result>(tile, step * result[kStep] + outer * result[kOuter], sum, after);
    }
  }
}

template <unsigned Index, typename First, typename... Rest>
struct TypeAt : TypeAt<Index - 1, Rest...> {};
template <typename First, typename... Rest>
struct TypeAt<0, First, Rest...> {
  using Type = First;
};

template <typename Form, typename Result, typename... Operands, typename Advance, typename After,
          unsigned... State, unsigned... Other>
OPLIB_INLINE void take_steps(const Tile<0>& tile, Advance advance, After after,
                             std::integer_sequence<unsigned, State...> /*states*/,
                             std::integer_sequence<unsigned, Other...> /*others*/) {
  constexpr unsigned kStates = sizeof...(State);
  if (tile.is_first_step())
    (start_state<kStates, typename TypeAt<State, Operands...>::Type>(tile, State), ...);
  for (unsigned step = 0; step < tile.param(scan_param::kSteps); ++step) {
    take_step<Form, kStates, Result>(
        tile, step, advance, after,
        vectors_of_step<typename TypeAt<kStates + Other, Operands...>::Type>(tile, kStates + Other, step)...);
  }
}

}  // namespace detail

/// `advance` takes the states and the other operands, and returns the next states and then the step's result.
template <typename Form, typename Result, typename... Operands, typename In1, typename In2, typename Out,
          typename Advance, typename After>
OPLIB_INLINE void scan(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kScanParams], Advance advance,
                       After after) {
  static_assert(sizeof...(Operands) <= scan_param::kMostOperands);
  constexpr unsigned kStates = std::tuple_size_v<decltype(advance(Lanes<Operands>()...))> - 1;
  // Each core has its own, which is 0 again when a phase ends.
  static TileCounter counter;
  set_modes();
  const bool holds_output = params[tile_params(0, scan_param::kHoldsOutput)] != 0;
  if (counter.indices[0] == 0) in1.acquire();
  if (counter.indices[0] == 0 || !holds_output) out.acquire();
  auto* const held = reinterpret_cast<uint8*>(in1.data());
  run_tile<0>(held, in2.data(), reinterpret_cast<uint8*>(out.data()), held + params[tile_param::kWorkspace],
              params, counter, [&](const Tile<0>& tile) OPLIB_LAMBDA {
                if constexpr (Form::value) {
                  if (tile.param(scan_param::kAddsParts) != 0) return detail::add_parts<Result>(tile, after);
                }
                detail::take_steps<Form, Result, Operands...>(
                    tile, advance, after, std::make_integer_sequence<unsigned, kStates>(),
                    std::make_integer_sequence<unsigned, sizeof...(Operands) - kStates>());
              });
  counter.advance(params);
  if (counter.indices[0] == 0 || !holds_output) out.release();
  if (counter.indices[0] == 0) in1.release();
}

}  // namespace oplib
