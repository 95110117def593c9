"""Steps that take a part of a tensor, or put parts together."""

import itertools

from oplib.arrays import Array
from oplib.reorder import reorder
from oplib.stamp import StampPlan
from oplib.step import Shape, Step
from oplib.strided import ceil_div


class Slice(Step):
    """As ONNX's: bounds may count from the end, and are clamped."""

    def __init__(
        self, *, reads: list[int], axes: list[int], starts: list[int], ends: list[int], steps: list[int]
    ) -> None:
        super().__init__(reads=reads)
        self.axes = axes
        self.bounds = list(zip(starts, ends, steps, strict=True))

    def kept(self, shape: Shape) -> dict[int, range]:
        """The indices along each of `axes`."""
        kept = {}
        for axis, (start, end, step) in zip(self.axes, self.bounds, strict=True):
            # Python would give nothing for a backward slice that starts before the axis.
            kept[axis % len(shape)] = range(shape[axis])[max(start, -shape[axis]) : end : step]
        return kept

    def result_shape(self, shapes: list[Shape]) -> Shape:
        kept = self.kept(shapes[0])
        return [len(kept[axis]) if axis in kept else size for axis, size in enumerate(shapes[0])]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if axis % len(result) in self.kept(shapes[0]) else [axis]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        view = operands[0]
        for axis, indices in self.kept(view.shape).items():
            view = view.sliced(axis, indices.start, len(indices), indices.step)
        return view


class SplitPart(Slice):
    """Part `index` of `count` equal ones, of which the last may be shorter."""

    def __init__(self, *, reads: list[int], axis: int, index: int, count: int) -> None:
        super().__init__(reads=reads, axes=[axis], starts=[index], ends=[index + 1], steps=[1])
        self.count = count

    def kept(self, shape: Shape) -> dict[int, range]:
        (axis,), ((start, end, _),) = self.axes, self.bounds
        length = ceil_div(shape[axis], self.count)
        return {axis % len(shape): range(shape[axis])[start * length : end * length]}


class Concat(Step):
    def __init__(self, *, reads: list[int], axis: int) -> None:
        super().__init__(reads=reads)
        self.axis = axis

    def result_shape(self, shapes: list[Shape]) -> Shape:
        shape = list(shapes[0])
        shape[self.axis] = sum(each[self.axis] for each in shapes)
        return shape

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if (axis - self.axis) % len(result) == 0 else [axis] * len(shapes)

    def operand_targets(self, target: Array, shapes: list[Shape]) -> list[Array | None]:
        return [*writable_parts(target, self.axis, shapes)] or super().operand_targets(target, shapes)

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        return concatenated(stamp, operands, self.axis, target)


def writable_parts(whole: Array, axis: int, shapes: list[Shape]) -> list[Array]:
    """The parts of these shapes, or none if a DMA cannot write each on its own."""
    starts = itertools.accumulate((shape[axis] for shape in shapes), initial=0)
    parts = [whole.sliced(axis, start, shape[axis]) for start, shape in zip(starts, shapes, strict=False)]
    return parts if all(part.can_write(whole.inner_axis()) for part in parts if all(part.shape)) else []


def concatenated(stamp: StampPlan, pieces: list[Array], axis: int, target: Array | None) -> Array:
    """At `target` if it can be. Pieces that would share a word go to spread scratch."""
    pieces = [piece for piece in pieces if all(piece.shape)]
    shapes, element = [piece.shape for piece in pieces], pieces[0].element
    if not target or not writable_parts(target, axis, shapes):
        shape, last = list(shapes[0]), len(shapes[0]) - 1
        shape[axis] = sum(each[axis] for each in shapes)
        shares_words = axis % len(shape) == last and any(
            each[last] % element.per_word for each in shapes[:-1]
        )
        target = stamp.scratch(shape, element, None if shares_words else last)
    for piece, part in zip(pieces, writable_parts(target, axis, shapes), strict=True):
        if not piece.is_same(part):
            reorder(stamp, piece, part)
    return target
