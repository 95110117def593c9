"""Copies what a DMA cannot follow. Its kernel side is reorder.h."""

from oplib.arrays import Array
from oplib.stamp import StampPlan


def reorder(stamp: StampPlan, source: Array, target: Array) -> None:
    """Copies any view to one of the same shape that a DMA can write, along its inner axis or spread.

    The kernel function is the file's stem with `_reorder`.
    """
    raise ValueError(f"{stamp.kernel_file} cannot reorder {source.strides} to {target.strides}")
