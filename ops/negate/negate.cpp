// The AIE kernel of negate:
//   y = -x
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=negate` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/neg.h"
#include "oplib/pointwise.h"

namespace custom_ops {

using oplib::Narrow;

template <typename In, typename Out>
__attribute__((noinline)) void negate(
    adf::input_buffer_conf<In, adf::bpc_sync_0d>& __restrict in,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Narrow x) __attribute__((always_inline)) {
    const auto y = oplib::neg(x);
    return y;
  };
  oplib::pointwise<bfloat16, bfloat16>(in.data(), out.data(), lp_params, compute);
}

}  // namespace custom_ops
