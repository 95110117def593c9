#pragma once
#include "oplib/add.h"
#include "oplib/lane_numbers.h"
#include "oplib/storage.h"
#include "oplib/terms.h"
#include "oplib/tile.h"

// The kernel side of depthwise_convolution.py. A channel's values are copied among zeros, into a plane whose
// rows lie as far apart as those of the outputs, strides aside. All outputs are then one run of vectors, and
// a tap is the same run at an offset.
namespace oplib {

/// Where Tile::param and Tile::origin have what. Steps and places count values.
namespace depthwise_param {
enum Origin : unsigned { kFirstTap, kFirstColumn, kFirstBias, kOrigins };
enum : unsigned {
  kChannels,
  kRows,
  kColumns,
  kSourcePitch,
  kRowLength,
  kPlanePitch,
  kFirstValue,
  kPlaneValues,
  kTaps,
  kTapColumns,
  kTapColumnStep,
  kTapRowStep,
  kFilterPitch,
  kFilterStep,
  kBiasStep,
  kStride,
  kVectors,
  kEnd
};
}  // namespace depthwise_param

inline constexpr unsigned kDepthwiseConvolutionParams =
    tile_params(depthwise_param::kOrigins, depthwise_param::kEnd);

namespace detail {

using DepthwiseTile = Tile<depthwise_param::kOrigins>;

/// The vectors of sums that a loop over the taps holds, which hides the latency of a product.
inline constexpr unsigned kHeldSums = 4;

template <typename T>
OPLIB_INLINE auto in_every_lane(const T* from) {
  const auto lanes = aie::broadcast<T, kLanes>(*from);
  if constexpr (std::is_same_v<T, bfloat16>) {
    return lanes;
  } else {
    return Wide(lanes);
  }
}

/// Writes `before` of a channel's values to the plane, and their low terms, if any, to a second one.
template <typename Input, typename Before>
OPLIB_APART void place_channel(const DepthwiseTile tile, const Input* __restrict from,
                               bfloat16* __restrict plane, Before before) {
  using namespace depthwise_param;
  const int fetched = static_cast<int>(tile.param(kColumns));
  const int left = static_cast<int>(tile.param(kRowLength)) - tile.origin(kFirstColumn);
  const int columns = fetched < left ? fetched : left;
  // The zeros that end a row's last vector may reach into the next row, so those vectors go first.
  for (int column = (columns - 1) & -int{kLanes}; column >= 0; column -= kLanes) {
    const Truths is_value = first_lanes(columns - column);
    pipelined_repeating(tile.param(kRows), [&](unsigned row) OPLIB_LAMBDA {
      const auto both = terms(value(before(load(from + row * tile.param(kSourcePitch) + column))));
      bfloat16* const to = plane + tile.param(kFirstValue) + row * tile.param(kPlanePitch) + column;
      aie::store_unaligned_v(to, aie::select(exact(0.0F), high_term(both), is_value));
      if constexpr (std::is_same_v<decltype(both), const Terms>)
        aie::store_unaligned_v(to + tile.param(kPlaneValues), aie::select(exact(0.0F), both.low, is_value));
    });
  }
}

template <unsigned Stride>
OPLIB_INLINE Narrow load_tap(const bfloat16* from) {
  if constexpr (Stride == 1) {
    return aie::load_unaligned_v<kLanes>(from);
  } else {
    return aie::filter_even(aie::load_unaligned_v<2 * kLanes>(from));
  }
}

/// Writes kHeldSums vectors of sums, of which the first has its first tap at `first`.
template <unsigned Stride, bool HasLowTerms, typename Filters>
OPLIB_APART void sum_taps(const DepthwiseTile tile, const bfloat16* first, const Filters* filter,
                          float* __restrict sums) {
  using namespace depthwise_param;
  auto held = tabulated<kHeldSums>([](unsigned /*each*/) OPLIB_LAMBDA { return broadcast_wide(0.0F); });
  const unsigned columns = tile.param(kTapColumns);
  const unsigned to_next_tap = tile.param(kTapColumnStep);
  const unsigned to_next_row = tile.param(kTapRowStep) - (columns - 1) * to_next_tap;
  const unsigned to_next_filter_row = tile.param(kFilterPitch) - (columns - 1);
  const unsigned to_low_terms = tile.param(kPlaneValues);
  unsigned left = columns;
  pipelined(tile.param(kTaps), [&](unsigned /*tap*/) OPLIB_LAMBDA {
    const auto weight = terms(in_every_lane(filter));
    unrolled<kHeldSums>([&](unsigned each) OPLIB_LAMBDA {
      const bfloat16* const from = first + each * Stride * kLanes;
      if constexpr (HasLowTerms) {
        const Terms both{load_tap<Stride>(from), load_tap<Stride>(from + to_low_terms)};
        held[each] = add_product(held[each], both, weight);
      } else {
        held[each] = add_product(held[each], load_tap<Stride>(from), weight);
      }
    });
    const bool ends_row = left == 1;
    first += ends_row ? to_next_row : to_next_tap;
    filter += ends_row ? to_next_filter_row : 1;
    left = ends_row ? columns : left - 1;
  });
  unrolled<kHeldSums>([&](unsigned each) OPLIB_LAMBDA { store_wide(sums + each * kLanes, held[each]); });
}

template <typename Result, typename Finish>
OPLIB_APART void finish_sums(const float* __restrict sums, Result* __restrict to, unsigned vectors,
                             Finish finish) {
  pipelined_repeating(vectors, [&](unsigned vector) OPLIB_LAMBDA {
    store(to + vector * kLanes, finish(load(sums + vector * kLanes)));
  });
}

}  // namespace detail

/// Sums in fp32. `before` takes each value but the padding, and `after` each sum with its bias.
template <typename Result, typename Input, typename Filters, typename... Bias>
OPLIB_INLINE void depthwise_convolution(auto& in1, auto& in2, auto& out,
                                        const uint32_t (&params)[kDepthwiseConvolutionParams], auto before,
                                        auto after) {
  using namespace depthwise_param;
  using namespace detail;
  constexpr bool kHasLowTerms = !std::is_same_v<decltype(value(before(Lanes<Input>()))), Narrow>;
  for_tile<kOrigins>(in1, in2, out, params, [&](const DepthwiseTile& tile) OPLIB_LAMBDA {
    float* const sums = tile.workspace<float>();
    auto* const plane = reinterpret_cast<bfloat16*>(sums + kHeldSums * kLanes);
    pipelined((kHasLowTerms ? 2 : 1) * tile.param(kPlaneValues) / kLanes,
              [&](unsigned vector) OPLIB_LAMBDA { store(plane + vector * kLanes, exact(0.0F)); });

    const unsigned vectors = tile.param(kVectors);
    const bfloat16* const first_tap = plane + tile.origin(kFirstTap);
    const unsigned first_bias = tile.origin(kFirstBias);
    for (unsigned channel = 0; channel < tile.param(kChannels); ++channel) {
      place_channel(tile, tile.input<Input>(0) + channel * tile.param(kRows) * tile.param(kSourcePitch),
                    plane, before);
      const Filters* const filter = tile.input<Filters>(1) + channel * tile.param(kFilterStep);
      Wide bias = broadcast_wide(0.0F);
      ((bias = widen(in_every_lane(tile.input<Bias>(2) + first_bias + channel * tile.param(kBiasStep)))),
       ...);
      for (unsigned done = 0; done < vectors; done += kHeldSums) {
        if (tile.param(kStride) == 1) {
          sum_taps<1, kHasLowTerms>(tile, first_tap + done * kLanes, filter, sums);
        } else {
          sum_taps<2, kHasLowTerms>(tile, first_tap + 2 * done * kLanes, filter, sums);
        }
        finish_sums(sums, tile.output<Result>() + (channel * vectors + done) * kLanes,
                    vectors - done < kHeldSums ? vectors - done : kHeldSums,
                    [bias, after](const Wide& sum) OPLIB_LAMBDA { return after(oplib::add(sum, bias)); });
      }
    }
  });
}

}  // namespace oplib
