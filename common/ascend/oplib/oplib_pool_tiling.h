#pragma once
#include <cstdint>

// The tiling data of pools over three axes; one over fewer has outer axes of one element.
namespace oplib {

constexpr int kPoolAxes = 3;

/// Tap k of output o is the input's element o * stride + k * dilation - pad.
struct PoolAxis {
  int64_t length;
  int64_t outputs;
  int64_t taps;
  int64_t stride;
  int64_t dilation;
  int64_t pad;
  /// The elements that an average counts, which may include pads.
  int64_t firstCounted;
  int64_t endCounted;
};

struct PoolTiling {
  PoolAxis axes[kPoolAxes];
  /// A tile is up to `tileOutputs` outputs of one line.
  int64_t tiles;
  int64_t tilesPerLine;
  int64_t tileOutputs;
  /// Across cores: each but the last takes this many tiles.
  int64_t formerTiles;
  /// Within a core: the elements of each buffer.
  int64_t tileLength;
};

}  // namespace oplib
