#pragma once
#include "oplib/convolution.h"

// The kernel side of transposed_convolution.py. The outputs at one place within the strides are a convolution
// of the input, without zeros, with every stride-th tap. A core transposes its window once for all taps, and
// then does one place after the other.
namespace oplib {

/// What follows a convolution's parameters.
namespace transposed_param {
/// The first tap and its offset in the window are those of the first place.
enum : unsigned { kStride, kFirstTap, kFirstOffset, kPerAxis };
enum : unsigned {
  kTableLength = window_of_input::kCount,
  kOwnFilters,
  kWindowValues,
  kChannelTaps,
  kFirstAxis,
  kCount = kFirstAxis + window_of_input::kAxes * kPerAxis
};
}  // namespace transposed_param

inline constexpr unsigned kTransposedConvolutionParams = transposed_param::kCount;

namespace detail {

/// Along one axis, the taps that meet a value for the outputs at one place within the stride.
struct PlaceTaps {
  unsigned stride;
  unsigned first;
  unsigned offset;
  unsigned place = 0;

  OPLIB_INLINE PlaceTaps(const ProductCall& call, unsigned axis) {
    using namespace transposed_param;
    const uint32_t* fields = call.params + kFirstAxis + axis * kPerAxis;
    stride = fields[kStride];
    first = fields[kFirstTap];
    offset = fields[kFirstOffset];
  }

  [[nodiscard]] OPLIB_INLINE bool exists() const { return place < stride; }
  OPLIB_INLINE void advance() {
    ++place;
    offset += unsigned{first == 0};
    first = (first == 0 ? stride : first) - 1;
  }
};

/// The kernel's own room starts with a record for each place, and after each its kTableLength entries.
struct PlaceRecord {
  /// In blocks, each of which is one tap of 8 channels.
  uint32 depth;
  /// Of the place's sums, and of its first factor in the transposed window, in bytes.
  uint32 first_sums;
  uint32 first_window;
};

struct DepthBlock {
  /// To the next block in the transposed window, in bytes.
  int32 window_step;
  /// Where the filters have the first channel's row, and how many of the 8 channels exist.
  uint32 filter_row;
  uint32 channels;
};

OPLIB_INLINE DepthBlock* blocks_of(PlaceRecord* record) {
  return reinterpret_cast<DepthBlock*>(record + 1);
}
OPLIB_INLINE PlaceRecord* next_record(const ProductCall& call, PlaceRecord* record) {
  return reinterpret_cast<PlaceRecord*>(blocks_of(record) + call.param(transposed_param::kTableLength));
}

/// The transposed window has the 8 values of a block of channels side by side, so any 8 positions are a
/// block.
struct WindowBlocks : BlockGrid {
  using Value = bfloat16;
  static constexpr unsigned kPositionBytes = kBlockSide * sizeof(bfloat16);
  const DepthBlock* blocks;

  [[nodiscard]] OPLIB_INLINE static Block<bfloat16> load(const uint8* block) {
    return aie::load_unaligned_v<kBlockValues>(reinterpret_cast<const bfloat16*>(block), kBlockSide);
  }
  [[nodiscard]] OPLIB_INLINE int32 step_after(unsigned block) const { return blocks[block].window_step; }
};

OPLIB_APART void list_place(const ProductCall& call, PlaceRecord* __restrict record, PlaceTaps z, PlaceTaps y,
                            PlaceTaps x) {
  using namespace window_of_input;
  const uint32_t* planes = input_axis(call, 0);
  const uint32_t* rows = input_axis(call, 1);
  const uint32_t* columns = input_axis(call, 2);
  const unsigned channels = call.param(kChannels);
  const unsigned taps = call.param(transposed_param::kChannelTaps);
  DepthBlock* const blocks = blocks_of(record);
  const unsigned first = z.offset * planes[kOutputStep] + y.offset * rows[kOutputStep] + x.offset;
  unsigned last = first;
  unsigned depth = 0;
  for (unsigned plane = z.first, deep = z.offset; plane < planes[kTaps]; plane += z.stride, ++deep) {
    for (unsigned row = y.first, down = y.offset; row < rows[kTaps]; row += y.stride, ++down) {
      for (unsigned column = x.first, along = x.offset; column < columns[kTaps];
           column += x.stride, ++along) {
        const unsigned tap = (plane * rows[kTaps] + row) * columns[kTaps] + column;
        unsigned position = deep * planes[kOutputStep] + down * rows[kOutputStep] + along;
        for (unsigned channel = 0; channel < channels; channel += kBlockSide, ++depth) {
          if (depth > 0) blocks[depth - 1].window_step = (position - last) * WindowBlocks::kPositionBytes;
          blocks[depth] = {0, (channel * taps + tap) * kBlockSide,
                           channels - channel < kBlockSide ? channels - channel : kBlockSide};
          last = position;
          position += call.param(kChannelStep);
        }
      }
    }
  }
  // The sums of a row lie by place, and then by output.
  const unsigned line = z.place * rows[kOutputs] * y.stride + y.place;
  const unsigned first_block = (line * x.stride + x.place) * columns[kOutputs] / kBlockSide;
  *record = {depth, first_block * kSumBlockBytes, first * WindowBlocks::kPositionBytes};
}

OPLIB_APART void list_places(const ProductCall& call) {
  auto* record = reinterpret_cast<PlaceRecord*>(call.room(product_param::kOwnRoom));
  for (PlaceTaps z(call, 0); z.exists(); z.advance()) {
    for (PlaceTaps y(call, 1); y.exists(); y.advance()) {
      for (PlaceTaps x(call, 2); x.exists(); x.advance(), record = next_record(call, record))
        list_place(call, record, z, y, x);
    }
  }
}

/// Writes the high or the low terms of 8 channels, which have `values` values each, by position.
template <bool Low, typename Input>
OPLIB_APART void transpose_channels(const Input* __restrict from, unsigned values, bfloat16* __restrict to) {
  pipelined_repeating(values / kLanes, [&](unsigned vector) OPLIB_LAMBDA {
    const auto mixed = interleaved<3>(tabulated<kBlockSide>([&](unsigned channel) OPLIB_LAMBDA {
      const auto both = terms(oplib::load(from + channel * values + vector * kLanes));
      if constexpr (Low) {
        return both.low;
      } else {
        return high_term(both);
      }
    }));
    unrolled<kBlockSide>([&](unsigned part) OPLIB_LAMBDA {
      aie::store_v(to + (vector * kBlockSide + part) * kLanes, mixed[part]);
    });
  });
}

/// The window has room for whole blocks of channels. Any low terms follow all the high ones.
template <typename Input>
OPLIB_INLINE void transpose_window(const ProductCall& call) {
  const unsigned values = call.param(window_of_input::kChannelStep);
  const unsigned channels = call.param(window_of_input::kChannels);
  const unsigned end = call.param(transposed_param::kWindowValues);
  auto* const window = reinterpret_cast<Input*>(call.left);
  for (unsigned place = channels * values; place < end; place += kLanes) store(window + place, exact(0.0F));
  auto* const to =
      reinterpret_cast<bfloat16*>(call.room(product_param::kOwnRoom) + call.param(window_of_input::kPatches));
  for (unsigned place = 0; place < end; place += kBlockSide * values) {
    transpose_channels<false>(window + place, values, to + place);
    if constexpr (!std::is_same_v<Input, bfloat16>)
      transpose_channels<true>(window + place, values, to + end + place);
  }
}

/// Copies a place's rows of the filters into blocks, which lie by column and then by depth. Unless
/// every block IsFull of channels, zeros take the place of those that it lacks.
template <bool IsFull, typename Bits>
OPLIB_APART void gather_filters(const ProductCall call, const DepthBlock* __restrict blocks, unsigned depth,
                                Bits* __restrict to) {
  const auto* const from =
      reinterpret_cast<const Bits*>(call.right) + call.param(product_param::kLeadBlocks) * kBlockValues;
  const unsigned from_step = call.param(product_param::kPieceBlocks) * kBlockValues;
  const unsigned to_step = call.param(transposed_param::kTableLength) * kBlockValues;
  const unsigned row_step = call.param(transposed_param::kChannelTaps) * kBlockSide;
  const auto lanes = wrapped<int8>(counting_from(0)).lanes;
  const Block<int8> rows = aie::downshift(aie::concat(lanes, aie::add(lanes, int8{kLanes})), 3);
  unsigned column = 0;
  unsigned block = 0;
  pipelined_if_long(call.column_blocks() * depth, [&](unsigned /*trip*/) OPLIB_LAMBDA {
    const Bits* row = from + column * from_step + blocks[block].filter_row;
    const unsigned channels = blocks[block].channels;
    Block<Bits> gathered;
    unrolled<kBlockSide>([&](unsigned channel) OPLIB_LAMBDA {
      gathered.insert(channel, aie::load_v<kBlockSide>(row));
      row += IsFull || channel + 1 < channels ? row_step : 0;
    });
    if constexpr (!IsFull)
      gathered =
          aie::select(aie::zeros<Bits, kBlockValues>(), gathered, aie::lt(rows, static_cast<int8>(channels)));
    aie::store_v(to + column * to_step + block * kBlockValues, gathered);
    const bool ends_column = ++block == depth;
    column += unsigned{ends_column};
    block = ends_column ? 0 : block;
  });
}

/// Those blocks as a factor. In bfloat16 they are one already.
template <typename Filters>
OPLIB_INLINE auto own_factor(const ProductCall& call, uint8* blocks, unsigned depth) {
  if constexpr (std::is_same_v<Filters, bfloat16>) {
    constexpr unsigned kBytes = kBlockValues * sizeof(bfloat16);
    return ReadyFactor<bfloat16, 1>{{{blocks, call.param(transposed_param::kTableLength) * kBytes, kBytes}}};
  } else {
    return ready_factor<Filters>(call, Side::kRight, blocks, call.column_blocks(), {0, depth * kBlockSide},
                                 Unchanged{});
  }
}

template <typename Input, typename Filters>
OPLIB_APART void add_places(const ProductCall call) {
  using namespace window_of_input;
  uint8* const room = call.room(product_param::kOwnRoom);
  uint8* const own_filters = room + call.param(transposed_param::kOwnFilters);
  uint8* const window =
      room + call.param(kPatches) +
      call.param(kFirstPlace + aie::tile::current().id().row % kCoreRows) * WindowBlocks::kPositionBytes;
  const unsigned to_low_terms = call.param(transposed_param::kWindowValues) * sizeof(bfloat16);
  const unsigned planes = input_axis(call, 0)[kOutputs];
  const unsigned rows = input_axis(call, 1)[kOutputs];
  const unsigned blocks = input_axis(call, 2)[kOutputs] / kBlockSide;
  const unsigned columns = call.column_blocks();
  const unsigned window_plane = input_axis(call, 0)[kOutputStep] * WindowBlocks::kPositionBytes;
  const unsigned window_row = input_axis(call, 1)[kOutputStep] * WindowBlocks::kPositionBytes;
  const unsigned row_places = PlaceTaps(call, 1).stride * PlaceTaps(call, 2).stride;
  const unsigned sums_row = row_places * blocks * kSumBlockBytes;
  const unsigned sums_plane = PlaceTaps(call, 0).stride * rows * sums_row;
  const BlockGrid all_sums = call.sums();

  auto* record = reinterpret_cast<PlaceRecord*>(room);
  for (unsigned left = PlaceTaps(call, 0).stride * row_places; left > 0;
       --left, record = next_record(call, record)) {
    const PlaceRecord place = *record;
    if (place.depth == 0) continue;
    auto* const gathered = reinterpret_cast<BitsOf<Filters>*>(own_filters);
    if (call.param(kChannels) % kBlockSide == 0) {
      gather_filters<true>(call, blocks_of(record), place.depth, gathered);
    } else {
      gather_filters<false>(call, blocks_of(record), place.depth, gathered);
    }
    const auto filters = own_factor<Filters>(call, own_filters, place.depth);
    for (unsigned plane = 0; plane < planes; ++plane) {
      for (unsigned row = 0; row < rows; ++row) {
        BlockGrid sums = all_sums;
        sums.first += place.first_sums + plane * sums_plane + row * sums_row;
        uint8* const first = window + place.first_window + plane * window_plane + row * window_row;
        const auto add = [&](uint8* terms, const FactorBlocks<bfloat16>& right) OPLIB_LAMBDA {
          const WindowBlocks lines{{terms, kBlockSide * WindowBlocks::kPositionBytes, 0}, blocks_of(record)};
          add_block_products<2, 2>(sums, lines, right, blocks, columns, place.depth);
        };
        // The product of two low terms is too small to count.
        if constexpr (!std::is_same_v<Input, bfloat16>) add(first + to_low_terms, filters.high);
        if constexpr (!std::is_same_v<Filters, bfloat16>) add(first, filters.term(1));
        add(first, filters.high);
      }
    }
  }
}

/// Copies blocks of sums, and leaves `step` values from each output's 8 sums to the next one's.
OPLIB_APART void spread_sums(const float* __restrict from, float* __restrict to, unsigned blocks,
                             unsigned step) {
  pipelined_repeating(blocks, [&](unsigned block) OPLIB_LAMBDA {
    const Block<float> sums = load_block(from + block * kBlockValues);
    unrolled<kBlockSide>([&](unsigned row) OPLIB_LAMBDA {
      aie::store_v(to + (block * kBlockSide + row) * step, sums.extract<kBlockSide>(row));
    });
  });
}

OPLIB_APART void copy_sums(const float* __restrict from, float* __restrict to, unsigned blocks) {
  pipelined_repeating(blocks, [&](unsigned block) OPLIB_LAMBDA {
    aie::store_v(to + block * kBlockValues, load_block(from + block * kBlockValues));
  });
}

/// Puts the sums of each row into the outputs' order, by way of the transposed window's room.
OPLIB_APART void interleave_places(const ProductCall& call) {
  const unsigned stride = PlaceTaps(call, 2).stride;
  const unsigned blocks = input_axis(call, 2)[window_of_input::kOutputs] / kBlockSide;
  auto* const row =
      reinterpret_cast<float*>(call.room(product_param::kOwnRoom) + call.param(window_of_input::kPatches));
  auto* sums = reinterpret_cast<float*>(call.out);
  const float* const end = sums + call.row_blocks() * call.column_blocks() * kBlockValues;
  for (; stride > 1 && sums < end; sums += stride * blocks * kBlockValues) {
    for (unsigned place = 0; place < stride; ++place)
      spread_sums(sums + place * blocks * kBlockValues, row + place * kBlockSide, blocks,
                  stride * kBlockSide);
    copy_sums(row, sums, stride * blocks);
  }
}

}  // namespace detail

/// As convolution().
template <typename Result, typename Input, typename Filters, typename... Extras>
OPLIB_INLINE void transposed_convolution(auto& by_column, auto& by_row, auto& out,
                                         const uint32_t (&params)[kTransposedConvolutionParams], auto after) {
  using namespace detail;
  for_product_call(by_column, by_row, out, params, [&](const ProductCall& call) OPLIB_LAMBDA {
    static WindowPosition position;
    if (call.is_first()) {
      clear_sums<NoZeroPoints>(call);
      list_places(call);
    }
    stash_extras<Extras...>(call, kBlockValues * sizeof(Filters));
    padded_window</*MaySpread=*/false>(call, position, BitsOf<Input>{0});
    transpose_window<Input>(call);
    add_places<Input, Filters>(call);
    if (call.is_last()) {
      interleave_places(call);
      finish_tile<NoZeroPoints, float, Result, Input, Filters, Extras...>(call, after);
    }
    position.advance(call.params);
  });
}

}  // namespace oplib
