// The AIE kernel of lstm:
//   t1 = unsqueeze(b, axes=[1, 2])
//   t2 = matmul(unsqueeze(x, axes=[0]), w) + split_part(t1, axis=-1, count=2, index=0)
//   t3 = lstm(t2 + split_part(t1, axis=-1, count=2, index=1), r, sigmoid, tanh, tanh, sigmoid, tanh, tanh, direction="forward")
//   t4 = squeeze(slice(t3, axes=[-5], ends=[1], starts=[0], steps=[1]), axes=[-5])
//   y = transpose(cast(t4, float32), order=[1, 0, 2, 3])
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=lstm` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/cast.h"
#include "oplib/matmul.h"
#include "oplib/pointwise.h"
#include "oplib/recurrent.h"
#include "oplib/reorder.h"

namespace custom_ops {

using oplib::Wide;

// Pass 1 of 3: part1, kept in fp32 in DDR scratch.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void lstm_part1(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kMatmulParams]) {
  const auto after = [](auto sum, auto b_6, auto b_7) __attribute__((always_inline)) {
    const auto t1 = oplib::add(sum, b_6);
    const auto t2 = oplib::add(t1, b_7);
    return t2;
  };
  oplib::matmul<float, bfloat16, bfloat16, bfloat16, bfloat16>(
      in1, in2, out, lp_params, oplib::Unchanged{}, oplib::Unchanged{}, after);
}

// Pass 2 of 3: part2, kept in fp32 in DDR scratch.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void lstm_part2(
    adf::input_buffer_conf<In1, adf::bpc_async_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_async_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kLstmParams]) {
  oplib::lstm<oplib::Sigmoid, oplib::Tanh, oplib::Tanh, oplib::Sigmoid, oplib::Tanh, oplib::Tanh, float, float, bfloat16>(
      in1, in2, out, lp_params, oplib::Unchanged{}, oplib::Unchanged{});
}

// Pass 3 of 3: part3.
template <typename In, typename Out>
__attribute__((noinline)) void lstm(
    adf::input_buffer_conf<In, adf::bpc_sync_0d>& __restrict in,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Wide part2_11) __attribute__((always_inline)) {
    const auto part3 = oplib::cast<float>(part2_11);
    return part3;
  };
  oplib::pointwise<bfloat16, float>(in.data(), out.data(), lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void lstm_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
