// The AIE kernel of layer_norm:
//   t1 = count(x, axes=[-1])
//   t2 = sum(x, axes=[-1]) / t1
//   t3 = sum(x - t2, axes=[-1]) / t1
//   t4 = x - where(is_nan(t3), t2, t2 + t3)
//   t5 = t4 * t4
//   t6 = reciprocal(sqrt((sum(t5, axes=[-1]) / count(t5, axes=[-1])) + 1e-05))
//   y = ((t4 * t6) * scale) + bias
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=layer_norm` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/div.h"
#include "oplib/is_nan.h"
#include "oplib/mul.h"
#include "oplib/reciprocal.h"
#include "oplib/reorder.h"
#include "oplib/rowwise.h"
#include "oplib/sqrt.h"
#include "oplib/sub.h"
#include "oplib/where.h"

namespace custom_ops {

template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void layer_norm(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kRowwiseParams]) {
  const auto compute = [](auto& row, auto x, auto scale, auto bias) OPLIB_LAMBDA {
    const auto t1 = row.sum([&](oplib::At at) OPLIB_LAMBDA { return x[at]; });
    const auto t2 = row.count();
    const auto t3 = oplib::div(t1, t2);
    const auto t4 = row.sum([&](oplib::At at) OPLIB_LAMBDA {
      const auto t5 = oplib::sub(x[at], t3);
      return t5;
    });
    const auto t6 = oplib::div(t4, t2);
    const auto t7 = oplib::is_nan(t6);
    const auto t8 = oplib::add(t3, t6);
    const auto t9 = oplib::where(t7, t3, t8);
    const auto t10 = row.sum([&](oplib::At at) OPLIB_LAMBDA {
      const auto t11 = oplib::sub(x[at], t9);
      const auto t12 = oplib::mul(t11, t11);
      return t12;
    });
    const auto t13 = row.count();
    const auto t14 = oplib::div(t10, t13);
    const auto t15 = oplib::add(t14, oplib::constant(1e-05f));
    const auto t16 = oplib::sqrt(t15);
    const auto t17 = oplib::reciprocal(t16);
    row.store([&](oplib::At at) OPLIB_LAMBDA {
      const auto t18 = oplib::sub(x[at], t9);
      const auto t19 = oplib::mul(t18, t17);
      const auto t20 = oplib::mul(t19, scale[at]);
      const auto t21 = oplib::add(t20, bias[at]);
      return t21;
    });
  };
  oplib::rowwise<bfloat16, bfloat16, bfloat16, bfloat16>(in1, in2, out, lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void layer_norm_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
