"""Writes rows into a cache at a place that is data. Its kernel side is update_cache.h.

No DMA can follow data, so the whole cache passes through the cores.
"""

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, broadcast_axes, readable
from oplib.stretches import issue_cheapest
from oplib.strided import Overlap, ceil_div
from oplib.tile_block import Box
from oplib.tiles import Tiles

CACHE_TILE_ROWS = (1, 2, 4, 8, 12, 16, 24, 32)


class UpdateCache(Step):
    """Reads a cache [..., rows, size], fresh rows, and floats [..., 1, 1] that say where those start.

    Zeros follow the fresh rows. The result has the cache's rows, or `length` if that is more.
    """

    is_read_in_place = True

    def __init__(
        self, function: str, *, reads: list[int], element: str = "bfloat16", length: int = 0
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.length = length

    def result_shape(self, shapes: list[Shape]) -> Shape:
        *batch, rows, size = shapes[0]
        return [*batch, max(rows, self.length), size]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return broadcast_axes(axis, shapes) if axis < -2 else None

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        *batch, rows, size = shape
        last = len(shape) - 1
        cache, fresh = (readable(stamp, each, last, spreads=True) for each in operands[:2])
        starts = operands[2].broadcast_to([*batch, 1, 1])
        result = stamp.place(target, shape, self.element, last)
        arrays = [cache, fresh, starts, result]
        heads = [
            Axis(count, [*(each.strides[axis] for each in arrays), 0, 0]) for axis, count in enumerate(batch)
        ]

        def tiles_of(old: Array, first: int, count: int, most: int) -> tuple[Tiles, list[int]]:
            """For so many rows of the result."""
            tile, step = Overlap(count, most, 1), Overlap(fresh.shape[-2], 2 * most, 1)
            per_row = [old.strides[-2], 0, 0, result.strides[-2], 1, 0]
            inputs = [
                Box(old, 0, [(tile.length, old.strides[-2])], size),
                Box(fresh, 0, [(step.length, fresh.strides[-2])], size),
                Box(starts, 0, [], 1),
            ]
            tiles = Tiles(
                stamp,
                inputs,
                Box(result, first * result.strides[-2], [(tile.length, result.strides[-2])], size),
                [*heads, Axis(tile.count, [tile.stride * stride for stride in per_row])],
                origins=[first, 0],
                steps=Axis(step.count, [0, step.stride * fresh.strides[-2], 0, 0, 0, step.stride]),
            )
            return tiles, [tile.length, step.length, ceil_div(size, LANES)]

        # Past the cache's end, its first row stands in for what is never kept.
        kept = cache.shape[-2]
        for old, first, count in (cache, 0, kept), (cache.sliced(-2, 0, 1), kept, rows - kept):
            if count:
                issue_cheapest(
                    self.function, [[tiles_of(old, first, count, most)] for most in CACHE_TILE_ROWS]
                )
        return result
