#pragma once
#include "oplib_shapes.h"

// What every tiling function shares: the cores, and a core's Unified Buffer.
namespace oplib {

/// A kernel's vectors take this many floats at a time, and Compare takes only whole ones.
constexpr int64_t kVectorFloats = 64;
/// Select and some other calls own 8 KB of UB, and a kernel beside a cube kernel loses 256 B more.
constexpr int64_t kReservedUbBytes = 8192 + 256;

constexpr int64_t CeilDiv(int64_t value, int64_t step) {
  return (value + step - 1) / step;
}
constexpr int64_t RoundUp(int64_t value, int64_t step) {
  return CeilDiv(value, step) * step;
}

struct Budget {
  int64_t cores;
  /// As the platform reports it.
  int64_t ubBytes;
  /// The bytes of UB that one element of a tile costs, over all buffers and their copies.
  int64_t bufferCoefficient;
  /// Those of the buffers whose size does not depend on the tile.
  int64_t fixedBytes;

  int64_t TileLength() const {
    const int64_t length = (ubBytes - kReservedUbBytes - fixedBytes) / bufferCoefficient;
    Require(cores > 0 && length >= kVectorFloats, "the buffers do not fit the Unified Buffer");
    return length / kVectorFloats * kVectorFloats;
  }

  /// How many of `total` equal pieces of work each core takes but the last.
  int64_t Share(int64_t total) const { return std::max<int64_t>(1, CeilDiv(total, cores)); }
};

/// A launch has at least one block, even with nothing to do.
inline int64_t UsedCores(int64_t total, int64_t share) {
  return std::max<int64_t>(1, CeilDiv(total, share));
}

}  // namespace oplib
