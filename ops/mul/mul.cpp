// The AIE kernel of mul:
//   y = a * b
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=mul` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/mul.h"
#include "oplib/pointwise.h"

namespace custom_ops {

using oplib::Narrow;

template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void mul(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Narrow a, Narrow b) __attribute__((always_inline)) {
    const auto y = oplib::mul(a, b);
    return y;
  };
  oplib::pointwise<bfloat16, bfloat16, bfloat16>(in1.data(), in2.data(), out.data(), lp_params, compute);
}

}  // namespace custom_ops
