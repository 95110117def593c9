"""Short rows, which a core transposes so that each lane holds one. The kernel side is turned_rows.h."""

from oplib.arrays import Element
from oplib.cores import LANES
from oplib.row_space import EVERY_VALUE, MODE_WHOLE, MOST_ROW_OPERANDS, NO_TENSOR, RowSpace
from oplib.stretches import Stretch
from oplib.strided import ceil_div, float_bits, round_up
from oplib.tile_block import VECTOR_BYTES, Box

# As in turned_rows.h.
TURNED_SIDE = 8
TURNED_SIZES = (2, 4)


def can_turn(elements: list[Element]) -> bool:
    return all(element.size in TURNED_SIZES for element in elements)


class TurnedTile:
    """`rows` whole rows, in groups of one for each lane. The workspace has one group of each tensor."""

    def __init__(self, space: RowSpace, rows: Stretch, keeps: bool) -> None:
        self.space = space
        self.groups = ceil_div(rows.size, LANES)
        self.boxes, self.steps = [], []
        length = space.inner.size
        self.workspace_bytes = length * LANES * 4 if keeps else VECTOR_BYTES
        for array, down, along in zip(space.arrays, rows.axis.strides, space.inner.strides, strict=True):
            run = length if along else 1
            pitch = round_up(run, TURNED_SIDE)
            box = Box(array, rows.start * down, [(rows.size, down)] if down else [], run, pitch)
            group_bytes = LANES * pitch * array.element.size
            if down:
                box.l1_bytes = self.groups * group_bytes
            self.boxes.append(box)
            self.steps.append(
                [LANES * pitch if down else 0, LANES if along else 0, 0, 0, self.workspace_bytes]
            )
            self.workspace_bytes += group_bytes

    def params(self, reductions: int) -> list[int]:
        """As rowwise.h reads them."""
        *operands, result = self.steps
        length = self.space.inner.size
        params = [MODE_WHOLE, reductions, self.groups, 1, length, 1, 0, float_bits(length)]
        params += [len(operands), 0, EVERY_VALUE, *result]
        for steps in operands + [NO_TENSOR] * (MOST_ROW_OPERANDS - len(operands)):
            params += steps
        return params
