// The AIE kernel of softmax:
//   t1 = exp_nonpositive(x - max(x, axes=[-1]))
//   y = t1 * reciprocal(sum(t1, axes=[-1]))
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=softmax` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/exp_nonpositive.h"
#include "oplib/mul_finite.h"
#include "oplib/reciprocal.h"
#include "oplib/reorder.h"
#include "oplib/rowwise.h"
#include "oplib/sub.h"

namespace custom_ops {

template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void softmax(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kRowwiseParams]) {
  const auto compute = [](auto& row, auto x) OPLIB_LAMBDA {
    const auto t1 = row.max([&](oplib::At at) OPLIB_LAMBDA { return x[at]; });
    const auto t2 = row.keep([&](oplib::At at) OPLIB_LAMBDA {
      const auto t3 = oplib::sub(x[at], t1);
      const auto t4 = oplib::exp_nonpositive(t3);
      return t4;
    });
    const auto t5 = row.sum([&](oplib::At at) OPLIB_LAMBDA { return t2[at]; });
    const auto t6 = oplib::reciprocal(t5);
    row.store([&](oplib::At at) OPLIB_LAMBDA {
      const auto t7 = oplib::mul_finite(t2[at], t6);
      return t7;
    });
  };
  oplib::rowwise<bfloat16, bfloat16>(in1, in2, out, lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void softmax_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
