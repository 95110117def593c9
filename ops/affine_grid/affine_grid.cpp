// The AIE kernel of affine_grid:
//   t1 = expand(unsqueeze(transpose(theta, order=[0, 2, 1]), axes=[-2]), shape=[1, 1, 224, 1])
//   t2 = reshape(t1, shape=[0, 0, -1])
//   t3 = floor(0.5 * cast(iota(theta, count=448, trailing=0), float32))
//   t4 = cast(iota(theta, count=224, trailing=0), float32)
//   t5 = slice(t2, axes=[-2], ends=[1], starts=[0], steps=[1]) * unsqueeze(((t3 + t3) - 223) / 224, axes=[-2])
//   t6 = slice(t2, axes=[-2], ends=[2], starts=[1], steps=[1]) * unsqueeze(((t4 + t4) - 223) / 224, axes=[-1])
//   t7 = (slice(t2, axes=[-2], ends=[3], starts=[2], steps=[1]) + t5) + t6
//   grid = reshape(t7, shape=[0, 0, -1, 2])
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=affine_grid` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/cast.h"
#include "oplib/fine_div.h"
#include "oplib/fine_mul.h"
#include "oplib/floor.h"
#include "oplib/iota.h"
#include "oplib/pointwise.h"
#include "oplib/reorder.h"
#include "oplib/sub.h"

namespace custom_ops {

using oplib::Narrow;
using oplib::Wide;

// Pass 1 of 4: part1, kept in fp32 in DDR scratch.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void affine_grid_part1(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kIotaParams]) {
  const auto after = [](auto value) __attribute__((always_inline)) {
    const auto t1 = oplib::cast<float>(value);
    const auto t2 = oplib::fine_mul(oplib::exact(0.5f), t1);
    const auto t3 = oplib::floor(t2);
    const auto t4 = oplib::add(t3, t3);
    const auto t5 = oplib::sub(t4, oplib::exact(223.0f));
    const auto t6 = oplib::fine_div(t5, oplib::exact(224.0f));
    return t6;
  };
  oplib::iota<float, bfloat16>(in1, in2, out, lp_params, oplib::Unchanged{}, after);
}

// Pass 2 of 4: part2, kept in fp32 in DDR scratch.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void affine_grid_part2(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Narrow theta_5, Wide part1_7, Narrow theta_8) __attribute__((always_inline)) {
    const auto t1 = oplib::fine_mul(theta_5, part1_7);
    const auto part2 = oplib::add(theta_8, t1);
    return part2;
  };
  oplib::pointwise<float, bfloat16, float, bfloat16>(in1.data(), in2.data(), out.data(), lp_params, compute);
}

// Pass 3 of 4: part3, kept in fp32 in DDR scratch.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void affine_grid_part3(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kIotaParams]) {
  const auto after = [](auto value) __attribute__((always_inline)) {
    const auto t1 = oplib::cast<float>(value);
    const auto t2 = oplib::add(t1, t1);
    const auto t3 = oplib::sub(t2, oplib::exact(223.0f));
    const auto t4 = oplib::fine_div(t3, oplib::exact(224.0f));
    return t4;
  };
  oplib::iota<float, bfloat16>(in1, in2, out, lp_params, oplib::Unchanged{}, after);
}

// Pass 4 of 4: part4.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void affine_grid(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Wide part2, Narrow theta_10, Wide part3_12) __attribute__((always_inline)) {
    const auto t1 = oplib::fine_mul(theta_10, part3_12);
    const auto part4 = oplib::add(part2, t1);
    return part4;
  };
  oplib::pointwise<bfloat16, float, bfloat16, float>(in1.data(), in2.data(), out.data(), lp_params, compute);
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
