"""The steps that find the k largest or smallest values of each row. Their kernel side is top_k.h.

A row that exceeds L1 streams past one core. If there are few such rows, each core takes a segment, and a
second phase chooses among their candidates.
"""

from oplib.arrays import WORD_BYTES, Array, Element, Storage, dense_array
from oplib.axis_rows import row_loops
from oplib.broadcast import Axis
from oplib.cores import CORES, LANES
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, readable
from oplib.stretches import Way, cheapest_way, issue_way, stretches, tile_sizes
from oplib.strided import Dims, Overlap, round_up
from oplib.tile_block import VECTOR_BYTES, Box
from oplib.tiles import Tiles, with_origins

# As in top_k.h.
READS_CANDIDATES, WRITES_CANDIDATES, SPREADS_PLANES = 1, 2, 4
PLACE_BYTES = 2
TOP_PLANES = 5

LARGEST_TOP_TILE = 2048
TOP_PIECE_VALUES = (32, 64, 256, 512, 1024, 2048)
LEAST_SEGMENT = 2048
# Rough costs in cycles, which only rank the tiles: a value, and a candidate that stays.
TOP_VALUE_CYCLES = 2
TOP_KEPT_CYCLES = 80


class TopSearch:
    """One phase, in which each segment of each row of `source` streams past one core.

    `result` has the first plane, and `planes` steps to the others.
    """

    def __init__(
        self, step: "TopK", source: Array, result: Array, planes: Dims, segments: Overlap, flags: int
    ) -> None:
        self.step = step
        self.source = source
        self.result = result
        self.planes = planes
        self.segments = segments
        self.flags = flags
        self.axis = len(source.shape) + step.axis

    def way(self, stamp: StampPlan, height: int, pieces: Overlap, spare: int) -> Way:
        """With tiles of that many rows. The list has room for `spare` more candidates than it must."""
        step, segments = self.step, self.segments
        loops, rows = row_loops([self.source, self.result], self.axis)
        offered = step.k if self.flags & READS_CANDIDATES else pieces.length
        room = round_up(offered, LANES) + (round_up(step.k + spare, LANES) if pieces.count > 1 else 0)
        written = self.result.shape[self.axis] // segments.count
        # In spread scratch each value has a word.
        width = max(1, self.result.strides[self.axis])
        flags = self.flags | (SPREADS_PLANES if width > 1 else 0)
        across = Axis(segments.count, [segments.stride, written, segments.stride, segments.stride])
        extents = [
            pieces.stride,
            pieces.length,
            segments.stride,
            segments.length,
            self.source.shape[self.axis],
        ]
        way = []
        for part in stretches(rows, height):
            read, write = rows.strides
            tiles = Tiles(
                stamp,
                [Box(self.source, part.start * read, [(part.size, read)], pieces.length)],
                Box(
                    self.result,
                    part.start * write,
                    [*self.planes, (part.size, write)],
                    written * width,
                    round_up(written, LANES) * width,
                ),
                [*with_origins([*loops, part.loop()], 2), across],
                origins=[0, 0],
                steps=Axis(pieces.count, [pieces.stride, 0, pieces.stride, 0]),
                workspace_bytes=VECTOR_BYTES + room * step.candidate_bytes + step.k * PLACE_BYTES,
                core_cycles=part.size * (offered * TOP_VALUE_CYCLES + step.k * TOP_KEPT_CYCLES),
            )
            way.append((tiles, [part.size, step.k, step.largest, flags, room, *extents]))
        return way

    def streaming(self, stamp: StampPlan, cuts: list[Overlap]) -> Way:
        """Empty if none fits. Spare room puts off the dropping of candidates."""
        k = self.step.k
        return cheapest_way(
            [self.way(stamp, 1, cut, spare) for cut in cuts for spare in (2 * k, k, k // 8, 0)]
        )

    def best_way(self, stamp: StampPlan) -> Way:
        length = self.segments.length
        _, rows = row_loops([self.source, self.result], self.axis)
        most = (stamp.knobs.tile or LARGEST_TOP_TILE) // round_up(length, LANES)
        heights = tile_sizes(rows.size, 1, most) if self.segments.count == 1 else [1]
        whole = cheapest_way([self.way(stamp, height, Overlap(length, length, 1), 0) for height in heights])
        return whole or self.streaming(stamp, [Overlap(length, size, 4) for size in TOP_PIECE_VALUES])


class TopK(Step):
    """The indices of ONNX's TopK, best first. `axis` counts from the end; a key has `key_bytes`."""

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        axis: int,
        k: int,
        largest: int,
        key_bytes: int,
        element: str = "bfloat16",
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.axis = axis
        self.k = k
        self.largest = largest
        self.candidate_bytes = key_bytes + WORD_BYTES

    def result_shape(self, shapes: list[Shape]) -> Shape:
        shape = list(shapes[0])
        if shape[self.axis] < self.k:
            raise ValueError(f"the shape {shape} has fewer than {self.k} values along axis {self.axis}")
        shape[self.axis] = self.k
        return shape

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if axis == self.axis or -axis > len(shapes[0]) else [axis]

    def result_at(self, stamp: StampPlan, shape: Shape, target: Array | None) -> Array:
        return stamp.place(target, shape, self.element, len(shape) + self.axis)

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        rank = len(operands[0].shape)
        source = readable(stamp, operands[0], rank + self.axis, spreads=True)
        result = self.result_at(stamp, shape, target)
        planes = list(zip(shape[:-rank], result.strides, strict=False))
        first = Array(result.storage, shape[-rank:], result.strides[-rank:], result.offset)
        length = source.shape[self.axis]
        alone = TopSearch(self, source, first, planes, Overlap(length, length, 1), 0)
        way = self.in_segments(stamp, source, first, planes) or alone.best_way(stamp)
        if not way:
            raise ValueError(f"no tile of the best {self.k} of {source.shape} fits a core")
        issue_way(self.function, way)
        return result

    def in_segments(self, stamp: StampPlan, source: Array, result: Array, planes: Dims) -> Way:
        """Empty if the rows keep the cores busy, or if a core cannot hold two segments' candidates."""
        axis = len(source.shape) + self.axis
        loops, rows = row_loops([source, result], axis)
        length = source.shape[axis]
        segments = Overlap(length, max(length // CORES + CORES * 32, LEAST_SEGMENT, 8 * self.k), 4)
        if loops or rows.size >= CORES or segments.count == 1:
            return []
        element = Element(source.element.carrier)
        shape, record = list(result.shape), round_up(self.k, LANES) * self.candidate_bytes // element.size
        total = shape[axis] = segments.count * record
        records = Overlap(total, record, 1)

        def way_through(candidates: Array) -> Way:
            finding = TopSearch(self, source, candidates, [], segments, WRITES_CANDIDATES)
            choosing = TopSearch(self, candidates, result, planes, Overlap(total, total, 1), READS_CANDIDATES)
            both = finding.best_way(stamp), choosing.streaming(stamp, [records])
            return both[0] + both[1] if all(both) else []

        # Scratch that is made must be used, so a view that is never read stands for it at first.
        trial = dense_array(Storage(source.storage.flat, element, total), shape, axis)
        return way_through(trial) and way_through(stamp.scratch(shape, element, axis))


class TopKPlanes(TopK):
    """Of floats, along a new first axis: the values, and each byte of their indices from the lowest on."""

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return [TOP_PLANES, *super().result_shape(shapes)]

    def result_at(self, stamp: StampPlan, shape: Shape, target: Array | None) -> Array:
        """Rows that share words in the target are spread, from where a single copy packs them."""
        if self.axis == -1 and self.k % self.element.per_word:
            return stamp.scratch(shape, self.element, None)
        return super().result_at(stamp, shape, target)
