"""How the tiles that the cores do at one time lie in L2 and L1."""

import itertools
import math

from oplib.arrays import WORD_BYTES, Array
from oplib.broadcast import Axis
from oplib.cores import LANES
from oplib.phase import Port
from oplib.strided import Dims, round_up

VECTOR_BYTES = 64
# The column port's memory tile has this many DDR channels; the row port's has more.
COLUMN_PORT_BOXES = 2


class Box:
    """The part of an array that one tile reads or writes: `dims` of runs, from `offset` into the array.

    All count values, and all but `run` must be whole words. In L1 the runs follow each other, `pitch` apart,
    by default in whole vectors. The box starts at a multiple of 64 B.
    """

    def __init__(self, array: Array, offset: int, dims: Dims, run: int, pitch: int | None = None) -> None:
        self.storage = array.storage
        self.element = array.element
        self.offset = array.offset + offset
        self.dims = dims
        self.run = round_up(run, self.element.per_word)
        self.pitch = pitch or round_up(run, LANES)
        self.runs = math.prod(size for size, _ in dims)
        self.l1_bytes = round_up(self.runs * self.pitch * self.element.size, VECTOR_BYTES)
        self.carrier_bytes = self.element.carrier_size

    def ddr_dims(self, outer: Dims) -> Dims:
        """In carriers, inside the `outer` dimensions."""
        width = self.element.width
        return [*((size, stride * width) for size, stride in outer + self.dims), (self.run * width, 1)]

    def l2_dims(self, records: int, record_bytes: int) -> Dims:
        """In carriers, for this many records."""
        dims = [(self.run * self.element.width, 1)]
        stride = self.pitch * self.element.width
        for size, _ in reversed(self.dims):
            dims.insert(0, (size, stride))
            stride *= size
        return [(records, record_bytes // self.carrier_bytes), *dims]

    def word_carriers(self) -> int:
        return max(1, WORD_BYTES // self.carrier_bytes)


class TilePort(Port):
    """A port whose record has its boxes one after the other."""

    def __init__(self, numbers: list[int], boxes: list[Box], is_common: bool) -> None:
        sizes = [boxes[number].l1_bytes for number in numbers]
        *starts, record_bytes = itertools.accumulate(sizes, initial=0)
        super().__init__(numbers, boxes[numbers[0]].element, record_bytes, is_common)
        self.starts = dict(zip(numbers, starts, strict=True))


def deal_inputs(inputs: list[Box], cores: Axis) -> list[list[int]]:
    """The boxes of the column port and of the row port. A port carries one size of element."""
    numbers = sorted(range(len(inputs)), key=lambda number: not cores.strides[number])
    alike = [number for number in numbers if inputs[number].carrier_bytes == inputs[numbers[0]].carrier_bytes]
    others = [number for number in numbers if number not in alike]
    if others:
        return [alike, others] if len(alike) <= COLUMN_PORT_BOXES else [others, alike]
    # Boxes that are the same for all cores go together, to be read once instead of 16 times.
    own = sum(bool(cores.strides[number]) for number in numbers)
    first = COLUMN_PORT_BOXES if len(numbers) > 3 or (len(numbers) == 3 and own >= 2) else 1
    return [numbers[:first], numbers[first:]]


def tile_ports(boxes: list[Box], cores: Axis) -> list[TilePort]:
    """The two input ports and the output's. `boxes` are two or more inputs, then the output."""
    ports = [
        TilePort(numbers, boxes, is_common=not any(cores.strides[number] for number in numbers))
        for numbers in deal_inputs(boxes[:-1], cores)
    ]
    return [*ports, TilePort([len(boxes) - 1], boxes, is_common=False)]
