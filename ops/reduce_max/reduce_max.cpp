// The AIE kernel of reduce_max:
//   y = max(x, axes=[-1])
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=reduce_max` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/reorder.h"
#include "oplib/rowwise.h"

namespace custom_ops {

template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void reduce_max(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kRowwiseParams]) {
  const auto compute = [](auto& row, auto x) OPLIB_LAMBDA {
    const auto t1 = row.max([&](oplib::At at) OPLIB_LAMBDA { return x[at]; });
    row.store([&](oplib::At) OPLIB_LAMBDA { return t1; });
  };
  oplib::rowwise<bfloat16, bfloat16>(in1, in2, out, lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void reduce_max_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
