"""The step that makes one index of a tuple of them. Its kernel side is flat_index.h."""

import math

from oplib.arrays import WORD_BYTES, Array
from oplib.broadcast import Axis
from oplib.cores import CORES, LANES
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, readable
from oplib.strided import Overlap, ceil_div, round_up
from oplib.tile_block import Box
from oplib.tiles import Tiles
from oplib.views import regrouped

MOST_INDEXED_AXES = 8  # As in flat_index.h.
FLAT_INDEX_TILE_BYTES = 2048


class FlatIndex(Step):
    """Reads tuples along the last axis, and the tensor whose axes from `axis` on they index."""

    shape_only = (1,)

    def __init__(self, function: str, *, reads: list[int], axis: int, element: str) -> None:
        super().__init__(function, reads=reads, element=element)
        self.axis = axis

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return shapes[0][:-1]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return [axis - 1, None]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        given, indexed = operands
        width = given.shape[-1]
        extents = indexed.shape[self.axis :][:width]
        # What an Expand has repeated stays a broadcast, by which a scatter knows whole lines.
        distinct = [size if stride else 1 for size, stride in zip(shape, given.strides, strict=False)]
        count = math.prod(distinct)
        tuples = Array(given.storage, [*distinct, width], given.strides, given.offset)
        tuples = readable(stamp, regrouped(stamp, tuples, [count * width], None), 0, spreads=True)
        result = stamp.scratch([count], self.element, 0)

        most = FLAT_INDEX_TILE_BYTES // max(width * given.element.size, self.element.size)
        pieces = Overlap(count, min(max(LANES, ceil_div(count, CORES)), most), 1)
        tiles = Tiles(
            stamp,
            [Box(tuples, 0, [], pieces.length * width)],
            Box(result, 0, [], pieces.length),
            [Axis(pieces.count, [pieces.stride * width, pieces.stride])],
            workspace_bytes=round_up(pieces.length, LANES) * WORD_BYTES,
        )
        unused = [0] * (MOST_INDEXED_AXES - width)
        tiles.issue(self.function, [pieces.length, width, math.prod(extents), *extents, *unused])
        return regrouped(stamp, result, distinct, None).broadcast_to(shape)
