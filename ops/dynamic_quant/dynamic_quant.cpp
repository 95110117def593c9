// The AIE kernel of dynamic_quant:
//   t1 = max(squeeze(max(abs(x), axes=[-1]), axes=[-1]) / 127, 6.1035156e-05)
//   t2 = reshape(quantize(x / unsqueeze(t1, axes=[-1]), 0), shape=[-1])
//   packed = concat(cast(t2, float32), reshape(t1, shape=[-1]), axis=0)
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=dynamic_quant` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/abs.h"
#include "oplib/cast.h"
#include "oplib/fine_div.h"
#include "oplib/integers.h"
#include "oplib/max.h"
#include "oplib/pointwise.h"
#include "oplib/quantize.h"
#include "oplib/reorder.h"
#include "oplib/rowwise.h"

namespace custom_ops {

using oplib::Narrow;
using oplib::Wide;

// Pass 1 of 5: part1, kept in fp32 in DDR scratch.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void dynamic_quant_part1(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kRowwiseParams]) {
  const auto compute = [](auto& row, auto x) OPLIB_LAMBDA {
    const auto t1 = row.max([&](oplib::At at) OPLIB_LAMBDA {
      const auto t2 = oplib::abs(x[at]);
      return t2;
    });
    row.store([&](oplib::At) OPLIB_LAMBDA { return t1; });
  };
  oplib::rowwise<float, bfloat16>(in1, in2, out, lp_params, compute);
}

// Pass 2 of 5: part2, kept in fp32 in DDR scratch.
template <typename In, typename Out>
__attribute__((noinline)) void dynamic_quant_part2(
    adf::input_buffer_conf<In, adf::bpc_sync_0d>& __restrict in,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Wide part1_2) __attribute__((always_inline)) {
    const auto t1 = oplib::fine_div(part1_2, oplib::exact(127.0f));
    const auto part2 = oplib::max(t1, oplib::exact(6.1035156e-05f));
    return part2;
  };
  oplib::pointwise<float, float>(in.data(), out.data(), lp_params, compute);
}

// Pass 3 of 5: part3.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void dynamic_quant_part3(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Narrow x, Wide part2_4) __attribute__((always_inline)) {
    const auto t1 = oplib::fine_div(x, part2_4);
    const auto part3 = oplib::quantize(t1, oplib::integer<int8>(0));
    return part3;
  };
  oplib::pointwise<int8, bfloat16, float>(in1.data(), in2.data(), out.data(), lp_params, compute);
}

// Pass 4 of 5: part4.
template <typename In, typename Out>
__attribute__((noinline)) void dynamic_quant_part4(
    adf::input_buffer_conf<In, adf::bpc_sync_0d>& __restrict in,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](oplib::Lanes<int8> part3_6) __attribute__((always_inline)) {
    const auto part4 = oplib::cast<float>(part3_6);
    return part4;
  };
  oplib::pointwise<bfloat16, int8>(in.data(), out.data(), lp_params, compute);
}

// Pass 5 of 5: part5.
template <typename In, typename Out>
__attribute__((noinline)) void dynamic_quant(
    adf::input_buffer_conf<In, adf::bpc_sync_0d>& __restrict in,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Wide part1_2) __attribute__((always_inline)) {
    const auto t1 = oplib::fine_div(part1_2, oplib::exact(127.0f));
    const auto part5 = oplib::max(t1, oplib::exact(6.1035156e-05f));
    return part5;
  };
  oplib::pointwise<bfloat16, float>(in.data(), out.data(), lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void dynamic_quant_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
