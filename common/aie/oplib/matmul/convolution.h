#pragma once
#include "oplib/patches.h"
#include "oplib/products.h"

// The kernel side of convolution.py.
namespace oplib {

inline constexpr unsigned kConvolutionParams = window_of_input::kCount;
inline constexpr unsigned kIntegerConvolutionParams = kConvolutionParams;

namespace detail {

/// Multiplies the patches of this core's outputs by the filters, a vector of outputs at a time.
template <typename Zeros, typename Input, typename Filters>
OPLIB_INLINE void add_patches(const ProductCall& call, const BitsOf<Input>* window, const Filters& filters,
                              PieceDepth depth, unsigned runs) {
  using namespace window_of_input;
  const auto* places = reinterpret_cast<const uint32*>(call.room(product_param::kOwnRoom));
  uint8* const patches = call.room(product_param::kOwnRoom) + call.param(kPatches);
  const uint32_t* planes = input_axis(call, 0);
  const uint32_t* rows = input_axis(call, 1);
  const uint32_t* columns = input_axis(call, 2);
  unsigned done = 0;
  for (unsigned plane = 0; plane < planes[kOutputs]; ++plane) {
    for (unsigned row = 0; row < rows[kOutputs]; ++row) {
      const auto* first = window + plane * planes[kOutputStep] + row * rows[kOutputStep];
      for (unsigned column = 0; column < columns[kOutputs]; column += kLanes) {
        const unsigned outputs = columns[kOutputs] - column < kLanes ? columns[kOutputs] - column : kLanes;
        const unsigned blocks = outputs / kBlockSide;
        gather_patches(first + column * columns[kOutputStep], places, runs, depth.blocks(),
                       reinterpret_cast<BitsOf<Input>*>(patches), columns[kOutputStep], outputs);
        const auto left =
            ready_factor<Input>(call, Side::kLeft, patches, blocks, {0, depth.values}, Unchanged{});
        add_rows<Zeros>(call, left, filters, done, blocks, depth.blocks());
        done += blocks;
      }
    }
  }
}

template <typename Zeros, typename Sum, typename Result, typename Input, typename Filters, typename... Extras>
OPLIB_INLINE void convolution_call(const ProductCall& call, auto after) {
  static WindowPosition position;
  static unsigned runs = 0;
  using Bits = BitsOf<Input>;
  if (call.is_first()) {
    clear_sums<Zeros>(call);
    runs = list_taps(call, reinterpret_cast<uint32*>(call.room(product_param::kOwnRoom)),
                     kLongestVectorStride<Bits>);
  }
  stash_extras<Extras...>(call, kBlockValues * sizeof(Filters));
  const Bits zero = Zeros::kLeft ? *stash_of<Bits>(call, 0).template at<Bits>(0, 0) : 0;
  const PieceDepth depth = piece_depth(call);
  add_patches<Zeros, Input>(call, padded_window(call, position, zero),
                            take_right_factor<Zeros, Filters>(call, depth, Unchanged{}), depth, runs);
  if (call.is_last()) finish_tile<Zeros, Sum, Result, Input, Filters, Extras...>(call, after);
  position.advance(call.params);
}

}  // namespace detail

/// Sums in fp32. `after` takes each sum, and each extra's value for its channel.
template <typename Result, typename Input, typename Filters, typename... Extras>
OPLIB_INLINE void convolution(auto& by_column, auto& by_row, auto& out,
                              const uint32_t (&params)[kConvolutionParams], auto after) {
  detail::for_product_call(by_column, by_row, out, params, [&](const detail::ProductCall& call) OPLIB_LAMBDA {
    detail::convolution_call<NoZeroPoints, float, Result, Input, Filters, Extras...>(call, after);
  });
}

/// Of 8-bit integers less their zero points, summed exactly in int32.
template <typename Zeros, typename Result, typename Input, typename Filters, typename... Extras>
OPLIB_INLINE void integer_convolution(auto& by_column, auto& by_row, auto& out,
                                      const uint32_t (&params)[kConvolutionParams], auto after) {
  detail::for_product_call(by_column, by_row, out, params, [&](const detail::ProductCall& call) OPLIB_LAMBDA {
    detail::convolution_call<Zeros, int32, Result, Input, Filters, Extras...>(call, after);
  });
}

}  // namespace oplib
