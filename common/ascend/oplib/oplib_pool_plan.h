#pragma once
#include "../op_kernel/oplib_pool_tiling.h"
#include "oplib_budget.h"

// The two-level tiling of pools.
namespace oplib {

enum class AutoPad { NotSet, SameUpper, SameLower };

/// As ONNX has it, along the last axes.
struct Window {
  Shape kernel;
  Shape strides;
  Shape dilations;
  Shape pads;
  AutoPad autoPad = AutoPad::NotSet;
  bool ceilMode = false;
  bool countsPads = false;

  PoolAxis Axis(const Shape& input, int64_t number) const {
    const int64_t length = input[Place(input, number - Rank(kernel))];
    const int64_t stride = strides[number];
    const int64_t span = (kernel[number] - 1) * dilations[number] + 1;
    int64_t before = pads[number];
    int64_t after = pads[Rank(kernel) + number];
    if (autoPad != AutoPad::NotSet) {
      const int64_t total = std::max<int64_t>(0, RoundUp(length, stride) - stride + span - length);
      before = autoPad == AutoPad::SameUpper ? total / 2 : total - total / 2;
      after = total - before;
    }
    const int64_t room = before + length + after - span;
    Require(room > -stride, "the window is larger than " + Text(input));
    // A last window may reach past the end, but not start there.
    const int64_t steps = ceilMode ? CeilDiv(room, stride) : room / stride;
    const int64_t outputs = ceilMode && steps * stride >= before + length ? steps : steps + 1;
    return {length,
            outputs,
            kernel[number],
            stride,
            dilations[number],
            before,
            countsPads ? -before : 0,
            length + (countsPads ? after : 0)};
  }
};

inline Shape Pooled(const Shape& input, const Window& window) {
  Shape result = input;
  for (int64_t number = 0; number < Rank(window.kernel); ++number) {
    int64_t& extent = result[Place(result, number - Rank(window.kernel))];
    if (extent != kUnknown) extent = window.Axis(input, number).outputs;
  }
  return result;
}

/// Returns the block dim.
inline int64_t TilePool(const Shape& input, const Window& window, const Budget& budget, PoolTiling& tiling) {
  const int64_t missing = kPoolAxes - Rank(window.kernel);
  for (int64_t axis = 0; axis < kPoolAxes; ++axis)
    tiling.axes[axis] =
        axis < missing ? PoolAxis{1, 1, 1, 1, 1, 0, 0, 1} : window.Axis(input, axis - missing);
  const PoolAxis& last = tiling.axes[kPoolAxes - 1];
  tiling.tileLength = budget.TileLength();
  // The input's part of a line starts on a block, up to a vector after the line does.
  const int64_t room = tiling.tileLength - kVectorFloats - (last.taps - 1) * last.dilation;
  Require(room > 0, "a line of the window does not fit the Unified Buffer");
  tiling.tileOutputs = (room - 1) / last.stride + 1;
  tiling.tilesPerLine = CeilDiv(last.outputs, tiling.tileOutputs);
  const Shape result = Pooled(input, window);
  tiling.tiles = Count(result, 0, Rank(result) - 1) * tiling.tilesPerLine;
  tiling.formerTiles = budget.Share(tiling.tiles);
  return UsedCores(tiling.tiles, tiling.formerTiles);
}

}  // namespace oplib
