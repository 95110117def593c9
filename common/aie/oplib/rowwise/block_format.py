"""The step that rounds to a format whose blocks share an exponent. Its kernel side is block_format.h."""

import itertools
import math

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, readable
from oplib.stretches import Way, issue_cheapest, stretches, tile_sizes
from oplib.strided import ceil_div, float_bits, round_up
from oplib.tile_block import Box
from oplib.tiles import Tiles, merged_loops

LARGEST_BLOCK_FORMAT_TILE = 2048
# A value waits there in fp32, beside two exponents of 16 bits.
BLOCK_FORMAT_WORKSPACE_BYTES = 8
# A rough cost in cycles, which only ranks the tiles.
BLOCK_FORMAT_VECTOR_CYCLES = 80


class BlockFormat(Step):
    """Blocks run along `axis`. A value keeps `bits` bits, from the largest exponent in its sub-block on.

    That exponent is at most `most_shift` below the block's, and `limits` are multiples of its power of two.
    `ties` is 0 for away from zero, 1 for up and 2 for even.
    """

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        axis: int,
        block: int,
        sub_block: int,
        most_shift: int,
        bits: int,
        ties: int,
        limits: list[float],
        is_limited_by_block: int = 0,
        spreads_nan: int = 0,
        element: str = "bfloat16",
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.axis = axis
        self.block = block
        above_one = [(float_bits(abs(limit)) - float_bits(1)) >> 16 for limit in limits]
        limit_shift = 0 if is_limited_by_block else most_shift
        self.format = [block, sub_block, most_shift, bits, ties, *above_one, limit_shift, spreads_nan]

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return shapes[0]

    def block_axis(self, shape: Shape) -> int:
        return self.axis if len(shape) > 1 else -1

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        # A slice of one element would pass for a whole tensor of one.
        return None if axis == self.block_axis(result) or math.prod(result) == result[axis] else [axis]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        inner = operands[0].inner_axis()
        source = readable(stamp, operands[0], inner, spreads=True)
        result = stamp.place(target, shape, self.element, inner)
        axes = [Axis(size, [source.strides[axis], result.strides[axis]]) for axis, size in enumerate(shape)]
        unit = Axis(1, [0, 0])
        blocks = axes.pop(self.block_axis(shape)) if axes else unit
        loops = sorted(merged_loops(axes), key=lambda loop: -loop.strides[0])
        is_across = blocks.strides != [1, 1]
        if is_across:
            rows, columns = blocks, loops.pop() if inner is not None else unit
        else:
            rows, columns = loops.pop() if loops else unit, blocks

        most = stamp.knobs.tile or LARGEST_BLOCK_FORMAT_TILE
        row_unit = self.block if is_across else 1
        params = [is_across, math.prod(shape) == 1, *self.format]
        ways = [
            self.way(stamp, [source, result], [*loops, rows, columns], (height, width, row_unit), params)
            for width in tile_sizes(columns.size, LANES, most // row_unit)
            for height in tile_sizes(rows.size, row_unit, most // round_up(width, LANES))
        ]
        issue_cheapest(self.function, ways)
        return result

    def way(
        self,
        stamp: StampPlan,
        arrays: list[Array],
        axes: list[Axis],
        tile: tuple[int, int, int],
        own: list[int],
    ) -> Way:
        height, width, row_unit = tile
        way = []
        for rows, columns in itertools.product(stretches(axes[-2], height), stretches(axes[-1], width)):
            read, written = (
                Box(array, rows.start * stride + columns.start, [(rows.size, stride)], columns.size)
                for array, stride in zip(arrays, rows.axis.strides, strict=True)
            )
            whole_rows = round_up(rows.size, row_unit)
            vectors = whole_rows * ceil_div(columns.size, LANES)
            tiles = Tiles(
                stamp,
                [read],
                written,
                [*axes[:-2], rows.loop(), columns.loop()],
                workspace_bytes=vectors * LANES * BLOCK_FORMAT_WORKSPACE_BYTES,
                core_cycles=vectors * BLOCK_FORMAT_VECTOR_CYCLES,
            )
            way.append((tiles, [rows.size, whole_rows, columns.size, *own]))
        return way
