// Plain kernels for operations whose cycles on aie2p are published, and pairs that differ in one respect.
// Only their cost matters. Each takes its operands end to end from one buffer; params[0] is the element
// count.
#include <adf.h>

#include <aie_api/aie.hpp>

namespace custom_ops {

using Vector = aie::vector<bfloat16, 32>;

template <typename Function>
void each_vector(bfloat16* out, unsigned count, Function function) {
  for (unsigned at = 0; at < count; at += 32) aie::store_v(out + at, function(at));
}

/// x / 2 through the hardware's tanh, halved and raised by a half.
inline Vector sigmoid_of(const Vector& x) {
  const Vector tanh = aie::tanh<bfloat16>(aie::mul(x, bfloat16(0.5)).to_vector<float>());
  const aie::accum<accfloat, 32> half(aie::broadcast<float, 32>(0.5F));
  return aie::mac(half, tanh, bfloat16(0.5)).to_vector<bfloat16>();
}

/// C += A B for 64 x 32 x 64 in blocks, two by two so that each block loaded is used twice.
template <typename T, unsigned M, unsigned K>
void multiply_matrices(const void* operands, void* result) {
  using Block = aie::mmul<M, K, 8, T>;
  const T* a = static_cast<const T*>(operands);
  const T* b = a + 64 * 32;
  const auto c = [&](unsigned row, unsigned col) {
    return static_cast<T*>(result) + (row * 8 + col) * Block::size_C;
  };
  const auto load_c = [&](unsigned row, unsigned col) {
    return Block(aie::load_v<Block::size_C>(c(row, col)));
  };
  for (unsigned row = 0; row < 64 / M; row += 2) {
    for (unsigned col = 0; col < 8; col += 2) {
      Block sums[] = {load_c(row, col), load_c(row, col + 1), load_c(row + 1, col), load_c(row + 1, col + 1)};
      for (unsigned k = 0; k < 32 / K; ++k) {
        const auto upper = aie::load_v<Block::size_A>(a + (row * (32 / K) + k) * Block::size_A);
        const auto lower = aie::load_v<Block::size_A>(a + ((row + 1) * (32 / K) + k) * Block::size_A);
        const auto left = aie::load_v<Block::size_B>(b + (k * 8 + col) * Block::size_B);
        const auto right = aie::load_v<Block::size_B>(b + (k * 8 + col + 1) * Block::size_B);
        sums[0].mac(upper, left);
        sums[1].mac(upper, right);
        sums[2].mac(lower, left);
        sums[3].mac(lower, right);
      }
      aie::store_v(c(row, col), sums[0].template to_vector<T>());
      aie::store_v(c(row, col + 1), sums[1].template to_vector<T>());
      aie::store_v(c(row + 1, col), sums[2].template to_vector<T>());
      aie::store_v(c(row + 1, col + 1), sums[3].template to_vector<T>());
    }
  }
}

/// Far more work than its transfers take.
inline void iterate(const bfloat16* in, bfloat16* out, unsigned count) {
  each_vector(out, count, [&](unsigned at) {
    Vector x = aie::load_v<32>(in + at);
    for (int step = 0; step < 200; ++step) x = aie::mul(x, x).to_vector<bfloat16>();
    return x;
  });
}

inline unsigned core_number() {
  return aie::tile::current().id().col * 4 + aie::tile::current().id().row;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KERNEL(name)                                                                                \
  inline void name##_body(const bfloat16* __restrict in, bfloat16* __restrict out, unsigned count); \
  template <typename In, typename Out>                                                              \
  void name(adf::input_buffer_conf<In, adf::bpc_sync_0d>& in,                                       \
            adf::output_buffer_conf<Out, adf::bpc_sync_0d>& out, const uint32_t (&params)[1]) {     \
    name##_body(in.data(), out.data(), params[0]);                                                  \
  }                                                                                                 \
  inline void name##_body(const bfloat16* __restrict in, bfloat16* __restrict out,                  \
                          [[maybe_unused]] unsigned count)
// NOLINTEND(bugprone-macro-parentheses)

KERNEL(add) {
  each_vector(out, count, [&](unsigned at) {
    return aie::add(aie::load_v<32>(in + at), aie::load_v<32>(in + count + at));
  });
}

KERNEL(mul) {
  each_vector(out, count, [&](unsigned at) {
    return aie::mul(aie::load_v<32>(in + at), aie::load_v<32>(in + count + at)).to_vector<bfloat16>();
  });
}

KERNEL(leaky_relu) {
  each_vector(out, count, [&](unsigned at) {
    const Vector x = aie::load_v<32>(in + at);
    return aie::max(x, aie::mul(x, bfloat16(0.125)).to_vector<bfloat16>());
  });
}

KERNEL(narrow) {
  const auto* floats = reinterpret_cast<const float*>(in);
  each_vector(out, count, [&](unsigned at) {
    return aie::accum<accfloat, 32>(aie::load_v<32>(floats + at)).to_vector<bfloat16>();
  });
}

KERNEL(sigmoid) {
  each_vector(out, count, [&](unsigned at) { return sigmoid_of(aie::load_v<32>(in + at)); });
}

KERNEL(silu) {
  each_vector(out, count, [&](unsigned at) {
    const Vector x = aie::load_v<32>(in + at);
    return aie::mul(x, sigmoid_of(x)).to_vector<bfloat16>();
  });
}

KERNEL(matmul_bf16) {
  multiply_matrices<bfloat16, 8, 8>(in, out);
}

KERNEL(matmul_int16) {
  multiply_matrices<int16, 4, 4>(in, out);
}

KERNEL(matmul_int8) {
  multiply_matrices<int8, 8, 8>(in, out);
}

KERNEL(scalar_mul) {
  for (unsigned at = 0; at < count; ++at) out[at] = in[at] * in[count + at];
}

KERNEL(scalar_float_mul) {
  const auto* floats = reinterpret_cast<const float*>(in);
  for (unsigned at = 0; at < count; ++at) reinterpret_cast<float*>(out)[at] = floats[at] * floats[count + at];
}

KERNEL(int_add) {
  const auto* numbers = reinterpret_cast<const int16*>(in);
  for (unsigned at = 0; at < count; at += 32) {
    aie::store_v(reinterpret_cast<int16*>(out) + at,
                 aie::add(aie::load_v<32>(numbers + at), aie::load_v<32>(numbers + count + at)));
  }
}

KERNEL(scalar_int_add) {
  const auto* numbers = reinterpret_cast<const int16*>(in);
  for (unsigned at = 0; at < count; ++at)
    reinterpret_cast<int16*>(out)[at] = numbers[at] + numbers[count + at];
}

KERNEL(one_core) {
  if (core_number() == 0) iterate(in, out, 4 * count);
}

KERNEL(all_cores) {
  iterate(in + core_number() * count / 4, out + core_number() * count / 4, count / 4);
}

}  // namespace custom_ops
