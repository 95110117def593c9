"""The step that samples images at given coordinates. Its kernel side is sample.h.

A core has some points and some channels. If those channels' images exceed L1 they stream past it in pieces,
and it adds up the taps that fall into each.
"""

import itertools
import math

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, readable
from oplib.stretches import Way, issue_cheapest, stretches, tile_sizes
from oplib.strided import Overlap, ceil_div, float_bits, span_of
from oplib.sweep import with_compact_planes
from oplib.tile_block import Box
from oplib.tiles import Tiles, merged_loops, with_origins

# As in sample.h.
SAMPLE_PADDINGS = ["zeros", "border", "reflection"]
MOST_SAMPLED_AXES = 3
TAP_BYTES = 2 * 4 * LANES

MOST_SAMPLE_POINTS = 512
MOST_SAMPLE_CHANNELS = 32
# What a core may get of the images in one step: more, if all cores get the same.
SAMPLE_SOURCE_BYTES = (1024, 3328, 8192, 13312)
# Rough costs in cycles, per vector of points, which only rank the tiles.
COORDINATE_CYCLES = 300
TAP_CYCLES = 400


class Sample(Step):
    """ONNX's GridSample. `taps` is how many values along each axis make one of the result."""

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        taps: int,
        padding: str,
        align_corners: int,
        element: str = "bfloat16",
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.taps = taps
        self.padding = SAMPLE_PADDINGS.index(padding)
        self.align_corners = align_corners

    def result_shape(self, shapes: list[Shape]) -> Shape:
        images, grid = shapes
        return images[:2] + grid[1:-1]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        place = axis + len(result)
        return [axis if place < 2 else None, axis if place == 0 else None if place == 1 else axis - 1]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        last = len(shape) - 1
        images = with_compact_planes(stamp, operands[0])
        # Each coordinate is a plane of its own, as a channel is.
        grid = readable(stamp, operands[1].transposed([0, last, *range(1, last)]), last, spreads=True)
        arrays = [images, grid, stamp.place(target, shape, self.element, last)]
        spatial = [
            Axis(shape[axis], [0, grid.strides[axis], arrays[2].strides[axis]]) for axis in range(2, last + 1)
        ]
        *outer, points = sorted(merged_loops(spatial), key=lambda axis: -axis.strides[2]) or spatial[-1:]
        if points.strides != [0, 1, 1]:
            outer, points = [*outer, points], Axis(1, [0, 0, 0])
        outer.append(Axis(shape[0], [array.strides[0] for array in arrays]))
        channels = Axis(shape[1], [images.strides[1], 0, arrays[2].strides[1]])

        ways = [
            self.way(stamp, arrays, outer, [(channels, depth), (points, width)], source_bytes)
            for depth in tile_sizes(channels.size, 1, MOST_SAMPLE_CHANNELS)
            for width in tile_sizes(points.size, LANES, stamp.knobs.tile or MOST_SAMPLE_POINTS)
            for source_bytes in SAMPLE_SOURCE_BYTES
        ]
        issue_cheapest(self.function, ways)
        return arrays[2]

    def way(
        self,
        stamp: StampPlan,
        arrays: list[Array],
        outer: list[Axis],
        cuts: list[tuple[Axis, int]],
        source_bytes: int,
    ) -> Way:
        images, grid, result = arrays
        axes = len(images.shape) - 2
        plane = span_of(list(zip(images.shape[2:], images.strides[2:], strict=True)))
        way = []
        for channels, points in itertools.product(*(stretches(axis, size) for axis, size in cuts)):
            pieces = Overlap(plane, source_bytes // channels.size // images.element.size, LANES)
            source_stride, _, result_stride = channels.axis.strides
            source = Box(
                images, channels.start * source_stride, [(channels.size, source_stride)], pieces.length
            )
            coordinates = Box(grid, points.start, [(axes, grid.strides[1])], points.size)
            start = channels.start * result_stride + points.start
            output = Box(result, start, [(channels.size, result_stride)], points.size)
            vectors = ceil_div(points.size, LANES)
            tap_cycles = math.pow(self.taps, axes) * channels.size * TAP_CYCLES / pieces.count
            tiles = Tiles(
                stamp,
                [source, coordinates],
                output,
                with_origins([*outer, channels.loop(), points.loop()], 1),
                origins=[0],
                steps=Axis(pieces.count, [pieces.stride, 0, 0, pieces.stride]),
                workspace_bytes=axes * self.taps * TAP_BYTES + channels.size * output.pitch * 4,
                core_cycles=vectors * (axes * COORDINATE_CYCLES + tap_cycles),
            )
            params = [channels.size, points.size, source.pitch, pieces.stride, pieces.length]
            way.append((tiles, params + self.axis_params(images)))
        return way

    def axis_params(self, images: Array) -> list[int]:
        """The grid's first coordinate is along the last axis."""
        params = [self.padding, self.align_corners, len(images.shape) - 2]
        for axis in reversed(range(2, len(images.shape))):
            size = images.shape[axis]
            scale = (size - self.align_corners) / 2
            params += [size, images.strides[axis], float_bits(scale), float_bits((size - 1) / 2)]
        return params + [0, 0, 0, 0] * (MOST_SAMPLED_AXES + 2 - len(images.shape))
