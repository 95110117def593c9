// The AIE kernel of scale_shift:
//   y = (x * w) + 0.5
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=scale_shift` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/add.h"
#include "oplib/mul.h"
#include "oplib/pointwise.h"

namespace custom_ops {

using oplib::Narrow;

template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void scale_shift(adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
                                           adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
                                           adf::output_buffer_conf<Out, adf::bpc_sync_0d>& __restrict out,
                                           const uint32_t (&lp_params)[oplib::kPointwiseParams]) {
  const auto compute = [](Narrow x, Narrow w) __attribute__((always_inline)) {
    const auto t1 = oplib::mul(x, w);
    const auto y = oplib::add(t1, oplib::exact(0.5f));
    return y;
  };
  oplib::pointwise<Narrow, Narrow, Narrow>(in1.data(), in2.data(), out.data(), lp_params, compute);
}

}  // namespace custom_ops
