"""Steps that pick values by an index tensor. Their kernel side is take.h.

A DMA cannot follow data, so the gathered axis streams past the cores, and each keeps what its indices name.
"""

import itertools

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, readable
from oplib.stretches import Way, box_over, issue_cheapest, stretches, tile_sizes
from oplib.strided import Overlap, ceil_div
from oplib.tiles import Tiles, merged_loops, with_origins

LARGEST_TAKE_TILE = 4096
# What a core may get of the data in one step: more, if all cores get the same.
TAKE_SOURCE_BYTES = (1024, 4096, 14336)
# Rough costs in cycles, which only rank the tiles.
PICK_CYCLES = 12


def last_axis(shape: Shape) -> int | None:
    return len(shape) - 1 if shape else None


class TakeSpace:
    """The result's axes, with the strides of data, indices and result. `along` is the gathered axis."""

    def __init__(self, arrays: list[Array], strides: list[list[int]], along: Axis) -> None:
        self.arrays = arrays
        self.along = along
        axes = [Axis(size, [each[axis] for each in strides]) for axis, size in enumerate(arrays[-1].shape)]
        self.loops = sorted(merged_loops(axes), key=lambda axis: -axis.strides[-1])
        self.columns = self.loops.pop() if self.loops else Axis(1, [0, 0, 0])
        # The indices' rows must lie within a tile. Next best is an axis that shares the data.
        self.loops.sort(key=lambda axis: (axis.strides[1] == 1, axis.strides[0] == 0))
        self.rows = self.loops.pop() if self.loops else Axis(1, [0, 0, 0])
        self.copies_lines = self.columns.strides == [1, 0, 1]

    def way(self, stamp: StampPlan, height: int, width: int, source_bytes: int) -> Way:
        data, indices, result = self.arrays
        unit = LANES if self.copies_lines else 1
        (stride,) = self.along.strides
        way = []
        for rows, columns in itertools.product(stretches(self.rows, height), stretches(self.columns, width)):
            offsets, extents = [], []
            for tensor in range(3):
                offsets.append(sum(part.start * part.axis.strides[tensor] for part in (rows, columns)))
                extents.append([(part.size, part.axis.strides[tensor]) for part in (rows, columns)])
            one, _ = box_over(data, 0, extents[0], 1 if stride == 1 else unit)
            index_bytes = one.runs * (1 if stride == 1 else one.pitch) * data.element.size
            pieces = Overlap(self.along.size, source_bytes // index_bytes, 4 if stride == 1 else 1)

            source_extents = [extents[0][0], (pieces.length, stride), extents[0][1]]
            source, source_steps = box_over(data, offsets[0], source_extents, unit)
            picks, pick_steps = box_over(indices, offsets[1], extents[1], 1)
            output, output_steps = box_over(result, offsets[2], extents[2], unit)
            loops = with_origins([*self.loops, rows.loop(), columns.loop()], 1)
            tiles = Tiles(
                stamp,
                [source, picks],
                output,
                loops,
                origins=[0],
                steps=Axis(pieces.count, [pieces.stride * stride, 0, 0, pieces.stride]),
                core_cycles=rows.size * (1 if self.copies_lines else columns.size) * PICK_CYCLES,
            )
            params = [
                rows.size,
                columns.size,
                self.along.size,
                pieces.length,
                self.copies_lines,
                output.l1_bytes,
            ]
            way.append((tiles, params + source_steps + pick_steps + output_steps))
        return way

    def run(self, stamp: StampPlan, function: str) -> None:
        most = stamp.knobs.tile or LARGEST_TAKE_TILE
        row_unit = 4 if 1 in self.rows.strides else 1
        ways = [
            self.way(stamp, height, width, source_bytes)
            for width in tile_sizes(self.columns.size, LANES, most // 4)
            for height in tile_sizes(self.rows.size, row_unit, ceil_div(most, width))
            for source_bytes in TAKE_SOURCE_BYTES
        ]
        issue_cheapest(function, ways)


class Take(Step):
    """ONNX's Gather: the axes of the indices take the place of `axis`, which counts from the end."""

    def __init__(self, function: str, *, reads: list[int], axis: int, element: str = "bfloat16") -> None:
        super().__init__(function, reads=reads, element=element)
        self.axis = axis

    def result_shape(self, shapes: list[Shape]) -> Shape:
        data, indices = shapes
        return data[: self.axis] + indices + data[len(data) + self.axis + 1 :]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        index_rank = len(shapes[1])
        if axis > self.axis:
            return [axis, None]
        return (
            [None, axis - self.axis - 1] if axis > self.axis - index_rank else [axis + index_rank - 1, None]
        )

    def strides(self, data: Array, indices: Array) -> list[list[int]]:
        """Of both, along the result's axes."""
        before, after = data.strides[: self.axis], data.strides[len(data.shape) + self.axis + 1 :]
        return [
            before + [0] * len(indices.shape) + after,
            [0] * len(before) + indices.strides + [0] * len(after),
        ]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        data, indices = (readable(stamp, operand, last_axis(operand.shape)) for operand in operands)
        result = stamp.place(target, shape, self.element, last_axis(shape))
        along = Axis(data.shape[self.axis], [data.strides[self.axis]])
        space = TakeSpace([data, indices, result], [*self.strides(data, indices), result.strides], along)
        space.run(stamp, self.function)
        return result


class TakeAlong(Take):
    """ONNX's GatherElements: each value of the result has an index of its own."""

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return shapes[1]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return [None if axis == self.axis else axis, axis]

    def strides(self, data: Array, indices: Array) -> list[list[int]]:
        strides = list(data.strides)
        strides[self.axis] = 0
        return [strides, indices.strides]


class TakeBatched(Take):
    """Take, where the axes before `axis` are the indices' first axes too."""

    def result_shape(self, shapes: list[Shape]) -> Shape:
        data, indices = shapes
        return indices + data[len(data) + self.axis + 1 :]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        if axis > self.axis:
            return [axis, None]
        place = axis + len(result)
        is_batch = place < len(shapes[0]) + self.axis
        return [place - len(shapes[0]) if is_batch else None, place - len(shapes[1])]

    def strides(self, data: Array, indices: Array) -> list[list[int]]:
        before, after = data.strides[: self.axis], data.strides[len(data.shape) + self.axis + 1 :]
        return [before + [0] * (len(indices.shape) - len(before)) + after, indices.strides + [0] * len(after)]
