"""Products whose weights stay codes of 4 or 8 bits until they reach a core. The kernel is packed_matmul.h."""

from oplib.arrays import Array, PanelStorage
from oplib.factors import BLOCK_SIDE, LINE_AXIS, Depth, Factor, Lines
from oplib.grid import GridPort, Loop, Move
from oplib.matmul import Matmul
from oplib.stamp import StampPlan
from oplib.step import Shape
from oplib.strided import ceil_div, round_up

# As in packed_matmul.h and before.onnxtxt. A row is a 16-bit value for each of 8 columns.
RECORD_DEPTH = 64
RECORD_BLOCKS = RECORD_DEPTH // BLOCK_SIDE
PANEL_ROW_BYTES = 16
CODE_ALIGNMENT = 32


class PackedFactor(Factor):
    """The codes, then the scales and the zero points that there are, each in panels of 16-bit values.

    DDR transfers deal them into records: 64 codes of each of 8 columns, and behind those their parameters.
    """

    def __init__(self, stamp: StampPlan, arrays: list[Array], bits: int, groups: int, line_unit: int) -> None:
        super().__init__(stamp, arrays[0], [LINE_AXIS], line_unit)
        self.parts = list(zip(arrays, [RECORD_DEPTH * bits // 16, groups, groups], strict=False))
        self.groups = groups
        self.record_bytes = round_up(sum(rows for _, rows in self.parts) * PANEL_ROW_BYTES, CODE_ALIGNMENT)
        self.block_bytes = self.record_bytes // RECORD_BLOCKS
        self.block_unit = RECORD_BLOCKS

    def channels(self) -> int:
        return len(self.parts)

    def own_params(self) -> list[int]:
        return [self.record_bytes, self.groups, (RECORD_BLOCKS // self.groups).bit_length() - 1]

    def port(
        self, batch: list[Loop], lines: Lines, depth: Depth, extras: list[Move] | None = None
    ) -> GridPort:
        strip, piece = self.strip_bytes(depth), depth.piece * self.block_bytes
        moves, start = [], depth.lead * self.block_bytes
        for array, rows in self.parts:
            record, column = rows * BLOCK_SIDE, array.strides[-1]
            steps = {loop: step * column for loop, step in lines.fills.items()}
            steps[depth.fill_loop] = depth.stride // RECORD_DEPTH * record
            dims = [
                (lines.blocks, BLOCK_SIDE * column, strip),
                (ceil_div(depth.length, RECORD_DEPTH), record, self.record_bytes),
            ]
            moves.append(Move(array, steps, dims, record, start))
            start += rows * PANEL_ROW_BYTES
        in_l2 = {loop: step // BLOCK_SIDE * strip for loop, step in lines.held.items()}
        starts = [first // BLOCK_SIDE * strip for first in lines.starts]
        call = [(lines.per_core // BLOCK_SIDE, strip), (piece, 1)]
        return GridPort(moves + (extras or []), starts, call, in_l2 | {depth.step_loop: piece})


class PackedMatmul(Matmul):
    """Reads the data, the codes, that many `parameters`, and extras that are the same for all rows.

    A `block_size` of 0 is a whole column.
    """

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        bits: int,
        block_size: int,
        parameters: int,
        element: str = "bfloat16",
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.bits = bits
        self.groups = ceil_div(RECORD_DEPTH, block_size or RECORD_DEPTH)
        self.weights = 1 + parameters

    def result_shape(self, shapes: list[Shape]) -> Shape:
        left, (rows, columns) = shapes[:2]
        if left[-1] * self.bits > rows * 16:
            raise ValueError(
                f"rows of {left[-1]} are longer than the {rows * 16 // self.bits} codes of a column"
            )
        return super().result_shape([left, [left[-1], columns], *shapes[1 + self.weights :]])

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        axes = super().operand_axes(axis, shapes, result)
        return axes and [axes[0], *[axes[1]] * self.weights, *axes[1 + self.weights :]]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        left, weights, extras = operands[0], operands[1 : 1 + self.weights], operands[1 + self.weights :]
        if not all(isinstance(each.storage, PanelStorage) for each in weights):
            raise ValueError("the weights are not in panels: generate before.onnxtxt again, and stitch")
        codes = weights[0]
        right = Array(codes.storage, [left.shape[-1], codes.shape[-1]], codes.strides, codes.offset)
        return self.multiply(
            stamp,
            [left, right, *extras],
            shape,
            target,
            lambda _, unit: PackedFactor(stamp, weights, self.bits, self.groups, unit),
        )
