#pragma once
#include "oplib/extras.h"
#include "oplib/lane_numbers.h"
#include "oplib/transposition.h"

// A convolution's left factor: the patches of a few outputs, gathered from a window of the input. It only
// moves bits. The tiler's side is convolution_tiles.py.
namespace oplib {

/// What follows a product's parameters. Places and their steps count values of the window as the taps see it,
/// which for a transposed convolution is a copy with zeros between the values.
namespace window_of_input {
inline constexpr unsigned kAxes = 3;
inline constexpr unsigned kLoops = 14;
inline constexpr unsigned kCoreRows = 4;
enum : unsigned {
  kExtent,
  kLength,
  kOrigin,
  kColumnStep,
  kValueStep,
  kOutputs,
  kOutputStep,
  kTaps,
  kTapStep,
  kPerAxis
};
enum : unsigned { kLoopSize, kLoopAxis, kLoopStep, kPerLoop };
enum : unsigned {
  kChannels = product_param::kCount,
  kPitch,
  kChannelStep,
  kPatches,
  kSpreadCopy,
  kFirstPlace,
  kFirstAxis = kFirstPlace + kCoreRows,
  kFirstLoop = kFirstAxis + kAxes * kPerAxis,
  kCount = kFirstLoop + kLoops * kPerLoop
};
}  // namespace window_of_input

namespace detail {

OPLIB_INLINE const uint32_t* input_axis(const ProductCall& call, unsigned axis) {
  return call.params + window_of_input::kFirstAxis + axis * window_of_input::kPerAxis;
}

/// How far the calls so far have moved the window along each axis. It is 0 again when a phase ends.
struct WindowPosition {
  unsigned indices[window_of_input::kLoops] = {};
  int moved[window_of_input::kAxes] = {};

  OPLIB_APART void advance(const uint32_t* params) {
    using namespace window_of_input;
    for (unsigned loop = 0; loop < kLoops; ++loop) {
      const uint32_t* fields = params + kFirstLoop + loop * kPerLoop;
      if (fields[kLoopSize] == 1) continue;
      const bool goes_on = ++indices[loop] < fields[kLoopSize];
      moved[fields[kLoopAxis]] += static_cast<int>(fields[kLoopStep] * (goes_on ? 1 : 1 - indices[loop]));
      if (goes_on) return;
      indices[loop] = 0;
    }
  }
};

/// The part of a window's axis that lies within the input.
struct Inside {
  int begin;
  int end;
  int extent;

  [[nodiscard]] OPLIB_INLINE bool has(int index) const { return index >= begin && index < end; }
  [[nodiscard]] OPLIB_INLINE bool is_all() const { return begin == 0 && end == extent; }
};

OPLIB_APART Inside inside_input(const ProductCall& call, const WindowPosition& position, unsigned axis) {
  using namespace window_of_input;
  const uint32_t* fields = input_axis(call, axis);
  const unsigned column = aie::tile::current().id().col % 4;
  const int origin = static_cast<int>(fields[kOrigin] + column * fields[kColumnStep]) + position.moved[axis];
  const auto extent = static_cast<int>(fields[kExtent]);
  const int end = static_cast<int>(fields[kLength]) - origin;
  return {origin < 0 ? -origin : 0, end < extent ? end : extent, extent};
}

/// Writes `zero` over all lanes but the `kept` of `count` vectors, which lie `step` apart.
template <typename Bits>
OPLIB_APART void fill_lanes(Bits* __restrict first, unsigned step, unsigned count, const Truths& kept,
                            Bits zero) {
  // One vector would leave most of a trip empty.
  constexpr unsigned kPerTrip = 4;
  const auto zeros = aie::broadcast<Bits, kLanes>(zero);
  pipelined_repeating((count + kPerTrip - 1) / kPerTrip, [&](unsigned trip) OPLIB_LAMBDA {
    const auto places = places_from<kPerTrip>(first + kPerTrip * trip * step, step, count - kPerTrip * trip);
    unrolled<kPerTrip>([&](unsigned each) OPLIB_LAMBDA {
      aie::store_v(places[each], aie::select(zeros, aie::load_v<kLanes>(places[each]), kept));
    });
  });
}

/// Writes `zero` over what the window has outside the input, which is undefined.
template <typename Bits>
OPLIB_APART void fill_margins(const ProductCall& call, Bits* window, Inside planes, Inside rows,
                              Inside columns, Bits zero) {
  using namespace window_of_input;
  const unsigned pitch = call.param(kPitch);
  const unsigned lines = planes.extent * rows.extent;
  const unsigned channels = call.param(kChannels);
  for (int column = 0; column < columns.extent; column += kLanes) {
    Bits* first = window + column;
    if (column < columns.begin || (column + int{kLanes} > columns.end && columns.end < columns.extent)) {
      const Truths is_inside = first_lanes(columns.end - column) & ~first_lanes(columns.begin - column);
      fill_lanes(first, pitch, channels * lines, is_inside, zero);
    }
    if (planes.is_all() && rows.is_all()) continue;
    for (int plane = 0; plane < planes.extent; ++plane) {
      for (int row = 0; row < rows.extent; ++row, first += pitch) {
        if (!planes.has(plane) || !rows.has(row))
          fill_lanes(first, lines * pitch, channels, truth(false), zero);
      }
    }
  }
}

/// Copies what the window has inside the input to its places among zeros.
template <typename Bits>
OPLIB_APART void spread_values(const ProductCall& call, Inside planes, Inside rows, Inside columns, Bits zero,
                               Bits* copy) {
  using namespace window_of_input;
  const unsigned channels = call.param(kChannels);
  for (unsigned place = 0; place < channels * call.param(kChannelStep); place += kLanes)
    aie::store_v(copy + place, aie::broadcast<Bits, kLanes>(zero));
  const unsigned column_step = input_axis(call, 2)[kValueStep];
  for (unsigned channel = 0; channel < channels; ++channel) {
    for (int plane = planes.begin; plane < planes.end; ++plane) {
      for (int row = rows.begin; row < rows.end; ++row) {
        const Bits* from = reinterpret_cast<const Bits*>(call.left) +
                           ((channel * planes.extent + plane) * rows.extent + row) * call.param(kPitch);
        Bits* to = copy + channel * call.param(kChannelStep) + plane * input_axis(call, 0)[kValueStep] +
                   row * input_axis(call, 1)[kValueStep];
        for (int column = columns.begin; column < columns.end; ++column)
          to[column * column_step] = from[column];
      }
    }
  }
}

/// The window as the taps see it, from this core's first tap on.
template <bool MaySpread = true, typename Bits>
OPLIB_INLINE const Bits* padded_window(const ProductCall& call, const WindowPosition& position, Bits zero) {
  using namespace window_of_input;
  const Inside planes = inside_input(call, position, 0);
  const Inside rows = inside_input(call, position, 1);
  const Inside columns = inside_input(call, position, 2);
  auto* window = reinterpret_cast<Bits*>(call.left);
  if (MaySpread && call.param(kSpreadCopy) != 0) {
    window = reinterpret_cast<Bits*>(call.room(product_param::kOwnRoom) + call.param(kSpreadCopy));
    spread_values(call, planes, rows, columns, zero, window);
  } else if (!planes.is_all() || !rows.is_all() || !columns.is_all()) {
    fill_margins(call, window, planes, rows, columns, zero);
  }
  return window + call.param(kFirstPlace + aie::tile::current().id().row % kCoreRows);
}

/// Up to this stride vectors run along the outputs, and beyond it along the taps.
template <typename Bits>
inline constexpr unsigned kLongestVectorStride = sizeof(Bits) < 4 ? 2 : 1;

/// An entry of the list of runs has the run's place in the patch above these bits, which have its place in
/// the window less its place in the block.
inline constexpr unsigned kRunPlaceBits = 16;

/// Turns the list of a patch's `count` values into one of the runs that lie side by side in both the window
/// and a block. Returns their number.
OPLIB_INLINE unsigned list_runs(uint32* places, unsigned count) {
  unsigned runs = 0;
  uint32 next = 0;
  for (unsigned value = 0; value < count; ++value, ++next) {
    if (value % kBlockSide != 0 && places[value] == next) continue;
    next = places[value];
    places[runs++] = value << kRunPlaceBits | (next - value % kBlockSide);
  }
  return runs;
}

/// Lists where each value of a patch lies from its first, up to a whole number of blocks. For a stride beyond
/// `longest` it lists runs instead, and returns their number.
OPLIB_APART unsigned list_taps(const ProductCall& call, uint32* places, unsigned longest) {
  using namespace window_of_input;
  const uint32_t* planes = input_axis(call, 0);
  const uint32_t* rows = input_axis(call, 1);
  const uint32_t* columns = input_axis(call, 2);
  const unsigned taps = planes[kTaps] * rows[kTaps] * columns[kTaps];
  const unsigned channel_step = call.param(kChannelStep);
  unsigned count = taps * call.param(kChannels);
  uint32* first = places;
  for (unsigned plane = 0; plane < planes[kTaps]; ++plane) {
    for (unsigned row = 0; row < rows[kTaps]; ++row) {
      for (unsigned column = 0; column < columns[kTaps]; ++column, ++first) {
        uint32 place = plane * planes[kTapStep] + row * rows[kTapStep] + column * columns[kTapStep];
        for (uint32* to = first; to < places + count; to += taps, place += channel_step) *to = place;
      }
    }
  }
  if (columns[kOutputStep] > longest) return list_runs(places, count);
  for (; count % kBlockSide != 0; ++count) places[count] = 0;
  return 0;
}

template <unsigned Stride, typename Bits>
OPLIB_INLINE aie::vector<Bits, kLanes> load_strided(const Bits* from) {
  if constexpr (Stride == 1) {
    return aie::load_unaligned_v<kLanes>(from);
  } else {
    return aie::filter_even(aie::concat(load_strided<1>(from), load_strided<1>(from + kLanes)));
  }
}

/// Writes the patches of kLanes outputs of a row, as blocks by output and then by depth.
template <unsigned Stride, typename Bits>
OPLIB_APART void gather_patches(const Bits* __restrict first, const uint32* __restrict places,
                                unsigned depth_blocks, Bits* __restrict patches, unsigned line_step) {
  pipelined_repeating(depth_blocks, [&](unsigned block) OPLIB_LAMBDA {
    const auto taps = tabulated<kBlockSide>([&](unsigned tap) OPLIB_LAMBDA {
      return load_strided<Stride>(first + places[block * kBlockSide + tap]);
    });
    // From 8 taps of 32 outputs to 32 outputs of 8 taps.
    const auto mixed = interleaved<3>(taps);
    unrolled<kBlockSide>([&](unsigned half) OPLIB_LAMBDA {
      aie::store_v(patches + block * kBlockValues + half / 2 * line_step + half % 2 * kLanes, mixed[half]);
    });
  });
}

/// Writes the patches of 8 outputs that lie `stride` apart. Each run is loaded as a whole block, and the next
/// one replaces what followed it.
template <typename Bits>
OPLIB_APART void gather_runs(const Bits* __restrict first, const uint32* __restrict runs, unsigned count,
                             Bits* __restrict patches, unsigned stride) {
  // A core cannot load as few as 8 bytes.
  constexpr unsigned kLoaded = sizeof(Bits) == 1 ? 2 * kBlockSide : kBlockSide;
  alignas(16) static constexpr int8 kColumns[] = {0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7};
  const Block<int8> columns = aie::load_v<2 * kBlockSide>(kColumns).grow_replicate<kBlockValues>();
  Block<Bits> block;
  pipelined_repeating(count, [&](unsigned run) OPLIB_LAMBDA {
    const unsigned value = runs[run] >> kRunPlaceBits;
    const Bits* from = first + (runs[run] & ((1U << kRunPlaceBits) - 1));
    aie::vector<Bits, kBlockSide * kLoaded> loaded;
    unrolled<kBlockSide>([&](unsigned output) OPLIB_LAMBDA {
      loaded.insert(output, aie::load_unaligned_v<kLoaded>(from));
      from += stride;
    });
    const auto is_new = aie::ge(columns, static_cast<int8>(value % kBlockSide));
    if constexpr (kLoaded == kBlockSide) {
      block = aie::select(block, loaded, is_new);
    } else {
      block = aie::select(block, aie::filter_even(loaded, kBlockSide), is_new);
    }
    aie::store_v(patches + value / kBlockSide * kBlockValues, block);
  });
}

/// The patches of up to kLanes `outputs`, for any stride. `places` lists `runs` runs, or if that is 0 the
/// values.
template <typename Bits>
OPLIB_APART void gather_patches(const Bits* first, const uint32* places, unsigned runs, unsigned depth_blocks,
                                Bits* patches, unsigned stride, unsigned outputs) {
  const unsigned line_step = depth_blocks * kBlockValues;
  if (stride == 1) return gather_patches<1>(first, places, depth_blocks, patches, line_step);
  if constexpr (kLongestVectorStride<Bits> == 2) {
    if (stride == 2) return gather_patches<2>(first, places, depth_blocks, patches, line_step);
  }
  for (unsigned output = 0; output < outputs; output += kBlockSide, patches += line_step)
    gather_runs(first + output * stride, places, runs, patches, stride);
}

}  // namespace detail
}  // namespace oplib
