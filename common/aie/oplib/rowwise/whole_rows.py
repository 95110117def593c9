"""Rows that fit a core: one phase reads each value once, and makes all passes in L1."""

import math

from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.row_space import MODE_WHOLE, VALUE_PER_ROW, RowSpace, RowTile
from oplib.stamp import StampPlan
from oplib.stretches import Stretch, Way, cheapest_way, issue_way, stretches, tile_sizes, ways_to_cut
from oplib.strided import round_up
from oplib.tiles import Tiles, with_origins
from oplib.turned_rows import TURNED_SIDE, TurnedTile, can_turn

# Rough costs of one pass in cycles, which only rank the tiles.
PASS_VECTOR_CYCLES = 16
PASS_ROW_CYCLES = 80
LARGEST_ROW_TILE = 8192
LARGEST_TURNED_TILE = 2048
# And of transposing one tensor's vector.
TURNED_VECTOR_CYCLES = 6


class RowWork:
    """What the kernel does with a row: its reductions, and whether it keeps a row of fp32."""

    def __init__(self, function: str, reductions: int, keeps: bool) -> None:
        self.function = function
        self.reductions = reductions
        self.keeps = keeps

    def workspace_bytes(self, tile: RowTile) -> int:
        return tile.vectors_per_row() * LANES * 4 if self.keeps else 0

    def cycles(self, tile: RowTile) -> int:
        per_pass = tile.vectors_per_row() * PASS_VECTOR_CYCLES + PASS_ROW_CYCLES
        return tile.rows_per_tile() * (self.reductions + 1) * per_pass


def whole_row_tiles(
    stamp: StampPlan, work: RowWork, space: RowSpace, rows: Axis, height: int, width: int
) -> Way:
    lines = space.reduced[0] if space.reduced else space.no_axis
    parts = []
    for row_stretch in stretches(rows, height):
        for column_stretch in stretches(space.inner, width):
            tile = RowTile(space, row_stretch, stretches(lines, lines.size)[0], column_stretch)
            loops = [
                *(axis for axis in space.kept if axis is not rows),
                row_stretch.loop(),
                column_stretch.loop(),
            ]
            tiles = Tiles(
                stamp,
                tile.boxes[:-1],
                tile.boxes[-1],
                with_origins(loops, 1),
                origins=[0],
                workspace_bytes=work.workspace_bytes(tile),
                core_cycles=work.cycles(tile),
            )
            parts.append((tiles, tile.params(MODE_WHOLE, work.reductions, len(space.arrays) - 1)))
    return parts


def turned_row_tiles(stamp: StampPlan, work: RowWork, space: RowSpace, parts: list[Stretch]) -> Way:
    length = space.inner.size
    group_cycles = (work.reductions + 1) * (length * PASS_VECTOR_CYCLES + PASS_ROW_CYCLES)
    group_cycles += len(space.arrays) * round_up(length, TURNED_SIDE) * TURNED_VECTOR_CYCLES
    way = []
    for part in parts:
        tile = TurnedTile(space, part, work.keeps)
        tiles = Tiles(
            stamp,
            tile.boxes[:-1],
            tile.boxes[-1],
            with_origins([*(axis for axis in space.kept if axis is not part.axis), part.loop()], 1),
            origins=[0],
            workspace_bytes=tile.workspace_bytes,
            core_cycles=tile.groups * group_cycles,
        )
        way.append((tiles, tile.params(work.reductions)))
    return way


def turned_ways(stamp: StampPlan, work: RowWork, space: RowSpace, most: int) -> list[Way]:
    """For rows within one vector, which would leave lanes idle and need reductions across them."""
    is_short = space.is_along and not space.reduced and space.inner.size <= LANES
    if not is_short or space.is_per_row or not can_turn([array.element for array in space.arrays]):
        return []
    groups = max(1, min(most, LARGEST_TURNED_TILE) // (LANES * round_up(space.inner.size, TURNED_SIDE)))
    return [
        turned_row_tiles(stamp, work, space, parts)
        for rows in space.kept
        for height in sorted({min(count * LANES, rows.size) for count in range(1, groups + 1)})
        for parts in ways_to_cut(rows, height)
    ]


def run_whole_rows(stamp: StampPlan, work: RowWork, space: RowSpace) -> bool:
    """Adds the phases, unless no tile can hold whole rows."""
    if len(space.reduced) > 1:
        return False
    rows, unit = space.kept[-1] if space.kept else space.no_axis, 1
    if space.result_kind() == VALUE_PER_ROW:
        # Results that lie side by side are written in whole words.
        for axis in space.kept:
            if axis.strides[-1] == 1:
                rows, unit = axis, space.arrays[-1].element.per_word

    most = stamp.knobs.tile or LARGEST_ROW_TILE
    lines = math.prod(axis.size for axis in space.reduced)
    widths = [space.inner.size] if space.is_along else tile_sizes(space.inner.size, LANES, most // lines)
    ways = [
        whole_row_tiles(stamp, work, space, rows, height, width)
        for width in widths
        for height in tile_sizes(rows.size, unit, most // (lines * round_up(width, LANES)))
    ]
    best = cheapest_way(ways + turned_ways(stamp, work, space, most))
    issue_way(work.function, best)
    return bool(best)
