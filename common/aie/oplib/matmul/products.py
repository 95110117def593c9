"""What matmul and convolution share: a core's tile of sums. The kernel side is product_call.h."""

import itertools
import math

from oplib.arrays import ELEMENTS, WORD_BYTES, Array, Element
from oplib.cores import ranking_cycles
from oplib.extras import Extras
from oplib.factors import BLOCK_SIDE, BLOCK_VALUES, LINE_AXIS, Depth, Lines
from oplib.grid import Grid
from oplib.strided import Dims, ceil_div

# The most sums that a core holds, unless the knob `tile` says otherwise.
MOST_SUMS = 4096
SUM_BLOCK_BYTES = BLOCK_VALUES * WORD_BYTES

# Rough costs in cycles. They only rank the tilings.
SQUARE_TRIP_CYCLES = 2
BLOCK_SQUARE_CYCLES = 45
PRODUCT_CALL_CYCLES = 300
PREPARED_BLOCK_CYCLES = 16
FINISHED_BLOCK_CYCLES = 40


def is_single_term(element: Element) -> bool:
    """Whether aie::mmul takes it as it is: bfloat16, or an 8-bit integer."""
    return element.size == 1 or (element.size == 2 and element.carrier == ELEMENTS["bfloat16"].carrier)


class ProductTile:
    """The `rows` x `columns` sums of one core, and the workspace behind them.

    `prepared` says of each factor whether the kernel turns it into two bfloat16 terms. `left_blocks` is how
    many blocks of lines it takes of the left factor at a time. `own_bytes` is room for a kernel's own use.
    """

    def __init__(
        self,
        rows: int,
        columns: int,
        depth: Depth,
        left: Element,
        extras: Extras,
        prepared: list[bool],
        left_blocks: int,
        own_bytes: int = 0,
    ) -> None:
        self.rows = rows
        self.columns = columns
        self.depth = depth
        self.extras = extras
        self.prepared = prepared
        self.row_blocks, self.column_blocks = rows // BLOCK_SIDE, columns // BLOCK_SIDE
        self.is_integer = left.size == 1 and not prepared[0]

        # Terms overwrite values that are as large as they are.
        sizes, blocks = [left.size, extras.right.size], [left_blocks, self.column_blocks]
        terms = [
            count * depth.piece * SUM_BLOCK_BYTES if is_prepared and size < WORD_BYTES else 0
            for is_prepared, size, count in zip(prepared, sizes, blocks, strict=True)
        ]
        line_sums = (self.row_blocks + self.column_blocks) * SUM_BLOCK_BYTES if self.is_integer else 0
        parts = [
            rows * columns * WORD_BYTES,
            line_sums,
            *terms,
            own_bytes,
            *extras.stash_bytes(rows, columns),
        ]
        *self.starts, self.held_bytes = itertools.accumulate(parts, initial=0)

    def core_cycles(self, blocks: float | None = None) -> float:
        """For one call, in which each sum takes that many blocks of the depth; by default all."""
        depth = self.depth
        squares = ceil_div(self.row_blocks, 2) * ceil_div(self.column_blocks, 2)
        # Zero points need the sums of the lines, of which four blocks take as long as a square.
        squares += self.is_integer * (ceil_div(self.row_blocks, 4) + ceil_div(self.column_blocks, 4))
        trip = (4 if self.is_integer else 8 * (1 + sum(self.prepared))) + SQUARE_TRIP_CYCLES
        blocks = blocks or ceil_div(depth.length, BLOCK_SIDE) / depth.steps
        prepared = self.row_blocks * self.prepared[0] + self.column_blocks * self.prepared[1]
        finished = self.row_blocks * self.column_blocks / (depth.sections * depth.steps)
        return (
            squares * (blocks * trip + BLOCK_SQUARE_CYCLES)
            + prepared * blocks * PREPARED_BLOCK_CYCLES
            + finished * FINISHED_BLOCK_CYCLES
            + PRODUCT_CALL_CYCLES
        )

    def result_dims(self, result: Array, transposes: bool) -> Dims:
        """Reads the result's blocks in L1 as rows, or as columns if it `transposes`."""
        outer, inner = self.row_blocks, self.column_blocks
        if transposes:
            outer, inner = inner, outer
        run = BLOCK_SIDE * result.element.size
        block = BLOCK_SIDE * run
        return [(outer, inner * block), (BLOCK_SIDE, run), (inner, block), (run, 1)]

    def params(
        self, left: list[int], columns: Lines, transposes: bool, right_steps: list[int] | None = None
    ) -> list[int]:
        """As product_call.h reads them. `left` is that factor's block steps, and whether it is transposed.

        The right factor has its own steps, unless the kernel moves it first.
        """
        depth, right = self.depth, self.extras.right
        _, line_sums, left_terms, right_terms, own, *stashes = self.starts
        right_steps = right_steps or right.block_steps(columns, depth)
        share = self.column_blocks * right_steps[0] * right.block_bytes if columns.is_shared else 0
        return [
            *(self.row_blocks, self.column_blocks, int(transposes), line_sums, own, share),
            *(depth.sections, depth.steps, depth.piece, depth.lead, depth.stride, depth.length),
            *(*left, left_terms),
            *(*right_steps, int(right.axis != LINE_AXIS), right_terms),
            *self.extras.params(self.rows, stashes),
            *right.own_params(),
        ]


# Phases that together do a product, each with its kernel's parameters.
GridWay = list[tuple[Grid, list[int]]]


def rank_of_grids(way: GridWay) -> float:
    return ranking_cycles(sum(grid.cycles for grid, _ in way), len(way))


def issue_fastest(function: str, ways: list[GridWay], what: str) -> None:
    if not ways:
        raise ValueError(f"no tile of {what} fits a core")
    for grid, params in min(ways, key=rank_of_grids):
        grid.issue(function, params)


def divisors(number: int) -> list[int]:
    """Largest first."""
    small = [factor for factor in range(1, math.isqrt(number) + 1) if number % factor == 0]
    return sorted({*small, *(number // factor for factor in small)}, reverse=True)
