"""Several outputs as the planes of one result."""

from oplib.arrays import Array, broadcast_shapes
from oplib.reorder import reorder
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, broadcast_axes


def plane_of(stack: Array, index: int) -> Array:
    return Array(stack.storage, stack.shape[1:], stack.strides[1:], stack.offset + index * stack.strides[0])


class Stack(Step):
    """K results of Pointwise steps as [K, ...S], where S is their broadcast. It ends their chain."""

    is_elementwise = True

    def result_shape(self, shapes: list[Shape]) -> Shape:
        # A DMA moves whole words, so even a scalar's plane is a row.
        return [len(shapes), *broadcast_shapes([[1], *shapes])]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if axis == -len(result) else broadcast_axes(axis, shapes)

    def operand_targets(self, target: Array, shapes: list[Shape]) -> list[Array | None]:
        return [plane_of(target, index) for index in range(len(shapes))]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        assert target, "the last step of a chain has the operator's result"
        for index, operand in enumerate(operands):
            if not operand.is_same(plane := plane_of(target, index)):
                reorder(stamp, operand.broadcast_to(plane.shape), plane)
        return target
