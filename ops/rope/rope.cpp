// The AIE kernel of rope:
//   t1 = unsqueeze(sin, axes=[-3])
//   t2 = unsqueeze(cos, axes=[-3])
//   t3 = split_part(x, axis=-1, count=2, index=0)
//   t4 = split_part(x, axis=-1, count=2, index=1)
//   y = concat((t2 * t3) - (t1 * t4), (t1 * t3) + (t2 * t4), axis=-1)
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=rope` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/mul.h"
#include "oplib/pointwise.h"
#include "oplib/reorder.h"
#include "oplib/sub.h"

namespace custom_ops {

using oplib::Narrow;

// Pass 1 of 2: part1.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void rope_part1(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Narrow sin_3, Narrow cos_4, Narrow x_5, Narrow x_6) __attribute__((always_inline)) {
    const auto t1 = oplib::mul(sin_3, x_6);
    const auto t2 = oplib::mul(cos_4, x_5);
    const auto part1 = oplib::sub(t2, t1);
    return part1;
  };
  oplib::pointwise<bfloat16, bfloat16, bfloat16, bfloat16, bfloat16>(
      in1.data(), in2.data(), out.data(), lp_params, compute);
}

// Pass 2 of 2: part2.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void rope(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Narrow sin_3, Narrow cos_4, Narrow x_5, Narrow x_6) __attribute__((always_inline)) {
    const auto t1 = oplib::mul(cos_4, x_6);
    const auto t2 = oplib::mul(sin_3, x_5);
    const auto part2 = oplib::add(t2, t1);
    return part2;
  };
  oplib::pointwise<bfloat16, bfloat16, bfloat16, bfloat16, bfloat16>(
      in1.data(), in2.data(), out.data(), lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void rope_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
