"""How a tile of attention lies in L2 and L1.

The column port brings each core its queries once per tile, and the core holds that buffer as scratch. The row
port brings keys, values, the mask and partial results. Only that port has a second slot in L1.
"""

import tensor_expr

from oplib.broadcast import Axis
from oplib.phase import ViewPair
from oplib.stamp import StampPlan
from oplib.strided import Dims, fits_ddr_descriptor, strided_view
from oplib.tile_block import Box, TilePort
from oplib.tile_phase import TileBlock, TilePhase


class SideBySideBox(Box):
    """The cores' runs follow each other in DDR, so each row is read for all cores at once, in long bursts."""

    def ddr_dims(self, outer: Dims) -> Dims:
        *dims, run = super().ddr_dims(outer)
        cores = dims.pop(len(outer) - 1)
        return [*dims, cores, run]

    def l2_dims(self, records: int, record_bytes: int) -> Dims:
        cores, *dims, run = super().l2_dims(records, record_bytes)
        return [*dims, cores, run]


class AttentionBlock(TileBlock):
    """With `shares_keys`, the first box and the last have the rows of all cores, of which each takes
    `core_rows`. Otherwise each core has its own of every box.

    `held_bytes` is the least that a core needs of the queries' buffer and of the output's.
    """

    def __init__(
        self,
        boxes: list[Box],
        cores: Axis,
        steps: Axis,
        core_rows: int,
        held_bytes: tuple[int, int],
        shares_keys: bool,
    ) -> None:
        for box in boxes[0], boxes[-1]:
            box.l1_bytes = core_rows * box.pitch * box.element.size
        super().__init__(boxes, cores, steps, 0)
        self.held_bytes = held_bytes
        self.shares_keys = shares_keys
        # Where the boxes of the keys and the values are also written. The axes end with their strides.
        self.copies: list[Box] = []
        last = len(boxes) - 1
        self.ports = [
            TilePort([0], boxes, is_common=False),
            TilePort(list(range(1, last)), boxes, is_common=shares_keys),
            TilePort([last], boxes, is_common=False),
        ]
        self.port_of = {number: port for port in self.ports for number in port.numbers}

    def records(self, number: int) -> int:
        return 1 if self.shares_keys else self.cores.size

    def copy_dims(self, copy: int, loops: list[Axis]) -> Dims:
        place = copy - len(self.copies)
        outer = [(loop.size, loop.strides[place]) for loop in self.loops_of(self.ports[1], loops)]
        return self.copies[copy].ddr_dims([*outer, (self.records(1), self.cores.strides[place])])

    def fits_descriptors(self, loops: list[Axis]) -> bool:
        return super().fits_descriptors(loops) and all(
            fits_ddr_descriptor(self.copy_dims(copy, loops), box.word_carriers(), box.carrier_bytes)
            for copy, box in enumerate(self.copies)
        )

    def l1_slot_bytes(self, cores_per_channel: int) -> list[int]:
        queries, keys, output = super().l1_slot_bytes(cores_per_channel)
        return [max(queries, self.held_bytes[0]), keys, max(output, self.held_bytes[1])]


class AttentionPhase(TilePhase):
    block: AttentionBlock

    def __init__(
        self, stamp: StampPlan, block: AttentionBlock, loops: list[Axis], offsets: list[int]
    ) -> None:
        own = len(offsets) - len(block.copies)
        super().__init__(stamp, block, loops, offsets[:own])
        self.copy_offsets = offsets[own:]

    def copy_views(self, l2: list[tensor_expr.TensorVar]) -> list[ViewPair]:
        block, port = self.block, self.block.ports[1]
        views = []
        for copy, (box, offset) in enumerate(zip(block.copies, self.copy_offsets, strict=True)):
            ddr_view = strided_view(
                box.storage.flat, offset * box.element.width, block.copy_dims(copy, self.loops)
            )
            l2_dims = box.l2_dims(block.records(1), port.record_bytes)
            views.append((ddr_view, strided_view(l2[1], port.starts[1 + copy] // box.carrier_bytes, l2_dims)))
        return views

    def l1_buffers(self) -> list[tensor_expr.TensorVar]:
        ports = self.block.ports
        sizes = self.block.l1_slot_bytes(self.stamp.cores_per_channel)
        shapes = [[size // port.carrier_bytes] for size, port in zip(sizes, ports, strict=True)]
        # The queries come last, as only their size may not be whole vectors.
        key_slots = [tensor_expr.Location(slot * sizes[1]) for slot in self.slots]
        start = len(key_slots) * sizes[1]
        keys_l1 = tensor_expr.TensorVar.make(key_slots, shapes[1], ports[1].carrier)
        output_l1 = tensor_expr.TensorVar.make([tensor_expr.Location(start)], shapes[2], ports[2].carrier)
        start += sizes[2]
        queries_l1 = tensor_expr.TensorVar.make([tensor_expr.Location(start)], shapes[0], ports[0].carrier)
        return [queries_l1, keys_l1, output_l1]

    def feed_cores(
        self,
        phase: "tensor_expr.StampPhaseUnit",
        l2: list[tensor_expr.TensorVar],
        l1: list[tensor_expr.TensorVar],
    ) -> None:
        size, steps = self.ports[0].record_carriers, self.block.steps.size
        for channel in phase.get_l2_to_l1_channels(broadcast=tensor_expr.broadcast_on.COLUMNS):
            source = self.source_for(phase, channel, l2, 0, self.calls // steps)
            target = l1[0].Slice(0, 0, self.stamp.cores_per_channel * size).TileBy(0, size)
            phase.set_l2_to_l1_transfer(channel, source, target, ratio=steps)
        for channel in phase.get_l2_to_l1_channels(broadcast=tensor_expr.broadcast_on.ROWS):
            target = l1[1] if self.block.shares_keys else l1[1].TileBy(0, self.ports[1].record_carriers)
            phase.set_l2_to_l1_transfer(channel, self.source_for(phase, channel, l2, 1, self.calls), target)
