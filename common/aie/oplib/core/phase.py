"""Sets the buffers and transfers of a phase in which each core has its own record of each port.

A core has one or two input ports, by column and by row, and an output. A port's L2 buffer has one record per
core, which holds that core's part of each of the port's tensors. A record that all need is stored once.
"""

from collections.abc import Sequence

import tensor_expr

from oplib.arrays import Element, Storage
from oplib.cores import COLUMN_TILE, CORES, OUTPUT_TILE, ROW_TILE, records_of, records_view
from oplib.stamp import StampPlan
from oplib.strided import round_up

SLOT_ALIGNMENT = 64

# The side in DDR of a transfer, and the side in L2.
ViewPair = tuple[tensor_expr.TensorExpr, tensor_expr.TensorExpr]


class Port:
    """The tensors, by number, that share one buffer. It `is_common` if all cores get the same record."""

    def __init__(self, numbers: list[int], element: Element, record_bytes: int, is_common: bool) -> None:
        self.numbers = numbers
        self.carrier = element.carrier
        self.carrier_bytes = element.carrier_size
        self.record_bytes = record_bytes
        self.record_carriers = record_bytes // element.carrier_size
        self.is_common = is_common

    def records_for(self, cores: int) -> int:
        return 1 if self.is_common else cores


def drain_cores(
    phase: "tensor_expr.StampPhaseUnit",
    record: tensor_expr.TensorExpr,
    l2: tensor_expr.TensorVar,
    calls: int | None,
) -> None:
    """Moves each core's `record` into `l2`, once in that many calls; None for a synchronous port."""
    places = l2.SpatialDistribute(dimension=0, tileCount=CORES)
    for channel in phase.get_l1_to_l2_channels():
        targets = [places[core] for core in records_of(phase, channel)]
        phase.set_l1_to_l2_transfer(channel, record, targets, ratio=calls)


class Phase:
    """`calls` of a kernel, in which each port's L2 buffer is used `fills` times. The output's port is last.

    A core holds its output, with `workspace_bytes` behind it, for `held_calls`; with None that port is
    synchronous. A schedule adds where its tensors lie in DDR, and its parameters.
    """

    def __init__(
        self,
        stamp: StampPlan,
        ports: Sequence[Port],
        fills: list[int],
        calls: int,
        held_calls: int | None = None,
        workspace_bytes: int = 0,
    ) -> None:
        self.stamp = stamp
        self.ports = ports
        self.fills = fills
        self.calls = calls
        self.held_calls = held_calls
        self.workspace_bytes = workspace_bytes
        self.slots = range(stamp.knobs.buffers)

    def ddr_and_l2_views(self, number: int, l2: tensor_expr.TensorVar, channels: int) -> list[ViewPair]:
        """The transfers of a tensor, one for each DDR channel that it uses of the `channels` it may have."""
        raise NotImplementedError

    def slots_of(self, port: int) -> range:
        return self.slots

    def storage_of(self, number: int) -> Storage | None:
        """Where an input lies, if that may be in the operator's result."""
        return None

    def copy_views(self, l2: list[tensor_expr.TensorVar]) -> list[ViewPair]:
        """Up to two transfers that write what the row port brings back to DDR, in another place."""
        return []

    def params(self) -> list[int]:
        """Those that every kernel of the schedule takes."""
        raise NotImplementedError

    def issue(self, function: str, own_params: Sequence[int] = ()) -> None:
        phase = self.stamp.new_phase(function)
        feeds = [self.feed_of(phase, port) for port in range(len(self.ports) - 1)]
        l2 = self.l2_buffers([*(tile for tile, _ in feeds), OUTPUT_TILE])
        l1 = self.l1_buffers()

        for port, buffer, (_, channels) in zip(self.ports, l2, feeds, strict=False):
            share = len(channels) // len(port.numbers)
            for number in sorted(port.numbers):
                for source, target in self.ddr_and_l2_views(number, buffer, share):
                    self.stamp.fill(phase, channels.pop(0), source, target, self.storage_of(number))
        drains = phase.get_l2_to_l3_channels()
        for target, source in self.ddr_and_l2_views(self.ports[-1].numbers[0], l2[-1], len(drains)):
            self.stamp.drain(phase, drains.pop(0), source, target)
        for target, source in self.copy_views(l2):
            self.stamp.drain(phase, drains.pop(), source, target)

        self.feed_cores(phase, l2, l1)
        record = l1[-1].Slice(len(l1[-1].getShape()) - 1, 0, self.ports[-1].record_carriers)
        drain_cores(phase, record, l2[-1], self.held_calls)
        phase.set_kernel_arguments(l1)
        phase.set_kernel_params([value & 0xFFFFFFFF for value in [*self.params(), *own_params]])
        phase.set_kernel_nb_calls(self.calls)

    def feed_of(
        self, phase: "tensor_expr.StampPhaseUnit", port: int, shift: int = 0
    ) -> tuple[int, list[tensor_expr.L3_L2_Channel]]:
        """A memory tile for an input port, its usual one or one to the left, and the DDR channels for it."""
        tile = (COLUMN_TILE, ROW_TILE)[port] - shift
        every = phase.get_l3_to_l2_channels()[2 * port :]
        channels = [channel for channel in every if abs(channel.mem_tile_port.tile_col - tile) <= 1]
        if len(channels) < len(self.ports[port].numbers):
            return self.feed_of(phase, port, shift + 1)
        return tile, channels

    def l2_buffers(self, tiles: list[int]) -> list[tensor_expr.TensorVar]:
        """One per port. Reports and dumps call a buffer by the variable that it is first given to."""

        def slots(port: int) -> list[tensor_expr.Location]:
            size = round_up(shapes[port][0] * self.ports[port].carrier_bytes, SLOT_ALIGNMENT)
            return [tensor_expr.Location(tiles[port], 0, slot * size) for slot in self.slots_of(port)]

        shapes = [[port.records_for(CORES) * port.record_carriers] for port in self.ports]
        column_l2 = tensor_expr.TensorVar.make(slots(0), shapes[0], self.ports[0].carrier)
        row_l2 = tensor_expr.TensorVar.make(slots(1), shapes[1], self.ports[1].carrier)
        output_l2 = tensor_expr.TensorVar.make(slots(-1), shapes[-1], self.ports[-1].carrier)
        buffers = [*[column_l2, row_l2][: len(self.ports) - 1], output_l2]
        for buffer, fills in zip(buffers, self.fills, strict=True):
            buffer.setTemporalIterations(fills)
        return buffers

    def l1_buffers(self) -> list[tensor_expr.TensorVar]:
        """One per port, packed from address 0. A core gets the records of all cores on its broadcast."""
        *inputs, output = self.ports
        shapes = [[port.records_for(self.stamp.cores_per_channel), port.record_carriers] for port in inputs]
        shapes.append([1, (output.record_bytes + self.workspace_bytes) // output.carrier_bytes])
        sizes = [
            round_up(records * carriers * port.carrier_bytes, SLOT_ALIGNMENT)
            for (records, carriers), port in zip(shapes, self.ports, strict=True)
        ]

        def slots(port: int) -> list[tensor_expr.Location]:
            start = len(self.slots) * sum(sizes[:port])
            return [tensor_expr.Location(start + slot * sizes[port]) for slot in self.slots_of(port)]

        column_l1 = tensor_expr.TensorVar.make(slots(0), shapes[0], self.ports[0].carrier)
        row_l1 = tensor_expr.TensorVar.make(slots(1), shapes[1], self.ports[1].carrier)
        output_l1 = tensor_expr.TensorVar.make(slots(-1), shapes[-1], output.carrier)
        return [*[column_l1, row_l1][: len(inputs)], output_l1]

    def repeated(self, source: tensor_expr.TensorExpr, port: int, times: int) -> tensor_expr.TensorExpr:
        """`source` sent that many times in all, over the fills of its port."""
        return source.Repeat(times // self.fills[port]) if self.fills[port] < times else source

    def feed_cores(
        self,
        phase: "tensor_expr.StampPhaseUnit",
        l2: list[tensor_expr.TensorVar],
        l1: list[tensor_expr.TensorVar],
    ) -> None:
        broadcasts = [tensor_expr.broadcast_on.COLUMNS, tensor_expr.broadcast_on.ROWS]
        for port in range(len(self.ports) - 1):
            for channel in phase.get_l2_to_l1_channels(broadcast=broadcasts[port]):
                phase.set_l2_to_l1_transfer(
                    channel, self.source_for(phase, channel, l2, port, self.calls), l1[port]
                )

    def source_for(
        self,
        phase: "tensor_expr.StampPhaseUnit",
        channel: "tensor_expr.L2_L1_Channel",
        l2: list[tensor_expr.TensorVar],
        port: int,
        times: int,
    ) -> tensor_expr.TensorExpr:
        """The records that the channel's cores need of a port, sent that many times in all."""
        source: tensor_expr.TensorExpr = l2[port]
        if not self.ports[port].is_common:
            source = records_view(source, records_of(phase, channel), self.ports[port].record_carriers)
        return self.repeated(source, port, times)
