#pragma once
#include "oplib/bilinear_tables.h"

// The kernel side of bilinear.py. Each call copies the pairs of pixels that lie in its piece to their points'
// slots. The last call of a channel interpolates between them, with a point in each lane.
namespace oplib {

inline constexpr unsigned kBilinearSampleParams = unsigned{sweep_param::kEnd} + bilinear_param::kEnd;
inline constexpr unsigned kDeformedPatchesParams = kBilinearSampleParams;

namespace detail {

/// It runs on into the list's next pairs, whose own pieces come later and set them right.
template <typename Bits>
OPLIB_APART void copy_pairs(const Bits* __restrict left, const Bits* __restrict right,
                            const ListedPair* __restrict list, unsigned count, uint32* __restrict slots) {
  constexpr unsigned kAtOnce = 4;
  static_assert(kAtOnce * kMinTrips <= kSparePairs);
  const unsigned trips = (count + kAtOnce - 1) / kAtOnce;
  pipelined(trips < kMinTrips ? kMinTrips : trips, [&](unsigned /*trip*/) OPLIB_LAMBDA {
    unrolled<kAtOnce>([&](unsigned each) OPLIB_LAMBDA {
      const std::size_t pixel = list[each].pixel;
      const std::size_t slot = list[each].slot;
      // A core stores whole words much faster than halves.
      if constexpr (sizeof(Bits) < sizeof(uint32)) {
        slots[slot] = left[pixel] | uint32{right[pixel]} << 16;
      } else {
        slots[2 * slot] = left[pixel];
        slots[2 * slot + 1] = right[pixel];
      }
    });
    list += kAtOnce;
  });
}

template <typename Result, typename Pixel, typename After>
OPLIB_APART void interpolate_pairs(const bfloat16* __restrict weights, const Pixel* __restrict slots,
                                   unsigned points, Result* __restrict out, After after) {
  pipelined_repeating(points / kLanes, [&](unsigned vector) OPLIB_LAMBDA {
    const auto rows = tabulated<kPairRows>([&](unsigned row) OPLIB_LAMBDA {
      const Pixel* pairs = slots + 2 * (row * points + vector * kLanes);
      const auto weight = [&](unsigned column) OPLIB_LAMBDA {
        const bfloat16* high = weights + (vector * kWeightVectors + 2 * (2 * row + column)) * kLanes;
        return Terms{load(high), load(high + kLanes)};
      };
      const auto [left, right] = unzipped(load(pairs), load(pairs + kLanes));
      return add_product(product(weight(0), terms(left)), weight(1), terms(right));
    });
    store(out + vector * kLanes, after(aie::add(rows[0], rows[1])));
  });
}

template <bool AreOffsets, typename Result, typename Coordinate, typename Pixel, typename Before,
          typename After>
OPLIB_INLINE void sample_piece(const SweepCall& call, Before before, After after) {
  using namespace bilinear_param;
  if (call.begins_round()) make_bilinear_tables<AreOffsets, Coordinate>(call, before);
  const int points = call.param(kPoints);
  auto* const weights = reinterpret_cast<bfloat16*>(call.held);
  auto* const slots = reinterpret_cast<uint32*>(weights + kWeightVectors * points);

  const unsigned bucket = kPairRows * call.indices[sweep_param::kPieces];
  const auto* ends = reinterpret_cast<const uint32*>(call.held + call.param(kEnds));
  const uint32 begin = bucket == 0 ? 0 : ends[bucket - 1];
  if (const uint32 count = ends[bucket + 1] - begin; count > 0) {
    const auto* left = reinterpret_cast<const BitsOf<Pixel>*>(call.piece);
    const bool has_neighbours = call.param(kFirstAxis + kPerAxis + kSize) > 1;
    copy_pairs(left, left + has_neighbours,
               reinterpret_cast<const ListedPair*>(call.held + call.param(kList)) + begin, count, slots);
  }
  if (call.ends_output()) {
    interpolate_pairs(weights, reinterpret_cast<const Pixel*>(slots), points,
                      reinterpret_cast<Result*>(call.output), after);
  }
}

}  // namespace detail

template <typename Result, typename Coordinate, typename Pixel, typename In1, typename In2, typename Out,
          typename Before, typename After>
OPLIB_INLINE void bilinear_sample(In1& grid, In2& images, Out& out,
                                  const uint32_t (&params)[kBilinearSampleParams], Before before,
                                  After after) {
  for_piece(grid, images, out, params, [&](const SweepCall& call) OPLIB_LAMBDA {
    detail::sample_piece<false, Result, Coordinate, Pixel>(call, before, after);
  });
}

template <typename Result, typename Offset, typename Pixel, typename In1, typename In2, typename Out,
          typename Before, typename After>
OPLIB_INLINE void deformed_patches(In1& offsets, In2& images, Out& out,
                                   const uint32_t (&params)[kDeformedPatchesParams], Before before,
                                   After after) {
  for_piece(offsets, images, out, params, [&](const SweepCall& call) OPLIB_LAMBDA {
    detail::sample_piece<true, Result, Offset, Pixel>(call, before, after);
  });
}

}  // namespace oplib
