#pragma once
#include "oplib/cast.h"
#include "oplib/fine_div.h"
#include "oplib/lane_numbers.h"
#include "oplib/quantize.h"
#include "oplib/tile.h"

// The kernel side of dynamic_range.py. The one parameter is the number of values that a step brings.
namespace oplib {

inline constexpr unsigned kDynamicRangeParams = tile_params(0, 1);

namespace detail {

OPLIB_INLINE Narrow as_vector(const Narrow& x) {
  return x;
}
OPLIB_INLINE aie::vector<float, kLanes> as_vector(const Wide& x) {
  return x.to_vector<float>();
}

/// The scale in the first lane and the zero point in the others, step by step as in ONNX Runtime: for a range
/// that is symmetric about 0, the zero point is a tie.
OPLIB_INLINE Wide scale_then_zero_point(const Wide& lowest, const Wide& highest) {
  const Wide range = aie::sub(highest, lowest);
  const Wide scale = select(apart::fine_div(range, broadcast_wide(255)), broadcast_wide(1),
                            classify(upper_half(range)).zero);
  const auto zero_point = quantize(apart::fine_div(Wide(aie::neg(lowest)), scale), integer<uint8>(0));
  return select(widen(cast<float>(zero_point)), scale, first_lanes(1));
}

}  // namespace detail

template <typename Result, typename Operand, typename In1, typename In2, typename Out, typename Before,
          typename After>
OPLIB_INLINE void dynamic_range(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kDynamicRangeParams],
                                Before before, After after) {
  using Values = decltype(detail::as_vector(detail::value(before(Lanes<Operand>()))));
  using Value = typename Values::value_type;
  for_tile<0>(in1, in2, out, params, [&](const Tile<0>& tile) OPLIB_LAMBDA {
    Value* const ends = tile.workspace<Value>();
    // The range always holds 0.
    const Values zero = aie::zeros<Value, kLanes>();
    Values lowest = tile.is_first_step() ? zero : aie::load_v<kLanes>(ends);
    Values highest = tile.is_first_step() ? zero : aie::load_v<kLanes>(ends + kLanes);
    const unsigned length = tile.param(0);
    const auto values_at = [&](unsigned vector) OPLIB_LAMBDA {
      return detail::as_vector(detail::value(before(load(tile.input<Operand>(0) + vector * kLanes))));
    };
    const auto take = [&](const Values& values) OPLIB_LAMBDA {
      lowest = aie::min(lowest, values);
      highest = aie::max(highest, values);
    };
    pipelined_repeating(length / kLanes, [&](unsigned vector) OPLIB_LAMBDA { take(values_at(vector)); });
    if (length % kLanes != 0)
      take(aie::select(zero, values_at(length / kLanes), first_lanes(length % kLanes)));
    aie::store_v(ends, lowest);
    aie::store_v(ends + kLanes, highest);
    if (!tile.is_last_step()) return;
    const auto everywhere = [](Value value)
                                OPLIB_LAMBDA { return Wide(aie::broadcast<Value, kLanes>(value)); };
    store(tile.output<Result>(), after(detail::scale_then_zero_point(everywhere(aie::reduce_min(lowest)),
                                                                     everywhere(aie::reduce_max(highest)))));
  });
}

}  // namespace oplib
