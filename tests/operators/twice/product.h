#pragma once
#include <adf.h>

#include <aie_api/aie.hpp>

namespace custom_ops {

template <typename T>
using Input = adf::input_buffer_conf<T, adf::bpc_sync_0d>;
template <typename T>
using Output = adf::output_buffer_conf<T, adf::bpc_sync_0d>;

/// Rounds and saturates by whatever modes the core is in.
inline void multiply(const int8* rows, const int8* matrix, int8* out, int shift) {
  aie::mmul<4, 8, 8, int8> product;
  product.mul(aie::load_v<32>(rows + 32 * aie::tile::current().id().row), aie::load_v<64>(matrix));
  aie::store_v(out, product.to_vector<int8>(shift));
}

}  // namespace custom_ops
