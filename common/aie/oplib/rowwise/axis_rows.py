"""Tensors as rows along one axis, for the steps that take a row in order."""

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, readable
from oplib.stretches import Way, cheapest_way, issue_way, stretches, tile_sizes
from oplib.strided import round_up
from oplib.tile_block import Box
from oplib.tiles import Tiles, merged_loops


def row_loops(arrays: list[Array], axis: int) -> tuple[list[Axis], Axis]:
    """The other axes, with each array's strides, and apart from them the innermost, which tiles may span."""
    others = [other for other in range(len(arrays[0].shape)) if other != axis]
    axes = [Axis(arrays[0].shape[other], [array.strides[other] for array in arrays]) for other in others]
    loops = sorted(merged_loops(axes), key=lambda loop: -loop.strides[0])
    return loops[:-1], loops[-1] if loops else Axis(1, [0] * len(arrays))


class AxisStep(Step):
    """Makes each row of the result from one row of its operand. `axis` counts from the end."""

    # The most values of a tile of whole rows, unless a knob says otherwise.
    largest_tile: int

    def __init__(self, function: str, *, reads: list[int], axis: int, element: str) -> None:
        super().__init__(function, reads=reads, element=element)
        self.axis = axis

    def whole_rows(
        self, stamp: StampPlan, read: Box, written: Box, loops: list[Axis], length: int
    ) -> tuple[Tiles, list[int]]:
        """Tiles in which each run of `read` is a row of `length` values."""
        raise NotImplementedError

    def run_long_rows(self, stamp: StampPlan, source: Array, result: Array, axis: int) -> None:
        raise NotImplementedError

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if axis == self.axis else [axis]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        axis = len(shape) + self.axis
        source = readable(stamp, operands[0], axis, spreads=True)
        result = stamp.place(target, shape, self.element, axis)
        loops, rows = row_loops([source, result], axis)
        length = source.shape[axis]

        def in_tiles_of(height: int) -> Way:
            way = []
            for part in stretches(rows, height):
                read, written = (
                    Box(array, part.start * stride, [(part.size, stride)], array.shape[axis])
                    for array, stride in zip([source, result], rows.strides, strict=True)
                )
                way.append(self.whole_rows(stamp, read, written, [*loops, part.loop()], length))
            return way

        most = (stamp.knobs.tile or self.largest_tile) // round_up(length, LANES)
        if best := cheapest_way([in_tiles_of(height) for height in tile_sizes(rows.size, 1, most)]):
            issue_way(self.function, best)
        else:
            self.run_long_rows(stamp, source, result, axis)
        return result
