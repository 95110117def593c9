// The AIE kernel of swiglu:
//   t1 = split_part(x, axis=-1, count=2, index=0)
//   y = (t1 * sigmoid(t1)) * split_part(x, axis=-1, count=2, index=1)
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=swiglu` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/mul.h"
#include "oplib/pointwise.h"
#include "oplib/reorder.h"
#include "oplib/sigmoid.h"

namespace custom_ops {

using oplib::Narrow;

template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void swiglu(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Narrow x_1, Narrow x_2) __attribute__((always_inline)) {
    const auto t1 = oplib::sigmoid(x_1);
    const auto t2 = oplib::mul(x_1, t1);
    const auto y = oplib::mul(t2, x_2);
    return y;
  };
  oplib::pointwise<bfloat16, bfloat16, bfloat16>(in1.data(), in2.data(), out.data(), lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void swiglu_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
