"""The index space of a rowwise step, and the boxes and parameters of a tile in it."""

import math

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.stretches import Stretch
from oplib.strided import ceil_div, float_bits
from oplib.tile_block import Box
from oplib.tiles import merged_loops

# As in rowwise.h.
MODE_WHOLE, MODE_PARTIAL, MODE_COMBINE, MODE_FINISH = range(4)
EVERY_VALUE, VECTOR_PER_ROW, VALUE_PER_ROW = range(3)
MOST_ROW_OPERANDS = 4
NO_TENSOR = [0, 0, 0, 0, 0]


class RowSpace:
    """The axes of `arrays`, which are the operands and then the result, all broadcast to one shape.

    `inner` runs along the vectors. The others are `kept`, or `reduced`; both go from the outside in.
    """

    def __init__(
        self, arrays: list[Array], reduced_axes: list[int], inner_axis: int, is_per_row: bool
    ) -> None:
        self.arrays = arrays
        self.is_along = inner_axis in reduced_axes
        self.is_per_row = is_per_row
        self.count = math.prod(arrays[0].shape[axis] for axis in reduced_axes)
        axes = [
            Axis(size, [array.strides[axis] for array in arrays]) for axis, size in enumerate(arrays[0].shape)
        ]
        reduced = merged_loops([axes[axis] for axis in reduced_axes])
        kept = merged_loops([each for axis, each in enumerate(axes) if axis not in reduced_axes])
        # A merged axis has the strides of its inner part.
        inner = axes[inner_axis]
        self.inner = next((axis for axis in reduced + kept if axis.strides is inner.strides), inner)
        self.reduced, self.kept = (
            sorted((axis for axis in group if axis is not self.inner), key=lambda axis: -max(axis.strides))
            for group in (reduced, kept)
        )
        self.no_axis = Axis(1, [0] * len(arrays))

    def result_kind(self) -> int:
        if not self.is_per_row:
            return EVERY_VALUE
        return VALUE_PER_ROW if self.is_along else VECTOR_PER_ROW


class RowTile:
    """Tiles of `rows` of a kept axis, by `lines` of a reduced one, by `columns` of the inner one."""

    def __init__(self, space: RowSpace, rows: Stretch, lines: Stretch, columns: Stretch) -> None:
        self.space = space
        self.rows = rows
        self.lines = lines
        self.columns = columns
        self.vectors = ceil_div(columns.size, LANES)
        self.boxes = [self.box(tensor) for tensor in range(len(space.arrays))]

    def box(self, tensor: int) -> Box:
        array = self.space.arrays[tensor]
        offset = sum(part.start * part.axis.strides[tensor] for part in (self.rows, self.lines, self.columns))
        dims = [(part.size, part.axis.strides[tensor]) for part in (self.rows, self.lines)]
        dims = [(size, stride) for size, stride in dims if stride]
        if array is not self.space.arrays[-1] or self.space.result_kind() != VALUE_PER_ROW:
            return Box(array, offset, dims, self.columns.size if self.columns.axis.strides[tensor] else 1)
        if self.rows.axis.strides[tensor] == 1:
            return Box(array, offset, [], self.rows.size)
        return Box(array, offset, dims, 1, pitch=array.element.per_word)

    def steps(self, tensor: int) -> list[int]:
        """From one row, line and vector to the next in L1, and how many lines have one value to spread."""
        box = self.boxes[tensor]
        row, line, column = (part.axis.strides[tensor] for part in (self.rows, self.lines, self.columns))
        if box is self.boxes[-1] and self.space.result_kind() == VALUE_PER_ROW:
            return [1 if row == 1 else box.pitch, 0, 0, 0]
        row_step = box.pitch * (self.lines.size if line else 1) if row else 0
        return [row_step, box.pitch if line else 0, LANES if column else 0, 0 if column else box.runs]

    def vectors_per_row(self) -> int:
        return self.lines.size * (self.vectors if self.space.is_along else 1)

    def rows_per_tile(self) -> int:
        return self.rows.size * (1 if self.space.is_along else self.vectors)

    def params(self, mode: int, reduction: int, operands: int, state_bytes: int = 0) -> list[int]:
        """As rowwise.h reads them, for a phase that has the first `operands` and then the states."""
        space = self.space
        groups, vectors = (1, self.vectors) if space.is_along else (self.vectors, 1)
        last_lanes = (self.columns.size - 1) % LANES + 1 if space.is_along else 0
        count_bits = float_bits(space.count)
        params = [mode, reduction, self.rows.size, groups, self.lines.size, vectors, last_lanes, count_bits]
        params += [operands, state_bytes, space.result_kind(), *self.steps(len(self.boxes) - 1), 0]
        for tensor in range(MOST_ROW_OPERANDS):
            params += [*self.steps(tensor), 0] if tensor < operands else NO_TENSOR
        return params


def combining_params(reduction: int, states: int, state_bytes: int) -> list[int]:
    """For a phase whose one input is that many partial results of one row."""
    params = [MODE_COMBINE, reduction, 1, 1, states, 0, 0, 0, 0, state_bytes, 0]
    return params + NO_TENSOR * (1 + MOST_ROW_OPERANDS)
