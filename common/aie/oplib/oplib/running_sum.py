"""The step that sums along an axis as it goes. Its kernel side is running_sum.h.

A row that exceeds L1 is shared by the cores in chunks: one phase sums each chunk, and the next starts each
from the sums of those before it.
"""

from oplib.arrays import ELEMENTS, Array
from oplib.axis_rows import row_loops, with_origins
from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, readable
from oplib.stretches import Way, cheapest_way, stretches, tile_sizes
from oplib.strided import ceil_div, round_up
from oplib.tile_block import Box
from oplib.tiles import Tiles

LARGEST_SUM_TILE = 4096
SUM_CHUNK_BYTES = 2048
# A core holds the sums of all of a row's chunks.
MOST_CHUNK_SUM_BYTES = 10240
# A rough cost in cycles, which only ranks the tiles.
SUM_VECTOR_CYCLES = 60


class RunningSum(Step):
    """ONNX's CumSum. `axis` counts from the end, and `total` names the type in which the kernel adds."""

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        axis: int,
        exclusive: int,
        reverse: int,
        total: str,
        element: str = "bfloat16",
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.axis = axis
        self.order = [exclusive, reverse]
        self.total = ELEMENTS[total]

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return shapes[0]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if axis == self.axis else [axis]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        axis = len(shape) + self.axis
        source = readable(stamp, operands[0], axis, spreads=True)
        result = stamp.place(target, shape, self.element, axis)
        loops, rows = row_loops([source, result], axis)
        most = (stamp.knobs.tile or LARGEST_SUM_TILE) // round_up(shape[axis], LANES)
        ways = [
            self.whole_rows(stamp, source, result, loops, rows, height)
            for height in tile_sizes(rows.size, 1, most)
        ]
        for tiles, params in cheapest_way(ways) or self.in_chunks(stamp, source, result, axis):
            tiles.issue(self.function, params)
        return result

    def whole_rows(
        self, stamp: StampPlan, source: Array, result: Array, loops: list[Axis], rows: Axis, height: int
    ) -> Way:
        length = source.shape[self.axis]
        way = []
        for part in stretches(rows, height):
            read, written = (
                Box(array, part.start * stride, [(part.size, stride)], length)
                for array, stride in zip([source, result], rows.strides, strict=True)
            )
            cycles = part.size * ceil_div(length, LANES) * SUM_VECTOR_CYCLES
            every = with_origins([*loops, part.loop()], 1)
            tiles = Tiles(stamp, [read], written, every, origins=[0], core_cycles=cycles)
            way.append((tiles, [part.size, length, *self.order, 0, 0]))
        return way

    def in_chunks(self, stamp: StampPlan, source: Array, result: Array, axis: int) -> Way:
        size = SUM_CHUNK_BYTES // max(source.element.size, result.element.size)
        shape = list(source.shape)
        length, shape[axis] = shape[axis], ceil_div(shape[axis], size)
        if shape[axis] * self.total.size > MOST_CHUNK_SUM_BYTES:
            longest = MOST_CHUNK_SUM_BYTES // self.total.size * size
            raise ValueError(f"a running sum of this type takes rows of up to {longest} values, not {length}")
        sums = stamp.scratch(shape, self.total, axis)
        outer, rows = row_loops([source, sums, result], axis)
        loops = [*outer, rows]

        summing, running = [], []
        for part in stretches(Axis(length, []), size):
            first = part.start // size
            read, written = (Box(array, part.start, [], part.size) for array in (source, result))
            to_sums = [
                *(Axis(loop.size, [*loop.strides[:2], 0]) for loop in loops),
                Axis(part.count, [size, 1, 0]),
            ]
            tiles = Tiles(stamp, [read], Box(sums, first, [], 1), to_sums, origins=[0])
            summing.append((tiles, [1, part.size, *self.order, 1, 0]))
            to_result = [*with_origins(loops, 1), Axis(part.count, [size, 0, size, 1])]
            tiles = Tiles(stamp, [read, Box(sums, 0, [], shape[axis])], written, to_result, origins=[first])
            running.append((tiles, [1, part.size, *self.order, 0, shape[axis]]))
        return summing + running
