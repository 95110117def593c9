#pragma once
#include <algorithm>
#include <array>
#include <string_view>

// Private to this module: where the operator library has each map of ir/maps.h.
namespace opsmith::aie {

struct MapHome {
  std::string_view map;
  /// The name of its Python module, and of its header if it has a kernel. Those of the layout family have
  /// none.
  std::string_view module;
  /// How many of its first arguments a kernel keeps at hand while further tiles of the others arrive.
  int held_arguments = 0;
};

inline constexpr auto kMapHomes = std::to_array<MapHome>({
    {"attention", "attention", 1},
    {"average_pool", "pools"},
    {"concat", "slices"},
    {"depth_to_space", "rearrangements"},
    {"expand", "rearrangements"},
    {"flatten", "views"},
    {"gru", "recurrent", 2},
    {"integer_convolution", "convolution"},
    {"integer_matmul", "matmul"},
    {"interpolate", "resize"},
    {"lstm", "recurrent", 2},
    {"max_pool", "pools"},
    {"repeat", "rearrangements"},
    {"repeat_blocks", "blocks"},
    {"repeat_heads", "attention"},
    {"reshape", "views"},
    {"reshape_like", "views"},
    {"resize_nearest", "resize"},
    {"reverse", "views"},
    {"rnn", "recurrent", 2},
    {"slice", "slices"},
    {"space_to_depth", "rearrangements"},
    {"split_axis", "views"},
    {"split_part", "slices"},
    {"squeeze", "views"},
    {"squeeze_all", "views"},
    {"sum_pool", "pools"},
    {"take_along", "take"},
    {"transpose", "views"},
    {"unsqueeze", "views"},
    {"trim_like", "blocks"},
    {"max_unpool", "put"},
    {"merge_axes", "views"},
    {"scatter", "put"},
    {"put_rows", "put"},
    {"sum_by_place", "put"},
    {"bilinear_sample", "bilinear", 1},
    {"deformed_patches", "bilinear", 1},
    {"roi_align", "roi_align", 1},
    {"take_batched", "take"},
    {"frames", "rearrangements"},
    {"running_product", "running_sum"},
    {"scan", "scan", 1},
    {"top_k_planes", "top_k"},
});

/// A map without a row has a module of its own name.
constexpr MapHome home_of(std::string_view map) {
  const auto* found = std::ranges::find(kMapHomes, map, &MapHome::map);
  return found != kMapHomes.end() ? *found : MapHome{map, map};
}

}  // namespace opsmith::aie
