"""The index space of an elementwise operator on bfloat16 tensors, and its division among stamps."""

import math

import tensor_expr

from oplib.strided import ceil_div, round_up

WORD = 2  # The elements in the 4 B that a DMA moves at least.
LEAST_STAMP_ELEMENTS = 16384  # With less to do, a stamp's start-up outweighs its work.
STAMP_COLUMNS = 512  # Stamps share a row in pieces that give each of 16 cores whole vectors.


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

    def part(self, cut: Axis, start: int, size: int) -> "Space":
        axes = [Axis(size, axis.strides) if axis is cut else axis for axis in self.axes]
        return Space(axes, advanced(self.offsets, cut, start))

    def traffic(self) -> int:
        """The elements of all tensors, each counted once."""
        tensors = range(len(self.offsets))
        return sum(math.prod(axis.size for axis in self.axes if axis.strides[tensor]) for tensor in tensors)


def advanced(offsets: list[int], axis: Axis, steps: int) -> list[int]:
    return [offset + steps * stride for offset, stride in zip(offsets, axis.strides, strict=True)]


def broadcast_strides(
    tensor: tensor_expr.OperandInfo, result_shape: list[int], first_axis: int = 0
) -> list[int]:
    shape, padded = tensor.getShape()[first_axis:], tensor.getPaddedShape()[first_axis:]
    if tensor.getDType() != tensor_expr.OperandType.BFloat16:
        raise ValueError(f"tensors must be bfloat16, or float32 converted to it, not {tensor.getDType()}")
    if padded[-1] % WORD:
        raise ValueError(f"the rows of shape {shape} are not whole words: set `auto_pad: true` in the YAML")
    missing = len(result_shape) - len(shape)
    if missing < 0 or any(size not in (1, result_shape[missing + axis]) for axis, size in enumerate(shape)):
        raise ValueError(f"the shape {shape} does not broadcast to the result's {result_shape}")

    strides = [math.prod(padded[axis + 1 :]) if size > 1 else 0 for axis, size in enumerate(shape)]
    strides = [0] * missing + strides
    if result_shape[-1] == 1:
        # Each row is a value and its padding. Treat the pair as the nearest real axis is, so that they merge.
        nearest = max((axis for axis, size in enumerate(result_shape) if size > 1), default=None)
        strides[-1] = 1 if nearest is None or strides[nearest] else 0
    return strides


def broadcast_space(operator: tensor_expr.OperatorInfo, stacked: bool = False) -> Space:
    """The padded result, or a `stacked` one's first plane. Its tensors are the inputs, then the result."""
    *inputs, result = operator
    first_axis = 1 if stacked else 0
    shape, padded = result.getShape()[first_axis:], result.getPaddedShape()[first_axis:]
    strides = [broadcast_strides(tensor, shape) for tensor in inputs]
    strides.append(broadcast_strides(result, shape, first_axis))
    axes = [Axis(size, [each[axis] for each in strides]) for axis, size in enumerate(padded)]
    return Space(axes, [0] * len(strides))


def share_among_stamps(space: Space, available: int, wanted: int | None) -> list[Space]:
    """At most `available` parts, cut along the axis that leaves the busiest stamp the least to move."""
    worthwhile = math.prod(axis.size for axis in space.axes) // LEAST_STAMP_ELEMENTS
    stamps = min(available, wanted or worthwhile)
    if stamps <= 1:
        return [space]

    def cut_along(axis: Axis) -> list[Space]:
        step = round_up(ceil_div(axis.size, stamps), STAMP_COLUMNS if axis is space.axes[-1] else 1)
        return [space.part(axis, start, min(step, axis.size - start)) for start in range(0, axis.size, step)]

    return min(map(cut_along, space.axes), key=lambda parts: parts[0].traffic())
