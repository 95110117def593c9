// The AIE kernel of argmax:
//   t1 = where((x == max(x, axes=[-1])) or is_nan(x), position(x, axes=[-1]), 2147483647)
//   y = squeeze(cast(min(t1, axes=[-1]), int64), axes=[-1])
// Generated from spec.onnxtxt and scaffold/aie/generated/kernel.cpp.inja. Edit it as you like;
// `make generate OP=argmax` renders it again and keeps an edited file.
#include <adf.h>

#include <aie_api/aie.hpp>

#include "oplib/cast.h"
#include "oplib/equal.h"
#include "oplib/integers.h"
#include "oplib/is_nan.h"
#include "oplib/logical_or.h"
#include "oplib/reorder.h"
#include "oplib/rowwise.h"
#include "oplib/where.h"

namespace custom_ops {

template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void argmax(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kRowwiseParams]) {
  const auto compute = [](auto& row, auto x) OPLIB_LAMBDA {
    const auto t1 = row.max([&](oplib::At at) OPLIB_LAMBDA { return x[at]; });
    const auto t2 = row.min([&](oplib::At at) OPLIB_LAMBDA {
      const auto t3 = oplib::equal(x[at], t1);
      const auto t4 = oplib::is_nan(x[at]);
      const auto t5 = oplib::logical_or(t3, t4);
      const auto t6 = oplib::where(t5, row.position(at), oplib::integer<int32>(2147483647));
      return t6;
    });
    const auto t7 = oplib::cast<int64>(t2);
    row.store([&](oplib::At) OPLIB_LAMBDA { return t7; });
  };
  oplib::rowwise<int64, bfloat16>(in1, in2, out, lp_params, compute);
}

// Copies what a DMA cannot follow, at the shapes that need it.
template <typename In1, typename In2, typename Out>
__attribute__((noinline)) void argmax_reorder(
    adf::input_buffer_conf<In1, adf::bpc_sync_0d>& __restrict in1,
    adf::input_buffer_conf<In2, adf::bpc_sync_0d>& __restrict in2,
    adf::output_buffer_conf<Out, adf::bpc_async_0d>& __restrict out,
    const uint32_t (&lp_params)[oplib::kReorderParams]) {
  oplib::reorder(in1, in2, out, lp_params);
}

}  // namespace custom_ops
