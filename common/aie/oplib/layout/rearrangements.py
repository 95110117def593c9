"""Steps that repeat a tensor, or move blocks of it between its axes."""

from oplib.arrays import Array, broadcast_shapes
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, broadcast_axes, readable
from oplib.views import regrouped


class Expand(Step):
    def __init__(self, *, reads: list[int], shape: list[int]) -> None:
        super().__init__(reads=reads)
        self.shape = shape

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return broadcast_shapes([shapes[0], self.shape])

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return broadcast_axes(axis, shapes)

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        return operands[0].broadcast_to(shape)


class Repeat(Step):
    """ONNX's Tile."""

    def __init__(self, *, reads: list[int], repeats: list[int]) -> None:
        super().__init__(reads=reads)
        self.repeats = repeats

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return [size * times for size, times in zip(shapes[0], self.repeats, strict=True)]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return broadcast_axes(axis, shapes) if self.repeats[axis] == 1 or shapes[0][axis] == 1 else None

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        source = operands[0]
        sizes = [n for size, whole in zip(source.shape, shape, strict=True) for n in (whole // size, size)]
        strides = [step for stride in source.strides for step in (0, stride)]
        return regrouped(stamp, Array(source.storage, sizes, strides, source.offset), shape, target)


class Frames(Step):
    """The last axis as windows of `length` values, which start `hop` apart."""

    def __init__(self, *, reads: list[int], length: int, hop: int) -> None:
        super().__init__(reads=reads)
        self.length = length
        self.hop = hop

    def result_shape(self, shapes: list[Shape]) -> Shape:
        *batch, values = shapes[0]
        if values < self.length:
            raise ValueError(f"a signal of {values} values is shorter than a frame of {self.length}")
        return [*batch, (values - self.length) // self.hop + 1, self.length]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if axis >= -2 else [axis + 1]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        # A copy of the frames would have most values several times.
        signal = readable(stamp, operands[0], len(shape) - 2)
        *batch, step = signal.strides
        return Array(signal.storage, shape, [*batch, self.hop * step, step], signal.offset)


class BlockShuffle(Step):
    """Splits the axes of a batch of images, reorders the parts, and joins them again."""

    def __init__(self, reads: list[int], block: int, order: list[int]) -> None:
        super().__init__(reads=reads)
        self.block = block
        self.order = order

    def split(self, shape: Shape) -> Shape:
        raise NotImplementedError

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return [axis] if axis == -len(result) else None

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        parts = regrouped(stamp, operands[0], self.split(operands[0].shape), None)
        return regrouped(stamp, parts.transposed(self.order), shape, target)


class DepthToSpace(BlockShuffle):
    """`mode` says whether the depth (DCR) or the place in a block (CRD) changes faster along the channels."""

    def __init__(self, *, reads: list[int], block: int, mode: str) -> None:
        super().__init__(reads, block, [0, 3, 4, 1, 5, 2] if mode == "DCR" else [0, 1, 4, 2, 5, 3])
        self.mode = mode

    def result_shape(self, shapes: list[Shape]) -> Shape:
        batch, channels, height, width = shapes[0]
        return [batch, channels // self.block**2, height * self.block, width * self.block]

    def split(self, shape: Shape) -> Shape:
        batch, channels, *image = shape
        depth, block = [channels // self.block**2], [self.block, self.block]
        return [batch, *(block + depth if self.mode == "DCR" else depth + block), *image]


class SpaceToDepth(BlockShuffle):
    def __init__(self, *, reads: list[int], block: int) -> None:
        super().__init__(reads, block, [0, 3, 5, 1, 2, 4])

    def result_shape(self, shapes: list[Shape]) -> Shape:
        batch, channels, height, width = shapes[0]
        return [batch, channels * self.block**2, height // self.block, width // self.block]

    def split(self, shape: Shape) -> Shape:
        batch, channels, height, width = shape
        return [batch, channels, height // self.block, self.block, width // self.block, self.block]
