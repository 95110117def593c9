// The AIE kernel of hard_swish_int8:
//   t1 = scale_and_zero(x_scale, x_zero)
//   t2 = (cast(x, float32) - cast(cast(zero_of(t1), int8), float32)) * scale_of(t1)
//   t3 = scale_and_zero(y_scale, y_zero)
//   y = quantize((t2 * min(relu((t2 + 3) * 0.16666667), 1)) / scale_of(t3), cast(zero_of(t3), int8))
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=hard_swish_int8` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/cast.h"
#include "oplib/div.h"
#include "oplib/min.h"
#include "oplib/mul.h"
#include "oplib/pointwise.h"
#include "oplib/quantize.h"
#include "oplib/relu.h"
#include "oplib/reorder.h"
#include "oplib/scale_and_zero.h"
#include "oplib/scale_of.h"
#include "oplib/sub.h"
#include "oplib/zero_of.h"

namespace custom_ops {

using oplib::Narrow;
using oplib::Wide;

// Pass 1 of 2: part1, kept in fp32 in DDR scratch.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void hard_swish_int8_part1(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Narrow x_scale, oplib::Lanes<int8> x_zero) __attribute__((always_inline)) {
    const auto part1 = oplib::scale_and_zero(x_scale, x_zero);
    return part1;
  };
  oplib::pointwise<float, bfloat16, int8>(in1.data(), in2.data(), out.data(), lp_params, compute);
}

// Pass 2 of 2: the output y.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void hard_swish_int8(adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
                                               adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
                                               adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
                                               const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](auto x, auto y_scale, auto y_zero, auto part1) __attribute__((always_inline)) {
    const auto t1 = oplib::scale_of(part1);
    const auto t2 = oplib::zero_of(part1);
    const auto t3 = oplib::cast<int8>(t2);
    const auto t4 = oplib::cast<float>(t3);
    const auto t5 = oplib::cast<float>(x);
    const auto t6 = oplib::sub(t5, t4);
    const auto t7 = oplib::mul(t6, t1);
    const auto t8 = oplib::add(t7, oplib::exact(3.0f));
    const auto t9 = oplib::mul(t8, oplib::constant(0.16666667f));
    const auto t10 = oplib::relu(t9);
    const auto t11 = oplib::min(t10, oplib::exact(1.0f));
    const auto t12 = oplib::mul(t7, t11);
    const auto t13 = oplib::scale_and_zero(y_scale, y_zero);
    const auto t14 = oplib::scale_of(t13);
    const auto t15 = oplib::zero_of(t13);
    const auto t16 = oplib::cast<int8>(t15);
    const auto t17 = oplib::div(t12, t14);
    const auto y = oplib::quantize(t17, t16);
    return y;
  };
  oplib::pointwise<int8, int8, bfloat16, int8, float>(in1.data(), in2.data(), out.data(), lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void hard_swish_int8_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
