#pragma once
#include "oplib/fine_mul.h"
#include "oplib/lane_numbers.h"
#include "oplib/max.h"
#include "oplib/min.h"
#include "oplib/sweep.h"
#include "oplib/whole.h"

// What a core works out from its points, once for all channels. A point has a pair of neighbouring pixels in
// each of two rows, all inside the image; one that stands for a pixel outside has the weight 0.
namespace oplib {

/// Where SweepCall::param has what. Places in the held buffer count bytes.
namespace bilinear_param {
inline constexpr unsigned kSize = 0, kSpacing = 1, kScale = 2, kShift = 3, kLeast = 4, kMost = 5,
                          kPerAxis = 6;
enum : unsigned {
  kPoints,
  kPlanes,
  kIsPaired,
  kRecord,
  kList,
  kEnds,
  kImagePitch,
  kPieceStride,
  kInversePieceStride,
  kPointPitch,
  kInversePointPitch,
  kFirstAxis,
  kEnd = kFirstAxis + 2 * kPerAxis
};
}  // namespace bilinear_param

namespace detail {

using PointWords = aie::vector<int32, kLanes>;

/// How many neighbouring points a core takes before it is the next one's turn.
inline constexpr int kTurnPoints = 4;
inline constexpr int kPairRows = 2;
/// A vector of points has two terms of each of its four weights.
inline constexpr int kWeightVectors = 8;

/// Where a pair lies in its piece, and where it is wanted: the point's number, after all points' upper pairs
/// if it is the lower one.
struct ListedPair {
  uint16 pixel;
  uint16 slot;
};
/// The list ends in this many more, which go to a spare slot.
inline constexpr int kSparePairs = 16;

struct Divided {
  PointWords quotient;
  PointWords remainder;
};

/// `inverse` is 2^31 / divisor. The quotient stops at `most`.
OPLIB_INLINE Divided divided(const PointWords& number, int32 divisor, int32 inverse, int32 most) {
  const PointWords nearest = aie::min(aie::mul(number, inverse).to_vector<int32>(31), most);
  const PointWords rest = aie::sub(number, aie::mul(nearest, divisor).to_vector<int32>());
  const Mask is_above = aie::lt(rest, 0);
  return {aie::select(nearest, aie::sub(nearest, 1), is_above),
          aie::select(rest, aie::add(rest, divisor), is_above)};
}

/// The first of two pixels along one axis, and the weights of both.
struct PixelPair {
  PointWords first;
  Wide weights[2];
};

/// The points lie `pixels` from `base`. Keeping the two apart leaves a small offset all its bits.
OPLIB_APART PixelPair pixel_pair(const Wide& pixels, const PointWords& base, const uint32_t* axis) {
  using namespace bilinear_param;
  const Wide x = oplib::min(oplib::max(pixels, float_of_bits(axis[kLeast])), float_of_bits(axis[kMost]));
  const Wide below = whole<Towards::kBelow>(x);
  const Wide far = aie::sub(x, below);
  const Wide near = aie::sub(widen(exact(1.0F)), far);
  const auto size = static_cast<int32>(axis[kSize]);
  const PointWords index = aie::add(aie::to_fixed<int32>(below), base);
  const PointWords first = aie::max(aie::min(index, size - 2), 0);
  const PointWords moved = aie::sub(index, first);
  const auto weight = [&](int32 place) OPLIB_LAMBDA {
    const Wide none = widen(exact(0.0F));
    return select(select(none, far, aie::eq(moved, place - 1)), near, aie::eq(moved, place));
  };
  return {first, {weight(0), select(weight(1), widen(exact(0.0F)), Mask(size == 1))}};
}

/// Stores the weights of a vector of points, and for each of their pairs a key: the bucket, which is twice
/// the piece plus the row, above the place in the piece.
OPLIB_APART void store_weights_and_keys(const SweepCall& call, const PixelPair& y, const PixelPair& x,
                                        bfloat16* __restrict weights, int32* __restrict keys) {
  using namespace bilinear_param;
  const int32 pitch = call.param(kImagePitch);
  PointWords pixel = aie::add(aie::mul(y.first, pitch).to_vector<int32>(), x.first);
  const Terms across[] = {terms(x.weights[0]), terms(x.weights[1])};
  pipelined<kPairRows>(kPairRows, [&](unsigned row) OPLIB_LAMBDA {
    const Terms down = terms(y.weights[row]);
    unrolled<2>([&](unsigned column) OPLIB_LAMBDA {
      const Terms weight = terms(product(down, across[column]));
      store(weights, weight.high);
      store(weights + kLanes, weight.low);
      weights += 2 * kLanes;
    });
    const auto [piece, place] = divided(pixel, call.param(kPieceStride), call.param(kInversePieceStride),
                                        static_cast<int32>(call.params[sweep_param::kPieces] - 1));
    aie::store_v(keys, aie::add(aie::add(aie::upshift(piece, 17), place), static_cast<int32>(row << 16)));
    keys += call.param(kPoints);
    pixel = aie::add(pixel, call.param(kFirstAxis + kSize) > 1 ? pitch : 0);
  });
}

/// A counting sort, which leaves in `ends` where each bucket ends. The two pairs of a point never share a
/// counter, so neither waits for the other.
OPLIB_APART void sort_by_piece(const uint32* __restrict keys, int points, uint32* __restrict list,
                               uint32* __restrict ends, int buckets) {
  pipelined_if_long(buckets, [&](unsigned bucket) OPLIB_LAMBDA { ends[bucket] = 0; });
  const auto for_pairs = [&](auto visit) OPLIB_LAMBDA {
    for (int point = 0; point < points; ++point) {
      const uint32 upper = keys[point];
      const uint32 lower = keys[points + point];
      const uint32 before_upper = ends[upper >> 16];
      const uint32 before_lower = ends[lower >> 16];
      ends[upper >> 16] = before_upper + 1;
      ends[lower >> 16] = before_lower + 1;
      visit(before_upper, (upper & 0xFFFF) | point << 16);
      visit(before_lower, (lower & 0xFFFF) | (points + point) << 16);
    }
  };
  for_pairs([](uint32 /*place*/, uint32 /*pair*/) OPLIB_LAMBDA {});
  uint32 total = 0;
  for (int bucket = 0; bucket < buckets; ++bucket) total += std::exchange(ends[bucket], total);
  for_pairs([&](uint32 place, uint32 pair) OPLIB_LAMBDA { list[place] = pair; });
  aie::store_v(list + total, aie::broadcast<uint32, kSparePairs>(total << 16));
}

OPLIB_APART void copy_vectors(const uint16* __restrict from, uint16* __restrict to, int vectors) {
  pipelined_repeating(vectors, [&](unsigned vector) OPLIB_LAMBDA {
    aie::store_v(to + vector * kLanes, aie::load_v<kLanes>(from + vector * kLanes));
  });
}

/// Where in the image each of a vector of this core's points would lie without its offset: y, then x.
OPLIB_INLINE std::array<PointWords, 2> regular_places(const SweepCall& call, int point,
                                                      const std::array<int32, 2>& origins) {
  using namespace bilinear_param;
  constexpr int32 kCores = kCoresInColumn * kCoresInColumn;
  const PointWords own = counting_from(point).lanes;
  const PointWords in_turn = aie::bit_and(kTurnPoints - 1, own);
  const PointWords turns = aie::mul(aie::sub(own, in_turn), kCores).to_vector<int32>();
  const auto [row, column] = divided(aie::add(aie::add(turns, in_turn), core_number() * kTurnPoints),
                                     call.param(kPointPitch), call.param(kInversePointPitch), 1 << 30);
  return tabulated<2>([&](unsigned axis) OPLIB_LAMBDA {
    const int32 spacing = call.param(kFirstAxis + axis * kPerAxis + kSpacing);
    return aie::add(aie::mul(axis == 0 ? row : column, spacing).template to_vector<int32>(), origins[axis]);
  });
}

OPLIB_APART Wide in_pixels(const Wide& coordinates, const uint32_t* axis) {
  using namespace bilinear_param;
  return aie::add(oplib::fine_mul(coordinates, float_of_bits(axis[kScale])), float_of_bits(axis[kShift]));
}

/// Overwrites the coordinates in the held buffer. They are a grid's x and y or, with AreOffsets, offsets in y
/// and x and perhaps a mask.
template <bool AreOffsets, typename Coordinate, typename Before>
OPLIB_APART void make_bilinear_tables(const SweepCall& call, Before before) {
  using namespace bilinear_param;
  const int points = call.param(kPoints);
  const int record_values = call.param(kPlanes) * points;
  auto* const record = reinterpret_cast<Coordinate*>(call.held + call.param(kRecord));
  auto* const arrived = reinterpret_cast<Coordinate*>(call.held) + place_in_column() * record_values;
  if (arrived != record) {
    copy_vectors(reinterpret_cast<const uint16*>(arrived), reinterpret_cast<uint16*>(record),
                 record_values * sizeof(Coordinate) / sizeof(Narrow));
  }
  auto* const weights = reinterpret_cast<bfloat16*>(call.held);
  auto* const keys = reinterpret_cast<int32*>(weights + kWeightVectors * points);
  const uint32_t* const down = call.params + sweep_param::kEnd + kFirstAxis;
  const uint32_t* const across = down + kPerAxis;
  const auto read = [&](int at) OPLIB_LAMBDA { return widen(value(before(load(record + at)))); };
  std::array<int32, 2> origins{};
  if constexpr (AreOffsets) origins = {call.origin(0), call.origin(1)};

  for (int point = 0; point < points; point += kLanes) {
    PixelPair y;
    PixelPair x;
    if constexpr (AreOffsets) {
      const std::array<PointWords, 2> base = regular_places(call, point, origins);
      y = pixel_pair(read(point), base[0], down);
      x = pixel_pair(read(points + point), base[1], across);
      if (call.param(kPlanes) > 2) {
        const Terms mask = terms(read(2 * points + point));
        unrolled<2>([&](unsigned row)
                        OPLIB_LAMBDA { y.weights[row] = product(terms(y.weights[row]), mask); });
      }
    } else {
      const bool is_paired = call.param(kIsPaired) != 0;
      std::pair grid(read(is_paired ? 2 * point : point),
                     read(is_paired ? 2 * point + kLanes : points + point));
      if (is_paired) grid = unzipped(grid.first, grid.second);
      y = pixel_pair(in_pixels(grid.second, down), aie::zeros<int32, kLanes>(), down);
      x = pixel_pair(in_pixels(grid.first, across), aie::zeros<int32, kLanes>(), across);
    }
    store_weights_and_keys(call, y, x, weights + kWeightVectors * point, keys + point);
  }
  sort_by_piece(reinterpret_cast<const uint32*>(keys), points,
                reinterpret_cast<uint32*>(call.held + call.param(kList)),
                reinterpret_cast<uint32*>(call.held + call.param(kEnds)),
                kPairRows * call.params[sweep_param::kPieces]);
}

}  // namespace detail
}  // namespace oplib
