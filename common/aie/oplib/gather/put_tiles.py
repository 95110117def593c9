"""The ways to tile a scatter, of which put.py issues the cheapest."""

import itertools

from oplib.arrays import Array
from oplib.broadcast import Axis
from oplib.cores import CORES, LANES, TILE_L1_BYTES
from oplib.stamp import StampPlan
from oplib.stretches import Stretch, Way, stretches, tile_sizes
from oplib.strided import Overlap, ceil_div, round_up
from oplib.tile_block import VECTOR_BYTES, Box
from oplib.tile_phase import TilePhase
from oplib.tiles import TileRun, Tiles, merged_loops

PUT_STAGE_BYTES = 384  # PutStage in put.h
PUT_TILE_BYTES = (512, 1536, 3072, 6144, 12288, 20480, 28672)
LONG_TILE_STEPS = 8
PUT_UPDATE_BYTES = (512, 1536, 4096, 8192)
# Rough costs in cycles, which only rank the tiles.
PLACES_CYCLES = 40
VALUE_CYCLES = 30
LINE_CYCLES = 80

# The strides of every axis here are those of the places, the updates, the data and the result, and then of
# the two origins of put.h.
PLACES, UPDATES, DATA, RESULT = range(4)


def covers(axis: Axis, size: int, unit: int) -> list[list[Stretch]]:
    """The ways to cover an axis with tiles of that size, which may overlap by multiples of `unit`."""
    beyond = axis.size - size
    if beyond % size == 0 or beyond % unit:
        return [stretches(axis, size)]
    step = next(step for step in range(size // unit * unit, 0, -unit) if beyond % step == 0)
    last_apart = [Stretch(axis, 0, axis.size // size, size), Stretch(axis, beyond, 1, size)]
    return [[Stretch(axis, 0, beyond // step + 1, size, step)], last_apart]


class OneResultPhase(TilePhase):
    def slots_of(self, port: int) -> range:
        return range(1) if port == -1 else self.slots


class OrderedTiles(Tiles):
    """For updates that come nearly in order: of cores that divide the places, all but one would wait."""

    def ways_sharing(self, shared: Axis) -> list[list[TileRun]]:
        has_own_updates = any(loop.strides[UPDATES] and loop.size >= CORES // 2 for loop in self.loops)
        is_passed_over = has_own_updates and shared.size > 1 and not shared.strides[UPDATES]
        return [] if is_passed_over else super().ways_sharing(shared)


class LongTiles(Tiles):
    """A result that is held for many steps gains more from a larger tile than from a second slot."""

    phase_type = OneResultPhase

    def is_legal(self, runs: list[TileRun]) -> bool:
        for run in runs:
            *inputs, output = run.block.l1_slot_bytes(self.stamp.cores_per_channel)
            if sum(inputs) * self.stamp.knobs.buffers + output > TILE_L1_BYTES or not run.fits_descriptors:
                return False
        return True


class LongOrderedTiles(LongTiles, OrderedTiles):
    pass


class PutSpace:
    """`arrays` are the places, the updates, any data and the result, of one shape but along `axis`.

    With `columns`, a place is a line along that axis, and else a value. `row_places` is how much higher the
    places are at each next index of the first axis. Only the first `updates` along `axis` count.
    """

    def __init__(
        self,
        arrays: list[Array | None],
        axis: int,
        columns: int | None,
        *,
        updates: int,
        total_bytes: int,
        row_places: int,
    ) -> None:
        self.arrays = {role: array for role, array in enumerate(arrays) if array}
        self.updates = updates
        self.total_bytes = total_bytes
        self.short_tiles, self.long_tiles = (
            (OrderedTiles, LongOrderedTiles) if row_places else (Tiles, LongTiles)
        )
        result = self.arrays[RESULT]

        def strides(along: int, roles: tuple[int, ...] = (PLACES, UPDATES, DATA, RESULT)) -> list[int]:
            return [
                array.strides[along] if array and role in roles else 0 for role, array in enumerate(arrays)
            ]

        self.places = Axis(result.shape[axis], [*strides(axis, (DATA, RESULT)), 1, 0])
        self.stream = Axis(self.arrays[UPDATES].shape[axis], [*strides(axis, (PLACES, UPDATES)), 0, 0])
        others = [
            Axis(size, [*strides(along), row_places if along == 0 else 0, 0])
            for along, size in enumerate(result.shape)
            if along != axis
        ]
        self.loops = sorted(merged_loops(others), key=lambda loop: -loop.strides[RESULT])
        self.has_lines = columns is not None
        # The columns of a line, or else the rows of a tile.
        self.across = self.loops.pop() if self.loops else Axis(1, [0] * 6)

    def tiles(
        self,
        stamp: StampPlan,
        boxes: dict[int, Box],
        parts: list[Stretch],
        steps: Axis,
        flag_bytes: int,
        cycles: float,
    ) -> Tiles:
        def present(axis: Axis) -> Axis:
            kept = [stride for role, stride in enumerate(axis.strides) if role in boxes or role > RESULT]
            return Axis(axis.size, kept)

        *inputs, output = (boxes[role] for role in sorted(boxes))
        return (self.long_tiles if steps.size >= LONG_TILE_STEPS else self.short_tiles)(
            stamp,
            inputs,
            output,
            [present(loop) for loop in [*self.loops, *(part.loop() for part in parts)]],
            origins=[sum(part.start * part.axis.strides[RESULT + 1] for part in parts), 0],
            steps=present(steps),
            workspace_bytes=PUT_STAGE_BYTES + flag_bytes + output.runs * output.pitch * self.total_bytes,
            core_cycles=cycles,
        )

    def counts(self, pieces: Overlap) -> list[int]:
        return [pieces.stride, pieces.length] if self.updates else [0, 0]

    def steps_over(self, pieces: Overlap, data_lines: int = 0) -> Axis:
        strides = [pieces.stride * stride for stride in self.stream.strides]
        strides[DATA], strides[-1] = data_lines * self.places.strides[DATA], data_lines
        return Axis(pieces.count, strides)

    def value_tiles(
        self, stamp: StampPlan, rows: Stretch, part: Stretch, pieces: Overlap
    ) -> tuple[Tiles, list[int]]:
        boxes = {}
        for role, array in self.arrays.items():
            stride = rows.axis.strides[role]
            offset = rows.start * stride + part.start * part.axis.strides[role]
            dims = [(rows.size, stride)] if stride or role != PLACES else []
            boxes[role] = Box(array, offset, dims, part.size if role >= DATA else pieces.length)
        hits = pieces.length * part.size / self.places.size
        cycles = rows.size * (ceil_div(pieces.length, LANES) * PLACES_CYCLES + hits * VALUE_CYCLES)
        params = [0, rows.size, part.size, boxes[RESULT].pitch, rows.axis.strides[RESULT + 1]]
        params += [boxes[PLACES].pitch if boxes[PLACES].dims else 0, boxes[UPDATES].pitch]
        tiles = self.tiles(stamp, boxes, [rows, part], self.steps_over(pieces), 0, cycles)
        return tiles, [*params, *self.counts(pieces), 0, 0]

    def line_tiles(
        self, stamp: StampPlan, columns: Stretch, part: Stretch, pieces: Overlap, data_lines: int
    ) -> tuple[Tiles, list[int]]:
        """With `data_lines`, the data comes a few lines a step, which leaves nearly all L1 to the result."""
        boxes = {PLACES: Box(self.arrays[PLACES], 0, [], pieces.length)}
        lines = {UPDATES: pieces.length, DATA: data_lines or part.size, RESULT: part.size}
        for role in sorted(lines.keys() & self.arrays.keys()):
            stride = (self.stream if role == UPDATES else self.places).strides[role]
            offset = columns.start + part.start * self.places.strides[role]
            boxes[role] = Box(self.arrays[role], offset, [(lines[role], stride)], columns.size)
        flag_bytes = round_up(part.size, VECTOR_BYTES)
        hits = pieces.length * part.size / self.places.size
        cycles = ceil_div(pieces.length, LANES) * PLACES_CYCLES + (data_lines + hits) * LINE_CYCLES
        pitch = boxes[RESULT].pitch
        params = [pitch // LANES, 1, part.size, part.size * pitch, 0, 0, 0]
        steps = self.steps_over(pieces, data_lines)
        tiles = self.tiles(stamp, boxes, [columns, part], steps, flag_bytes, cycles)
        return tiles, [*params, *self.counts(pieces), data_lines, flag_bytes]

    def ways_by_values(self, stamp: StampPlan, most: int) -> list[Way]:
        value_bytes = self.arrays[RESULT].element.size + self.total_bytes
        update_bytes = self.arrays[PLACES].element.size + self.arrays[UPDATES].element.size
        ways = []
        for tile_bytes, piece_bytes in itertools.product(PUT_TILE_BYTES, PUT_UPDATE_BYTES):
            values = max(LANES, min(tile_bytes // value_bytes, most) // LANES * LANES)
            even = round_up(ceil_div(self.places.size, ceil_div(self.places.size, values)), LANES)
            size = min(even, self.places.size)
            height = min(self.across.size, max(1, values // even), ceil_div(self.across.size, 16))
            pieces = Overlap(self.stream.size, max(LANES, piece_bytes // update_bytes // height), 4)
            for rows, parts in itertools.product(
                covers(self.across, height, 1), covers(self.places, size, 4)
            ):
                pairs = itertools.product(rows, parts)
                ways.append([self.value_tiles(stamp, *pair, pieces) for pair in pairs])
        return ways

    def ways_by_lines(self, stamp: StampPlan, most: int) -> list[Way]:
        value_bytes = self.arrays[RESULT].element.size + self.total_bytes
        ways = []
        widths = tile_sizes(self.across.size, LANES, 256)
        for width, tile_bytes in itertools.product(widths, PUT_TILE_BYTES):
            pitch = round_up(width, LANES)
            size = min(self.places.size, max(1, min(tile_bytes // value_bytes, most) // pitch))
            line_bytes = pitch * self.arrays[UPDATES].element.size
            counts = [piece_bytes // line_bytes for piece_bytes in PUT_UPDATE_BYTES]
            # These make as many steps as the data takes to arrive, a line or two at a time.
            counts += [ceil_div(self.stream.size * lines, size) + 2 for lines in (1, 2)]
            for count in sorted(
                {max(1, count) for count in counts if count * line_bytes <= max(PUT_UPDATE_BYTES)} or {1}
            ):
                pieces = Overlap(self.stream.size, count, 1)
                data_lines = size // pieces.count if DATA in self.arrays and pieces.count > 1 else 0
                for parts in covers(self.places, data_lines * pieces.count or size, 1):
                    pairs = itertools.product(stretches(self.across, width), parts)
                    ways.append([self.line_tiles(stamp, *pair, pieces, data_lines) for pair in pairs])
        return ways

    def ways(self, stamp: StampPlan) -> list[Way]:
        most = stamp.knobs.tile or max(PUT_TILE_BYTES)
        return self.ways_by_lines(stamp, most) if self.has_lines else self.ways_by_values(stamp, most)
