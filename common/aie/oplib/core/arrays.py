"""Tensors in DDR, as views that layout operations change without moving data."""

import math

import tensor_expr

from oplib.strided import round_up

WORD_BYTES = 4  # The least that a DMA moves.


class Element:
    """How one value is stored: its bytes, and the type of the buffers that carry it."""

    def __init__(self, carrier: tensor_expr.OperandType, width: int = 1) -> None:
        self.carrier = carrier
        self.width = width
        self.carrier_size = tensor_expr.getOperandTypeSize(carrier)
        self.size = width * self.carrier_size
        self.per_word = max(1, WORD_BYTES // self.size)


# By the kernel's name for the type. fp32 travels as pairs of bfloat16, so that both can share a buffer.
ELEMENTS = {
    "bfloat16": Element(tensor_expr.OperandType.BFloat16),
    "float": Element(tensor_expr.OperandType.BFloat16, width=2),
    "float16": Element(tensor_expr.OperandType.Float16),
    "bool": Element(tensor_expr.OperandType.UInt8),
    "int8": Element(tensor_expr.OperandType.Int8),
    "uint8": Element(tensor_expr.OperandType.UInt8),
    "int16": Element(tensor_expr.OperandType.Int16),
    "uint16": Element(tensor_expr.OperandType.UInt16),
    "int32": Element(tensor_expr.OperandType.Int32),
    "uint32": Element(tensor_expr.OperandType.UInt32),
    "int64": Element(tensor_expr.OperandType.Int64),
    "uint64": Element(tensor_expr.OperandType.UInt64),
}


class Storage:
    """A DDR buffer of rows of `row` values, each padded to whole words. `flat` counts carriers."""

    def __init__(self, flat: tensor_expr.TensorExpr, element: Element, row: int) -> None:
        self.flat = flat
        self.element = element
        self.row = row
        self.pitch = round_up(row, element.per_word)


class PanelStorage(Storage):
    """Weights that were blocked at stitch time: each matrix is panels of 8 columns, one after the other.

    Only the matmul family reads it. A view has the strides 8 and the number of rows, which are right for the
    first column of each panel.
    """


class Array:
    """A view of a storage. The offset and the strides count values, and a stride may be 0 or negative.

    Where a method takes the axis along which a DMA's runs lie, None stands for runs of one value in a word.
    """

    def __init__(self, storage: Storage, shape: list[int], strides: list[int], offset: int = 0) -> None:
        self.storage = storage
        self.element = storage.element
        self.shape = shape
        # An axis of one value never steps, which makes equal views look alike.
        self.strides = [stride if size > 1 else 0 for size, stride in zip(shape, strides, strict=True)]
        self.offset = offset

    def is_same(self, other: "Array") -> bool:
        place = (self.shape, self.strides, self.offset)
        return self.storage is other.storage and place == (other.shape, other.strides, other.offset)

    def transposed(self, order: list[int]) -> "Array":
        shape, strides = [self.shape[axis] for axis in order], [self.strides[axis] for axis in order]
        return Array(self.storage, shape, strides, self.offset)

    def sliced(self, axis: int, start: int, count: int, step: int = 1) -> "Array":
        shape, strides = list(self.shape), list(self.strides)
        shape[axis], strides[axis] = count, step * strides[axis]
        return Array(self.storage, shape, strides, self.offset + start * self.strides[axis])

    def broadcast_to(self, shape: list[int]) -> "Array":
        return Array(self.storage, shape, [0] * (len(shape) - len(self.shape)) + self.strides, self.offset)

    def without_repeats(self) -> "Array":
        """Each broadcast axis with one value."""
        shape = [size if stride else 1 for size, stride in zip(self.shape, self.strides, strict=True)]
        return Array(self.storage, shape, self.strides, self.offset)

    def reshaped(self, shape: list[int]) -> "Array | None":
        """None if no view can do it."""
        old = [(size, stride) for size, stride in zip(self.shape, self.strides, strict=True) if size > 1]
        strides: list[int] = []
        # From the innermost axis on: `left` values at `step` remain of the old axes that were taken so far.
        left, step = 1, 0
        for size in reversed(shape):
            while left % size:
                old_size, old_stride = old.pop()
                if left > 1 and old_stride != left * step:
                    return None
                left, step = left * old_size, step if left > 1 else old_stride
            strides.insert(0, step)
            left, step = left // size, step * size
        return Array(self.storage, shape, strides, self.offset)

    def inner_axis(self) -> int | None:
        """The axis whose values lie side by side, if there is one."""
        return next((axis for axis in reversed(range(len(self.shape))) if self.strides[axis] == 1), None)

    def outer_strides(self, axis: int | None) -> list[int]:
        return [stride for other, stride in enumerate(self.strides) if other != axis]

    def can_read(self, axis: int | None) -> bool:
        """Whether a DMA can fetch runs along `axis`, or single words if it is broadcast."""
        word = self.element.per_word
        if self.offset % word or (axis is not None and self.strides[axis] not in (0, 1)):
            return False
        return all(stride >= 0 and stride % word == 0 for stride in self.outer_strides(axis))

    def can_write(self, axis: int | None) -> bool:
        """The same for writing, which must not touch a neighbour in a run's last word."""
        if not self.can_read(axis):
            return False
        length = 1 if axis is None else self.shape[axis]
        if length % self.element.per_word == 0:
            return True
        ends_rows = (self.offset + length) % self.storage.pitch == self.storage.row % self.storage.pitch
        return ends_rows and all(stride % self.storage.pitch == 0 for stride in self.outer_strides(axis))


def dense_array(storage: Storage, shape: list[int], axis: int | None) -> Array:
    """All of a storage whose rows run along `axis`, with the other axes in order."""
    strides = [1] * len(shape)
    stride = storage.pitch
    for outer in reversed(range(len(shape))):
        if outer != axis:
            strides[outer], stride = stride, stride * shape[outer]
    return Array(storage, shape, strides)


def operand_storage(tensor: "tensor_expr.OperandInfo") -> Storage:
    """The buffer of an input of the operator, or of its result."""
    flat = tensor.getTensorVar().Reshape([math.prod(tensor.getPaddedShape())])
    return Storage(flat, Element(tensor.getDType()), tensor.getShape()[-1] if tensor.modelShape else 1)


def operand_array(tensor: "tensor_expr.OperandInfo") -> Array:
    """In the model's order. layouts.py makes the view of a tensor that is declared to lie otherwise."""
    if tensor.getDType() in (tensor_expr.OperandType.Float32, tensor_expr.OperandType.Float64):
        raise ValueError(f"floats must be 16-bit, or float32 converted to bfloat16, not {tensor.getDType()}")
    shape, storage = list(tensor.modelShape), operand_storage(tensor)
    if tensor.getPaddedShape()[-1] != storage.pitch:
        raise ValueError(f"the rows of shape {shape} are not whole words: set `auto_pad: true` in the YAML")
    return dense_array(storage, shape, len(shape) - 1 if shape else None)


def operand_arrays(operator: tensor_expr.OperatorInfo) -> list[Array]:
    """The inputs and then the result.

    Attributes have a blocked input's number of columns, and the own rank of a constant with added axes.
    One names the input in which scalars are packed, which counts as a single wide value.
    """
    arrays = [operand_array(tensor) for tensor in operator]
    for number, raised in enumerate(arrays):
        if isinstance(rank := operator.attributes.get(f"rank_{number}"), int):
            added = len(raised.shape) - rank
            arrays[number] = Array(raised.storage, raised.shape[added:], raised.strides[added:])
    if isinstance(packed := operator.attributes.get("scalars"), int):
        terms = arrays[packed]
        arrays[packed] = Array(
            Storage(terms.storage.flat, Element(terms.element.carrier, *terms.shape), 1), [], []
        )
    for number, blocked in enumerate(arrays):
        if isinstance(columns := operator.attributes.get(f"columns_{number}"), int):
            *batch, _, rows, width = blocked.shape
            storage = PanelStorage(blocked.storage.flat, blocked.element, width)
            arrays[number] = Array(storage, [*batch, rows, columns], [*blocked.strides[:-3], width, rows])
    return arrays


def broadcast_shapes(shapes: list[list[int]]) -> list[int]:
    rank = max(map(len, shapes), default=0)
    sizes = list(zip(*([1] * (rank - len(shape)) + shape for shape in shapes), strict=True))
    if any(len(set(along) - {1}) > 1 for along in sizes):
        raise ValueError(f"the shapes {shapes} do not broadcast")
    return [max(along) for along in sizes]


def broadcasts_to(shape: list[int], larger: list[int]) -> bool:
    pairs = zip(reversed(shape), reversed(larger), strict=False)
    return len(shape) <= len(larger) and all(size in (1, other) for size, other in pairs)


def with_unit_axis(array: Array, place: int) -> Array:
    """With an axis of one value before its last `place` ones."""
    at = len(array.shape) - place
    shape, strides = list(array.shape), list(array.strides)
    shape.insert(at, 1)
    strides.insert(at, 0)
    return Array(array.storage, shape, strides, array.offset)
