// The AIE kernel of add_rms_norm:
//   t1 = x + residual
//   t2 = t1 * t1
//   t3 = reciprocal(sqrt((sum(t2, axes=[-1]) / count(t2, axes=[-1])) + 1e-05))
//   packed = concat(reshape((t1 * t3) * scale, shape=[-1]), reshape(t1, shape=[-1]), axis=0)
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=add_rms_norm` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/div.h"
#include "oplib/mul.h"
#include "oplib/pointwise.h"
#include "oplib/reciprocal.h"
#include "oplib/reorder.h"
#include "oplib/rowwise.h"
#include "oplib/sqrt.h"

namespace custom_ops {

using oplib::Narrow;

// Pass 1 of 2: part1.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void add_rms_norm_part1(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kRowwiseParams]) {
  const auto compute = [](auto& row, auto x, auto residual, auto scale) OPLIB_LAMBDA {
    const auto t1 = row.sum([&](oplib::At at) OPLIB_LAMBDA {
      const auto t2 = oplib::add(x[at], residual[at]);
      const auto t3 = oplib::mul(t2, t2);
      return t3;
    });
    const auto t4 = row.count();
    const auto t5 = oplib::div(t1, t4);
    const auto t6 = oplib::add(t5, oplib::constant(1e-05f));
    const auto t7 = oplib::sqrt(t6);
    const auto t8 = oplib::reciprocal(t7);
    row.store([&](oplib::At at) OPLIB_LAMBDA {
      const auto t9 = oplib::add(x[at], residual[at]);
      const auto t10 = oplib::mul(t9, t8);
      const auto t11 = oplib::mul(t10, scale[at]);
      return t11;
    });
  };
  oplib::rowwise<bfloat16, bfloat16, bfloat16, bfloat16>(in1, in2, out, lp_params, compute);
}

// Pass 2 of 2: part2.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void add_rms_norm(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Narrow x, Narrow residual) __attribute__((always_inline)) {
    const auto part2 = oplib::add(x, residual);
    return part2;
  };
  oplib::pointwise<bfloat16, bfloat16, bfloat16>(in1.data(), in2.data(), out.data(), lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void add_rms_norm_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
