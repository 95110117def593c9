"""The ways to tile a matrix product.

The columns of cores share the left factor's rows, and the rows of cores the right factor's columns. As many
lines of one factor as fit stay in L2 while all of the other streams past, so that the first is read once and
the second as few times as can be. A few rows would leave columns of cores idle, so all cores may also take
all rows, and share the columns.
"""

import itertools

from oplib.arrays import Array
from oplib.cores import CORES, MEMORY_TILE_BYTES, TILE_L1_BYTES
from oplib.extras import Extras
from oplib.factors import (
    BLOCK_SIDE,
    BLOCK_VALUES,
    LINE_AXIS,
    MOST_CORE_LINES,
    Depth,
    Factor,
    Lines,
    steps_through,
)
from oplib.grid import GRID_SIDE, Grid, GridPort, Loop, Move
from oplib.products import MOST_SUMS, GridWay, ProductTile, divisors
from oplib.stamp import StampPlan
from oplib.strided import DDR_WRAP, Overlap, ceil_div, round_up

CORE_LINES = [8, 16, 24, 32, 40, 48, 64, 96, MOST_CORE_LINES]
# The most rows that are tried on every core.
FEW_ROWS = 64
# From here on, a quarter of the depth is still worth a call.
LONG_DEPTH = 256


class Rounds:
    """An axis of the result in equal rounds, in each of which 1, 4 or 16 `parts` have `per_core` each."""

    def __init__(self, total: int, per_core: int, parts: int) -> None:
        pieces = Overlap(total, parts * per_core, BLOCK_SIDE)
        self.parts = parts
        self.count, self.stride, self.length = pieces.count, pieces.stride, pieces.length
        self.per_core = round_up(ceil_div(self.length, parts), BLOCK_SIDE)
        # The lines that one broadcast carries.
        self.sent = self.per_core * ceil_div(parts, GRID_SIDE)

    def start(self, line: int, place: int) -> int:
        """The first line of the core at this place of this line of cores."""
        return line * self.sent * (self.parts > 1) + place * self.per_core * (self.parts > GRID_SIDE)

    def lines(self, held: int) -> Lines:
        """With this many rounds in a slot of L2."""
        starts = [self.start(line, 0) for line in range(GRID_SIDE)]
        fills = {Loop(self.count // held): held * self.stride}
        filled = (held - 1) * self.stride + self.length
        return Lines(self.sent, starts, filled, fills, {Loop(held): self.stride}, self.parts > GRID_SIDE)


def rounds_to_try(total: int, parts: int, factor: Factor) -> list[Rounds]:
    every = [Rounds(total, per_core, parts) for per_core in CORE_LINES]
    every = [rounds for rounds in every if rounds.count == 1 or factor.can_overlap]
    return list({(rounds.count, rounds.per_core): rounds for rounds in every}.values())


def sections_of(depth: int, most: int, unit: int) -> Overlap:
    """If there are several, of a length that a buffer descriptor can count in two dimensions."""
    limits = range(most, most // 2, -unit) if most < depth else []
    choices = (Overlap(depth, limit, unit) for limit in limits)
    countable = (
        each
        for each in choices
        if any(max(part, each.length // part) <= DDR_WRAP for part in divisors(each.length))
    )
    return next(countable, Overlap(depth, most, unit))


class MatmulTiles:
    """`result` is [..., rows, columns], with the batch axes of the factors."""

    def __init__(self, stamp: StampPlan, left: Factor, extras: Extras, result: Array, prepared: list[bool]):
        self.stamp = stamp
        self.left = left
        self.right = extras.right
        self.extras = extras
        self.result = result
        self.prepared = prepared
        self.batch = [Loop(size) for size in result.shape[:-2]]
        self.transposes = result.strides[-2] == 1

    def rounds(self) -> list[tuple[Rounds, Rounds]]:
        """Those of the rows and of the columns."""
        rows, columns = self.result.shape[-2:]
        pairs = list(
            itertools.product(
                rounds_to_try(rows, GRID_SIDE, self.left), rounds_to_try(columns, GRID_SIDE, self.right)
            )
        )
        # The kernel finds a core's rows of an extra by its column, and its terms lie as the factor does.
        can_share = not self.extras.vary_by_row and (self.right.axis == LINE_AXIS or not self.prepared[1])
        if rows <= FEW_ROWS and can_share:
            pairs += [(Rounds(rows, FEW_ROWS, 1), each) for each in rounds_to_try(columns, CORES, self.right)]
        return pairs

    def ways(self) -> list[GridWay]:
        pairs = self.rounds()
        fewest_sums = min(rows.per_core * columns.per_core for rows, columns in pairs)
        most_sums = max(self.stamp.knobs.tile or MOST_SUMS, fewest_sums)
        ways = []
        for rows, columns in pairs:
            if rows.per_core * columns.per_core > most_sums:
                continue
            for tile in (
                each for cut in self.sections(rows, columns) for each in self.tiles(rows, columns, cut)
            ):
                for left_stays in True, False:
                    if way := self.way_holding_most(tile, rows, columns, left_stays):
                        ways.append(way)
        return ways

    def sections(self, rows: Rounds, columns: Rounds) -> list[Overlap]:
        """The ways to cut the depth."""
        total = self.left.array.shape[-2]
        lead = self.extras.lead_blocks(rows.per_core)
        sides = (rows, self.left), (columns, self.right)
        line_bytes = ceil_div(
            max(side.parts * side.per_core * each.block_bytes for side, each in sides), BLOCK_VALUES
        )
        # Whole lines are best, as only they can stay in L2. A section leaves room for a second slot.
        is_whole = (total + lead * BLOCK_SIDE) * line_bytes <= 1.5 * MEMORY_TILE_BYTES
        longest = total if is_whole else MEMORY_TILE_BYTES // 2 // line_bytes
        limits = [longest]
        # With one or two rounds, the cores would wait for most of the data before they start.
        if rows.parts == 1 and columns.count <= 2 and longest >= LONG_DEPTH:
            limits.append(longest // 4)
        return [sections_of(total, most, self.right.block_unit * BLOCK_SIDE) for most in limits]

    def tiles(self, rows: Rounds, columns: Rounds, sections: Overlap) -> list[ProductTile]:
        """With the deepest calls that fit L1, for each number of slots that the sums may have."""
        lead = self.extras.lead_blocks(rows.per_core)
        sides = (rows, self.left), (columns, self.right)
        blocks = lead + ceil_div(sections.length, BLOCK_SIDE)

        def tile_of(piece: int) -> ProductTile:
            depth = Depth(sections.count, sections.stride, sections.length, lead, piece)
            left = self.left.array.element
            return ProductTile(
                rows.per_core,
                columns.per_core,
                depth,
                left,
                self.extras,
                self.prepared,
                rows.per_core // BLOCK_SIDE,
            )

        buffers, unit = self.stamp.knobs.buffers, self.extras.piece_unit
        input_bytes = buffers * sum(side.sent // BLOCK_SIDE * each.block_bytes for side, each in sides)
        held_bytes = tile_of(1).held_bytes
        terms_bytes = tile_of(2).held_bytes - held_bytes
        pieces = set()
        for slots in range(1, buffers + 1):
            room = TILE_L1_BYTES - slots * (held_bytes - terms_bytes)
            if (most := room // (input_bytes + slots * terms_bytes) // unit * unit) > 0:
                pieces.add(round_up(ceil_div(blocks, ceil_div(blocks, most)), unit))
        return [tile_of(piece) for piece in sorted(pieces)]

    def way_holding_most(self, tile: ProductTile, rows: Rounds, columns: Rounds, left_stays: bool) -> GridWay:
        """Empty if not even one round fits."""
        staying, factor = (rows, self.left) if left_stays else (columns, self.right)
        round_bytes = staying.stride * tile.depth.blocks * factor.block_bytes // BLOCK_SIDE
        # Extras that differ by row come anew in each round, and with them the right factor.
        can_hold = tile.depth.sections == 1 and not self.extras.vary_by_row
        most = max(1, 2 * MEMORY_TILE_BYTES // round_bytes) if can_hold else 1
        for held in (count for count in divisors(staying.count) if count <= most):
            lines = rows.lines(held if left_stays else 1), columns.lines(1 if left_stays else held)
            stay, stream = lines if left_stays else lines[::-1]
            loops = [*self.batch, *stay.fills, *stream.fills, *stream.held, *stay.held]
            extras = self.extras.moves(self.batch, *lines, tile.depth)
            ports = [
                self.left.port(self.batch, lines[0], tile.depth),
                self.right.port(self.batch, lines[1], tile.depth, extras),
                self.result_port(tile, *lines, [rows, columns]),
            ]
            grid = Grid(self.stamp, ports, loops, tile.depth.loops(), tile.held_bytes, tile.core_cycles())
            if grid.fits:
                left = [*self.left.block_steps(lines[0], tile.depth), int(self.left.axis == LINE_AXIS)]
                return [(grid, tile.params(left, lines[1], self.transposes))]
        return []

    def result_port(self, tile: ProductTile, rows: Lines, columns: Lines, rounds: list[Rounds]) -> GridPort:
        """L2 holds a round's tiles as the result lies in DDR."""
        result, size = self.result, self.result.element.size
        steps = steps_through(
            result, self.batch, (-2, rows.fills | rows.held), (-1, columns.fills | columns.held)
        )
        outer, inner = (1, 0) if self.transposes else (0, 1)
        sides = tile.rows, tile.columns
        pitch = rounds[inner].parts * sides[inner] * size
        run = round_up(rounds[inner].length, result.element.per_word)
        move = Move(result, steps, [(rounds[outer].length, result.strides[outer - 2], pitch)], run)
        cores = itertools.product(range(GRID_SIDE), repeat=2)
        corners = [(rounds[0].start(column, row), rounds[1].start(row, column)) for column, row in cores]
        starts = [corner[outer] * pitch + corner[inner] * size for corner in corners]
        dims = [(sides[outer], pitch), (sides[inner] * size, 1)]
        return GridPort([move], starts, dims, l1_dims=tile.result_dims(result, self.transposes))
