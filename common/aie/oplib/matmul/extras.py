"""The further tensors that a product's result needs: zero points, a bias, scales, a residual.

Both ports of a core are taken, so they travel in front of the right factor's blocks. The kernel side is
extras.h.
"""

import itertools
import math

from oplib.arrays import WORD_BYTES, Array, Element, Storage, dense_array
from oplib.factors import (
    BLOCK_SIDE,
    LINE_AXIS,
    Depth,
    Factor,
    Lines,
    is_in_blocks,
    moves_in_pieces,
    steps_through,
)
from oplib.grid import GRID_SIDE, Loop, Move
from oplib.reorder import reorder
from oplib.stamp import StampPlan
from oplib.strided import ceil_div, round_up
from oplib.tile_block import VECTOR_BYTES

# As in product_call.h.
MOST_EXTRAS = 8
# The DDR channels that reach the right factor's memory tile.
ROW_PORT_CHANNELS = 4


def stacked_in_words(stamp: StampPlan, arrays: list[Array], carrier: Element) -> tuple[Array, int]:
    """Copies of the arrays, one value to a word, in a type that the carrier's port can take.

    Returns the first and how far the others follow. Their rows go on to a multiple of 8.
    """
    *outer, columns = arrays[0].shape
    distinct = [
        size if any(array.strides[axis] for array in arrays) else 1 for axis, size in enumerate(outer)
    ]
    by_column = any(array.strides[-1] for array in arrays)
    shape = [*distinct, round_up(columns if by_column else 1, BLOCK_SIDE)]
    word = Element(carrier.carrier, WORD_BYTES // carrier.carrier_size)
    words = stamp.scratch([len(arrays), *shape], word, len(shape))
    for number, array in enumerate(arrays):
        element = Element(carrier.carrier, array.element.size // carrier.carrier_size)
        target = dense_array(Storage(words.storage.flat, element, 1), words.shape, None)
        target = Array(target.storage, shape, target.strides[1:], number * target.strides[0])
        source = Array(array.storage, shape, array.strides, array.offset)
        if array.strides[-1] and (padding := shape[-1] - columns):
            # Scratch must be written before it is read, though what the padding holds does not matter.
            reorder(stamp, source.sliced(-1, 0, padding, 0), target.sliced(-1, columns, padding))
            source, target = source.sliced(-1, 0, columns), target.sliced(-1, 0, columns)
        reorder(stamp, source, target)
    return Array(words.storage, arrays[0].shape, [*words.strides[1:-1], int(by_column)]), math.prod(shape)


class ExtraGroup:
    """Extras that come together: a single one as it is, if that can be, or a stack of copies.

    They take one DDR channel, and a `spare` one if a single one's rows end within a block.
    """

    def __init__(
        self, stamp: StampPlan, arrays: dict[int, Array], right: Factor, by_row: bool, spare: int
    ) -> None:
        self.numbers = list(arrays)
        self.by_row = by_row
        first, *others = arrays.values()
        # A core cannot load as few as 8 bytes.
        is_direct = (
            not others
            and is_in_blocks(first, LINE_AXIS, right.line_unit)
            and (by_row or first.element.size > 1)
        )
        is_ragged = first.shape[-1] % BLOCK_SIDE > 0
        is_alike = first.element.carrier_size == right.array.element.carrier_size
        self.is_spread = not (is_direct and is_alike) or (is_ragged and not spare)
        self.is_ragged = is_ragged and not self.is_spread
        self.array, self.stride = first, 0
        if self.is_spread:
            self.array, self.stride = stacked_in_words(stamp, [first, *others], right.array.element)

    def bytes_each(self, rows: int) -> int:
        """What an extra takes in front of 8 lines, if a core has this many rows."""
        return GRID_SIDE * rows * BLOCK_SIDE * self.array.element.size if self.by_row else VECTOR_BYTES


class Extras:
    """`arrays` have the result's shape, with a stride of 0 where they are broadcast."""

    def __init__(self, stamp: StampPlan, arrays: list[Array], right: Factor) -> None:
        self.sizes = [array.element.size for array in arrays]
        self.right = right
        self.groups = []
        # Those of whole blocks come first, which keeps each block within one call.
        spare = ROW_PORT_CHANNELS - right.channels() - len({bool(each.strides[-2]) for each in arrays})
        for by_row in True, False:
            members = {number: each for number, each in enumerate(arrays) if bool(each.strides[-2]) == by_row}
            if members:
                self.groups.append(ExtraGroup(stamp, members, right, by_row, spare))
                spare -= self.groups[-1].is_ragged
        self.vary_by_row = any(group.by_row for group in self.groups)
        # The blocks of a call must be a multiple of this.
        self.piece_unit = max(1, WORD_BYTES // right.size) if self.vary_by_row else right.block_unit

    def starts(self, rows: int) -> list[int]:
        """Where each group begins in front of 8 lines, and where the last ends."""
        sizes = [len(group.numbers) * group.bytes_each(rows) for group in self.groups]
        return list(itertools.accumulate(sizes, initial=0))

    def lead_blocks(self, rows: int) -> int:
        return round_up(ceil_div(self.starts(rows)[-1], self.right.block_bytes), self.right.block_unit)

    def stash_bytes(self, rows: int, columns: int) -> list[int]:
        """What each takes of a core's workspace, where it lies in whole blocks."""
        by_row = {number for group in self.groups if group.by_row for number in group.numbers}
        return [
            (rows if number in by_row else BLOCK_SIDE) * columns * size
            for number, size in enumerate(self.sizes)
        ]

    def moves(self, batch: list[Loop], rows: Lines, columns: Lines, depth: Depth) -> list[Move]:
        moves = []
        for group, start in zip(self.groups, self.starts(rows.per_core), strict=False):
            array = group.array
            steps = steps_through(array, batch, (-2, rows.fills), (-1, columns.fills))
            dims = [
                (depth.held, 0, depth.blocks * self.right.block_bytes),
                (len(group.numbers), group.stride, group.bytes_each(rows.per_core)),
                (rows.filled if group.by_row else 1, array.strides[-2], BLOCK_SIDE * array.element.size),
            ]
            length = round_up(columns.filled, self.right.line_unit if group.is_ragged else BLOCK_SIDE)
            row = (length, array.strides[-1], self.right.strip_bytes(depth))
            moves += moves_in_pieces(array, steps, dims, row, start)
        return moves

    def params(self, rows: int, stashes: list[int]) -> list[int]:
        """As extras.h reads them. `stashes` are their places in the workspace."""
        fields = [[0, 0, 0, 0] for _ in range(MOST_EXTRAS)]
        for group, start in zip(self.groups, self.starts(rows), strict=False):
            for place, number in enumerate(group.numbers):
                own_start = start + place * group.bytes_each(rows)
                fields[number] = [own_start, int(group.by_row), int(group.is_spread), stashes[number]]
        return [field for extra in fields for field in extra]
