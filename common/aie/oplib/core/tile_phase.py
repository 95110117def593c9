"""The DDR transfers and the parameters of a phase that does equal tiles."""

import math

import tensor_expr

from oplib.arrays import Storage
from oplib.broadcast import Axis
from oplib.phase import Phase, ViewPair
from oplib.stamp import StampPlan
from oplib.strided import Dims, fits_ddr_descriptor, strided_view
from oplib.tile_block import Box, TilePort, tile_ports

# As in tile.h.
MOST_TILE_INPUTS = 5
MOST_TILE_LOOPS = 3

# A box with more than this share of a phase's traffic gets a second DDR channel, if one is free.
SECOND_CHANNEL_SHARE = 0.4


class TileBlock:
    """The tiles that the cores do at one time. `cores` steps from one core's tile to the next one's.

    `boxes` are the inputs, then the output. `steps` is the innermost loop, over which the output is held.
    """

    def __init__(self, boxes: list[Box], cores: Axis, steps: Axis, workspace_bytes: int) -> None:
        self.boxes = boxes
        self.cores = cores
        self.steps = steps
        self.workspace_bytes = workspace_bytes
        self.ports = tile_ports(boxes, cores)
        self.port_of = {number: port for port in self.ports for number in port.numbers}

    def records(self, number: int) -> int:
        return self.port_of[number].records_for(self.cores.size)

    def l1_slot_bytes(self, cores_per_channel: int) -> list[int]:
        """Per port. A core gets the records of all cores on its broadcast."""
        *inputs, output = self.ports
        sizes = [port.record_bytes * port.records_for(cores_per_channel) for port in inputs]
        return [*sizes, output.record_bytes + self.workspace_bytes]

    def loops_of(self, port: TilePort, loops: list[Axis]) -> list[Axis]:
        """The loops that a port's DDR transfers follow. Its data stays in L2 over the others."""
        if port is self.ports[-1]:
            return loops
        if self.steps.size > 1 and any(self.steps.strides[number] for number in port.numbers):
            return [*loops, self.steps]
        changes = any(loop.strides[number] for loop in loops if loop.size > 1 for number in port.numbers)
        return loops if changes else []

    def ddr_dims(self, number: int, loops: list[Axis], records: int) -> Dims:
        outer = [(loop.size, loop.strides[number]) for loop in self.loops_of(self.port_of[number], loops)]
        return self.boxes[number].ddr_dims([*outer, (records, self.cores.strides[number])])

    def box_fits(self, number: int, loops: list[Axis], records: int) -> bool:
        box = self.boxes[number]
        sides = self.ddr_dims(number, loops, records), box.l2_dims(records, self.port_of[number].record_bytes)
        return all(fits_ddr_descriptor(dims, box.word_carriers(), box.carrier_bytes) for dims in sides)

    def fits_descriptors(self, loops: list[Axis]) -> bool:
        if sum(loop.size > 1 for loop in loops) > MOST_TILE_LOOPS:
            return False
        return all(self.box_fits(number, loops, self.records(number)) for number in range(len(self.boxes)))

    def moved_bytes(self, number: int, loops: list[Axis]) -> int:
        carriers = math.prod(size for size, _ in self.ddr_dims(number, loops, self.records(number)))
        return carriers * self.boxes[number].carrier_bytes


class TilePhase(Phase):
    """`block` at each index of `loops`. `offsets` has where each box starts, and then each origin."""

    def __init__(self, stamp: StampPlan, block: TileBlock, loops: list[Axis], offsets: list[int]) -> None:
        self.block = block
        self.loops = [loop for loop in loops if loop.size > 1]
        self.offsets = offsets
        fills = [math.prod(loop.size for loop in block.loops_of(port, self.loops)) for port in block.ports]
        calls = math.prod(loop.size for loop in loops) * block.steps.size
        super().__init__(stamp, block.ports, fills, calls, block.steps.size, block.workspace_bytes)

    def ddr_and_l2_views(self, number: int, l2: tensor_expr.TensorVar, channels: int) -> list[ViewPair]:
        """A box that has its port to itself may use two channels, which take half the cores each."""
        block, box, port = self.block, self.block.boxes[number], self.block.port_of[number]
        records = block.records(number)
        traffic = [block.moved_bytes(each, self.loops) for each in range(len(block.boxes))]
        halves = [(0, records // 2), (records // 2, records - records // 2)]
        may_double = channels > 1 and len(port.numbers) == 1
        pays = may_double and records > 1 and traffic[number] > SECOND_CHANNEL_SHARE * sum(traffic)
        doubles = pays and all(block.box_fits(number, self.loops, count) for _, count in halves)

        views = []
        for first, count in halves if doubles else [(0, records)]:
            ddr_offset = (self.offsets[number] + first * block.cores.strides[number]) * box.element.width
            l2_offset = (port.starts[number] + first * port.record_bytes) // box.carrier_bytes
            ddr_view = strided_view(box.storage.flat, ddr_offset, block.ddr_dims(number, self.loops, count))
            views.append((ddr_view, strided_view(l2, l2_offset, box.l2_dims(count, port.record_bytes))))
        return views

    def storage_of(self, number: int) -> Storage | None:
        return self.block.boxes[number].storage

    def params(self) -> list[int]:
        """As tile.h reads them."""
        block = self.block
        absent = Axis(1, [0] * len(self.offsets))
        loops = [block.steps, *reversed(self.loops)] + [absent] * (MOST_TILE_LOOPS - len(self.loops))
        params = [block.cores.size, self.stamp.cores_per_channel, block.ports[-1].record_bytes]
        params += [loop.size for loop in loops]
        for number in range(MOST_TILE_INPUTS):
            port = block.port_of[number] if number < len(block.boxes) - 1 else None
            core_step = port.record_bytes if port and not port.is_common else 0
            params += [block.ports.index(port), port.starts[number], core_step] if port else [0, 0, 0]
        for origin in range(len(block.boxes), len(self.offsets)):
            params += [self.offsets[origin], *(loop.strides[origin] for loop in [block.cores, *loops])]
        return params
