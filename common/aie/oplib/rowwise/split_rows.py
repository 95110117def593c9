"""Rows that do not fit a core. All cores share each row, in chunks.

For each reduction one phase reduces every chunk to a state, a vector in DDR scratch. Further phases combine
a row's states into one. The last phase reads the values again, beside the finished states. Here a row is what
one state stands for: 32 rows, if each lane has its own.
"""

from oplib.arrays import Array, Element
from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.row_space import (
    MODE_FINISH,
    MODE_PARTIAL,
    RowSpace,
    RowTile,
    combining_params,
)
from oplib.stamp import StampPlan
from oplib.stretches import Stretch, stretches
from oplib.strided import ceil_div, round_up
from oplib.tile_block import Box
from oplib.tiles import Tiles
from oplib.whole_rows import RowWork

LARGEST_CHUNK = 2048
COMBINED_BYTES = 4096


class Chunks:
    """Equal chunks of some rows. A loop's last three strides move the row, the chunk and the position.

    `row`, `chunk` and `position` are those of the first.
    """

    def __init__(self, space: RowSpace, lines: Stretch, columns: Stretch, chunk: int) -> None:
        self.tile = RowTile(space, stretches(space.no_axis, 1)[0], lines, columns)
        self.chunk = chunk
        self.row = 0 if space.is_along else columns.start // LANES
        self.position = columns.start if space.is_along else lines.start

        self.row_loops = [] if space.is_along else [Axis(columns.count, [*columns.loop().strides, 1, 0, 0])]
        self.rows = 1 if space.is_along else ceil_div(space.inner.size, LANES)
        for axis in reversed(space.kept):
            self.row_loops.append(Axis(axis.size, [*axis.strides, self.rows, 0, 0]))
            self.rows *= axis.size

        within = [(columns.loop(), columns.size)] if space.is_along else []
        within += [
            (lines.loop(), lines.size),
            *((axis, 0) for axis in space.reduced if axis is not lines.axis),
        ]
        self.chunk_loops = []
        self.per_row = 1
        for loop, step in within:
            self.chunk_loops.append(Axis(loop.size, [*loop.strides, 0, self.per_row, step]))
            self.per_row *= loop.size


def chunks_of(space: RowSpace, size: int) -> list[Chunks]:
    """Covers the space with chunks of at most `size` values."""
    lines = space.reduced[-1] if space.reduced else space.no_axis
    width = min(size, space.inner.size) if space.is_along else LANES
    height = min(lines.size, size // round_up(width, LANES))
    cover: list[Chunks] = []
    chunk = 0
    for line_stretch in stretches(lines, height):
        for column_stretch in stretches(space.inner, width):
            cover.append(Chunks(space, line_stretch, column_stretch, chunk))
            chunk += cover[-1].per_row if space.is_along else 0
        chunk += 0 if space.is_along else cover[-1].per_row
    return cover


class SplitRows:
    """`reduced` is how many of the first operands the reductions need."""

    def __init__(
        self, stamp: StampPlan, work: RowWork, space: RowSpace, reduced: int, state_bytes: int
    ) -> None:
        self.stamp = stamp
        self.work = work
        self.space = space
        self.reduced = reduced
        self.state_bytes = state_bytes
        # States share a port with the first operand.
        self.element = Element(space.arrays[0].element.carrier)
        self.state = state_bytes // self.element.size
        self.finished = self.states(chunks_of(space, LANES)[0].rows, work.reductions)

    def states(self, rows: int, per_row: int) -> Array:
        return self.stamp.scratch([rows, per_row, self.state], self.element, 2)

    def run(self) -> None:
        size = round_up(self.stamp.knobs.tile or LARGEST_CHUNK, LANES)
        while size > LANES and not self.fits(chunks_of(self.space, size)):
            size = round_up(size // 2, LANES)
        cover = chunks_of(self.space, size)
        for reduction in range(self.work.reductions):
            partials = self.partials(cover)
            for chunks in cover:
                params = chunks.tile.params(MODE_PARTIAL, reduction, self.reduced, self.state_bytes)
                self.tiles(chunks, reduction, partials).issue(self.work.function, params)
            self.combine(reduction, partials)

        operands = len(self.space.arrays) - 1
        for chunks in cover:
            if chunks.chunk == 0 or not self.space.is_per_row:
                params = chunks.tile.params(MODE_FINISH, self.work.reductions, operands, self.state_bytes)
                self.tiles(chunks, self.work.reductions, None).issue(self.work.function, params)

    def partials(self, cover: list[Chunks]) -> Array:
        return self.states(cover[-1].rows, cover[-1].chunk + cover[-1].per_row)

    def fits(self, cover: list[Chunks]) -> bool:
        last = self.work.reductions
        uses = (last - 1, self.partials(cover)), (last, None)
        return all(self.tiles(chunks, *use).fits for chunks in cover for use in uses)

    def tiles(self, chunks: Chunks, reduction: int, partials: Array | None) -> Tiles:
        """The chunks' pass for one reduction, which writes `partials`, or else for the result."""
        tile = chunks.tile
        operands = self.reduced if partials else len(tile.boxes) - 1
        inputs = tile.boxes[:operands]
        if reduction:
            inputs.append(
                Box(self.finished, chunks.row * self.finished.strides[0], [], reduction * self.state)
            )
        output = tile.boxes[-1]
        if partials:
            output = Box(
                partials, chunks.row * partials.strides[0] + chunks.chunk * self.state, [], self.state
            )

        loops = []
        for loop in chunks.row_loops + (chunks.chunk_loops if partials or not self.space.is_per_row else []):
            *strides, result, row, chunk, position = loop.strides
            states = [row * self.finished.strides[0]] if reduction else []
            written = row * partials.strides[0] + chunk * self.state if partials else result
            loops.append(Axis(loop.size, [*strides[:operands], *states, written, position]))
        return Tiles(
            self.stamp,
            inputs,
            output,
            loops,
            origins=[chunks.position],
            workspace_bytes=self.work.workspace_bytes(tile),
            core_cycles=self.work.cycles(tile) / (self.work.reductions + 1),
        )

    def combine(self, reduction: int, partials: Array) -> None:
        """Merges each row's states in groups, until one is left in `finished`."""
        rows, count, _ = partials.shape
        group = COMBINED_BYTES // self.state_bytes
        is_last = count <= group
        merged = (
            self.finished.sliced(1, reduction, 1) if is_last else self.states(rows, ceil_div(count, group))
        )
        for part in stretches(Axis(count, [self.state]), group):
            source = Box(partials, part.start * self.state, [], part.size * self.state)
            target = Box(merged, part.start // group * self.state, [], self.state)
            loops = [
                Axis(rows, [partials.strides[0], merged.strides[0], 0]),
                Axis(part.count, [group * self.state, self.state, 0]),
            ]
            tiles = Tiles(self.stamp, [source], target, loops, origins=[0])
            tiles.issue(self.work.function, combining_params(reduction, part.size, self.state_bytes))
        if not is_last:
            self.combine(reduction, merged)
