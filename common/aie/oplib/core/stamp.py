"""What a step needs of the stamp that runs it: phases and scratch."""

import math
from collections.abc import Callable
from pathlib import Path

import tensor_expr

from oplib.arrays import Array, Element, Storage, dense_array
from oplib.pointwise_knobs import PointwiseKnobs
from oplib.strided import round_up


class StampPlan:
    """The phases of one stamp, in the making. It has its own scratch, as stamps have no barrier."""

    def __init__(self, tiling: tensor_expr.AieConfig, index: int, kernel_file: str, knobs: PointwiseKnobs):
        self.tiling = tiling
        self.stamp = tiling[index]
        self.kernel_file = Path(kernel_file)
        self.knobs = knobs
        self.phases = 0
        self.drains: list[Callable[[], None]] = []
        # The operator's, if later steps may read it.
        self.result: Storage | None = None
        self.cores_per_channel = len(self.stamp[0].get_l1_to_l2_channels()[0].core_tile_ports)

    def new_phase(self, function: str) -> "tensor_expr.StampPhaseUnit":
        if self.phases:
            self.stamp.create_phase()
        phase = self.stamp[self.phases]
        self.phases += 1
        phase.set_kernel_function_name(function)
        phase.set_kernel_impl(self.kernel_file)
        return phase

    def drain(
        self,
        phase: "tensor_expr.StampPhaseUnit",
        channel: "tensor_expr.L2_L3_Channel",
        source: tensor_expr.TensorExpr,
        target: tensor_expr.TensorExpr,
    ) -> None:
        """Holds back a transfer to DDR: the compiler wants to meet the result after all operands."""
        self.drains.append(lambda: phase.set_l2_to_l3_transfer(channel, source, target))

    def fill(
        self,
        phase: "tensor_expr.StampPhaseUnit",
        channel: "tensor_expr.L3_L2_Channel",
        source: tensor_expr.TensorExpr,
        target: tensor_expr.TensorExpr,
        storage: Storage | None,
    ) -> None:
        """Sets a transfer from DDR, or holds it back likewise if it reads the result."""
        if storage and storage is self.result:
            self.drains.append(lambda: phase.set_l3_to_l2_transfer(channel, source, target))
        else:
            phase.set_l3_to_l2_transfer(channel, source, target)

    def scratch(self, shape: list[int], element: Element, axis: int | None) -> Array:
        """A new array with rows along `axis`.

        With None it is spread, one value to a word: every reshape of that is a view, and every part aligned.
        """
        row = 1 if axis is None else shape[axis]
        carriers = math.prod(shape) // row * round_up(row, element.per_word) * element.width
        flat = self.tiling.create_l3_scratch(shape=[carriers], type=element.carrier)
        return dense_array(Storage(flat, element, row), shape, axis)

    def ordered_scratch(
        self, shape: list[int], element: Element, order: list[int], axis: int | None
    ) -> Array:
        """The same with the axes lying in this order, outermost first."""
        stored = self.scratch(
            [shape[each] for each in order], element, None if axis is None else order.index(axis)
        )
        return stored.transposed([order.index(each) for each in range(len(order))])

    def place(self, target: Array | None, shape: list[int], element: Element, axis: int | None) -> Array:
        """Where to write a result in runs along `axis`: to `target` if a DMA can, and else to scratch."""
        return target if target and target.can_write(axis) else self.scratch(shape, element, axis)
