#include "aie/sim/conversion.h"

#include <immintrin.h>

#include <cstring>

#include "base/dtype.h"

namespace opsmith::aie {
namespace {

using Words = std::uint32_t __attribute__((vector_size(32)));
constexpr std::int64_t kWords = 8;
constexpr std::int64_t kFloatsPerLine = 16;

/// The host's own prefetcher stops at the end of each page, and DDR is nearly always walked upwards.
constexpr std::int64_t kPrefetchFloats = 768;

/// Rounds to nearest even into the low halves, which is wrong only from the largest bf16 on.
/// `largest` keeps the greatest magnitude seen, doubled so that the sign drops out.
__m256i round_ordinary(const float* from, Words& largest) {
  Words bits;
  std::memcpy(&bits, from, sizeof bits);
  const Words doubled = bits + bits;
  largest = doubled > largest ? doubled : largest;
  return reinterpret_cast<__m256i>((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16);
}

}  // namespace

void narrow_to_bf16(const float* __restrict from, std::uint16_t* __restrict to, std::int64_t count) {
  Words largest{};
  std::int64_t done = 0;
  for (; done + kFloatsPerLine <= count; done += kFloatsPerLine) {
    __builtin_prefetch(from + done + kPrefetchFloats);
    const __m256i first = round_ordinary(from + done, largest);
    const __m256i second = round_ordinary(from + done + kWords, largest);
    // The pack works within each half of a register, which the permutation undoes.
    const __m256i packed = _mm256_permute4x64_epi64(_mm256_packus_epi32(first, second), 0b11'01'10'00);
    std::memcpy(to + done, &packed, sizeof packed);
  }
  const bool has_extremes = _mm256_movemask_epi8(reinterpret_cast<__m256i>(largest >= 2 * 0x7F7F0000U)) != 0;
  for (std::int64_t i = has_extremes ? 0 : done; i < count; ++i) to[i] = to_bf16_bits(from[i]);
}

void widen_from_bf16(const std::uint16_t* __restrict from, float* __restrict to, std::int64_t count) {
  std::int64_t done = 0;
  for (; done + kFloatsPerLine <= count; done += kFloatsPerLine) {
    __builtin_prefetch(to + done + kPrefetchFloats, 1);
    for (const std::int64_t half : {done, done + kWords}) {
      const __m128i narrow = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + half));
      const __m256i wide = _mm256_slli_epi32(_mm256_cvtepu16_epi32(narrow), 16);
      std::memcpy(to + half, &wide, sizeof wide);
    }
  }
  for (; done < count; ++done) to[done] = from_bf16_bits(from[done]);
}

}  // namespace opsmith::aie
