"""The step that counts from 0, from which coordinates and masks are made. Its kernel side is iota.h."""

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.cores import CORES, LANES
from oplib.stamp import StampPlan
from oplib.step import Shape, Step
from oplib.stretches import stretches
from oplib.strided import ceil_div, round_up
from oplib.tile_block import Box
from oplib.tiles import Tiles

LARGEST_IOTA_TILE = 1024


class Iota(Step):
    """`count` numbers, or as many as the operand has along `axis`, with `trailing` axes of one after them."""

    needs_values = False

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        element: str = "bfloat16",
        count: int = 0,
        axis: int = -1,
        trailing: int = 0,
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.count = count
        self.axis = axis
        self.trailing = trailing

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return [self.count or shapes[0][self.axis]] + [1] * self.trailing

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        result = stamp.place(target, shape, self.element, 0)
        # A kernel must have an input.
        unused = Box(operands[0], -(operands[0].offset % operands[0].element.per_word), [], 1)
        size = min(round_up(ceil_div(shape[0], CORES), LANES), LARGEST_IOTA_TILE)
        for part in stretches(Axis(shape[0], [0, 1, 1]), size):
            output = Box(result, part.start, [], part.size)
            tiles = Tiles(stamp, [unused], output, [part.loop()], origins=[part.start])
            tiles.issue(self.function, [part.size])
        return result
