"""Steps that only give a tensor another shape or order. They fold into their neighbours' transfers."""

import math

from oplib.arrays import Array
from oplib.reorder import flipped, reorder
from oplib.stamp import StampPlan
from oplib.step import Shape, Step


class Transpose(Step):
    def __init__(self, *, reads: list[int], order: list[int]) -> None:
        super().__init__(reads=reads)
        self.order = order

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return [shapes[0][axis] for axis in self.order]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return [self.order[axis] - len(self.order)]

    def operand_targets(self, target: Array, shapes: list[Shape]) -> list[Array | None]:
        return [target.transposed([self.order.index(axis) for axis in range(len(self.order))])]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        return operands[0].transposed(self.order)


class Reverse(Step):
    """Along the last axis."""

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return shapes[0]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if axis == -1 else [axis]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        return flipped(operands[0], -1)


def regrouped(stamp: StampPlan, source: Array, shape: Shape, target: Array | None) -> Array:
    """The same values in the same order: a view if there is one, or else a copy, at `target` if it can be."""
    if view := source.reshaped(shape):
        return view
    last = len(source.shape) - 1
    place = target.reshaped(source.shape) if target else None
    if not place or not place.can_write(place.inner_axis()):
        has_whole_rows = source.shape[last] % source.element.per_word == 0
        place = stamp.scratch(source.shape, source.element, last if has_whole_rows else None)
    reorder(stamp, source, place)
    return regrouped(stamp, place, shape, target)


class Regroup(Step):
    """The same values in the same order, in the shape that a subclass gives."""

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        source = shapes[0]
        for match in range(-len(source), 0):
            if source[match] == result[axis] and math.prod(source[:match]) == math.prod(result[:axis]):
                return [match]
        return None

    def operand_targets(self, target: Array, shapes: list[Shape]) -> list[Array | None]:
        return [target.reshaped(shapes[0])]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        return regrouped(stamp, operands[0], shape, target)


class Reshape(Regroup):
    """As ONNX's: 0 keeps the extent at that place, and -1 takes what is left."""

    def __init__(self, *, reads: list[int], shape: list[int]) -> None:
        super().__init__(reads=reads)
        self.shape = shape

    def result_shape(self, shapes: list[Shape]) -> Shape:
        sizes = [size or shapes[0][axis] for axis, size in enumerate(self.shape)]
        rest = math.prod(shapes[0]) // abs(math.prod(sizes))
        return [rest if size == -1 else size for size in sizes]


class ReshapeLike(Regroup):
    """To the shape of the second operand, whose values it does not need."""

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return shapes[1]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        axes = super().operand_axes(axis, shapes, result)
        return axes and [*axes, axis]

    def operand_targets(self, target: Array, shapes: list[Shape]) -> list[Array | None]:
        return [*super().operand_targets(target, shapes), None]


class Squeeze(Regroup):
    def __init__(self, *, reads: list[int], axes: list[int]) -> None:
        super().__init__(reads=reads)
        self.axes = axes

    def result_shape(self, shapes: list[Shape]) -> Shape:
        dropped = {axis % len(shapes[0]) for axis in self.axes}
        return [size for axis, size in enumerate(shapes[0]) if axis not in dropped]


class SqueezeAll(Regroup):
    def result_shape(self, shapes: list[Shape]) -> Shape:
        return [size for size in shapes[0] if size != 1]


class Unsqueeze(Regroup):
    """`axes` are those of the result."""

    def __init__(self, *, reads: list[int], axes: list[int]) -> None:
        super().__init__(reads=reads)
        self.axes = axes

    def result_shape(self, shapes: list[Shape]) -> Shape:
        shape = list(shapes[0])
        for axis in sorted(axis % (len(shape) + len(self.axes)) for axis in self.axes):
            shape.insert(axis, 1)
        return shape


class Flatten(Regroup):
    """To a matrix whose rows are the axes from `axis` on."""

    def __init__(self, *, reads: list[int], axis: int) -> None:
        super().__init__(reads=reads)
        self.axis = axis

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return [math.prod(shapes[0][: self.axis]), math.prod(shapes[0][self.axis :])]


class SplitAxis(Regroup):
    """One axis, counted from the end, as two, of which the outer has `count` values."""

    def __init__(self, *, reads: list[int], axis: int, count: int) -> None:
        super().__init__(reads=reads)
        self.axis = axis
        self.count = count

    def result_shape(self, shapes: list[Shape]) -> Shape:
        shape = list(shapes[0])
        at = self.axis % len(shape)
        shape[at : at + 1] = [self.count, shape[at] // self.count]
        return shape


class MergeAxes(Regroup):
    """`count` axes as one, from `first` on, which counts from the front. None give an axis of one value."""

    def __init__(self, *, reads: list[int], first: int, count: int) -> None:
        super().__init__(reads=reads)
        self.merged = slice(first, first + count)

    def result_shape(self, shapes: list[Shape]) -> Shape:
        shape = list(shapes[0])
        shape[self.merged] = [math.prod(shape[self.merged])]
        return shape
