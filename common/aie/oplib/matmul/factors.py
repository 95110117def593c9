"""The operands of a product, and how they reach the cores in blocks of 8 x 8.

A factor is an array whose last two axes are the depth, which the product sums over, and the lines: the rows
of a left factor or the columns of a right one. Its DDR transfer cuts the contiguous axis into pieces of 8.
"""

import math

from oplib.arrays import Array, PanelStorage, Storage, dense_array
from oplib.grid import GRID_SIDE, GridPort, Loop, Move, Steps
from oplib.reorder import reorder
from oplib.stamp import StampPlan
from oplib.strided import ceil_div, round_up

BLOCK_SIDE = 8
BLOCK_VALUES = BLOCK_SIDE * BLOCK_SIDE
DEPTH_AXIS, LINE_AXIS = -2, -1
MOST_CORE_LINES = 128


def with_last_two_swapped(array: Array) -> Array:
    *batch, rows, columns = range(len(array.shape))
    return array.transposed([*batch, columns, rows])


def is_in_blocks(array: Array, axis: int, unit: int) -> bool:
    """Whether a DMA can fetch it in pieces of 8 along the axis, up to a multiple of `unit`."""
    if isinstance(array.storage, PanelStorage):
        return axis == LINE_AXIS
    has_room = round_up(array.shape[axis], array.element.per_word) % unit == 0
    return has_room and array.strides[axis] == 1 and array.can_read(axis % len(array.shape))


def copy_in_blocks(stamp: StampPlan, array: Array, axis: int, unit: int) -> Array:
    """A copy whose rows run along the axis, and go on to a multiple of `unit`."""
    axis %= len(array.shape)
    source = Array(
        array.storage, array.without_repeats().shape[:-2] + array.shape[-2:], array.strides, array.offset
    )
    length, padded = source.shape[axis], list(source.shape)
    padded[axis] = round_up(length, unit if unit > array.element.per_word else 1)
    whole = stamp.scratch(padded, array.element, axis)
    if padded[axis] > length:
        # Scratch must be written before it is read, though what the padding holds does not matter.
        ends = whole.sliced(axis, padded[axis] - unit, unit)
        reorder(stamp, Array(array.storage, ends.shape, [0] * len(padded), array.offset), ends)
    storage = Storage(whole.storage.flat, array.element, length)
    storage.pitch = whole.storage.pitch
    copy = dense_array(storage, source.shape, axis)
    reorder(stamp, source, copy)
    return copy.broadcast_to(array.shape)


def moves_in_pieces(
    array: Array, steps: Steps, dims: list[tuple[int, int, int]], row: tuple[int, int, int], start: int
) -> list[Move]:
    """Cuts rows into pieces of 8. `row` is their length, the array's stride, and the pieces' distance in L2.

    A shorter last piece has a move of its own, since a whole one would run past the array's end.
    """
    length, stride, l2_stride = row
    whole, rest = divmod(length, BLOCK_SIDE)
    pieces = (whole, BLOCK_SIDE * stride, l2_stride)
    moves = [Move(array, steps, [*dims, pieces], BLOCK_SIDE, start)] if whole else []
    if rest:
        last = Array(array.storage, [], [], array.offset + whole * BLOCK_SIDE * stride)
        run = round_up(rest, array.element.per_word)
        moves.append(Move(last, steps, dims, run, start + whole * l2_stride))
    return moves


class Depth:
    """How the depth is cut. A tile takes `sections` sections of `steps` calls, each with `piece` blocks.

    A section is `lead` blocks of room for the extras, then up to `length` values of each line, `stride` after
    those of the section before. A slot of L2 holds the sections of some nested loops, whose sizes are `held`.
    """

    def __init__(
        self, sections: int, stride: int, length: int, lead: int, piece: int, held: list[int] | None = None
    ) -> None:
        self.sections = sections
        self.stride = stride
        self.length = length
        self.lead = lead
        self.piece = piece
        self.held = math.prod(held or [])
        self.steps = ceil_div(lead + ceil_div(length, BLOCK_SIDE), piece)
        self.blocks = self.steps * piece
        self.fill_loop = Loop(sections // self.held)
        self.held_loops = [Loop(size) for size in held or []]
        self.step_loop = Loop(self.steps)

    def loops(self) -> list[Loop]:
        return [self.fill_loop, *self.held_loops, self.step_loop]


class Lines:
    """Which lines of a factor the cores get: `per_core` each, from these `starts` on, in each round.

    A slot of L2 has the `filled` lines of a few rounds. `held` steps among them, `fills` to the next slot.
    If it `is_shared`, each core computes with only a quarter of the lines that it gets.
    """

    def __init__(
        self,
        per_core: int,
        starts: list[int],
        filled: int,
        fills: Steps,
        held: Steps,
        is_shared: bool = False,
    ) -> None:
        self.is_shared = is_shared
        self.per_core = per_core
        self.starts = starts
        self.filled = filled
        self.fills = fills
        self.held = held
        self.blocks = ceil_div(filled, BLOCK_SIDE)
        self.reach = max(starts) + per_core + sum((loop.size - 1) * step for loop, step in held.items())


def steps_through(array: Array, batch: list[Loop], *along: tuple[int, Steps]) -> Steps:
    """In values, for loops over the first axes, and for loops that step along some other axes."""
    steps = dict(zip(batch, array.strides, strict=False))
    for axis, indices in along:
        steps |= {loop: step * array.strides[axis] for loop, step in indices.items()}
    return steps


class Factor:
    """Making one copies the array if a DMA cannot cut it into blocks along one of `axes`.

    Tiles that overlap write the results of `line_unit` lines as one word, so each must get all of those.
    Lines that lie apart cannot be read past the last. If they end within a word, tiles must not overlap.
    """

    def __init__(self, stamp: StampPlan, array: Array, axes: list[int], line_unit: int = 1) -> None:
        self.line_unit = line_unit
        is_ragged = array.shape[LINE_AXIS] % line_unit > 0
        if is_ragged and array.shape[LINE_AXIS] > GRID_SIDE * MOST_CORE_LINES:
            axes = [LINE_AXIS]
        units = {LINE_AXIS: line_unit, DEPTH_AXIS: 1}
        usable = [axis for axis in axes if is_in_blocks(array, axis, units[axis])]
        self.axis = next(iter(usable + [axis for axis in axes if array.strides[axis] == 1] + axes))
        self.array = array if usable else copy_in_blocks(stamp, array, self.axis, units[self.axis])
        self.can_overlap = self.axis == LINE_AXIS or not is_ragged
        self.size = array.element.size
        self.block_bytes = BLOCK_VALUES * self.size
        # Its depth can only be cut at multiples of this many blocks.
        self.block_unit = 1

    def own_params(self) -> list[int]:
        """Those that its kernel takes after a product's."""
        return []

    def channels(self) -> int:
        """The DDR channels that it needs."""
        is_whole = (
            isinstance(self.array.storage, PanelStorage) or self.array.shape[self.axis] % BLOCK_SIDE == 0
        )
        return 1 if is_whole else 2

    def strip_bytes(self, depth: Depth) -> int:
        """What a slot of L2 has of 8 lines, if they are the contiguous axis."""
        return depth.held * depth.blocks * self.block_bytes

    def block_steps(self, lines: Lines, depth: Depth) -> list[int]:
        """In a core's buffer, in blocks: to the next 8 lines, and to the next 8 values of each."""
        return [depth.piece, 1] if self.axis == LINE_AXIS else [1, lines.per_core // BLOCK_SIDE]

    def port(
        self, batch: list[Loop], lines: Lines, depth: Depth, extras: list[Move] | None = None
    ) -> GridPort:
        """Only lines that are the contiguous axis can take extras along, or hold several sections."""
        sections = {depth.fill_loop: depth.held * depth.stride}
        steps = steps_through(self.array, batch, (LINE_AXIS, lines.fills), (DEPTH_AXIS, sections))
        depth_stride, line_stride = self.array.strides[-2:]
        row_bytes = BLOCK_SIDE * self.size

        if self.axis == DEPTH_AXIS:
            line_bytes, deeper = row_bytes, lines.reach * row_bytes
            dims, row = [(lines.filled, line_stride, row_bytes)], (depth.length, 1, deeper)
            moves = moves_in_pieces(self.array, steps, dims, row, depth.lead * deeper)
            call = [(depth.piece, deeper), (lines.per_core * row_bytes, 1)]
        else:
            strip = self.strip_bytes(depth)
            line_bytes, deeper = strip // BLOCK_SIDE, self.block_bytes
            held = (depth.held, depth.stride * depth_stride, depth.blocks * deeper)
            if isinstance(self.array.storage, PanelStorage):
                dims = [(lines.blocks, BLOCK_SIDE * line_stride, strip), held]
                moves = [Move(self.array, steps, dims, depth.length * BLOCK_SIDE, depth.lead * deeper)]
            else:
                dims, row = (
                    [held, (depth.length, depth_stride, row_bytes)],
                    (round_up(lines.filled, self.line_unit), line_stride, strip),
                )
                moves = moves_in_pieces(self.array, steps, dims, row, depth.lead * deeper)
            call = [(lines.per_core // BLOCK_SIDE, strip), (depth.piece * deeper, 1)]

        in_l2 = {loop: step * line_bytes for loop, step in lines.held.items()}
        step = depth.piece * deeper
        for loop in reversed([*depth.held_loops, depth.step_loop]):
            in_l2[loop], step = step, step * loop.size
        return GridPort(moves + (extras or []), [start * line_bytes for start in lines.starts], call, in_l2)
