#pragma once
#include <adf.h>

#include <aie_api/aie.hpp>

namespace custom_ops {

template <typename T>
using Input = adf::input_buffer_conf<T, adf::bpc_sync_0d>;
template <typename T>
using Output = adf::output_buffer_conf<T, adf::bpc_sync_0d>;

enum Param { kPiece, kListeners, kAlphaBits, kParams };

/// This core's part of a broadcast.
template <typename T>
const T* own_piece(Input<T>& in, const uint32_t (&params)[kParams]) {
  return in.data() + aie::tile::current().id().row % params[kListeners] * params[kPiece];
}

}  // namespace custom_ops
