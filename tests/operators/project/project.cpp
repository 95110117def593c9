// Sixteen pixels by eight output channels per call. params: the calls per block of pixels, and the depth / 8.
#include <adf.h>

#include <aie_api/aie.hpp>

namespace custom_ops {

template <typename X, typename W, typename Y>
void project(adf::input_buffer_conf<X, adf::bpc_async_0d>& x, adf::input_buffer_conf<W, adf::bpc_sync_0d>& w,
             adf::output_buffer_conf<Y, adf::bpc_sync_0d>& y, const uint32_t (&params)[2]) {
  static unsigned calls = 0;
  const unsigned depth = params[1];
  aie::set_rounding(aie::rounding_mode::conv_even);
  if (calls == 0) x.acquire();

  const auto bias = aie::load_v<8>(w.data() + depth * 64).template grow_replicate<64>();
  for (unsigned half = 0; half < 2; ++half) {
    aie::mmul<8, 8, 8, X> sums(bias);
    for (unsigned k = 0; k < depth; ++k) {
      sums.mac(aie::load_v<64>(x.data() + (half * depth + k) * 64), aie::load_v<64>(w.data() + k * 64));
    }
    aie::store_v(y.data() + half * 64, aie::max(sums.template to_vector<Y>(), Y(0)));
  }
  calls = calls + 1 == params[0] ? 0 : calls + 1;
  if (calls == 0) x.release();
}

}  // namespace custom_ops
