"""Tiles one pass of the window family, along rows, columns or both. Its kernel side is window.h."""

import itertools

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.cores import TILE_L1_BYTES
from oplib.stamp import StampPlan
from oplib.stretches import Way, cheapest_way
from oplib.strided import ceil_div, round_up
from oplib.tile_block import VECTOR_BYTES, Box
from oplib.tiles import Tiles
from oplib.window_runs import WindowRun, least_window, window_runs
from oplib.window_taps import Taps

# As in window.h: the side of a square of words, which is also the most rows of a tile.
SQUARE_SIDE = 16
SQUARE_BYTES = SQUARE_SIDE * VECTOR_BYTES
WINDOW_ORIGINS = 7
# The order of taps that is no order of window_order.py's: one axis after the other, as is fastest.
SEPARABLE = 0

WINDOW_WIDTHS = (1024, 512, 384, 256, 192, 160, 128, 96, 80, 64, 48, 32, 16, 8, 4)

# Rough costs in cycles, which only rank the tilings.
WINDOW_TAP_CYCLES = 8
GROUP_CYCLES = 150
SQUARE_CYCLES = 100


class WindowAxis:
    """An axis of a pass's arrays, with the taps along it."""

    def __init__(self, number: int, taps: Taps) -> None:
        self.number = number
        self.taps = taps


class WindowPass:
    """`fill` is a second input, if there is one. All axes but `rows` and `columns` are a batch."""

    order = SEPARABLE

    def __init__(
        self,
        stamp: StampPlan,
        source: Array,
        fill: list[Array],
        target: Array,
        rows: WindowAxis,
        columns: WindowAxis,
    ) -> None:
        self.stamp = stamp
        self.source = source
        self.fill = fill
        self.target = target
        self.rows = rows
        self.columns = columns
        self.combines_columns = not columns.taps.is_identity()

        # An OrderedPass has a third axis, of which each tile has these outputs.
        self.planes = WindowAxis(-1, Taps(1, 1))
        self.plane_run = window_runs(self.planes.taps, [self.planes.taps.ramp], 1, 1, 1)[0]

    def loop(self, size: int, source: int, target: int, origins: list[int] | None = None) -> Axis:
        moved = [*(origins or []), *[0] * WINDOW_ORIGINS][:WINDOW_ORIGINS]
        return Axis(size, [source, *[0] * len(self.fill), target, *moved])

    def workspace_bytes(self, source_columns: int, columns: int) -> int:
        return VECTOR_BYTES + (ceil_div(source_columns, SQUARE_SIDE) + self.combines_columns) * SQUARE_BYTES

    def column_sweeps(self) -> int:
        """How often a tile combines its columns."""
        return int(self.combines_columns)

    def may_fit(self, rows: int, columns: int) -> bool:
        """A quick test, which spares cutting the axes for tiles that are far too large."""
        height, width = (
            min(least_window(axis.taps, size, axis.taps.count), axis.taps.length)
            for axis, size in ((self.rows, rows), (self.columns, columns))
        )
        source = height * round_up(width, SQUARE_SIDE) * self.source.element.size
        target = rows * round_up(columns, SQUARE_SIDE) * self.target.element.size
        slot = self.stamp.cores_per_channel * source * self.plane_run.window + target * self.plane_run.size
        slot += self.workspace_bytes(width, columns) + VECTOR_BYTES
        return slot * self.stamp.knobs.buffers <= TILE_L1_BYTES

    def tiles(self, rows: WindowRun, columns: WindowRun, taps_per_step: int) -> tuple[Tiles, list[int]]:
        row_taps, column_taps = self.rows.taps, self.columns.taps
        read, written = self.source.strides[self.rows.number], self.target.strides[self.rows.number]
        pitches = round_up(columns.window, SQUARE_SIDE), round_up(columns.size, SQUARE_SIDE)
        planes = self.plane_run
        plane_read, plane_written = (
            array.strides[self.planes.number] for array in (self.source, self.target)
        )
        source = Box(
            self.source,
            planes.start * plane_read + rows.start * read + columns.start,
            [(planes.window, plane_read), (rows.window, read)],
            columns.window,
            pitches[0],
        )
        target = Box(
            self.target,
            planes.first * plane_written + rows.first * written + columns.first,
            [(planes.size, plane_written), (rows.size, written)],
            columns.size,
            pitches[1],
        )

        loops = [
            self.loop(size, self.source.strides[axis], self.target.strides[axis])
            for axis, size in enumerate(self.target.shape)
            if axis not in (self.planes.number, self.rows.number, self.columns.number)
        ]
        # Where the kernel needs no position, the loop can merge with others.
        row_origins = [rows.size, rows.stride] if not row_taps.is_identity() else None
        column_origins = [0, 0, 0, columns.size, columns.stride] if self.combines_columns else None
        plane_origins = [0, 0, 0, 0, 0, planes.size, planes.stride]
        loops.append(
            self.loop(planes.tiles, planes.stride * plane_read, planes.size * plane_written, plane_origins)
        )
        loops.append(self.loop(rows.tiles, rows.stride * read, rows.size * written, row_origins))
        loops.append(self.loop(columns.tiles, columns.stride, columns.size, column_origins))
        lines = taps_per_step * row_taps.dilation
        steps = self.loop(ceil_div(row_taps.count, taps_per_step), lines * read, 0, [0, lines, taps_per_step])

        squares, groups = (pitch // SQUARE_SIDE for pitch in pitches)
        cycles = GROUP_CYCLES + rows.size * squares * (taps_per_step + 1) * WINDOW_TAP_CYCLES
        sweep = (squares + groups) * SQUARE_CYCLES + groups * GROUP_CYCLES
        cycles += self.column_sweeps() * (sweep + columns.size * column_taps.count * WINDOW_TAP_CYCLES)
        tiles = Tiles(
            self.stamp,
            [source, *(Box(array, 0, [], 1) for array in self.fill)],
            target,
            loops,
            origins=[rows.first, rows.start, 0, columns.first, columns.start, planes.first, planes.start],
            steps=steps,
            workspace_bytes=self.workspace_bytes(columns.window, columns.size),
            core_cycles=cycles * planes.size,
        )
        params = row_taps.params(rows.ramp, rows.size, rows.window, taps_per_step)
        for taps, run in ((column_taps, columns), (self.planes.taps, planes)):
            params += taps.params(run.ramp, run.size, run.window, taps.count)
        return tiles, params

    def column_unit(self) -> int:
        """Of which a tile's first column is a multiple. Columns that are only copied stay where they are."""
        return max(self.target.element.per_word, 1 if self.combines_columns else self.source.element.per_word)

    def best_tiling(self) -> Way:
        """The tiles of each pair of a row run and a column run. Empty if none can hold its whole window."""
        row_taps, column_taps = self.rows.taps, self.columns.taps
        row_ramps, column_ramps = row_taps.ramps(1), column_taps.ramps(self.column_unit())
        if row_ramps is None or column_ramps is None:
            return []
        row_runs: dict[int, list[WindowRun]] = {}
        tilings = []
        for width, heights in self.tile_sizes():
            units = self.column_unit(), self.source.element.per_word
            column_runs = window_runs(column_taps, column_ramps, width, *units)
            for height in heights:
                if height not in row_runs:
                    row_runs[height] = window_runs(row_taps, row_ramps, height, 1, 1)
                pairs = itertools.product(row_runs[height], column_runs)
                tilings.append([self.tiles(rows, columns, row_taps.count) for rows, columns in pairs])
        return cheapest_way(tilings)

    def tile_sizes(self) -> list[tuple[int, list[int]]]:
        """The widths that are worth trying, each with its heights."""
        most_rows, whole = min(SQUARE_SIDE, self.rows.taps.outputs), self.columns.taps.outputs
        most_values = self.stamp.knobs.tile or TILE_L1_BYTES
        sizes: list[tuple[int, list[int]]] = []
        for width in [whole, *(width for width in WINDOW_WIDTHS if width < whole)]:
            limit = min(most_rows, max(most_values // width, int(width <= SQUARE_SIDE)))
            heights = [height for height in range(limit, 0, -1) if self.may_fit(height, width)]
            # An even height keeps the source's stride whole when the rows double.
            even = [
                height for height in heights[2:] if height % 2 == 0 or self.rows.taps.outputs % height == 0
            ]
            if heights:
                sizes.append((width, heights[:2] + even[:1]))
            # Once tiles have all their rows, narrower ones only shrink.
            if sum(tallest == most_rows for _, (tallest, *_) in sizes) == 3:
                break
        return sizes
