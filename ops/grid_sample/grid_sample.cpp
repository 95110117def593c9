// The AIE kernel of grid_sample:
//   y = bilinear_sample(grid, image, align_corners=0, padding="zeros")
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=grid_sample` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/bilinear.h"
#include "oplib/reorder.h"

namespace custom_ops {

template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void grid_sample(
    adf::input_buffer_conf<In1, adf::bpc_async_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kBilinearSampleParams]) {
  oplib::bilinear_sample<bfloat16, bfloat16, bfloat16>(
      in1, in2, out, lp_params, oplib::Unchanged{}, oplib::Unchanged{});
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void grid_sample_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
