// The AIE kernel of affine_grid:
//   t1 = unsqueeze(slice(theta, axes=[-1], ends=[3], starts=[2], steps=[1]), axes=[-1])
//   t2 = cast(iota(theta, count=224, trailing=1), float32)
//   t3 = unsqueeze(slice(theta, axes=[-1], ends=[2], starts=[1], steps=[1]), axes=[-1])
//   t4 = cast(iota(theta, count=224, trailing=0), float32)
//   t5 = unsqueeze(slice(theta, axes=[-1], ends=[1], starts=[0], steps=[1]), axes=[-1])
//   t6 = (t1 + (t3 * (((t2 + t2) - 223) / 224))) + (t5 * (((t4 + t4) - 223) / 224))
//   grid = transpose(t6, order=[0, 2, 3, 1])
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=affine_grid` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/cast.h"
#include "oplib/fine_div.h"
#include "oplib/fine_mul.h"
#include "oplib/iota.h"
#include "oplib/pointwise.h"
#include "oplib/reorder.h"
#include "oplib/sub.h"

namespace custom_ops {

using oplib::Narrow;
using oplib::Wide;

// Pass 1 of 4: part1.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void affine_grid_part1(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kIotaParams]) {
  oplib::iota<int32, bfloat16>(in1, in2, out, lp_params, oplib::Unchanged{}, oplib::Unchanged{});
}

// Pass 2 of 4: part2, kept in fp32 in DDR scratch.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void affine_grid_part2(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Narrow theta_2, oplib::Lanes<int32> part1, Narrow theta_5) __attribute__((always_inline)) {
    const auto t1 = oplib::cast<float>(part1);
    const auto t2 = oplib::add(t1, t1);
    const auto t3 = oplib::sub(t2, oplib::exact(223.0f));
    const auto t4 = oplib::fine_div(t3, oplib::exact(224.0f));
    const auto t5 = oplib::fine_mul(theta_5, t4);
    const auto part2 = oplib::add(theta_2, t5);
    return part2;
  };
  oplib::pointwise<float, bfloat16, int32, bfloat16>(in1.data(), in2.data(), out.data(), lp_params, compute);
}

// Pass 3 of 4: part3.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void affine_grid_part3(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kIotaParams]) {
  oplib::iota<int32, bfloat16>(in1, in2, out, lp_params, oplib::Unchanged{}, oplib::Unchanged{});
}

// Pass 4 of 4: part4.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void affine_grid(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Wide part2, oplib::Lanes<int32> part3, Narrow theta_9) __attribute__((always_inline)) {
    const auto t1 = oplib::cast<float>(part3);
    const auto t2 = oplib::add(t1, t1);
    const auto t3 = oplib::sub(t2, oplib::exact(223.0f));
    const auto t4 = oplib::fine_div(t3, oplib::exact(224.0f));
    const auto t5 = oplib::fine_mul(theta_9, t4);
    const auto part4 = oplib::add(part2, t5);
    return part4;
  };
  oplib::pointwise<bfloat16, float, int32, bfloat16>(in1.data(), in2.data(), out.data(), lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void affine_grid_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
