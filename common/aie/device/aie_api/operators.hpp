#pragma once
#include "aie_api/detail/arithmetic.h"
#include "aie_api/detail/bits.h"
#include "aie_api/detail/compare.h"

// Operators on vectors, after `using namespace aie::operators`.
namespace aie::operators {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPSMITH_OPERATOR(op, function)                      \
  template <typename A, typename B>                         \
    requires detail::kIsVector<A> || detail::kIsVector<B>   \
  OPSMITH_INLINE auto operator op(const A& a, const B& b) { \
    return aie::function(a, b);                             \
  }
// NOLINTEND(bugprone-macro-parentheses)
OPSMITH_OPERATOR(+, add)
OPSMITH_OPERATOR(-, sub)
OPSMITH_OPERATOR(<, lt)
OPSMITH_OPERATOR(<=, le)
OPSMITH_OPERATOR(>, gt)
OPSMITH_OPERATOR(>=, ge)
OPSMITH_OPERATOR(==, eq)
OPSMITH_OPERATOR(!=, neq)
OPSMITH_OPERATOR(&, bit_and)
OPSMITH_OPERATOR(|, bit_or)
OPSMITH_OPERATOR(^, bit_xor)
#undef OPSMITH_OPERATOR

template <typename T, unsigned N, typename B>
OPSMITH_INLINE vector<T, N>& operator+=(vector<T, N>& a, const B& b) {
  return a = aie::add(a, b);
}

template <typename T, unsigned N, typename B>
OPSMITH_INLINE vector<T, N>& operator-=(vector<T, N>& a, const B& b) {
  return a = aie::sub(a, b);
}

template <typename T, unsigned N>
OPSMITH_INLINE vector<T, N> operator-(const vector<T, N>& v) {
  return aie::neg(v);
}

template <typename T, unsigned N>
OPSMITH_INLINE vector<T, N> operator~(const vector<T, N>& v) {
  return aie::bit_not(v);
}

template <typename T, unsigned N>
OPSMITH_INLINE vector<T, N> operator<<(const vector<T, N>& v, unsigned shift) {
  return aie::upshift(v, shift);
}

template <typename T, unsigned N>
OPSMITH_INLINE vector<T, N> operator>>(const vector<T, N>& v, unsigned shift) {
  return aie::downshift(v, shift);
}

}  // namespace aie::operators
