// The AIE kernel of hard_swish_int8:
//   t1 = scale_and_zero(join_terms(x_scale, x_scale_middle, x_scale_low), x_zero)
//   t2 = (cast(x, float32) - cast(cast(zero_of(t1), int8), float32)) * scale_of(t1)
//   t3 = scale_and_zero(join_terms(y_scale, y_scale_middle, y_scale_low), y_zero)
//   y = quantize((t2 * min(relu((t2 + 3) * 0.16666667), 1)) / scale_of(t3), cast(zero_of(t3), int8))
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=hard_swish_int8` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/cast.h"
#include "oplib/fine_div.h"
#include "oplib/fine_mul.h"
#include "oplib/join_terms.h"
#include "oplib/lookup.h"
#include "oplib/min.h"
#include "oplib/quantize.h"
#include "oplib/relu.h"
#include "oplib/reorder.h"
#include "oplib/scale_and_zero.h"
#include "oplib/scale_of.h"
#include "oplib/sub.h"
#include "oplib/zero_of.h"

namespace custom_ops {

template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void hard_swish_int8(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_async_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kLookupParams]) {
  const auto with_scalars = [](oplib::Scalars scalars) __attribute__((always_inline)) {
    const auto x_scale = oplib::join_terms(scalars[0], scalars[1], scalars[2]);
    const auto x_zero = oplib::cast<int8>(scalars[3]);
    const auto y_scale = oplib::join_terms(scalars[4], scalars[5], scalars[6]);
    const auto y_zero = oplib::cast<int8>(scalars[7]);
    const auto t1 = oplib::scale_and_zero(x_scale, x_zero);
    const auto t2 = oplib::scale_of(t1);
    const auto t3 = oplib::zero_of(t1);
    const auto t4 = oplib::cast<int8>(t3);
    const auto t5 = oplib::cast<float>(t4);
    const auto t6 = oplib::scale_and_zero(y_scale, y_zero);
    const auto t7 = oplib::scale_of(t6);
    const auto t8 = oplib::zero_of(t6);
    const auto t9 = oplib::cast<int8>(t8);
    return [=](oplib::Lanes<int8> x) __attribute__((always_inline)) {
      const auto t10 = oplib::cast<float>(x);
      const auto t11 = oplib::sub(t10, t5);
      const auto t12 = oplib::fine_mul(t11, t2);
      const auto t13 = oplib::add(t12, oplib::exact(3.0f));
      const auto t14 = oplib::fine_mul(t13, oplib::constant(0.16666667f));
      const auto t15 = oplib::relu(t14);
      const auto t16 = oplib::min(t15, oplib::exact(1.0f));
      const auto t17 = oplib::fine_mul(t12, t16);
      const auto t18 = oplib::fine_div(t17, t7);
      const auto y = oplib::quantize(t18, t9);
      return y;
    };
  };
  oplib::lookup<int8, int8>(in1, in2, out, lp_params, with_scalars);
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
