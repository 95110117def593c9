// The AIE kernel of rms_norm:
//   t1 = x * x
//   t2 = reciprocal(sqrt((sum(t1, axes=[-1]) / count(t1, axes=[-1])) + 1e-05))
//   y = (x * t2) * scale
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=rms_norm` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/div.h"
#include "oplib/mul.h"
#include "oplib/reciprocal.h"
#include "oplib/reorder.h"
#include "oplib/rowwise.h"
#include "oplib/sqrt.h"

namespace custom_ops {

template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void rms_norm(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kRowwiseParams]) {
  const auto compute = [](auto& row, auto x, auto scale) OPLIB_LAMBDA {
    const auto t1 = row.sum([&](oplib::At at) OPLIB_LAMBDA {
      const auto t2 = oplib::mul(x[at], x[at]);
      return t2;
    });
    const auto t3 = row.count();
    const auto t4 = oplib::div(t1, t3);
    const auto t5 = oplib::add(t4, oplib::constant(1e-05f));
    const auto t6 = oplib::sqrt(t5);
    const auto t7 = oplib::reciprocal(t6);
    row.store([&](oplib::At at) OPLIB_LAMBDA {
      const auto t8 = oplib::mul(x[at], t7);
      const auto t9 = oplib::mul(t8, scale[at]);
      return t9;
    });
  };
  oplib::rowwise<bfloat16, bfloat16, bfloat16>(in1, in2, out, lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void rms_norm_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
