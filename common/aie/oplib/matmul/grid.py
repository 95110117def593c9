"""A phase in which the cores form a grid: each column gets its own data on one port, each row on the other.

That suits products, whose every tile needs a part of two operands. Everything here counts bytes.
"""

import math

import tensor_expr

from oplib.arrays import WORD_BYTES, Array
from oplib.cores import (
    COLUMN_TILE,
    DDR_BYTE_CYCLES,
    MEMORY_TILE_BYTES,
    ROW_TILE,
    STREAM_BYTE_CYCLES,
    TILE_L1_BYTES,
)
from oplib.stamp import StampPlan
from oplib.strided import Dims, byte_view, fits_ddr_descriptor, merge_dims, round_up, span_of
from oplib.tile_block import VECTOR_BYTES
from oplib.tile_phase import SECOND_CHANNEL_SHARE
from oplib.tiles import DDR_BURST_BYTES, TILE_CALL_CYCLES, TILE_PHASE_CYCLES

GRID_SIDE = 4
# The row port's buffer starts here, and its DDR channels are those from this one on.
ROW_PORT_TILE = ROW_TILE - 1
ROW_PORT_CHANNEL = 2
# A way that needs chained buffer descriptors (rule AIE022) must be this much faster to be chosen.
CHAINED_DESCRIPTORS_COST = 1.25


class Loop:
    """One of the nested loops of a phase. Each index of the innermost is a call of the kernel."""

    def __init__(self, size: int) -> None:
        self.size = size


# How far each loop moves something. A loop that is missing leaves it in place.
Steps = dict[Loop, int]


class Move:
    """A DDR transfer: runs of `run` values of the array, to or from `start` in a slot of L2.

    Each of `dims` is a count, its stride in the array and its stride in L2. Strides and `steps` in the array
    count values.
    """

    def __init__(
        self, array: Array, steps: Steps, dims: list[tuple[int, int, int]], run: int, start: int = 0
    ):
        self.array = array
        self.steps = steps
        self.dims = [dim for dim in dims if dim[0] > 1]
        self.run = run
        self.start = start

    def ddr_dims(self, loops: list[Loop]) -> Dims:
        size = self.array.element.size
        outer = [(loop.size, self.steps.get(loop, 0)) for loop in loops] + [dim[:2] for dim in self.dims]
        return [*((count, stride * size) for count, stride in outer), (self.run * size, 1)]

    def l2_dims(self) -> Dims:
        return [*((count, stride) for count, _, stride in self.dims), (self.run * self.array.element.size, 1)]

    def fits_descriptor(self, loops: list[Loop]) -> bool:
        return fits_ddr_descriptor(self.ddr_dims(loops), WORD_BYTES, 1)

    def ddr_cycles(self, loops: list[Loop]) -> float:
        dims = merge_dims(self.ddr_dims(loops))
        waste = max(1.0, DDR_BURST_BYTES / dims[-1][0])
        return math.prod(count for count, _ in dims) * waste * DDR_BYTE_CYCLES

    def halves(self) -> list["Move"]:
        (count, stride, l2_stride), *inner = self.dims
        moves = []
        for first, part in (0, count // 2), (count // 2, count - count // 2):
            array = Array(self.array.storage, [], [], self.array.offset + first * stride)
            dims = [(part, stride, l2_stride), *inner]
            moves.append(Move(array, self.steps, dims, self.run, self.start + first * l2_stride))
        return moves


class GridPort:
    """A kernel argument's way between DDR and the cores.

    `moves` fill or drain a slot of L2. One buffer of L1 is `dims` of that slot, from the core's place in
    `starts` plus the `steps` of the loops, which must all lie inside those that step through DDR. In L1 it
    lies as `l1_dims`, by default without gaps.
    """

    def __init__(
        self,
        moves: list[Move],
        starts: list[int],
        dims: Dims,
        steps: Steps | None = None,
        l1_dims: Dims | None = None,
    ) -> None:
        self.moves = moves
        self.element = moves[0].array.element
        self.starts = starts
        self.dims = dims
        self.steps = steps or {}
        self.l1_dims = l1_dims or dense_dims([count for count, _ in dims])
        self.stream_bytes = math.prod(count for count, _ in dims)
        self.l1_bytes = round_up(span_of(self.l1_dims), VECTOR_BYTES)
        reach = max(starts) + span_of([*((loop.size, step) for loop, step in self.steps.items()), *dims])
        ends = [move.start + span_of(move.l2_dims()) for move in moves]
        self.l2_bytes = round_up(max(reach, *ends), VECTOR_BYTES)

    def ddr_loops(self, loops: list[Loop]) -> list[Loop]:
        """The outer loops, for each index of which a slot is moved. It stays in L2 over the others."""
        moving = [
            place
            for place, loop in enumerate(loops, start=1)
            if loop.size > 1 and any(move.steps.get(loop) for move in self.moves)
        ]
        return loops[: max(moving, default=0)]

    def view(self, buffer: tensor_expr.TensorExpr, start: int, dims: Dims) -> tensor_expr.TensorExpr:
        return byte_view(buffer, self.element.carrier_size, start, dims)


def dense_dims(counts: list[int]) -> Dims:
    return [(count, math.prod(counts[place + 1 :])) for place, count in enumerate(counts)]


def turns_of(loops: list[Loop]) -> int:
    return math.prod(loop.size for loop in loops)


class Grid:
    """A tile for each core at each index of `loops`, which takes a call for each index of `steps`.

    The inputs' `starts` are by column and by row, the output's by core, column after column. The output's
    buffer in L1 has `held_bytes`, which last over a tile's calls. Making a grid adds no phase yet.
    """

    def __init__(
        self,
        stamp: StampPlan,
        ports: list[GridPort],
        loops: list[Loop],
        steps: list[Loop],
        held_bytes: int,
        core_cycles: float,
    ) -> None:
        self.stamp = stamp
        self.ports = ports
        self.loops = loops + steps
        self.calls = turns_of(self.loops)
        self.steps = turns_of(steps)
        self.ddr_loops = [ports[0].ddr_loops(self.loops), ports[1].ddr_loops(self.loops), loops]
        self.l1_bytes = [ports[0].l1_bytes, ports[1].l1_bytes, held_bytes]

        buffers = stamp.knobs.buffers
        holds_two = buffers * sum(self.l1_bytes) <= TILE_L1_BYTES
        self.l1_slots = [buffers, buffers, buffers if holds_two else 1]
        rooms = [
            2 * MEMORY_TILE_BYTES - buffers * ports[2].l2_bytes,
            row_port_bytes(stamp, len(ports[1].moves)),
            buffers * ports[2].l2_bytes,
        ]
        self.l2_slots = [
            min(buffers, turns_of(outer), room // port.l2_bytes)
            for port, outer, room in zip(ports, self.ddr_loops, rooms, strict=True)
        ]
        l1_total = sum(slots * size for slots, size in zip(self.l1_slots, self.l1_bytes, strict=True))
        self.fits = l1_total <= TILE_L1_BYTES and min(self.l2_slots) > 0
        self.traffic = [
            sum(move.ddr_cycles(outer) for move in port.moves)
            for port, outer in zip(ports, self.ddr_loops, strict=True)
        ]
        self.cycles = self.rough_cycles(core_cycles)

    def rough_cycles(self, core_cycles: float) -> float:
        stream = max(port.stream_bytes for port in self.ports[:2]) * STREAM_BYTE_CYCLES
        busy = self.calls * max(stream, core_cycles + TILE_CALL_CYCLES)
        if self.l1_slots[2] == 1:
            busy += self.calls // self.steps * GRID_SIDE * self.ports[2].stream_bytes * STREAM_BYTE_CYCLES
        # The cores wait for a buffer's first slot, or for each if it has only one.
        waits = sum(
            traffic / (1 if slots == 1 else turns_of(outer))
            for traffic, slots, outer in zip(self.traffic, self.l2_slots, self.ddr_loops, strict=True)
        )
        stages = busy + waits, sum(self.traffic)
        cycles = max(stages) + min(stages) / 8 + TILE_PHASE_CYCLES
        pairs = zip(self.ports, self.ddr_loops, strict=True)
        is_chained = not all(move.fits_descriptor(outer) for port, outer in pairs for move in port.moves)
        return cycles * (CHAINED_DESCRIPTORS_COST if is_chained else 1)

    def issue(self, function: str, params: list[int]) -> None:
        phase = self.stamp.new_phase(function)
        l2, l1 = self.l2_buffers(), self.l1_buffers()
        reached = ROW_PORT_TILE + (self.l2_slots[1] * self.ports[1].l2_bytes - 1) // MEMORY_TILE_BYTES
        feeds = [phase.get_l3_to_l2_channels()[:ROW_PORT_CHANNEL], row_port_channels(phase, reached)]
        for number, channels in enumerate(feeds):
            views = self.ddr_views(number, l2[number], len(channels))
            for channel, (source, target) in zip(channels, views, strict=False):
                phase.set_l3_to_l2_transfer(channel, source, target)
        for drain, (target, source) in zip(
            phase.get_l2_to_l3_channels(), self.ddr_views(2, l2[2], 2), strict=False
        ):
            self.stamp.drain(phase, drain, source, target)
        self.set_core_transfers(phase, l2, l1)
        phase.set_kernel_arguments(l1)
        phase.set_kernel_params([value & 0xFFFFFFFF for value in params])
        phase.set_kernel_nb_calls(self.calls)

    def l2_buffers(self) -> list[tensor_expr.TensorVar]:
        """One per port. Reports and dumps call a buffer by the variable that it is first given to."""

        def make(number: int, start: int) -> tuple[list[tensor_expr.Location], list[int]]:
            port = self.ports[number]
            places = [
                divmod(start + slot * port.l2_bytes, MEMORY_TILE_BYTES)
                for slot in range(self.l2_slots[number])
            ]
            slots = [tensor_expr.Location(tile, 0, offset) for tile, offset in places]
            return slots, [port.l2_bytes // port.element.carrier_size]

        carriers = [port.element.carrier for port in self.ports]
        output_start = ROW_PORT_TILE * MEMORY_TILE_BYTES - self.l2_slots[2] * self.ports[2].l2_bytes
        column_l2 = tensor_expr.TensorVar.make(*make(0, COLUMN_TILE * MEMORY_TILE_BYTES), carriers[0])
        row_l2 = tensor_expr.TensorVar.make(*make(1, ROW_PORT_TILE * MEMORY_TILE_BYTES), carriers[1])
        output_l2 = tensor_expr.TensorVar.make(*make(2, output_start), carriers[2])
        buffers = [column_l2, row_l2, output_l2]
        for buffer, outer in zip(buffers, self.ddr_loops, strict=True):
            buffer.setTemporalIterations(turns_of(outer))
        return buffers

    def l1_buffers(self) -> list[tensor_expr.TensorVar]:
        """One per port, packed from address 0."""

        def make(number: int) -> tuple[list[tensor_expr.Location], list[int]]:
            size = self.l1_bytes[number]
            start = sum(self.l1_slots[earlier] * self.l1_bytes[earlier] for earlier in range(number))
            slots = [tensor_expr.Location(start + slot * size) for slot in range(self.l1_slots[number])]
            return slots, [size // self.ports[number].element.carrier_size]

        carriers = [port.element.carrier for port in self.ports]
        column_l1 = tensor_expr.TensorVar.make(*make(0), carriers[0])
        row_l1 = tensor_expr.TensorVar.make(*make(1), carriers[1])
        output_l1 = tensor_expr.TensorVar.make(*make(2), carriers[2])
        return [column_l1, row_l1, output_l1]

    def ddr_views(
        self, number: int, l2: tensor_expr.TensorVar, channels: int
    ) -> list[tuple[tensor_expr.TensorExpr, tensor_expr.TensorExpr]]:
        """Both sides of a port's transfers. The first may get a second channel, if busy or waited for."""
        port, outer = self.ports[number], self.ddr_loops[number]
        moves = port.moves
        if (
            len(moves) < channels
            and moves[0].dims
            and (
                self.l2_slots[number] == 1 or self.traffic[number] > SECOND_CHANNEL_SHARE * sum(self.traffic)
            )
        ):
            halves = moves[0].halves()
            is_no_worse = sum(half.ddr_cycles(outer) for half in halves) < moves[0].ddr_cycles(outer) + 1
            if is_no_worse and all(half.fits_descriptor(outer) for half in halves):
                moves = halves + moves[1:]
        return [
            (
                port.view(
                    move.array.storage.flat, move.array.offset * move.array.element.size, move.ddr_dims(outer)
                ),
                port.view(l2, move.start, move.l2_dims()),
            )
            for move in moves
        ]

    def set_core_transfers(
        self,
        phase: "tensor_expr.StampPhaseUnit",
        l2: list[tensor_expr.TensorVar],
        l1: list[tensor_expr.TensorVar],
    ) -> None:
        for number, broadcast in enumerate([tensor_expr.broadcast_on.COLUMNS, tensor_expr.broadcast_on.ROWS]):
            port = self.ports[number]
            inner = self.loops[len(self.ddr_loops[number]) :]
            dims = [*((loop.size, port.steps.get(loop, 0)) for loop in inner), *port.dims]
            for channel in phase.get_l2_to_l1_channels(broadcast=broadcast):
                core = channel.core_tile_ports[0]
                source = port.view(l2[number], port.starts[(core.tile_col, core.tile_row)[number]], dims)
                phase.set_l2_to_l1_transfer(channel, source, port.view(l1[number], 0, port.l1_dims))

        output = self.ports[2]
        for channel in phase.get_l1_to_l2_channels():
            starts = [
                output.starts[core.tile_col * GRID_SIDE + core.tile_row] for core in channel.core_tile_ports
            ]
            targets = [output.view(l2[2], start, output.dims) for start in starts]
            phase.set_l1_to_l2_transfer(
                channel, output.view(l1[2], 0, output.l1_dims), targets, ratio=self.steps
            )


def row_port_channels(phase: "tensor_expr.StampPhaseUnit", last_tile: int) -> list[tensor_expr.L3_L2_Channel]:
    """The DDR channels that reach the memory tiles of the row port, up to `last_tile`."""
    channels = phase.get_l3_to_l2_channels()[ROW_PORT_CHANNEL:]
    return [channel for channel in channels if channel.mem_tile_port.tile_col + 1 >= last_tile]


def row_port_bytes(stamp: StampPlan, moves: int) -> int:
    """The room in L2 that enough channels reach."""
    return MEMORY_TILE_BYTES * (2 if len(row_port_channels(stamp.stamp[0], ROW_TILE)) >= moves else 1)
