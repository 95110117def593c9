"""The schedule of the samplers, whose kernel side is sweep.h.

No DMA can follow coordinates, so whole images stream past all cores in pieces. In each round a core gets its
share of the coordinates, and holds that buffer, with the tables that it makes in it, over all channels.
"""

import math

import tensor_expr

from oplib.arrays import Array, dense_array
from oplib.broadcast import Axis
from oplib.cores import TILE_L1_BYTES, ranking_cycles, records_of
from oplib.grid import GRID_SIDE, Grid, GridPort, Loop, Move, turns_of
from oplib.nests import fitting_nest, phases_of, unrolled
from oplib.reorder import reorder
from oplib.stamp import StampPlan
from oplib.strided import Dims

# Where each stretch of L1 begins, and its size. The stack and the heap lie between them.
L1_STRETCHES = ((0, TILE_L1_BYTES), (0xE000, 0x2000))
# As in sweep.h.
MOST_ROUND_LOOPS = 6
# What the strides of a loop move: the three ports' arrays, then a row and a column that the kernel is told.
COORDINATES, IMAGES, RESULT, ROW, COLUMN = range(5)


def with_compact_planes(stamp: StampPlan, images: Array) -> Array:
    """The images, or a copy, such that each channel is one stretch of memory."""
    last = len(images.shape) - 1
    if (
        images.can_read(last)
        and images.strides[2:] == dense_array(images.storage, images.shape, last).strides[2:]
    ):
        return images
    copy = stamp.scratch(images.shape, images.element, last)
    reorder(stamp, images, copy)
    return copy


def l1_places(sizes: list[int]) -> list[int]:
    """The address of each buffer, or none if they do not fit."""
    for upper in range(1 << len(sizes)):
        ends, places = [start for start, _ in L1_STRETCHES], []
        for number, size in enumerate(sizes):
            places.append(ends[upper >> number & 1])
            ends[upper >> number & 1] += size
        if all(end <= start + room for end, (start, room) in zip(ends, L1_STRETCHES, strict=True)):
            return places
    return []


class Part:
    """What one slot of a port has of an array: `dims` and `run` as in a Move, the rest as in a GridPort."""

    def __init__(
        self, array: Array, dims: list[tuple[int, int, int]], run: int, starts: list[int], core_dims: Dims
    ) -> None:
        self.array = array
        self.dims = dims
        self.run = run
        self.starts = starts
        self.core_dims = core_dims

    def move(self, offset: int, steps: dict[Loop, int]) -> Move:
        return Move(Array(self.array.storage, [], [], self.array.offset + offset), steps, self.dims, self.run)


class HeldPort(GridPort):
    """Gets a new slot in each round, even if its array is broadcast."""

    def __init__(self, move: Move, part: Part, rounds: list[Loop]) -> None:
        super().__init__([move], part.starts, part.core_dims)
        self.rounds = rounds

    def ddr_loops(self, loops: list[Loop]) -> list[Loop]:
        return self.rounds


class SweepPhase(Grid):
    """`places` has the addresses of each port's slots in L1, and `l1_bytes` their size."""

    places: list[list[int]]

    def l1_buffers(self) -> list[tensor_expr.TensorVar]:
        def make(number: int) -> tuple[list[tensor_expr.Location], list[int]]:
            carriers = self.l1_bytes[number] // self.ports[number].element.carrier_size
            return [tensor_expr.Location(place) for place in self.places[number]], [carriers]

        tables_l1 = tensor_expr.TensorVar.make(*make(COORDINATES), self.ports[COORDINATES].element.carrier)
        piece_l1 = tensor_expr.TensorVar.make(*make(IMAGES), self.ports[IMAGES].element.carrier)
        output_l1 = tensor_expr.TensorVar.make(*make(RESULT), self.ports[RESULT].element.carrier)
        return [tables_l1, piece_l1, output_l1]

    def set_core_transfers(
        self,
        phase: "tensor_expr.StampPhaseUnit",
        l2: list[tensor_expr.TensorVar],
        l1: list[tensor_expr.TensorVar],
    ) -> None:
        def in_l1(number: int) -> tensor_expr.TensorExpr:
            return self.ports[number].view(l1[number], 0, self.ports[number].l1_dims)

        def in_l2(number: int, place: int, repeats: int = 1) -> tensor_expr.TensorExpr:
            port = self.ports[number]
            return port.view(l2[number], port.starts[place], [(repeats, 0), *port.dims])

        calls = [self.calls // turns_of(outer) for outer in self.ddr_loops]
        for channel in phase.get_l2_to_l1_channels(broadcast=tensor_expr.broadcast_on.COLUMNS):
            source = in_l2(COORDINATES, channel.core_tile_ports[0].tile_col)
            phase.set_l2_to_l1_transfer(channel, source, in_l1(COORDINATES), ratio=calls[COORDINATES])
        for channel in phase.get_l2_to_l1_channels(broadcast=tensor_expr.broadcast_on.ROWS):
            phase.set_l2_to_l1_transfer(channel, in_l2(IMAGES, 0, calls[IMAGES]), in_l1(IMAGES))
        for channel in phase.get_l1_to_l2_channels():
            targets = [in_l2(RESULT, core) for core in records_of(phase, channel)]
            phase.set_l1_to_l2_transfer(channel, in_l1(RESULT), targets, ratio=calls[RESULT])


def is_over_channels(loop: Axis) -> bool:
    return loop.strides[IMAGES] > 0 and not any(loop.strides[each] for each in (COORDINATES, ROW, COLUMN))


class Sweep:
    """An output for each core at each index of `loops`, of which the last steps over the channels.

    It takes a call for each of `pieces` of each of `images`; both are a count and a stride. A slot of each
    port has `l1_bytes`, and the output has `output_slots`. `core_cycles` is a rough figure for one output.
    """

    def __init__(
        self,
        stamp: StampPlan,
        parts: list[Part],
        loops: list[Axis],
        *,
        images: tuple[int, int] = (1, 0),
        pieces: tuple[int, int],
        origins: tuple[int, int] = (0, 0),
        l1_bytes: list[int],
        output_slots: int,
        core_cycles: float,
    ) -> None:
        self.stamp = stamp
        self.parts = parts
        self.steps = [
            Axis(count, [0, stride, 0, 0, 0] if count > 1 else [0] * 5) for count, stride in (images, pieces)
        ]
        self.offsets = [0, 0, 0, *origins]
        self.l1_bytes = l1_bytes
        self.core_cycles = core_cycles / images[0] / pieces[0]
        slots = [1, stamp.knobs.buffers, min(stamp.knobs.buffers, output_slots)]
        places = l1_places([size for size, count in zip(l1_bytes, slots, strict=True) for _ in range(count)])
        self.places = [places[:1], places[1 : 1 + slots[1]], places[1 + slots[1] :]]
        self.fits = bool(places)
        self.cycles = math.inf
        if self.fits:
            moving = [loop for loop in loops if loop.size > 1]
            nest = fitting_nest(moving, self.fits_descriptors)
            self.nest = [(loop, loop.size) for loop in moving] if nest is None else nest
            first, _ = self.phase([Axis(steps, loop.strides) for loop, steps in self.nest], self.offsets)
            self.cycles = ranking_cycles(first.cycles * phases_of(self.nest), phases_of(self.nest))

    def fits_descriptors(self, loops: list[Axis]) -> bool:
        """With the channels outside another loop, the tables would be made again for each."""
        if any(map(is_over_channels, loops[:-1])):
            return False
        grid, _ = self.phase(loops, self.offsets)
        pairs = zip(grid.ports, grid.ddr_loops, strict=True)
        return all(port.moves[0].fits_descriptor(outer) for port, outer in pairs)

    def phase(self, loops: list[Axis], offsets: list[int]) -> tuple[SweepPhase, list[int]]:
        """With the parameters that sweep.h reads."""
        loops = [loop for loop in loops if loop.size > 1]
        rounds = loops[:-1] if loops and is_over_channels(loops[-1]) else loops
        nested = [(Loop(axis.size), axis) for axis in loops + self.steps]
        moves = [
            part.move(offsets[number], {loop: axis.strides[number] for loop, axis in nested})
            for number, part in enumerate(self.parts)
        ]
        outer = [loop for loop, _ in nested[: len(loops)]]
        ports: list[GridPort] = [HeldPort(moves[COORDINATES], self.parts[COORDINATES], outer[: len(rounds)])]
        for number in IMAGES, RESULT:
            ports.append(GridPort([moves[number]], self.parts[number].starts, self.parts[number].core_dims))
        steps = [loop for loop, _ in nested[len(loops) :]]
        grid = SweepPhase(self.stamp, ports, outer, steps, self.l1_bytes[RESULT], self.core_cycles)
        grid.l1_bytes, grid.places = self.l1_bytes, self.places
        grid.l1_slots = [len(places) for places in self.places]
        # The coordinates come only once in a round, so their stream holds up no call.
        ports[COORDINATES].stream_bytes = 0
        grid.cycles = grid.rough_cycles(self.core_cycles)

        counts = [math.prod(loop.size for loop in each) for each in (loops[len(rounds) :], rounds)]
        params = [self.steps[1].size, self.steps[0].size, *counts, offsets[ROW], offsets[COLUMN]]
        for loop in [*reversed(rounds), *[Axis(1, [0] * 5)] * (MOST_ROUND_LOOPS - len(rounds))]:
            params += [loop.size, loop.strides[ROW], loop.strides[COLUMN]]
        return grid, params

    def issue(self, function: str, own_params: list[int]) -> None:
        for loops, offsets in unrolled(self.nest, self.offsets):
            grid, params = self.phase(loops, offsets)
            grid.issue(function, params + own_params)


def piece_part(images: Array, dims: list[tuple[int, int, int]], run: int, core_dims: Dims) -> Part:
    """All cores get the same."""
    return Part(images, dims, run, [0] * GRID_SIDE, core_dims)


def issue_fastest_sweep(function: str, ways: list[tuple[Sweep, list[int]]], images: Array) -> None:
    sweep, params = min(ways, key=lambda way: way[0].cycles)
    if not sweep.fits:
        raise ValueError(f"the tables to sample images of {images.shape[2:]} pixels do not fit a core")
    sweep.issue(function, params)
