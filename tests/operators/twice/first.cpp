#include "product.h"

namespace custom_ops {

/// Sets the modes in its first call only. Later calls, and the next phase, inherit them.
template <typename In, typename Matrix, typename Out>
void first(Input<In>& rows, Input<Matrix>& matrix, Output<Out>& out, const uint32_t (&params)[2]) {
  static unsigned calls = 0;
  if (calls++ == 0) {
    aie::set_rounding(aie::rounding_mode::conv_even);
    aie::set_saturation(static_cast<aie::saturation_mode>(params[1]));
  }
  multiply(rows.data(), matrix.data(), out.data(), params[0]);
}

}  // namespace custom_ops
