"""The schedule of any work that comes in equal tiles. Its kernel side is tile.h."""

import math

from oplib.arrays import Array
from oplib.broadcast import Axis, advanced
from oplib.cores import CORES, DDR_BYTE_CYCLES, MEMORY_TILE_BYTES, STREAM_BYTE_CYCLES, TILE_L1_BYTES
from oplib.nests import LoopNest, fitting_nest, phases_of, unrolled
from oplib.stamp import StampPlan
from oplib.strided import Overlap, ceil_div, merge_dims, round_up
from oplib.tile_block import VECTOR_BYTES, Box
from oplib.tile_phase import TileBlock, TilePhase

# What `opsmith tune` may change: the most values of a tile, the slots of each buffer, and the most stamps.
TILE_KNOBS = {
    "tile": [128, 256, 512, 768, 1024, 1536, 2048, 3072, 4096],
    "buffers": [1, 2],
    "stamps": [1, 2, 3, 4, 5, 6],
}

# Rough costs in cycles. They only rank the ways to tile; no report is based on them.
DDR_BURST_BYTES = 64
TILE_CALL_CYCLES = 150
TILE_PHASE_CYCLES = 1250


def with_origins(loops: list[Axis], count: int) -> list[Axis]:
    """The loops, with that many more origins, which they do not move."""
    return [Axis(loop.size, loop.strides + [0] * count) for loop in loops]


def merged_loops(loops: list[Axis]) -> list[Axis]:
    """The same tiles in the fewest loops."""
    left = [loop for loop in loops if loop.size > 1]
    for outer in left:
        for inner in left:
            if outer is not inner and outer.strides == [inner.size * stride for stride in inner.strides]:
                rest = [loop for loop in left if loop is not outer and loop is not inner]
                return merged_loops([*rest, Axis(outer.size * inner.size, inner.strides)])
    return left


class TileRun:
    """Equal blocks, in as many phases as the buffer descriptors ask for."""

    def __init__(self, block: TileBlock, loops: list[Axis], offsets: list[int]) -> None:
        self.block = block
        self.loops = [loop for loop in loops if loop.size > 1]
        self.offsets = offsets
        nest = fitting_nest(self.loops, block.fits_descriptors)
        self.fits_descriptors = nest is not None
        self.nest: LoopNest = [(loop, 1) for loop in self.loops] if nest is None else nest

    def cycles(self, core_cycles: float, stamp: StampPlan) -> float:
        block = self.block
        calls = math.prod(loop.size for loop in self.loops) * block.steps.size
        ddr = 0.0
        for number, box in enumerate(block.boxes):
            *_, (burst, _) = merge_dims(block.ddr_dims(number, [], block.records(number))) or [(1, 1)]
            waste = max(1.0, DDR_BURST_BYTES / (burst * box.carrier_bytes))
            ddr += block.moved_bytes(number, self.loops) * waste * DDR_BYTE_CYCLES / calls
        # Cores share a channel for their results too, and an idle core sends its slot all the same.
        drained = stamp.cores_per_channel * block.ports[-1].record_bytes / block.steps.size
        stream = max(*block.l1_slot_bytes(stamp.cores_per_channel)[:2], drained) * STREAM_BYTE_CYCLES
        stages = (ddr, stream, core_cycles + TILE_CALL_CYCLES)
        # The stages overlap, except for a phase's first block on its way in and its last on its way out.
        return calls * max(stages) + phases_of(self.nest) * (sum(stages) - max(stages) + TILE_PHASE_CYCLES)


class Tiles:
    """One tile at each index of `loops`, in any order and on any core. Making one adds no phase yet.

    A loop's strides move the inputs' boxes, then the output's, and then `origins`: numbers, such as a tile's
    first row, that the kernel can ask for. A box's strides are whole words and not negative. With `steps`, a
    tile takes that many calls, each with the next input boxes, while the output and the workspace stay.
    `core_cycles` is a rough figure for one call.
    """

    block_type = TileBlock
    phase_type = TilePhase

    def __init__(
        self,
        stamp: StampPlan,
        inputs: list[Box],
        output: Box,
        loops: list[Axis],
        *,
        origins: list[int] | None = None,
        steps: Axis | None = None,
        workspace_bytes: int = 0,
        core_cycles: float = 0,
    ) -> None:
        self.stamp = stamp
        self.boxes = [*inputs, output]
        self.offsets = [box.offset for box in self.boxes] + (origins or [])
        self.steps = steps or Axis(1, [0] * len(self.offsets))
        self.loops = merged_loops(loops)
        self.workspace_bytes = round_up(workspace_bytes, VECTOR_BYTES)
        self.core_cycles = core_cycles
        if len(inputs) == 1:
            self.feed_second_port()

        ways = [way for loop in self.loops for way in self.ways_sharing(loop)]
        if not any(map(self.is_legal, ways)):
            # One core can follow loops that step too far for a descriptor, a phase at a time.
            ways += self.ways_sharing(Axis(1, [0] * len(self.offsets)))
        self.runs = min(ways, key=lambda runs: (not self.is_legal(runs), self.cycles_of(runs)))
        # Whether the tiles fit L1, and each transfer one buffer descriptor.
        self.fits = self.is_legal(self.runs)
        self.cycles = self.cycles_of(self.runs)
        self.phases = sum(phases_of(run.nest) for run in self.runs)

    def issue(self, function: str, params: list[int]) -> None:
        """Adds the phases. The kernel finds `params` through Tile::param."""
        for run in self.runs:
            for loops, offsets in unrolled(run.nest, run.offsets):
                self.phase_type(self.stamp, run.block, loops, offsets).issue(function, params)

    def feed_second_port(self) -> None:
        """Every port must be connected, and a kernel has the same ports in all its phases."""
        first = self.boxes[0]
        self.boxes.insert(1, Box(Array(first.storage, [], [], first.offset), 0, [], 1))
        self.offsets.insert(1, first.offset)
        self.steps, *self.loops = (
            Axis(loop.size, [loop.strides[0], 0, *loop.strides[1:]]) for loop in [self.steps, *self.loops]
        )

    def ways_sharing(self, shared: Axis) -> list[list[TileRun]]:
        """With the cores along one loop. A rest takes a tail in which some idle, or blocks that overlap."""
        others = [loop for loop in self.loops if loop is not shared]
        rounds = ceil_div(shared.size, CORES)
        cores = shared.size // rounds if shared.size % rounds == 0 else CORES
        blocks, rest = divmod(shared.size, cores)

        def block_of(count: int) -> TileBlock:
            strides = shared.strides if count > 1 else [0] * len(shared.strides)
            return self.block_type(self.boxes, Axis(count, strides), self.steps, self.workspace_bytes)

        def run_of(count: int, tiles: int, step: int) -> TileRun:
            loops = merged_loops([*others, Axis(count, [step * stride for stride in shared.strides])])
            return TileRun(block_of(tiles), loops, self.offsets)

        body = run_of(blocks, cores, cores)
        if not rest:
            return [[body]]
        tail = TileRun(block_of(rest), others, advanced(self.offsets, shared, blocks * cores))
        pieces = Overlap(shared.size, CORES, 1)
        return [[body, tail], [run_of(pieces.count, pieces.length, pieces.stride)]]

    def is_legal(self, runs: list[TileRun]) -> bool:
        slot_bytes = max(sum(run.block.l1_slot_bytes(self.stamp.cores_per_channel)) for run in runs)
        fits_l1 = slot_bytes * self.stamp.knobs.buffers <= TILE_L1_BYTES
        # The channels that drain the output reach no further than its memory tile.
        output_bytes = CORES * max(run.block.ports[-1].record_bytes for run in runs)
        fits_l2 = output_bytes * self.stamp.knobs.buffers <= MEMORY_TILE_BYTES
        return fits_l1 and fits_l2 and all(run.fits_descriptors for run in runs)

    def cycles_of(self, runs: list[TileRun]) -> float:
        return sum(run.cycles(self.core_cycles, self.stamp) for run in runs)
