"""Matrix products of any shapes, with the pointwise work around them. The kernel side is matmul.h."""

import math
from collections.abc import Callable

from oplib.arrays import Array, Storage, broadcast_shapes, with_unit_axis
from oplib.extras import Extras
from oplib.factors import DEPTH_AXIS, LINE_AXIS, Factor, with_last_two_swapped
from oplib.matmul_tiles import MatmulTiles
from oplib.products import is_single_term, issue_fastest
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, broadcast_axes


def with_batch_in_rows(right: Array, others: list[Array]) -> tuple[Array, list[Array]]:
    """Batch axes over which the right factor stays the same are only more rows, if the views allow."""
    while len(right.shape) > 2 and not right.strides[-3]:
        views = [
            each.reshaped([*each.shape[:-3], math.prod(each.shape[-3:-1]), each.shape[-1]]) for each in others
        ]
        if None in views:
            break
        others = [view for view in views if view]
        right = Array(
            right.storage,
            right.shape[:-3] + right.shape[-2:],
            right.strides[:-3] + right.strides[-2:],
            right.offset,
        )
    return right, others


class Matmul(Step):
    """As NumPy's, of its first two operands. The others broadcast with the product, for the kernel's `after`.

    `before` lists the factors, 0 or 1, to which the kernel applies a function first.
    """

    def __init__(
        self, function: str, *, reads: list[int], element: str = "bfloat16", before: list[int] | None = None
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.before = before or []

    def result_shape(self, shapes: list[Shape]) -> Shape:
        left, right, *extras = shapes
        if not left or not right or left[-1] != right[-2:][0]:
            raise ValueError(f"the shapes {left} and {right} have no matrix product")
        batch = broadcast_shapes([left[:-2], right[:-2]])
        return broadcast_shapes([batch + left[-2:-1] + right[1:][-1:], *extras])

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        if min(len(shapes[0]), len(shapes[1])) < 2:
            return None
        left, right, *extras = broadcast_axes(axis, shapes)
        return [None if axis == -1 else left, None if axis == -2 else right, *extras]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        axes = [LINE_AXIS] if operands[2:] else [LINE_AXIS, DEPTH_AXIS]
        return self.multiply(
            stamp, operands, shape, target, lambda right, unit: Factor(stamp, right, axes, unit)
        )

    def multiply(
        self,
        stamp: StampPlan,
        operands: list[Array],
        shape: Shape,
        target: Array | None,
        factor_of: Callable[[Array, int], Factor],
    ) -> Array:
        """`factor_of` makes the right factor of a view of that operand, and of its Factor.line_unit."""
        left, right, *extras = operands
        vectors = len(left.shape) == 1, len(right.shape) == 1
        last = len(shape) - 1 if shape else None
        # The kernel can transpose its tile, for a target that is contiguous along the rows.
        transposes = bool(target and not any(vectors) and target.strides[-2] == 1)
        result = stamp.place(target, shape, self.element, len(shape) - 2 if transposes else last)

        like_result = [result, *(extra.broadcast_to(shape) for extra in extras)]
        if vectors[1]:
            right, like_result = with_unit_axis(right, 0), [with_unit_axis(each, 0) for each in like_result]
        if vectors[0]:
            left, like_result = with_unit_axis(left, 1), [with_unit_axis(each, 1) for each in like_result]
        *batch, rows, columns = like_result[0].shape
        depth = left.shape[-1]
        if right.shape[-1] < columns:
            # A single column that an extra broadcasts is no panel any more.
            storage = Storage(right.storage.flat, right.element, right.storage.row)
            right = Array(storage, right.shape, right.strides, right.offset)
        right, (left, written, *extras) = with_batch_in_rows(
            right.broadcast_to([*batch, depth, columns]),
            [left.broadcast_to([*batch, rows, depth]), *like_result],
        )

        units = (self.element.per_word, 1) if written.strides[-2] == 1 else (1, self.element.per_word)
        left_factor = Factor(stamp, with_last_two_swapped(left), [DEPTH_AXIS, LINE_AXIS], units[0])
        right_factor = factor_of(right, units[1])
        prepared = [
            number in self.before or not is_single_term(operands[number].element) for number in (0, 1)
        ]
        tiles = MatmulTiles(stamp, left_factor, Extras(stamp, extras, right_factor), written, prepared)
        issue_fastest(
            self.function, tiles.ways(), f"the product of {operands[0].shape} and {operands[1].shape}"
        )
        return result


class IntegerMatmul(Matmul):
    """Of 8-bit integers. The zero points that it has are its first extras."""
