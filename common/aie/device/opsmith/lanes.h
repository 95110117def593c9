#pragma once
#include <cstdint>
#include <type_traits>
#include <utility>

#include "opsmith/core.h"

// Host SIMD. The compiler handles vectors wider than a register badly, so a long vector is an array of
// register-sized parts, and every operation is spelled out per part.
namespace opsmith::device {

template <typename T, unsigned N>
struct SimdOf {
  using type [[gnu::vector_size(N * sizeof(T))]] = T;
};
template <typename T, unsigned N>
using Simd = typename SimdOf<T, N>::type;

template <unsigned Bytes>
using SignedOfSize = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

template <unsigned N>
using Indices = std::make_integer_sequence<unsigned, N>;

template <typename T, unsigned N>
inline constexpr unsigned kLanesPerPart = N * sizeof(T) < 32 ? N : 32 / sizeof(T);

/// N values of an arithmetic type, laid out as an array. Comparisons give -1 or 0 per lane.
template <typename T, unsigned N, typename = Indices<N / kLanesPerPart<T, N>>,
          typename = Indices<kLanesPerPart<T, N>>>
struct Lanes;

/// I runs over the parts, and J over the lanes of one part.
template <typename T, unsigned N, unsigned... I, unsigned... J>
struct Lanes<T, N, std::integer_sequence<unsigned, I...>, std::integer_sequence<unsigned, J...>> {
  using Value = T;
  static constexpr unsigned kSize = N;
  static constexpr unsigned kPerPart = sizeof...(J);
  using Part = Simd<T, kPerPart>;
  using Flags = Lanes<SignedOfSize<sizeof(T)>, N>;
  /// Integer lanes wrap by design, so they compute as unsigned, where no sanitizer takes that for a fault.
  using Wrapping =
      Simd<std::conditional_t<std::is_integral_v<T>, std::make_unsigned_t<SignedOfSize<sizeof(T)>>, T>,
           kPerPart>;

  Part part[sizeof...(I)];

  OPSMITH_INLINE static Lanes all(T value) {
    const Part filled{(static_cast<void>(J), value)...};
    return {{(static_cast<void>(I), filled)...}};
  }
  OPSMITH_INLINE static Lanes undefined() {
    return bits_of(Lanes<std::uint8_t, N * sizeof(T)>::all(poison_byte()));
  }

  /// Neither needs alignment.
  OPSMITH_INLINE static Lanes load(const void* from) {
    return {{static_cast<const Loose*>(from)[I].part...}};
  }
  OPSMITH_INLINE void store(void* to) const { ((static_cast<Loose*>(to)[I].part = part[I]), ...); }

  OPSMITH_INLINE T operator[](unsigned lane) const { return reinterpret_cast<const T*>(part)[lane]; }
  OPSMITH_INLINE void set(unsigned lane, T value) { reinterpret_cast<T*>(part)[lane] = value; }

  /// Reinterprets lanes of the same total size.
  template <typename Other>
  OPSMITH_INLINE static Lanes bits_of(const Other& other) {
    return {{reinterpret_cast<Part>(other.part[I])...}};
  }
  template <typename U>
  [[nodiscard]] OPSMITH_INLINE auto as() const {
    return Lanes<U, N * sizeof(T) / sizeof(U)>::bits_of(*this);
  }

  /// Converts each value as static_cast does.
  template <typename U>
  OPSMITH_INLINE static Lanes converted(const Lanes<U, N>& from) {
    if constexpr (sizeof(U) > sizeof(T)) {
      return converted(Lanes<SignedOfSize<sizeof(U) / 2>, N>::template alternate<0>(
          from.template as<SignedOfSize<sizeof(U) / 2>>()));
    } else {
      return {{__builtin_convertvector(slice<I * kPerPart>(from), Part)...}};
    }
  }
  template <typename U>
  [[nodiscard]] OPSMITH_INLINE Lanes<U, N> to() const {
    return Lanes<U, N>::converted(*this);
  }

  /// Every second lane of `from`, starting at lane First.
  template <unsigned First, typename Twice>
  OPSMITH_INLINE static Lanes alternate(const Twice& from) {
    constexpr unsigned kNext = sizeof(Twice) > 32 ? 1 : 0;
    return {{every_second<First>(from.part[2 * I], from.part[2 * I + kNext])...}};
  }

  /// The inverse of alternate().
  template <typename Half>
  OPSMITH_INLINE static Lanes interleaved(const Half& even, const Half& odd) {
    return {{zipped<I % 2 * kPerPart / 2, Half::kPerPart>(even.part[I / 2], odd.part[I / 2])...}};
  }

  /// Even lanes from `even` and odd lanes from `odd`, each in place.
  OPSMITH_INLINE static Lanes blended(const Lanes& even, const Lanes& odd) {
    return {{blend(even.part[I], odd.part[I])...}};
  }

  OPSMITH_INLINE static Lanes chosen(const Flags& flags, const Lanes& if_set, const Lanes& otherwise) {
    return {{(flags.part[I] != 0 ? if_set.part[I] : otherwise.part[I])...}};
  }
  OPSMITH_INLINE friend Lanes smaller(const Lanes& a, const Lanes& b) {
    return {{(b.part[I] < a.part[I] ? b.part[I] : a.part[I])...}};
  }
  OPSMITH_INLINE friend Lanes larger(const Lanes& a, const Lanes& b) {
    return {{(a.part[I] < b.part[I] ? b.part[I] : a.part[I])...}};
  }

  OPSMITH_INLINE Lanes operator-() const {
    return {{reinterpret_cast<Part>(-reinterpret_cast<Wrapping>(part[I]))...}};
  }
  OPSMITH_INLINE Lanes operator~() const { return {{~part[I]...}}; }
  OPSMITH_INLINE Lanes operator<<(unsigned count) const { return {{(part[I] << count)...}}; }
  OPSMITH_INLINE Lanes operator>>(unsigned count) const { return {{(part[I] >> count)...}}; }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPSMITH_LANES_OPERATOR(Result, Operand, op)                                                         \
  OPSMITH_INLINE Result operator op(const Lanes& other) const {                                             \
    return {{reinterpret_cast<typename Result::Part>(reinterpret_cast<Operand>(part[I])                     \
                                                         op reinterpret_cast<Operand>(other.part[I]))...}}; \
  }                                                                                                         \
  OPSMITH_INLINE Result operator op(T value) const { return *this op all(value); }
  // NOLINTEND(bugprone-macro-parentheses)
  OPSMITH_LANES_OPERATOR(Lanes, Wrapping, +)
  OPSMITH_LANES_OPERATOR(Lanes, Wrapping, -)
  OPSMITH_LANES_OPERATOR(Lanes, Wrapping, *)
  OPSMITH_LANES_OPERATOR(Lanes, Part, &)
  OPSMITH_LANES_OPERATOR(Lanes, Part, |)
  OPSMITH_LANES_OPERATOR(Lanes, Part, ^)
  OPSMITH_LANES_OPERATOR(Flags, Part, <)
  OPSMITH_LANES_OPERATOR(Flags, Part, >)
  OPSMITH_LANES_OPERATOR(Flags, Part, >=)
  OPSMITH_LANES_OPERATOR(Flags, Part, ==)
  OPSMITH_LANES_OPERATOR(Flags, Part, !=)
#undef OPSMITH_LANES_OPERATOR

 private:
  struct [[gnu::packed, gnu::may_alias]] Loose {
    Part part;
  };

  template <unsigned Start, typename From>
  OPSMITH_INLINE static auto slice(const From& from) {
    const auto source = from.part[Start / From::kPerPart];
    return __builtin_shufflevector(source, source, (Start % From::kPerPart + J)...);
  }
  template <unsigned First, typename Source>
  OPSMITH_INLINE static Part every_second(Source low, Source high) {
    return __builtin_shufflevector(low, high, (2 * J + First)...);
  }
  template <unsigned Start, unsigned SourceLanes, typename Source>
  OPSMITH_INLINE static Part zipped(Source even, Source odd) {
    return __builtin_shufflevector(even, odd, (Start + J / 2 + J % 2 * SourceLanes)...);
  }
  OPSMITH_INLINE static Part blend(Part even, Part odd) {
    return __builtin_shufflevector(even, odd, (J + J % 2 * kPerPart)...);
  }
};

/// Per lane, `if_set` or `otherwise`.
template <typename Values>
OPSMITH_INLINE Values choose(const typename Values::Flags& flags, const Values& if_set,
                             const Values& otherwise) {
  return Values::chosen(flags, if_set, otherwise);
}

/// Lanes whose values are `value_of(0)`, `value_of(1)` and so on. The compiler vectorises it where it can.
template <typename T, unsigned N, typename Function>
OPSMITH_INLINE Lanes<T, N> tabulate(Function value_of) {
  T values[N];
  for (unsigned lane = 0; lane < N; ++lane) values[lane] = value_of(lane);
  return Lanes<T, N>::load(values);
}

/// N floats with the even and the odd lanes apart. Between these and bfloat16 lanes no value has to move to
/// another 32-bit position, which makes the device's commonest conversions cheap on the host.
///
/// A NaN here is quiet and has zeros in its lower half, so that rounding needs no test for it. Arithmetic and
/// widening keep that so; floats from elsewhere enter through all() or split().
template <unsigned N>
struct SplitFloats {
  using Half = Lanes<float, N / 2>;
  Half even;
  Half odd;

  OPSMITH_INLINE static SplitFloats all(float value) { return admit(Half::all(value), Half::all(value)); }
  OPSMITH_INLINE static SplitFloats undefined() { return admit(Half::undefined(), Half::undefined()); }
  OPSMITH_INLINE static SplitFloats split(const Lanes<float, N>& values) {
    return admit(Half::template alternate<0>(values), Half::template alternate<1>(values));
  }
  [[nodiscard]] OPSMITH_INLINE Lanes<float, N> in_order() const {
    return Lanes<float, N>::interleaved(even, odd);
  }

  OPSMITH_INLINE SplitFloats operator-() const { return {-even, -odd}; }
  OPSMITH_INLINE SplitFloats operator+(const SplitFloats& b) const { return {even + b.even, odd + b.odd}; }
  OPSMITH_INLINE SplitFloats operator-(const SplitFloats& b) const { return {even - b.even, odd - b.odd}; }
  OPSMITH_INLINE SplitFloats operator*(const SplitFloats& b) const { return {even * b.even, odd * b.odd}; }
  OPSMITH_INLINE Lanes<std::int16_t, N> operator<(const SplitFloats& b) const {
    return merge(even < b.even, odd < b.odd);
  }
  OPSMITH_INLINE Lanes<std::int16_t, N> operator>=(const SplitFloats& b) const {
    return merge(even >= b.even, odd >= b.odd);
  }

  /// The lower 16 bits of each of `even`, and the upper 16 of each of `odd`.
  template <typename Words>
  OPSMITH_INLINE static Lanes<std::int16_t, N> merge(const Words& even, const Words& odd) {
    return Lanes<std::int16_t, N>::blended(even.template as<std::int16_t>(), odd.template as<std::int16_t>());
  }

 private:
  OPSMITH_INLINE static SplitFloats admit(const Half& even, const Half& odd) {
    const Half nan = Half::all(__builtin_nanf(""));
    // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
    return {choose(even != even, nan, even), choose(odd != odd, nan, odd)};
  }
};

}  // namespace opsmith::device
