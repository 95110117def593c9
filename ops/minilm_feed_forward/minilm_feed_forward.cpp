// The AIE kernel of minilm_feed_forward:
//   y = w4 + matmul(gelu(w2 + matmul(x, w1)), w3)
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=minilm_feed_forward` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/gelu.h"
#include "oplib/matmul.h"
#include "oplib/reorder.h"

namespace custom_ops {

// Pass 1 of 2: part1, kept in fp32 in DDR scratch.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void minilm_feed_forward_part1(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kMatmulParams]) {
  const auto after = [](auto sum, auto w2) __attribute__((always_inline)) {
    const auto t1 = oplib::add(w2, sum);
    const auto t2 = oplib::gelu(t1);
    return t2;
  };
  oplib::matmul<float, bfloat16, bfloat16, bfloat16>(
      in1, in2, out, lp_params, oplib::Unchanged{}, oplib::Unchanged{}, after);
}

// Pass 2 of 2: the output y.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void minilm_feed_forward(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kMatmulParams]) {
  const auto after = [](auto sum, auto w4) __attribute__((always_inline)) {
    const auto t1 = oplib::add(w4, sum);
    return t1;
  };
  oplib::matmul<bfloat16, float, bfloat16, bfloat16>(
      in1, in2, out, lp_params, oplib::Unchanged{}, oplib::Unchanged{}, after);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void minilm_feed_forward_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
