#pragma once
#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

#include "ir/formula.h"

namespace opsmith::ir {

/// Operations that have one pattern of access to their operands.
enum class Family { Pointwise, Rowwise, Window, Gather, Layout, Matmul, Attention, Recurrent };

[[nodiscard]] constexpr std::string_view name_of(Family family) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"pointwise", "rowwise", "window", "gather", "layout", "matmul", "attention", "recurrent"});
  return kNames.at(static_cast<std::size_t>(family));
}

/// What a map does with the values of its arguments.
enum class Handling {
  /// Places those of its first argument, unchanged. Any other argument only says where, or is stored as that.
  MovesFirst,
  /// Places those of all its arguments, unchanged.
  MovesAll,
  /// Computes with them. Pointwise work on its first argument and on its result can fuse with it.
  Computes,
  /// The same, but nothing fuses with it.
  ComputesAlone,
  /// Sums products of its first two arguments. Pointwise work on its result can fuse with it, even if that
  /// reads further tensors.
  Contracts,
  /// The same, and so can pointwise work on either factor. In a convolution that would also change the
  /// padding.
  PreparesAndContracts,
};

/// An operation on whole tensors.
struct MapKind {
  std::string_view name;
  Family family = Family::Layout;
  Handling handling = Handling::MovesFirst;
};

/// What each means, on every target. Axes count from the end, and settings that are not named here are the
/// attributes of that ONNX operator.
inline constexpr auto kMaps = std::to_array<MapKind>({
    // Rounds to the graph::BlockFormat that the settings describe. A tensor of one element stays as it is.
    {"block_format", Family::Rowwise, Handling::Computes},
    // The scale and then the zero point that DynamicQuantizeLinear finds for its argument, as two floats.
    {"dynamic_range", Family::Rowwise, Handling::Computes},
    // CumSum along `axis`, added up in the type `total`.
    {"running_sum", Family::Rowwise, Handling::Computes},
    // CumProd, likewise.
    {"running_product", Family::Rowwise, Handling::Computes},
    // TopK's indices, sorted, with the lowest first among equal values.
    {"top_k", Family::Rowwise, Handling::Computes},
    // TopK of floats as five planes along a new first axis: the values, and each byte of their indices from
    // the lowest on.
    {"top_k_planes", Family::Rowwise, Handling::Computes},

    // AveragePool over the last axes, one for each extent of `kernel`. Extents of 0 are the input's.
    {"average_pool", Family::Window, Handling::Computes},
    // Conv of floats with as many groups as channels, along one or two axes. Its arguments are Conv's.
    {"depthwise_convolution", Family::Window, Handling::Computes},
    // Resize with a linear or a cubic filter, as ONNX Runtime places its samples.
    {"interpolate", Family::Window, Handling::Computes},
    // MaxPool's values. A NaN in a window makes its maximum NaN.
    {"max_pool", Family::Window, Handling::Computes},
    // MaxPool's Indices, of the first among equal values.
    {"max_pool_indices", Family::Window, Handling::Computes},
    // Pad. A second argument is the value.
    {"pad", Family::Window, Handling::MovesAll},
    // Resize to the nearest element.
    {"resize_nearest", Family::Window, Handling::MovesFirst},
    // The sum of each window, with zeros for padding.
    {"sum_pool", Family::Window, Handling::Computes},

    // The recurrence of GRU, LSTM and RNN, on inputs that a matmul has projected.
    {"gru", Family::Recurrent, Handling::Computes},
    {"lstm", Family::Recurrent, Handling::Computes},
    {"rnn", Family::Recurrent, Handling::Computes},
    // The arguments are the first values of some `states`, tensors that stay the same, and `sequences` whose
    // first axis is the steps. From those of a step, the body gives the next states and the step's result,
    // which is summed if there is a `sum_axis`. With `last_only`, the result has only the last step.
    {"scan", Family::Recurrent, Handling::Computes},

    // GridSample with linear interpolation in two dimensions, of the second argument at the first.
    {"bilinear_sample", Family::Gather, Handling::Computes},
    // What DeformConv's filters meet of the second argument: [N, channel x tap, rows, columns]. The first is
    // [N, offset group x tap, 2 or 3, rows, columns], with the offsets in y and x, and the mask.
    {"deformed_patches", Family::Gather, Handling::Computes},
    // RoiAlign of the second argument. Each row of the first has a box's corners in pixels, and its image.
    {"roi_align", Family::Gather, Handling::Computes},
    // The row-major place that each tuple along the last axis names among the second argument's axes from
    // `axis` on; their size if it names none. A negative index counts from the end.
    {"flat_index", Family::Gather, Handling::ComputesAlone},
    // The int32 numbers from 0 up to the argument's extent along an axis. It reads only the shape.
    {"iota", Family::Gather, Handling::Computes},
    // GridSample of an image at a grid. The variant is the interpolation.
    {"sample", Family::Gather, Handling::Computes},
    // Gather and GatherElements along `axis`. An index from -length to -1 counts from the end, and one out of
    // range gives zero.
    {"take", Family::Gather, Handling::MovesFirst},
    {"take_along", Family::Gather, Handling::MovesFirst},
    // Gather, where the axes before `axis` are the indices' first axes too.
    {"take_batched", Family::Gather, Handling::MovesFirst},
    // ScatterElements of data, places and updates along `axis`, in order. The places broadcast to the
    // updates,
    // and one that is negative or out of range is passed over.
    {"put", Family::Gather, Handling::MovesFirst},
    // TensorScatter of a cache, the first place of each batch's updates, and those. The variant is the mode.
    {"put_rows", Family::Gather, Handling::MovesFirst},
    // `put` with the `reduction`, which the variant repeats, and with all bits of the updates.
    {"scatter", Family::Gather, Handling::ComputesAlone},
    // The same of updates and places, added to `length` zeros.
    {"sum_by_place", Family::Gather, Handling::ComputesAlone},
    // MaxUnpool, whose planes grow from n to `strides` x n + `margins`. An index counts only in its own
    // plane.
    {"max_unpool", Family::Gather, Handling::MovesFirst},
    // A cache's rows up to the third argument, then those of the second, then zeros; at least `length` in
    // all.
    {"update_cache", Family::Gather, Handling::MovesFirst},

    // Conv or, if `transposed`, ConvTranspose, with filters as [group, input channels x taps, output
    // channel].
    {"convolution", Family::Matmul, Handling::Contracts},
    // The same and NumPy's matmul on bytes, with exact int32 sums. Further arguments are the zero points that
    // the variant names.
    {"integer_convolution", Family::Matmul, Handling::Contracts},
    {"integer_matmul", Family::Matmul, Handling::Contracts},
    // NumPy's matmul.
    {"matmul", Family::Matmul, Handling::PreparesAndContracts},
    // The same with a right factor of (codes - zero point) x scale. The second argument has a row of codes of
    // `bits` for each column. The variant says which of MatMulNBits' scales and zero points follow; a
    // `block_size` of 0 is a whole column. All but the data are inputs that nothing else reads.
    {"packed_matmul", Family::Matmul, Handling::Contracts},
    // A "convolution" of floats in one group, whose strides are its kernel, without pads or dilations.
    {"patch_convolution", Family::Matmul, Handling::Contracts},
    // A transposed "convolution" of floats without dilations, in which each output takes only the taps that
    // meet a value.
    {"transposed_convolution", Family::Matmul, Handling::Contracts},

    // softmax(scale q k^T + mask) v; attention.h has the arguments.
    {"attention", Family::Attention, Handling::Computes},

    // As the ONNX operator of that name.
    {"concat", Family::Layout, Handling::MovesAll},
    {"depth_to_space", Family::Layout, Handling::MovesFirst},
    {"expand", Family::Layout, Handling::MovesFirst},
    {"flatten", Family::Layout, Handling::MovesFirst},
    {"reshape", Family::Layout, Handling::MovesFirst},
    {"slice", Family::Layout, Handling::MovesFirst},
    {"space_to_depth", Family::Layout, Handling::MovesFirst},
    {"squeeze", Family::Layout, Handling::MovesFirst},
    {"transpose", Family::Layout, Handling::MovesFirst},
    {"unsqueeze", Family::Layout, Handling::MovesFirst},
    // The last axis as windows of `length`, `hop` apart.
    {"frames", Family::Layout, Handling::MovesFirst},
    // `count` axes as one, from `first` on, which counts from the front.
    {"merge_axes", Family::Layout, Handling::MovesFirst},
    // Tile.
    {"repeat", Family::Layout, Handling::MovesFirst},
    // Each element `size` times along `axis`, up to the shape of the second argument.
    {"repeat_blocks", Family::Layout, Handling::MovesFirst},
    // Each head of keys or values once for each head of its group, as the queries in the second argument have
    // them.
    {"repeat_heads", Family::Layout, Handling::MovesFirst},
    // Reshape to the shape of the second argument.
    {"reshape_like", Family::Layout, Handling::MovesFirst},
    // The last axis backwards.
    {"reverse", Family::Layout, Handling::MovesFirst},
    // `axis` as two, of which the first has `count` elements.
    {"split_axis", Family::Layout, Handling::MovesFirst},
    // Part `index` of `count` equal ones along `axis`. The last may be shorter.
    {"split_part", Family::Layout, Handling::MovesFirst},
    // Without all axes of one element.
    {"squeeze_all", Family::Layout, Handling::MovesFirst},
    // As much of the last axis as the second argument has of its own.
    {"trim_like", Family::Layout, Handling::MovesFirst},
});

constexpr const MapKind& find_map(std::string_view name) {
  const auto found = std::ranges::find(kMaps, name, &MapKind::name);
  return found != kMaps.end() ? *found : throw std::logic_error("no such map");
}

[[nodiscard]] inline bool contracts(const Value& value) {
  return value.kind == Value::Kind::Map && find_map(value.primitive).handling >= Handling::Contracts;
}

}  // namespace opsmith::ir
