#pragma once
#include "oplib/convolution.h"

// The kernel side of transposed_convolution.py. The outputs at one place within the strides are a convolution
// of the input, without zeros, with every stride-th tap. A core does one place after the other.
namespace oplib {

/// What follows a convolution's parameters.
namespace transposed_param {
/// The first tap and its offset in the window are those of the first place.
enum : unsigned { kStride, kFirstTap, kFirstOffset, kPerAxis };
enum : unsigned {
  kTableLength = window_of_input::kCount,
  kOwnFilters,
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

/// The start of the kernel's own room. Each place has a record, then two tables of kTableLength entries: where
/// the window has each value of a patch, and where the filters have its row.
struct PlaceRecord {
  uint32 depth;
  uint32 first_block;

  [[nodiscard]] OPLIB_INLINE uint32* sources() { return reinterpret_cast<uint32*>(this + 1); }
};

OPLIB_INLINE PlaceRecord* next_record(const ProductCall& call, PlaceRecord* record) {
  return reinterpret_cast<PlaceRecord*>(record->sources() + 2 * call.param(transposed_param::kTableLength));
}

OPLIB_APART void list_channels(uint32* __restrict to, unsigned count, uint32 first, uint32 step) {
  pipelined_repeating(count, [&](unsigned channel) OPLIB_LAMBDA { to[channel] = first + channel * step; });
}

OPLIB_APART void list_place(const ProductCall& call, PlaceRecord* record, PlaceTaps z, PlaceTaps y,
                            PlaceTaps x) {
  using namespace window_of_input;
  const uint32_t* planes = input_axis(call, 0);
  const uint32_t* rows = input_axis(call, 1);
  const uint32_t* columns = input_axis(call, 2);
  const unsigned channels = call.param(kChannels);
  const unsigned filter_step = planes[kTaps] * rows[kTaps] * columns[kTaps] * kBlockSide;
  uint32* const sources = record->sources();
  uint32* const filter_rows = sources + call.param(transposed_param::kTableLength);
  unsigned depth = 0;
  for (unsigned plane = z.first, deep = z.offset; plane < planes[kTaps]; plane += z.stride, ++deep) {
    for (unsigned row = y.first, down = y.offset; row < rows[kTaps]; row += y.stride, ++down) {
      for (unsigned column = x.first, along = x.offset; column < columns[kTaps]; column += x.stride, ++along) {
        list_channels(sources + depth, channels, deep * planes[kOutputStep] + down * rows[kOutputStep] + along,
                      call.param(kChannelStep));
        const unsigned tap = (plane * rows[kTaps] + row) * columns[kTaps] + column;
        list_channels(filter_rows + depth, channels, tap * kBlockSide, filter_step);
        depth += channels;
      }
    }
  }
  record->depth = depth;
  for (; depth % kBlockSide != 0; ++depth) sources[depth] = filter_rows[depth] = 0;
  // The sums of a row lie by place, and then by output.
  const unsigned line = z.place * rows[kOutputs] * y.stride + y.place;
  record->first_block = (line * x.stride + x.place) * columns[kOutputs] / kBlockSide;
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

/// Copies the listed rows of 8 filters into blocks.
template <typename Bits>
OPLIB_APART void gather_filter_rows(const Bits* __restrict from, const uint32* __restrict rows, unsigned blocks,
                                    Bits* __restrict to) {
  pipelined_repeating(blocks, [&](unsigned block) OPLIB_LAMBDA {
    Block<Bits> gathered;
    unrolled<kBlockSide>([&](unsigned row) OPLIB_LAMBDA {
      gathered.insert(row, aie::load_v<kBlockSide>(from + rows[block * kBlockSide + row]));
    });
    aie::store_v(to + block * kBlockValues, gathered);
  });
}

template <typename Input, typename Filters>
OPLIB_APART void add_place(const ProductCall& call, const BitsOf<Input>* window, PlaceRecord* record) {
  using namespace window_of_input;
  const PieceDepth depth{0, record->depth};
  const unsigned table_length = call.param(transposed_param::kTableLength);
  const unsigned line_step = table_length * kBlockSide;
  uint8* const own_filters = call.room(product_param::kOwnRoom) + call.param(transposed_param::kOwnFilters);
  const auto* arrived = reinterpret_cast<const BitsOf<Filters>*>(call.right);
  for (unsigned column = 0; column < call.column_blocks(); ++column) {
    const unsigned block = column * call.param(product_param::kPieceBlocks) + call.param(product_param::kLeadBlocks);
    gather_filter_rows(arrived + block * kBlockValues, record->sources() + table_length, depth.blocks(),
                       reinterpret_cast<BitsOf<Filters>*>(own_filters) + column * line_step);
  }
  const auto filters =
      ready_factor<Filters>(call, Side::kRight, own_filters, call.column_blocks(), depth, Unchanged{});

  uint8* const patches = call.room(product_param::kOwnRoom) + call.param(kPatches);
  const uint32_t* planes = input_axis(call, 0);
  const uint32_t* rows = input_axis(call, 1);
  const unsigned columns = input_axis(call, 2)[kOutputs];
  const unsigned row_blocks = PlaceTaps(call, 1).stride * PlaceTaps(call, 2).stride * columns / kBlockSide;
  for (unsigned plane = 0; plane < planes[kOutputs]; ++plane) {
    for (unsigned row = 0; row < rows[kOutputs]; ++row) {
      const auto* first = window + plane * planes[kOutputStep] + row * rows[kOutputStep];
      const unsigned done = (plane * PlaceTaps(call, 0).stride * rows[kOutputs] + row) * row_blocks;
      for (unsigned column = 0; column < columns; column += kLanes) {
        const unsigned blocks = (columns - column < kLanes ? columns - column : kLanes) / kBlockSide;
        gather_patches<1>(first + column, record->sources(), depth.blocks(),
                          reinterpret_cast<BitsOf<Input>*>(patches), line_step);
        const auto left = ready_factor<Input>(call, Side::kLeft, patches, blocks, depth, Unchanged{});
        add_rows<NoZeroPoints>(call, left, filters, record->first_block + done + column / kBlockSide, blocks,
                               depth.blocks());
      }
    }
  }
}

/// Copies blocks of sums, and leaves `step` values from each output's 8 sums to the next one's.
OPLIB_APART void spread_sums(const float* __restrict from, float* __restrict to, unsigned blocks, unsigned step) {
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

/// Puts the sums of each row into the outputs' order, by way of the patches' room.
OPLIB_APART void interleave_places(const ProductCall& call) {
  const unsigned stride = PlaceTaps(call, 2).stride;
  const unsigned blocks = input_axis(call, 2)[window_of_input::kOutputs] / kBlockSide;
  auto* const row =
      reinterpret_cast<float*>(call.room(product_param::kOwnRoom) + call.param(window_of_input::kPatches));
  auto* sums = reinterpret_cast<float*>(call.out);
  const float* const end = sums + call.row_blocks() * call.column_blocks() * kBlockValues;
  for (; stride > 1 && sums < end; sums += stride * blocks * kBlockValues) {
    for (unsigned place = 0; place < stride; ++place)
      spread_sums(sums + place * blocks * kBlockValues, row + place * kBlockSide, blocks, stride * kBlockSide);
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
    const BitsOf<Input>* const window = padded_window</*MaySpread=*/false>(call, position, BitsOf<Input>{0});
    auto* record = reinterpret_cast<PlaceRecord*>(call.room(product_param::kOwnRoom));
    const unsigned places = PlaceTaps(call, 0).stride * PlaceTaps(call, 1).stride * PlaceTaps(call, 2).stride;
    for (unsigned place = 0; place < places; ++place, record = next_record(call, record)) {
      if (record->depth > 0) add_place<Input, Filters>(call, window, record);
    }
    if (call.is_last()) {
      interleave_places(call);
      finish_tile<NoZeroPoints, float, Result, Input, Filters, Extras...>(call, after);
    }
    position.advance(call.params);
  });
}

}  // namespace oplib
