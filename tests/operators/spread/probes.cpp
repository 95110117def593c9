// Kernels that each show one property of the machine.
#include "piece.h"

namespace custom_ops {

template <typename In, typename Out>
void copy(Input<In>& in, Output<Out>& out, const uint32_t (&params)[kParams]) {
  const In* x = own_piece(in, params);
  for (unsigned i = 0; i < params[kPiece]; ++i) out.data()[i] = x[i];
}

/// Appends the core's column and row as decimal digits.
template <typename In, typename Out>
void sign(Input<In>& in, Output<Out>& out, const uint32_t (&params)[kParams]) {
  const In* x = own_piece(in, params);
  const aie::tile_id core = aie::tile::current().id();
  for (unsigned i = 0; i < params[kPiece]; ++i) out.data()[i] = x[i] * 1000 + core.col * 10 + core.row;
}

/// Stores integers in a float tensor, as kernels return indices.
template <typename In, typename Out>
void as_bits(Input<In>& in, Output<Out>& out, const uint32_t (&params)[kParams]) {
  const In* x = own_piece(in, params);
  for (unsigned i = 0; i < params[kPiece]; ++i) reinterpret_cast<In*>(out.data())[i] = x[i];
}

template <typename In, typename Out>
void power_of_two(Input<In>& in, Output<Out>& out, const uint32_t (&params)[kParams]) {
  const In* x = own_piece(in, params);
  for (unsigned i = 0; i < params[kPiece]; i += 16) {
    const aie::accum<accfloat, 16> wide(aie::load_v<16>(x + i));
    aie::store_v(out.data() + i, aie::exp2(wide.to_vector<float>()));
  }
}

}  // namespace custom_ops
