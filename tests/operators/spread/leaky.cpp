#include <aie_api/utils.hpp>

#include "piece.h"

#ifdef __X86SIM__
#define AT_LEAST(trips)
#else
#define AT_LEAST(trips) _Pragma(STRINGIFY(clang loop min_iteration_count(trips)))
#endif

namespace custom_ops {

/// Mixes bfloat16 with int and float as only a built-in type allows, and rounds its products up.
template <typename In, typename Out>
void leaky(Input<In>& in, Output<Out>& out, const uint32_t (&params)[kParams]) {
  const aie::scoped_mode upwards{aie::rounding_mode::ceil};
  const In* x = own_piece(in, params);
  const auto alpha = __builtin_bit_cast(float, params[kAlphaBits]);
  AT_LEAST(1)
  for (unsigned first = 0; first < params[kPiece]; first += 8) {
    aie::vector<Out, 8> y;
    aie::unroll_times<8>([&](auto lane) __aie_inline {
      const In value = x[first + lane];
      y[lane] = (value > 0 ? value : 0) + alpha * (value < 0 ? value : 0.0F);
    });
    aie::store_v(out.data() + first, y);
#ifdef __X86SIM__
    if (first == 0) aie::print(y, true, "first lanes: ");
#endif
  }
}

}  // namespace custom_ops
