// The AIE kernel of topk:
//   t1 = top_k(x, axis=-1, k=5, key_bytes=4, largest=1)
//   t2 = reshape(t1, shape=[-1])
//   t3 = t2 / 256
//   t4 = t3 / 256
//   t5 = t4 / 256
//   packed = concat(reshape(take_along(x, t1, axis=-1), shape=[-1]), cast(t2 - (t3 * 256), float32), cast(t3 - (t4 * 256), float32), cast(t4 - (t5 * 256), float32), cast(t5, float32), axis=0)
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=topk` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/cast.h"
#include "oplib/div.h"
#include "oplib/integers.h"
#include "oplib/mul.h"
#include "oplib/pointwise.h"
#include "oplib/reorder.h"
#include "oplib/sub.h"
#include "oplib/take.h"
#include "oplib/top_k.h"

namespace custom_ops {

// Pass 1 of 6: part1.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void topk_part1(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kTopKParams]) {
  oplib::top_k<int32, bfloat16>(in1, in2, out, lp_params, oplib::Unchanged{}, oplib::Unchanged{});
}

// Pass 2 of 6: part2.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void topk_part2(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kTakeAlongParams]) {
  oplib::take_along<bfloat16, bfloat16, int32>(in1, in2, out, lp_params);
}

// Pass 3 of 6: part3.
template <typename In, typename Out>
__attribute__((noinline)) void topk_part3(
    adf::input_buffer_conf<In, adf::bpc_sync_0d>& __restrict in,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](oplib::Lanes<int32> part1_4) __attribute__((always_inline)) {
    const auto t1 = oplib::div(part1_4, oplib::integer<int32>(256));
    const auto t2 = oplib::mul(t1, oplib::integer<int32>(256));
    const auto t3 = oplib::sub(part1_4, t2);
    const auto part3 = oplib::cast<float>(t3);
    return part3;
  };
  oplib::pointwise<bfloat16, int32>(in.data(), out.data(), lp_params, compute);
}

// Pass 4 of 6: part4.
template <typename In, typename Out>
__attribute__((noinline)) void topk_part4(
    adf::input_buffer_conf<In, adf::bpc_sync_0d>& __restrict in,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](oplib::Lanes<int32> part1_4) __attribute__((always_inline)) {
    const auto t1 = oplib::div(part1_4, oplib::integer<int32>(256));
    const auto t2 = oplib::div(t1, oplib::integer<int32>(256));
    const auto t3 = oplib::mul(t2, oplib::integer<int32>(256));
    const auto t4 = oplib::sub(t1, t3);
    const auto part4 = oplib::cast<float>(t4);
    return part4;
  };
  oplib::pointwise<bfloat16, int32>(in.data(), out.data(), lp_params, compute);
}

// Pass 5 of 6: part5.
template <typename In, typename Out>
__attribute__((noinline)) void topk_part5(
    adf::input_buffer_conf<In, adf::bpc_sync_0d>& __restrict in,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](oplib::Lanes<int32> part1_4) __attribute__((always_inline)) {
    const auto t1 = oplib::div(part1_4, oplib::integer<int32>(256));
    const auto t2 = oplib::div(t1, oplib::integer<int32>(256));
    const auto t3 = oplib::div(t2, oplib::integer<int32>(256));
    const auto t4 = oplib::mul(t3, oplib::integer<int32>(256));
    const auto t5 = oplib::sub(t2, t4);
    const auto part5 = oplib::cast<float>(t5);
    return part5;
  };
  oplib::pointwise<bfloat16, int32>(in.data(), out.data(), lp_params, compute);
}

// Pass 6 of 6: part6.
template <typename In, typename Out>
__attribute__((noinline)) void topk(
    adf::input_buffer_conf<In, adf::bpc_sync_0d>& __restrict in,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](oplib::Lanes<int32> part1_4) __attribute__((always_inline)) {
    const auto t1 = oplib::div(part1_4, oplib::integer<int32>(256));
    const auto t2 = oplib::div(t1, oplib::integer<int32>(256));
    const auto t3 = oplib::div(t2, oplib::integer<int32>(256));
    const auto part6 = oplib::cast<float>(t3);
    return part6;
  };
  oplib::pointwise<bfloat16, int32>(in.data(), out.data(), lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void topk_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
