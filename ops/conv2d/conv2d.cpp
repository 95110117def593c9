// The AIE kernel of conv2d:
//   t1 = convolution(x, w1, kernel=[3, 3], pads=[1, 1, 1, 1]) + unsqueeze(w2, axes=[-2, -1])
//   y = relu(t1)
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=conv2d` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/convolution.h"
#include "oplib/relu.h"
#include "oplib/reorder.h"

namespace custom_ops {

template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void conv2d(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kConvolutionParams]) {
  const auto after = [](auto sum, auto w2_3) __attribute__((always_inline)) {
    const auto t1 = oplib::add(sum, w2_3);
    const auto t2 = oplib::relu(t1);
    return t2;
  };
  oplib::convolution<bfloat16, bfloat16, bfloat16, bfloat16>(in1, in2, out, lp_params, after);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void conv2d_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
