"""The step that sums along an axis as it goes. Its kernel side is running_sum.h.

A row that exceeds L1 is shared by the cores in chunks: one phase sums each chunk, and the next starts each
from the sums of those before it.
"""

from oplib.arrays import ELEMENTS, Array
from oplib.axis_rows import AxisStep, row_loops
from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.stamp import StampPlan
from oplib.step import Shape
from oplib.stretches import Way, issue_way, stretches
from oplib.strided import ceil_div
from oplib.tile_block import Box
from oplib.tiles import Tiles, with_origins

SUM_CHUNK_BYTES = 2048
# A core holds the sums of all chunks of a segment. A longer row has several segments.
MOST_CHUNK_SUM_BYTES = 8192
# A rough cost in cycles, which only ranks the tiles.
SUM_VECTOR_CYCLES = 60


class RunningSum(AxisStep):
    """ONNX's CumSum. `axis` counts from the end, and `total` names the type in which the kernel adds."""

    largest_tile = 4096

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
        super().__init__(function, reads=reads, axis=axis, element=element)
        self.reverse = reverse
        self.order = [exclusive, reverse]
        self.total = ELEMENTS[total]

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return shapes[0]

    def whole_rows(
        self, stamp: StampPlan, read: Box, written: Box, loops: list[Axis], length: int
    ) -> tuple[Tiles, list[int]]:
        cycles = read.runs * ceil_div(length, LANES) * SUM_VECTOR_CYCLES
        tiles = Tiles(stamp, [read], written, with_origins(loops, 1), origins=[0], core_cycles=cycles)
        return tiles, [read.runs, length, *self.order, 0, 0]

    def run_long_rows(self, stamp: StampPlan, source: Array, result: Array, axis: int) -> None:
        """Segment by segment, in the sum's direction."""
        size = SUM_CHUNK_BYTES // max(source.element.size, result.element.size)
        length, longest = source.shape[axis], (MOST_CHUNK_SUM_BYTES // self.total.size - 1) * size
        starts = range(0, length, longest)
        way: Way = []
        earlier = None
        for start in reversed(starts) if self.reverse else starts:
            read, written = (
                each.sliced(axis, start, min(longest, length - start)) for each in (source, result)
            )
            shape = list(read.shape)
            shape[axis] = ceil_div(shape[axis], size) + bool(earlier)
            sums = stamp.scratch(shape, self.total, axis)
            if earlier:
                way.append(self.carry(stamp, read, earlier, sums, axis))
            way += self.segment(
                stamp, [read, sums, written], axis, size, int(bool(earlier) and not self.reverse)
            )
            earlier = sums
        issue_way(self.function, way)

    def carry(
        self, stamp: StampPlan, source: Array, earlier: Array, sums: Array, axis: int
    ) -> tuple[Tiles, list[int]]:
        """Puts the total of the `earlier` sums before these, as if it were one more chunk's."""
        outer, rows = row_loops([source, earlier, sums], axis)
        count = earlier.shape[axis]
        inputs = [Box(source, 0, [], 1), Box(earlier, 0, [], count)]
        slot = Box(sums, sums.shape[axis] - 1 if self.reverse else 0, [], 1)
        tiles = Tiles(
            stamp, inputs, slot, with_origins([*outer, rows], 1), origins=[-1 if self.reverse else count]
        )
        return tiles, [1, 0, *self.order, 1, count]

    def segment(self, stamp: StampPlan, arrays: list[Array], axis: int, size: int, first_sum: int) -> Way:
        """`arrays` are the source, the chunks' sums from `first_sum` on, and the result."""
        source, sums, result = arrays
        outer, rows = row_loops(arrays, axis)
        loops = [*outer, rows]
        summing, running = [], []
        for part in stretches(Axis(source.shape[axis], []), size):
            first = first_sum + part.start // size
            read, written = (Box(array, part.start, [], part.size) for array in (source, result))
            to_sums = [
                *(Axis(loop.size, [*loop.strides[:2], 0]) for loop in loops),
                Axis(part.count, [size, 1, 0]),
            ]
            tiles = Tiles(stamp, [read], Box(sums, first, [], 1), to_sums, origins=[0])
            summing.append((tiles, [1, part.size, *self.order, 1, 0]))
            to_result = [*with_origins(loops, 1), Axis(part.count, [size, 0, size, 1])]
            tiles = Tiles(
                stamp, [read, Box(sums, 0, [], sums.shape[axis])], written, to_result, origins=[first]
            )
            running.append((tiles, [1, part.size, *self.order, 0, sums.shape[axis]]))
        return summing + running


class RunningProduct(RunningSum):
    """ONNX's CumProd, whose kernel multiplies wherever that of a sum adds."""
