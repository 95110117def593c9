"""Sets the buffers, transfers and parameters of a phase that does equal tiles."""

import math

import tensor_expr

from oplib.broadcast import Axis
from oplib.cores import COLUMN_TILE, CORES, OUTPUT_TILE, ROW_TILE, records_of, records_view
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
        return 1 if self.port_of[number].is_common else self.cores.size

    def l1_slot_bytes(self, cores_per_channel: int) -> list[int]:
        """Per port. A core gets the records of all cores on its broadcast."""
        *inputs, output = self.ports
        sizes = [port.record_bytes * (1 if port.is_common else cores_per_channel) for port in inputs]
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


class TilePhase:
    """`block` at each index of `loops`. `offsets` has where each box starts, and then each origin."""

    def __init__(self, stamp: StampPlan, block: TileBlock, loops: list[Axis], offsets: list[int]) -> None:
        self.stamp = stamp
        self.block = block
        self.loops = [loop for loop in loops if loop.size > 1]
        self.offsets = offsets
        self.calls = math.prod(loop.size for loop in loops) * block.steps.size
        self.slots = range(stamp.knobs.buffers)

    def issue(self, function: str, params: list[int]) -> None:
        phase = self.stamp.new_phase(function)
        fills = [self.fill_channels(phase, tile, port) for port, tile in enumerate([COLUMN_TILE, ROW_TILE])]
        l2 = self.l2_buffers([fills[0][0], fills[1][0], OUTPUT_TILE])
        l1 = self.l1_buffers()

        for port, buffer, (_, channels) in zip(self.block.ports, l2, fills, strict=False):
            may_double = len(channels) > len(port.numbers)
            for number in sorted(port.numbers):
                for source, target in self.ddr_and_l2_views(number, buffer, may_double):
                    phase.set_l3_to_l2_transfer(channels.pop(0), source, target)
        drains = self.ddr_and_l2_views(len(self.block.boxes) - 1, l2[2], may_double=True)
        for channel, (target, source) in zip(phase.get_l2_to_l3_channels(), drains, strict=False):
            phase.set_l2_to_l3_transfer(channel, source, target)

        self.set_core_transfers(phase, l2, l1)
        phase.set_kernel_arguments(l1)
        phase.set_kernel_params([value & 0xFFFFFFFF for value in self.frame_params() + params])
        phase.set_kernel_nb_calls(self.calls)

    def fill_channels(
        self, phase: tensor_expr.StampPhaseUnit, tile: int, port: int
    ) -> tuple[int, list[tensor_expr.L3_L2_Channel]]:
        """A memory tile for an input port, `tile` or one to its left, and the DDR channels for it."""
        boxes = len(self.block.ports[port].numbers)
        every = phase.get_l3_to_l2_channels()[2 * port :]
        channels = [channel for channel in every if abs(channel.mem_tile_port.tile_col - tile) <= 1]
        if len(channels) < boxes:
            return self.fill_channels(phase, tile - 1, port)
        return tile, channels[: max(boxes, 2)]

    def l2_buffers(self, tiles: list[int]) -> list[tensor_expr.TensorVar]:
        """One per port. Reports and dumps call a buffer by the variable that it is first given to."""
        ports = self.block.ports
        sizes = [port.record_bytes * (1 if port.is_common else CORES) for port in ports]
        shapes = [[size // port.carrier_bytes] for port, size in zip(ports, sizes, strict=True)]

        def slots(port: int) -> list[tensor_expr.Location]:
            return [tensor_expr.Location(tiles[port], 0, slot * sizes[port]) for slot in self.slots]

        column_l2 = tensor_expr.TensorVar.make(slots(0), shapes[0], ports[0].carrier)
        row_l2 = tensor_expr.TensorVar.make(slots(1), shapes[1], ports[1].carrier)
        output_l2 = tensor_expr.TensorVar.make(slots(2), shapes[2], ports[2].carrier)
        buffers = [column_l2, row_l2, output_l2]
        for port, buffer in zip(ports, buffers, strict=True):
            loops = self.block.loops_of(port, self.loops)
            buffer.setTemporalIterations(math.prod(loop.size for loop in loops))
        return buffers

    def l1_buffers(self) -> list[tensor_expr.TensorVar]:
        """One per port, packed from address 0."""
        ports = self.block.ports
        sizes = self.block.l1_slot_bytes(self.stamp.cores_per_channel)

        def slots(port: int) -> list[tensor_expr.Location]:
            start = len(self.slots) * sum(sizes[:port])
            return [tensor_expr.Location(start + slot * sizes[port]) for slot in self.slots]

        def shape(port: int) -> list[int]:
            records = 1 if port == 2 else sizes[port] // ports[port].record_bytes
            return [records, sizes[port] // records // ports[port].carrier_bytes]

        column_l1 = tensor_expr.TensorVar.make(slots(0), shape(0), ports[0].carrier)
        row_l1 = tensor_expr.TensorVar.make(slots(1), shape(1), ports[1].carrier)
        output_l1 = tensor_expr.TensorVar.make(slots(2), shape(2), ports[2].carrier)
        return [column_l1, row_l1, output_l1]

    def ddr_and_l2_views(
        self, number: int, l2: tensor_expr.TensorVar, may_double: bool
    ) -> list[tuple[tensor_expr.TensorExpr, tensor_expr.TensorExpr]]:
        """Both sides of a box's transfer, for one channel or for two that take half the cores each."""
        block, box, port = self.block, self.block.boxes[number], self.block.port_of[number]
        records = block.records(number)
        traffic = [block.moved_bytes(each, self.loops) for each in range(len(block.boxes))]
        halves = [(0, records // 2), (records // 2, records - records // 2)]
        pays = may_double and records > 1 and traffic[number] > SECOND_CHANNEL_SHARE * sum(traffic)
        doubles = pays and all(block.box_fits(number, self.loops, count) for _, count in halves)

        views = []
        for first, count in halves if doubles else [(0, records)]:
            ddr_offset = (self.offsets[number] + first * block.cores.strides[number]) * box.element.width
            l2_offset = (port.starts[number] + first * port.record_bytes) // box.carrier_bytes
            ddr_view = strided_view(box.storage.flat, ddr_offset, block.ddr_dims(number, self.loops, count))
            views.append((ddr_view, strided_view(l2, l2_offset, box.l2_dims(count, port.record_bytes))))
        return views

    def set_core_transfers(
        self,
        phase: tensor_expr.StampPhaseUnit,
        l2: list[tensor_expr.TensorVar],
        l1: list[tensor_expr.TensorVar],
    ) -> None:
        for index, broadcast in enumerate([tensor_expr.broadcast_on.COLUMNS, tensor_expr.broadcast_on.ROWS]):
            port = self.block.ports[index]
            size = port.record_bytes // port.carrier_bytes
            for channel in phase.get_l2_to_l1_channels(broadcast=broadcast):
                source: tensor_expr.TensorExpr = l2[index]
                if not port.is_common:
                    source = records_view(source, records_of(phase, channel), size)
                fills = math.prod(loop.size for loop in self.block.loops_of(port, self.loops))
                if fills < self.calls:
                    source = source.Repeat(self.calls // fills)
                phase.set_l2_to_l1_transfer(channel, source, l1[index])

        output = self.block.ports[-1]
        # What follows the record in L1 is the kernel's workspace.
        record = l1[-1].Slice(1, 0, output.record_bytes // output.carrier_bytes)
        results = l2[-1].SpatialDistribute(dimension=0, tileCount=CORES)
        for channel in phase.get_l1_to_l2_channels():
            targets = [results[place] for place in records_of(phase, channel)]
            phase.set_l1_to_l2_transfer(channel, record, targets, ratio=self.block.steps.size)

    def frame_params(self) -> list[int]:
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
