"""Gives each element the scale or the zero point of its block."""

from oplib.arrays import Array
from oplib.stamp import StampPlan
from oplib.step import Shape, Step
from oplib.strided import ceil_div
from oplib.views import regrouped


class RepeatBlocks(Step):
    """Each value `size` times along `axis`, counted from the end, up to the shape of the second operand."""

    def __init__(self, *, reads: list[int], axis: int, size: int) -> None:
        super().__init__(reads=reads)
        self.axis = axis
        self.size = size

    def result_shape(self, shapes: list[Shape]) -> Shape:
        blocks = list(shapes[1])
        blocks[self.axis] = ceil_div(blocks[self.axis], self.size)
        if shapes[0] != blocks:
            raise ValueError(f"blocks of {self.size} in {shapes[1]} need the shape {blocks}, not {shapes[0]}")
        return shapes[1]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if axis == self.axis else [axis, axis]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        source = operands[0]
        axis = self.axis % len(shape)
        sizes, strides, whole_blocks = list(source.shape), list(source.strides), list(source.shape)
        sizes.insert(axis + 1, self.size)
        strides.insert(axis + 1, 0)
        whole_blocks[axis] *= self.size
        repeated = Array(source.storage, sizes, strides, source.offset)
        return regrouped(stamp, repeated, whole_blocks, None).sliced(axis, 0, shape[axis])


class TrimLike(Step):
    """As much of the last axis as the second operand has of its own, without what fills the last block."""

    def result_shape(self, shapes: list[Shape]) -> Shape:
        if shapes[0][-1] < shapes[1][-1]:
            raise ValueError(f"the rows of {shapes[0]} are shorter than those of {shapes[1]}")
        return [*shapes[0][:-1], shapes[1][-1]]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        return operands[0].sliced(-1, 0, shape[-1])
