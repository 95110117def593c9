#pragma once
#include "aie_api/detail/accum.h"

// What users reach for and the device's API lacks. Each is here only to say so, and what to write instead.
namespace aie {

namespace detail {

template <typename T>
concept VectorOrAccum = kIsVector<T> || kIsAccum<T>;

}  // namespace detail

#define OPSMITH_ABSENT(name, Kind, message)                       \
  template <typename Operand, typename... Rest>                   \
    requires detail::Kind<Operand>                                \
  Operand name(const Operand& operand, const Rest&... /*rest*/) { \
    static_assert(detail::kRefused<Operand>, message);            \
    return operand;                                               \
  }

OPSMITH_ABSENT(exp, VectorOrAccum, "the AIE API has no exp; use oplib::exp from oplib/exp.h")
OPSMITH_ABSENT(log, VectorOrAccum, "the AIE API has no log; use oplib::log from oplib/log.h")
OPSMITH_ABSENT(erf, VectorOrAccum, "the AIE API has no erf; use oplib::erf from oplib/erf.h")
OPSMITH_ABSENT(pow, VectorOrAccum, "the AIE API has no pow; use oplib::pow from oplib/pow.h")
OPSMITH_ABSENT(floor, VectorOrAccum, "the AIE API has no floor; use oplib::floor from oplib/floor.h")
OPSMITH_ABSENT(sin, VectorOrAccum,
               "only first-generation AI Engines have sin; use oplib::sin from oplib/sin.h")
OPSMITH_ABSENT(cos, VectorOrAccum,
               "only first-generation AI Engines have cos; use oplib::cos from oplib/cos.h")
OPSMITH_ABSENT(inv, kIsAccum, "inv takes no accumulator on this architecture; call to_vector<T>() first")
OPSMITH_ABSENT(invsqrt, kIsAccum,
               "invsqrt takes no accumulator on this architecture; call to_vector<T>() first")
OPSMITH_ABSENT(sqrt, kIsAccum, "sqrt takes no accumulator on this architecture; call to_vector<T>() first")
#undef OPSMITH_ABSENT

template <typename... Operands>
void gather(const Operands&... /*operands*/) {
  static_assert(detail::kRefused<Operands...>,
                "the AIE API has no gather; loop over the lanes, or use parallel_lookup");
}

template <typename A, typename B>
  requires detail::VectorOrAccum<A> || detail::VectorOrAccum<B>
auto operator*(const A& a, const B& /*b*/) {
  static_assert(detail::kRefused<A>, "vectors have no operator *; aie::mul gives an accumulator");
  return a;
}

template <typename A, typename B>
  requires detail::VectorOrAccum<A> || detail::VectorOrAccum<B>
auto operator/(const A& a, const B& /*b*/) {
  static_assert(detail::kRefused<A>, "vectors have no operator /; aie::div gives an accumulator");
  return a;
}

}  // namespace aie
