"""The step that finds DynamicQuantizeLinear's scale and zero point. Its kernel side is dynamic_range.h.

One core takes the whole tensor: its port is nearly as fast as DDR, and nothing is left to merge.
"""

import math

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, readable
from oplib.strided import Overlap
from oplib.tile_block import Box
from oplib.tiles import Tiles
from oplib.views import regrouped

# The most words that an inner dimension of a buffer descriptor holds.
RANGE_PIECE_BYTES = 1023 * 4
# The lowest and the highest value so far, of each lane.
RANGE_WORKSPACE_BYTES = 2 * LANES * 4


class DynamicRange(Step):
    def result_shape(self, shapes: list[Shape]) -> Shape:
        return [2]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        distinct = operands[0].without_repeats()
        # The order of the values does not matter.
        source = distinct.transposed(
            sorted(range(len(distinct.shape)), key=lambda axis: -distinct.strides[axis])
        )
        count = math.prod(source.shape)
        row = readable(stamp, regrouped(stamp, source, [count], None), 0)
        result = stamp.place(target, shape, self.element, 0)
        pieces = Overlap(count, RANGE_PIECE_BYTES // row.element.size, LANES)
        tiles = Tiles(
            stamp,
            [Box(row, 0, [], pieces.length)],
            Box(result, 0, [], 2),
            [],
            steps=Axis(pieces.count, [pieces.stride, 0]),
            workspace_bytes=RANGE_WORKSPACE_BYTES,
        )
        tiles.issue(self.function, [pieces.length])
        return result
