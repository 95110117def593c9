#pragma once
#include <type_traits>

#include "aie_api/detail/vector.h"

namespace aie {

namespace detail {

template <typename Tag, unsigned N>
using Sums = std::conditional_t<std::is_same_v<Tag, accfloat>, SplitFloats<N>, Lanes<Sum<Tag>, N>>;

template <typename Values>
OPSMITH_INLINE auto in_order(const Values& sums) {
  if constexpr (requires { sums.in_order(); }) {
    return sums.in_order();
  } else {
    return sums;
  }
}

/// The inverse of in_order().
template <typename Values>
OPSMITH_INLINE auto to_sums(const Values& lanes) {
  if constexpr (std::is_same_v<typename Values::Value, float>) {
    return SplitFloats<Values::kSize>::split(lanes);
  } else {
    return lanes;
  }
}

/// The values of `v` as the lanes of an accumulator.
template <typename Tag, typename T, unsigned N>
OPSMITH_INLINE Sums<Tag, N> widen(const vector<T, N>& v) {
  static_assert(
      kIsFloat<T> == std::is_same_v<Tag, accfloat>,
      "accfloat goes with float vectors, and acc32 and acc64 with integer ones; convert with to_float");
  if constexpr (std::is_same_v<T, bfloat16>) {
    return lanewise(v);
  } else {
    return to_sums(values(v).template to<Sum<Tag>>());
  }
}

}  // namespace detail

template <typename Tag, unsigned Elems = native_vector_length_v<Tag>>
class accum {
  static constexpr bool kIsFloat = std::is_same_v<Tag, accfloat>;
  static constexpr unsigned kLaneBits = 8 * sizeof(detail::Sum<Tag>);
  static_assert(detail::kIsTag<Tag>, "an accumulator's tag must be acc32, acc64 or accfloat");
  static_assert(
      detail::is_power_of_two(Elems) && Elems * kLaneBits <= 4096 &&
          Elems * kLaneBits >= (kIsFloat ? 128 : 256),
      "an accumulator's lane count is a power of two: 8 to 128 for acc32, 4 to 64 for acc64, and 4 to "
      "128 for accfloat");

 public:
  using value_type = Tag;
  using Storage = detail::Sums<Tag, Elems>;

  /// Not part of the device's API.
  Storage host_lanes;

  OPSMITH_INLINE accum() : host_lanes(Storage::undefined()) {}
  OPSMITH_INLINE explicit accum(const Storage& lanes) : host_lanes(lanes) {}

  template <typename Other>
    requires std::is_same_v<detail::Sum<Other>, detail::Sum<Tag>>
  OPSMITH_INLINE accum(const accum<Other, Elems>& other) : host_lanes(other.host_lanes) {}

  template <typename T>
  OPSMITH_INLINE explicit accum(const vector<T, Elems>& v, int shift = 0)
      : host_lanes(detail::widen<Tag>(v)) {
    // Floats need no conversion, and a load or a store takes them to and from an accumulator itself.
    OPSMITH_COST({detail::Op::kMove, std::is_same_v<T, float> ? 0 : detail::words(v.bits())});
    if constexpr (!kIsFloat) {
      host_lanes = shift >= static_cast<int>(kLaneBits) ? Storage::all(0)
                   : shift >= 0                         ? host_lanes << shift
                                                        : host_lanes >> -shift;
    }
  }

  template <typename T>
  OPSMITH_INLINE void from_vector(const vector<T, Elems>& v, int shift = 0) {
    *this = accum(v, shift);
  }

  template <typename T>
  OPSMITH_INLINE accum& operator=(const vector<T, Elems>& v) {
    from_vector(v);
    return *this;
  }

  static constexpr unsigned size() { return Elems; }
  static constexpr unsigned bits() { return Elems * kLaneBits; }
  static constexpr bool is_floating_point() { return kIsFloat; }

  /// Rounds and saturates by the current modes. Only integers are shifted.
  template <typename T = float>
  [[nodiscard]] OPSMITH_INLINE vector<T, Elems> to_vector([[maybe_unused]] int shift = 0) const {
    OPSMITH_COST({detail::Op::kMove, std::is_same_v<T, float> ? 0 : detail::words(Elems * detail::kBits<T>)});
    static_assert(
        detail::kIsFloat<T> == kIsFloat,
        "to_vector gives floats from accfloat and integers from acc32 or acc64; convert with to_fixed "
        "or to_float");
    if constexpr (detail::kIsFloat<T> != kIsFloat) {
      return {};
    } else if constexpr (kIsFloat) {
      return detail::from_values<T>(host_lanes);
    } else {
      if (detail::kBits<T> == 8 && shift > 0 && detail::rounding != rounding_mode::conv_even) {
        detail::report_biased_narrowing();
      }
      return detail::fit<T>(detail::shift_and_round(host_lanes, shift, detail::rounding), detail::saturation);
    }
  }

  template <typename T>
  OPSMITH_INLINE operator vector<T, Elems>() const {
    static_assert(kIsFloat && Elems <= 32,
                  "only an accfloat of up to 32 lanes becomes a vector by itself; call to_vector<T>()");
    return to_vector<T>();
  }

  template <unsigned Out>
  [[nodiscard]] OPSMITH_INLINE accum<Tag, Out> extract(unsigned block) const {
    static_assert(Out <= Elems, "extract<K> cannot give more lanes than there are; use grow<K>");
    using Block = typename accum<Tag, Out>::Storage;
    if constexpr (kIsFloat) {
      return accum<Tag, Out>(Block{detail::read_block<typename Block::Half>(host_lanes.even, block),
                                   detail::read_block<typename Block::Half>(host_lanes.odd, block)});
    } else {
      return accum<Tag, Out>(detail::read_block<Block>(host_lanes, block));
    }
  }

  template <unsigned In>
  OPSMITH_INLINE accum& insert(unsigned block, const accum<Tag, In>& part) {
    static_assert(In <= Elems, "insert cannot take more lanes than there are");
    if constexpr (kIsFloat) {
      detail::write_block(host_lanes.even, block, part.host_lanes.even);
      detail::write_block(host_lanes.odd, block, part.host_lanes.odd);
    } else {
      detail::write_block(host_lanes, block, part.host_lanes);
    }
    return *this;
  }

  /// The other blocks are undefined.
  template <unsigned Out>
  [[nodiscard]] OPSMITH_INLINE accum<Tag, Out> grow() const {
    return accum<Tag, Out>().insert(0, *this);
  }

  template <unsigned Out>
  [[nodiscard]] OPSMITH_INLINE accum<Tag, Out> grow_replicate() const {
    accum<Tag, Out> result;
    for (unsigned block = 0; block < Out / Elems; ++block) result.insert(block, *this);
    return result;
  }
};

namespace detail {

template <typename T>
inline constexpr bool kIsAccum = false;
template <typename Tag, unsigned N>
inline constexpr bool kIsAccum<accum<Tag, N>> = true;

/// A vector or a scalar as a vector of N lanes of its own type.
template <unsigned N, typename Operand>
OPSMITH_INLINE auto spread(const Operand& value) {
  static_assert(!kIsAccum<Operand>, "an accumulator cannot be a factor; call to_vector<T>() first");
  if constexpr (kIsAccum<Operand>) {
    return value.template to_vector<std::conditional_t<Operand::is_floating_point(), bfloat16, int16>>();
  } else if constexpr (kIsVector<Operand>) {
    static_assert(Operand::size() == N, "the operands must have the same lane count");
    return value;
  } else {
    return filled<Scalar<Operand>, N>(value);
  }
}

}  // namespace detail

template <typename Tag, unsigned N = native_vector_length_v<Tag>>
  requires detail::kIsTag<Tag>
OPSMITH_INLINE accum<Tag, N> zeros() {
  return accum<Tag, N>(accum<Tag, N>::Storage::all(0));
}

/// Of an accumulator or an mmul.
template <typename T, typename Source>
OPSMITH_INLINE auto to_vector(const Source& source, int shift = 0) {
  return source.template to_vector<T>(shift);
}

template <typename Tag, typename T, unsigned N>
OPSMITH_INLINE accum<Tag, N> from_vector(const vector<T, N>& v, int shift = 0) {
  return accum<Tag, N>(v, shift);
}

}  // namespace aie
