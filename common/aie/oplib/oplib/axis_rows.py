"""Tensors as rows along one axis, for the steps that take a row in order."""

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.tiles import merged_loops


def row_loops(arrays: list[Array], axis: int) -> tuple[list[Axis], Axis]:
    """The other axes, with each array's strides, and apart from them the innermost, which tiles may span."""
    others = [other for other in range(len(arrays[0].shape)) if other != axis]
    axes = [Axis(arrays[0].shape[other], [array.strides[other] for array in arrays]) for other in others]
    loops = sorted(merged_loops(axes), key=lambda loop: -loop.strides[0])
    return loops[:-1], loops[-1] if loops else Axis(1, [0] * len(arrays))


def with_origins(loops: list[Axis], count: int) -> list[Axis]:
    """The loops, with that many more origins, which they do not move."""
    return [Axis(loop.size, loop.strides + [0] * count) for loop in loops]
