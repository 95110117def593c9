"""The step that reduces along any axes, with pointwise work around that. Its kernel side is rowwise.h."""

import math

from oplib.arrays import ELEMENTS, Array, broadcast_shapes, with_unit_axis
from oplib.cores import LANES
from oplib.row_space import RowSpace
from oplib.split_rows import SplitRows
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, broadcast_axes, readable
from oplib.tile_block import VECTOR_BYTES
from oplib.turned_rows import can_turn
from oplib.whole_rows import RowWork, run_whole_rows

SHORT_ROW = 8


class Rowwise(Step):
    """Its operands broadcast, and `axes` count from the end.

    `reductions` names the type of each of the kernel's reductions, which take the first `reduced` operands.
    The result has one value per row, broadcast with the operands at the places `shaped_by`. Both default to
    all operands. `keeps` says whether the kernel calls Row::keep.
    """

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        axes: list[int],
        reductions: list[str],
        element: str = "bfloat16",
        reduced: int | None = None,
        shaped_by: list[int] | None = None,
        keeps: bool = False,
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.axes = axes
        self.reduced = reduced or len(reads)
        self.shaped_by = range(len(reads)) if shaped_by is None else shaped_by
        self.work = RowWork(function, len(reductions), keeps)
        self.state_bytes = max(VECTOR_BYTES, *(ELEMENTS[name].size * LANES for name in reductions))

    def result_shape(self, shapes: list[Shape]) -> Shape:
        per_row = broadcast_shapes(shapes[: self.reduced])
        for axis in self.axes:
            per_row[axis] = 1
        return broadcast_shapes([per_row, *(shapes[place] for place in self.shaped_by)])

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if axis in self.axes else broadcast_axes(axis, shapes)

    def takes_groups(self, axis: int) -> bool:
        return all(reduced > axis for reduced in self.axes)

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        # An axis of one value at the end gives even a scalar an axis for its vectors.
        whole = [*broadcast_shapes([operand.shape for operand in operands]), 1]
        rows = broadcast_shapes([operand.shape for operand in operands[: self.reduced]])
        reduced = [len(shape) + axis for axis in self.axes if rows[axis] > 1]
        is_per_row = bool(reduced) and all(shape[axis] == 1 for axis in reduced)
        written = [*shape, 1] if is_per_row else whole
        target = with_unit_axis(target, 0) if target and [*shape, 1] == written else None

        operands = [with_unit_axis(operand, 0).broadcast_to(whole) for operand in operands]
        core_turns = not is_per_row and can_turn([self.element, *(operand.element for operand in operands)])
        inner = axis_for_vectors(operands, reduced, core_turns)
        operands = [readable(stamp, operand, inner) for operand in operands]

        def space_with(result: Array) -> RowSpace:
            return RowSpace([*operands, result.broadcast_to(whole)], reduced, inner, is_per_row)

        # One value per row is written along a kept axis, or else to a word of its own.
        runs_along = None if is_per_row and inner in reduced else inner
        first_choice = target.inner_axis() if target and runs_along is None else runs_along
        result = stamp.place(target, written, self.element, first_choice)
        if not run_whole_rows(stamp, self.work, space_with(result)):
            result = stamp.place(result, written, self.element, runs_along)
            if first_choice == runs_along or not run_whole_rows(stamp, self.work, space_with(result)):
                SplitRows(stamp, self.work, space_with(result), self.reduced, self.state_bytes).run()
        return Array(result.storage, shape, result.strides[:-1], result.offset)


def axis_for_vectors(operands: list[Array], reduced: list[int], core_turns: bool) -> int:
    """That along which the largest operand lies, unless its rows are so short that a transposed copy pays."""
    largest = max(operands, key=lambda operand: math.prod(operand.without_repeats().shape))
    last = max((axis for axis, size in enumerate(largest.shape) if size > 1), default=len(largest.shape) - 1)
    inner = largest.inner_axis()
    if inner is None:
        return last
    longest = max(range(len(largest.shape)), key=lambda axis: largest.shape[axis])
    is_short = not core_turns and reduced == [inner] and largest.shape[inner] <= SHORT_ROW
    return longest if is_short and largest.shape[longest] >= 2 * LANES else inner
