"""Tiles that stay on their core over many calls, each of which brings some steps and gives their results.

The column port brings what a tile needs once, and the core holds that buffer with its workspace behind it.
The row port brings the sequences.
"""

import tensor_expr

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.cores import CORES, LANES, MEMORY_TILE_BYTES, TILE_L1_BYTES
from oplib.stamp import StampPlan
from oplib.strided import Dims, round_up
from oplib.tile_block import Box, TilePort
from oplib.tile_phase import TileBlock, TilePhase
from oplib.tiles import TileRun, Tiles


class ScanBox(Box):
    """`planes` of rows and lanes, each a size and a stride. The planes are steps, unless the box `is_held`.

    What is the same in all lanes comes as scalars, unless the box `is_output`.
    """

    def __init__(self, array: Array, offset: int, extents: Dims, is_held: bool, is_output: bool) -> None:
        (planes, plane_stride), (height, row_stride), (width, lane_stride) = extents
        rows = height if row_stride else 1
        self.is_held = is_held
        self.scalars = 0 if lane_stride or is_output else rows
        if self.scalars and row_stride == 1:
            dims, run = [], rows
        else:
            dims, run = [(rows, row_stride)], 1 if self.scalars else width
        pitch = round_up(run, array.element.per_word if self.scalars else LANES)
        super().__init__(array, offset, [(planes, plane_stride), *dims], run, pitch)
        # In L1.
        self.plane_step = pitch * self.runs // planes
        self.row_step = 0 if rows == 1 else pitch if dims else 1

    def ddr_dims(self, outer: Dims) -> Dims:
        """A step's values for all cores come together, so that the steps of all calls are one dimension."""
        dims = super().ddr_dims(outer)
        if not self.is_held:
            dims.insert(len(outer), dims.pop(len(outer) - 1))
        return dims

    def l2_dims(self, records: int, record_bytes: int) -> Dims:
        cores, planes, *rest = super().l2_dims(records, record_bytes)
        return [cores, planes, *rest] if self.is_held else [planes, cores, *rest]


def is_held(box: Box) -> bool:
    return isinstance(box, ScanBox) and box.is_held


class ScanBlock(TileBlock):
    def __init__(self, boxes: list[Box], cores: Axis, steps: Axis, workspace_bytes: int) -> None:
        super().__init__(boxes, cores, steps, workspace_bytes)
        held, output = sum(map(is_held, boxes[:-1])), len(boxes) - 1
        self.ports[:2] = [
            TilePort(list(numbers), boxes, is_common=not any(cores.strides[number] for number in numbers))
            for numbers in (range(held), range(held, output))
        ]
        self.port_of = {number: port for port in self.ports for number in port.numbers}

    def l1_slot_bytes(self, cores_per_channel: int) -> list[int]:
        """Those that each call takes anew."""
        return [0, super().l1_slot_bytes(cores_per_channel)[1], self.ports[-1].record_bytes]

    def loops_of(self, port: TilePort, loops: list[Axis]) -> list[Axis]:
        return super().loops_of(port, loops) if is_held(self.boxes[port.numbers[0]]) else [*loops, self.steps]


class ScanPhase(TilePhase):
    def __init__(self, stamp: StampPlan, block: TileBlock, loops: list[Axis], offsets: list[int]) -> None:
        super().__init__(stamp, block, loops, offsets)
        self.held_calls = block.steps.size if is_held(block.boxes[-1]) else 1
        self.records = self.ports[0].records_for(stamp.cores_per_channel)
        self.workspace_place = self.records * self.ports[0].record_bytes

    def l1_buffers(self) -> list[tensor_expr.TensorVar]:
        held, streamed, output = self.ports
        held_bytes = self.workspace_place + self.workspace_bytes
        _, streamed_bytes, output_bytes = self.block.l1_slot_bytes(self.stamp.cores_per_channel)

        def slots(start: int, size: int) -> list[tensor_expr.Location]:
            return [tensor_expr.Location(start + slot * size) for slot in self.slots]

        states_l1 = tensor_expr.TensorVar.make(
            [tensor_expr.Location(0)], [held_bytes // held.carrier_bytes], held.carrier
        )
        shape = [streamed.records_for(self.stamp.cores_per_channel), streamed.record_carriers]
        sequences_l1 = tensor_expr.TensorVar.make(slots(held_bytes, streamed_bytes), shape, streamed.carrier)
        places = slots(held_bytes + len(self.slots) * streamed_bytes, output_bytes)
        output_l1 = tensor_expr.TensorVar.make(places, [1, output.record_carriers], output.carrier)
        return [states_l1, sequences_l1, output_l1]

    def feed_cores(
        self,
        phase: "tensor_expr.StampPhaseUnit",
        l2: list[tensor_expr.TensorVar],
        l1: list[tensor_expr.TensorVar],
    ) -> None:
        size, calls = self.ports[0].record_carriers, self.block.steps.size
        for channel in phase.get_l2_to_l1_channels(broadcast=tensor_expr.broadcast_on.COLUMNS):
            records = l1[0].Slice(0, 0, self.records * size).TileBy(0, size)
            source = self.source_for(phase, channel, l2, 0, self.calls // calls)
            phase.set_l2_to_l1_transfer(channel, source, records, ratio=calls)
        for channel in phase.get_l2_to_l1_channels(broadcast=tensor_expr.broadcast_on.ROWS):
            phase.set_l2_to_l1_transfer(channel, self.source_for(phase, channel, l2, 1, self.calls), l1[1])

    def params(self) -> list[int]:
        active, per_channel, _, *rest = super().params()
        return [active, per_channel, self.workspace_place, *rest]


class ScanTiles(Tiles):
    """Its boxes are ScanBox: one or two that are held, up to four sequences, and the output."""

    block_type = ScanBlock
    phase_type = ScanPhase

    def is_legal(self, runs: list[TileRun]) -> bool:
        def fits(run: TileRun) -> bool:
            block, sharing, slots = run.block, self.stamp.cores_per_channel, self.stamp.knobs.buffers
            held = block.ports[0].records_for(sharing) * block.ports[0].record_bytes + self.workspace_bytes
            in_l2 = max(port.records_for(CORES) * port.record_bytes for port in block.ports) * slots
            return (
                held + slots * sum(block.l1_slot_bytes(sharing)) <= TILE_L1_BYTES
                and in_l2 <= MEMORY_TILE_BYTES
            )

        return all(fits(run) and run.fits_descriptors for run in runs)
