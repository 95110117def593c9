#include <adf.h>

#include <aie_api/aie.hpp>

namespace custom_ops {

constexpr unsigned kLanes = 16;

/// The running sum is a static, so cores that shared their statics would mix their rows.
template <typename In, typename Line, typename Out>
void fold(adf::input_buffer_conf<In, adf::bpc_sync_0d>& rows,
          adf::input_buffer_conf<Line, adf::bpc_async_0d>& line,
          adf::output_buffer_conf<Out, adf::bpc_async_0d>& out, const uint32_t (&params)[2]) {
  const auto [terms, calls] = params;
  static unsigned call = 0;
  static aie::accum<accfloat, kLanes> sum;
  aie::set_rounding(aie::rounding_mode::conv_even);

  if (call == 0) line.acquire();
  if (call % terms == 0) {
    out.acquire();
    sum.from_vector(aie::load_v<kLanes>(line.data() + kLanes));
  }
  const auto row = aie::load_v<kLanes>(rows.data() + aie::tile::current().id().row * kLanes);
  sum = aie::mac(sum, row, aie::load_v<kLanes>(line.data()));
  if (++call % terms == 0) {
    aie::store_v(out.data(), sum.to_vector<Out>());
    out.release();
  }
  if (call == calls) {
    line.release();
    call = 0;
  }
}

}  // namespace custom_ops
