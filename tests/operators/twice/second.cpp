#include "product.h"

namespace custom_ops {

template <typename In, typename Matrix, typename Out>
void second(Input<In>& rows, Input<Matrix>& matrix, Output<Out>& out, const uint32_t (&params)[1]) {
  multiply(rows.data(), matrix.data(), out.data(), params[0]);
}

}  // namespace custom_ops
