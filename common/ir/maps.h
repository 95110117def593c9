#pragma once
#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

#include "ir/formula.h"

namespace opsmith::ir {

/// A kernel template with its schedule.
enum class Family { Pointwise, Rowwise, Window, Gather, Layout, Matmul, Attention, Recurrent };

[[nodiscard]] constexpr std::string_view name_of(Family family) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"pointwise", "rowwise", "window", "gather", "layout", "matmul", "attention", "recurrent"});
  return kNames.at(static_cast<std::size_t>(family));
}

/// What a map does with the values of its arguments.
enum class Handling {
  /// Places those of its first argument, unchanged. Any other argument only says where.
  MovesFirst,
  /// Places those of all its arguments, unchanged.
  MovesAll,
  /// Computes with them. Its kernel also takes a function for each value of the first argument, and one for
  /// each result, so that pointwise neighbours fuse in.
  Computes,
  /// Sums products of its first two arguments. Its kernel also takes a function for each result, which may
  /// read further tensors.
  Contracts,
  /// The same, and a function for each value of either factor. A convolution's would also see its padding.
  PreparesAndContracts,
};

/// An operation on whole tensors that each target's library provides under this name.
struct MapKind {
  std::string_view name;
  Family family = Family::Layout;
  Handling handling = Handling::MovesFirst;
  /// The library's file that has it, if that is not its name.
  std::string_view module;
  /// How many of its first arguments a kernel keeps at hand while further tiles of the others arrive.
  int held_arguments = 0;
};

/// Those of the layout family have no kernel of their own.
inline constexpr auto kMaps = std::to_array<MapKind>({
    {"running_sum", Family::Rowwise, Handling::Computes},
    {"top_k", Family::Rowwise, Handling::Computes},
    {"average_pool", Family::Window, Handling::Computes, "pools"},
    {"interpolate", Family::Window, Handling::Computes, "resize"},
    {"max_pool", Family::Window, Handling::Computes, "pools"},
    {"max_pool_indices", Family::Window, Handling::Computes},
    {"pad", Family::Window, Handling::MovesAll},
    {"resize_nearest", Family::Window, Handling::MovesFirst, "resize"},
    {"sum_pool", Family::Window, Handling::Computes, "pools"},
    {"gru", Family::Recurrent, Handling::Computes, "recurrent", 2},
    {"lstm", Family::Recurrent, Handling::Computes, "recurrent", 2},
    {"rnn", Family::Recurrent, Handling::Computes, "recurrent", 2},
    {"iota", Family::Gather, Handling::Computes},
    {"sample", Family::Gather, Handling::Computes},
    // On every target, an index from -length to -1 counts from the end, and one out of range gives zero.
    {"take", Family::Gather, Handling::MovesFirst},
    {"take_along", Family::Gather, Handling::MovesFirst, "take"},
    {"convolution", Family::Matmul, Handling::Contracts},
    {"integer_convolution", Family::Matmul, Handling::Contracts, "convolution"},
    {"integer_matmul", Family::Matmul, Handling::Contracts, "matmul"},
    {"matmul", Family::Matmul, Handling::PreparesAndContracts},
    {"attention", Family::Attention, Handling::Computes, "attention", 1},
    {"concat", Family::Layout, Handling::MovesAll, "slices"},
    {"depth_to_space", Family::Layout, Handling::MovesFirst, "rearrangements"},
    {"expand", Family::Layout, Handling::MovesFirst, "rearrangements"},
    {"flatten", Family::Layout, Handling::MovesFirst, "views"},
    {"repeat", Family::Layout, Handling::MovesFirst, "rearrangements"},
    {"repeat_blocks", Family::Layout, Handling::MovesFirst, "blocks"},
    {"repeat_heads", Family::Layout, Handling::MovesFirst, "attention"},
    {"reshape", Family::Layout, Handling::MovesFirst, "views"},
    {"reshape_like", Family::Layout, Handling::MovesFirst, "views"},
    {"reverse", Family::Layout, Handling::MovesFirst, "views"},
    {"slice", Family::Layout, Handling::MovesFirst, "slices"},
    {"space_to_depth", Family::Layout, Handling::MovesFirst, "rearrangements"},
    {"split_axis", Family::Layout, Handling::MovesFirst, "views"},
    {"split_part", Family::Layout, Handling::MovesFirst, "slices"},
    {"squeeze", Family::Layout, Handling::MovesFirst, "views"},
    {"squeeze_all", Family::Layout, Handling::MovesFirst, "views"},
    {"transpose", Family::Layout, Handling::MovesFirst, "views"},
    {"unsqueeze", Family::Layout, Handling::MovesFirst, "views"},
});

constexpr const MapKind& find_map(std::string_view name) {
  const auto found = std::ranges::find(kMaps, name, &MapKind::name);
  return found != kMaps.end() ? *found : throw std::logic_error("no such map");
}

[[nodiscard]] inline bool contracts(const Value& value) {
  return value.kind == Value::Kind::Map && find_map(value.primitive).handling >= Handling::Contracts;
}

}  // namespace opsmith::ir
