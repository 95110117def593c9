"""Elementwise work as a step of a chain, on views of any type. Its kernel side is pointwise.h."""

import math

from oplib.arrays import Array, broadcast_shapes
from oplib.broadcast import Space, space_of_arrays
from oplib.cores import LANES
from oplib.pointwise_phase import MOST_OPERANDS, PointwisePhase
from oplib.pointwise_sweeps import PHASE_CYCLES, cover
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, broadcast_axes, readable
from oplib.strided import ceil_div

# Rough costs in cycles. They only rank the axes along which the vectors may run.
POINTWISE_VECTOR_CYCLES = 30
POINTWISE_COPY_CYCLES = 2
POINTWISE_SCALAR_COPY_CYCLES = 9


def cheapest_vector_axis(operands: list[Array], target: Array | None) -> int | None:
    """The axis that gives long runs and needs few copies. The operands have the result's shape."""
    last = max((axis for axis, size in enumerate(operands[0].shape) if size > 1), default=None)

    def along(shape: Shape, axis: int | None) -> int:
        length = 1 if axis is None else shape[axis]
        return math.prod(shape) // length * ceil_div(length, LANES) * POINTWISE_VECTOR_CYCLES

    def copying(array: Array) -> int:
        inner = array.inner_axis()
        is_short = inner is None or array.shape[inner] < LANES // 2
        each = POINTWISE_SCALAR_COPY_CYCLES if is_short else POINTWISE_COPY_CYCLES
        return PHASE_CYCLES + math.prod(array.shape) * each

    def cycles(axis: int | None) -> int:
        copied = [array.without_repeats() for array in operands if not array.can_read(axis)]
        copied += [target] if target and not target.can_write(axis) else []
        # Scratch with rows along another axis is likely to be copied by a later step.
        later = 0 if target or axis == last else math.prod(operands[0].shape) * POINTWISE_COPY_CYCLES
        return along(operands[0].shape, axis) + sum(map(copying, copied)) + later

    axes = [array.inner_axis() for array in [*([target] if target else []), *operands]]
    return min([*axes, None], key=cycles)


def check_pointwise_ports(function: str, operands: list[Array]) -> None:
    sizes = [array.element.carrier_size for array in operands]
    if sum(ceil_div(sizes.count(size), 2) for size in set(sizes)) > MOST_OPERANDS // 2:
        raise ValueError(
            f"{function} reads tensors with elements of {sizes} B, but each of a core's two inputs takes "
            "at most two tensors of one size: read the others in a step of their own"
        )


class Pointwise(Step):
    """One value of the result from one value of each operand. The operands broadcast."""

    is_elementwise = True

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return broadcast_shapes(shapes)

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return broadcast_axes(axis, shapes)

    def vector_axis(self, operands: list[Array], target: Array | None) -> int | None:
        return cheapest_vector_axis(operands, target)

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        check_pointwise_ports(self.function, operands)
        # The plane of a stack may be larger than the result that fills it.
        shape = target.shape if target else shape
        operands = [array.broadcast_to(shape) for array in operands]
        axis = self.vector_axis(operands, target)
        arrays = [readable(stamp, array, axis) for array in operands]
        arrays.append(stamp.place(target, shape, self.element, axis))

        # A step that others follow may write some values twice, to spare the chain a phase.
        self.issue(stamp, space_of_arrays(arrays, axis), arrays, may_overlap=target is None)
        return arrays[-1]

    def issue(self, stamp: StampPlan, space: Space, arrays: list[Array], may_overlap: bool) -> None:
        for sweep in cover(space, [array.element for array in arrays], stamp.knobs, may_overlap):
            PointwisePhase(stamp, sweep, [array.storage.flat for array in arrays]).issue(self.function)
