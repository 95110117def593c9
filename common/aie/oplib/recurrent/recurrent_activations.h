#pragma once
#include "oplib/clip.h"
#include "oplib/div.h"
#include "oplib/expm1.h"
#include "oplib/log1p.h"
#include "oplib/mul.h"
#include "oplib/relu.h"
#include "oplib/sigmoid.h"
#include "oplib/tanh.h"

// The activations that ONNX's recurrent operators may name. Each is a function of a value, an alpha and a
// beta, and a template so that only those in use are compiled.
namespace oplib {

struct Affine {
  OPLIB_INLINE static Wide of(const auto& x, const auto& alpha, const auto& beta) {
    return oplib::add(oplib::mul(alpha, x), beta);
  }
};

struct Elu {
  OPLIB_INLINE static Wide of(const auto& x, const auto& alpha, const auto& /*beta*/) {
    return oplib::where(oplib::less(x, exact(0.0F)), oplib::mul(alpha, oplib::expm1(x)), x);
  }
};

struct HardSigmoid {
  OPLIB_INLINE static Wide of(const auto& x, const auto& alpha, const auto& beta) {
    return oplib::clip(Affine::of(x, alpha, beta), exact(0.0F), exact(1.0F));
  }
};

struct LeakyRelu {
  OPLIB_INLINE static Wide of(const auto& x, const auto& alpha, const auto& /*beta*/) {
    return oplib::where(oplib::less(x, exact(0.0F)), oplib::mul(alpha, x), x);
  }
};

struct Relu {
  OPLIB_INLINE static Wide of(const auto& x, const auto& /*alpha*/, const auto& /*beta*/) {
    return oplib::relu(x);
  }
};

struct ScaledTanh {
  OPLIB_INLINE static Wide of(const auto& x, const auto& alpha, const auto& beta) {
    return oplib::mul(alpha, oplib::tanh(oplib::mul(beta, x)));
  }
};

struct Sigmoid {
  OPLIB_INLINE static Wide of(const auto& x, const auto& /*alpha*/, const auto& /*beta*/) {
    return oplib::sigmoid(x);
  }
};

struct Softplus {
  OPLIB_INLINE static Wide of(const auto& x, const auto& /*alpha*/, const auto& /*beta*/) {
    return oplib::add(oplib::relu(x), oplib::log1p(oplib::exp(oplib::neg(oplib::abs(x)))));
  }
};

struct Softsign {
  OPLIB_INLINE static Wide of(const auto& x, const auto& /*alpha*/, const auto& /*beta*/) {
    return oplib::div(x, oplib::add(oplib::abs(x), exact(1.0F)));
  }
};

struct Tanh {
  OPLIB_INLINE static Wide of(const auto& x, const auto& /*alpha*/, const auto& /*beta*/) {
    return oplib::tanh(x);
  }
};

struct ThresholdedRelu {
  OPLIB_INLINE static Wide of(const auto& x, const auto& alpha, const auto& /*beta*/) {
    return oplib::where(oplib::less(alpha, x), x, exact(0.0F));
  }
};

}  // namespace oplib
