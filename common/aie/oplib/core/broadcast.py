"""The index space of elementwise work, in as few axes as its tensors allow."""

from oplib.arrays import Array
from oplib.strided import round_up


class Axis:
    """`size` steps, each of which advances every tensor by its stride; that is 0 where it is broadcast."""

    def __init__(self, size: int, strides: list[int]) -> None:
        self.size = size
        self.strides = strides


class Space:
    """A box of output elements, and where each tensor has its part of it.

    The last axis runs along the rows in DDR: its strides are 1 or 0, and it is there even with one value.
    """

    def __init__(self, axes: list[Axis], offsets: list[int]) -> None:
        self.offsets = offsets
        self.axes: list[Axis] = []
        for axis in axes:
            if self.axes and self.axes[-1].strides == [axis.size * stride for stride in axis.strides]:
                self.axes[-1] = Axis(self.axes[-1].size * axis.size, axis.strides)
            elif axis.size > 1 or axis is axes[-1]:
                self.axes.append(axis)


def advanced(offsets: list[int], axis: Axis, steps: int) -> list[int]:
    return [offset + steps * stride for offset, stride in zip(offsets, axis.strides, strict=True)]


def space_of_arrays(arrays: list[Array], inner: int | None) -> Space:
    """For arrays of one shape, the result last, that a DMA can follow along `inner`."""
    axes = [
        Axis(size, [array.strides[axis] for array in arrays]) for axis, size in enumerate(arrays[-1].shape)
    ]
    outer = [each for axis, each in enumerate(axes) if axis != inner and each.size > 1]
    outer.sort(key=lambda each: -each.strides[-1])
    if inner is not None:
        columns = axes[inner]
    else:
        # Each row is a value in a word. Treat it as the nearest real axis is, so that the two can merge.
        columns = Axis(1, [min(stride, 1) for stride in outer[-1].strides] if outer else [1] * len(arrays))
    # Rows can merge only if the padding that they all have counts as values.
    word = min(array.element.per_word for array, step in zip(arrays, columns.strides, strict=True) if step)
    padded = Axis(round_up(columns.size, word), columns.strides)
    return Space([*outer, padded], [array.offset for array in arrays])


def coalesced(arrays: list[Array], shape: list[int]) -> list[Array]:
    """Dense arrays with elements of one size, broadcast to `shape`, with its axes merged where all allow it.

    The padding of their rows counts as values, so that rows of an odd length merge too.
    """
    inner = len(shape) - 1 if shape and shape[-1] > 1 else None
    axes = space_of_arrays([array.broadcast_to(shape) for array in arrays], inner).axes
    return [
        Array(
            array.storage, [axis.size for axis in axes], [axis.strides[number] for axis in axes], array.offset
        )
        for number, array in enumerate(arrays)
    ]
