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

# What the strides of every axis here move: four tensors, and the origins of put.h.
PLACES, UPDATES, DATA, RESULT, FIRST_PLACE, FIRST_DATA_LINE, FIRST_UPDATE = range(7)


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

    All have their runs along one axis: `axis` itself, unless the space `has_columns`. Places that are
    broadcast along the columns have their runs along `axis` all the same. `row_places` is how much higher the
    places are at each next index of the first axis. Without `has_updates`, the data only passes.
    """

    def __init__(
        self,
        arrays: list[Array | None],
        axis: int,
        *,
        has_columns: bool,
        has_updates: bool,
        total_bytes: int,
        row_places: int,
    ) -> None:
        self.arrays = {role: array for role, array in enumerate(arrays) if array}
        self.has_updates = has_updates
        self.total_bytes = total_bytes
        self.short_tiles, self.long_tiles = (
            (OrderedTiles, LongOrderedTiles) if row_places else (Tiles, LongTiles)
        )
        result = self.arrays[RESULT]

        def strides(along: int, roles: tuple[int, ...] = (PLACES, UPDATES, DATA, RESULT)) -> list[int]:
            return [
                array.strides[along] if array and role in roles else 0 for role, array in enumerate(arrays)
            ]

        self.places = Axis(result.shape[axis], [*strides(axis, (DATA, RESULT)), 1, 0, 0])
        self.stream = Axis(self.arrays[UPDATES].shape[axis], [*strides(axis, (PLACES, UPDATES)), 0, 0, 1])
        others = [
            Axis(size, [*strides(along), row_places if along == 0 else 0, 0, 0])
            for along, size in enumerate(result.shape)
            if along != axis
        ]
        self.loops = sorted(merged_loops(others), key=lambda loop: -loop.strides[RESULT])
        self.has_columns = has_columns
        # The columns, or else the rows of a tile.
        self.across = self.loops.pop() if self.loops else Axis(1, [0] * (FIRST_UPDATE + 1))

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
            origins=[sum(part.start * part.axis.strides[FIRST_PLACE] for part in parts), 0, 0],
            steps=present(steps),
            workspace_bytes=PUT_STAGE_BYTES + flag_bytes + output.runs * output.pitch * self.total_bytes,
            core_cycles=cycles,
        )

    def counts(self, pieces: Overlap) -> list[int]:
        return [pieces.stride, pieces.length] if self.has_updates else [0, 0]

    def steps_over(self, pieces: Overlap, data_lines: int = 0) -> Axis:
        strides = [pieces.stride * stride for stride in self.stream.strides]
        strides[DATA], strides[FIRST_DATA_LINE] = data_lines * self.places.strides[DATA], data_lines
        return Axis(pieces.count, strides)

    def run_of_places(self, pieces: Overlap) -> int:
        """Places that follow each other have only their first."""
        return pieces.length if self.stream.strides[PLACES] else 1

    def row_tiles(
        self, stamp: StampPlan, rows: Stretch, part: Stretch, pieces: Overlap
    ) -> tuple[Tiles, list[int]]:
        boxes = {}
        runs = [self.run_of_places(pieces), pieces.length, part.size, part.size]
        for role, array in self.arrays.items():
            stride = rows.axis.strides[role]
            offset = rows.start * stride + part.start * part.axis.strides[role]
            boxes[role] = Box(
                array, offset, [(rows.size, stride)] if stride or role != PLACES else [], runs[role]
            )
        hits = pieces.length * part.size / self.places.size
        cycles = rows.size * (ceil_div(pieces.length, LANES) * PLACES_CYCLES + hits * VALUE_CYCLES)
        pitch = boxes[RESULT].pitch
        params = [rows.size, rows.size, *self.counts(pieces)]
        params += [boxes[PLACES].pitch if boxes[PLACES].dims else 0, boxes[UPDATES].pitch, pitch, 0, 1]
        params += [rows.axis.strides[FIRST_PLACE], part.size, self.places.size, rows.size * pitch, 0, 0]
        return self.tiles(stamp, boxes, [rows, part], self.steps_over(pieces), 0, cycles), params

    def column_tiles(
        self, stamp: StampPlan, columns: Stretch, part: Stretch, pieces: Overlap, data_lines: int
    ) -> tuple[Tiles, list[int]]:
        """With `data_lines`, the data comes a few lines a step, which leaves nearly all L1 to the result."""
        boxes = {}
        lines = [pieces.length, pieces.length, data_lines or part.size, part.size]
        for role, array in self.arrays.items():
            stride = self.stream.strides[role] + self.places.strides[role]
            offset = columns.start + part.start * self.places.strides[role]
            boxes[role] = Box(array, offset, [(lines[role], stride)], columns.size)
        pitch, hits = boxes[RESULT].pitch, pieces.length * part.size / self.places.size
        if self.across.strides[PLACES]:
            flag_bytes = 0
            cycles = pieces.length * pitch // LANES * PLACES_CYCLES + hits * columns.size * VALUE_CYCLES
            params = [*self.counts(pieces), columns.size, columns.size, pitch, pitch, 0, 1, pitch]
        else:
            boxes[PLACES] = Box(self.arrays[PLACES], 0, [], self.run_of_places(pieces))
            flag_bytes = round_up(part.size, VECTOR_BYTES)
            cycles = ceil_div(pieces.length, LANES) * PLACES_CYCLES + (data_lines + hits) * LINE_CYCLES
            params = [1, 1, *self.counts(pieces), 0, 0, 0, 0, pitch]
        params += [0, part.size, self.places.size, part.size * pitch, flag_bytes, data_lines]
        steps = self.steps_over(pieces, data_lines)
        return self.tiles(stamp, boxes, [columns, part], steps, flag_bytes, cycles), params

    def ways_by_rows(self, stamp: StampPlan, most: int) -> list[Way]:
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
                ways.append([self.row_tiles(stamp, *pair, pieces) for pair in pairs])
        return ways

    def ways_by_columns(self, stamp: StampPlan, most: int) -> list[Way]:
        value_bytes = self.arrays[RESULT].element.size + self.total_bytes
        ways = []
        streamed = [PLACES, UPDATES] if self.across.strides[PLACES] else [UPDATES]
        has_lines_of_data = DATA in self.arrays and PLACES not in streamed
        widths = tile_sizes(self.across.size, LANES, 256)
        for width, tile_bytes in itertools.product(widths, PUT_TILE_BYTES):
            pitch = round_up(width, LANES)
            size = min(self.places.size, max(1, min(tile_bytes // value_bytes, most) // pitch))
            line_bytes = pitch * sum(self.arrays[role].element.size for role in streamed)
            counts = [piece_bytes // line_bytes for piece_bytes in PUT_UPDATE_BYTES]
            # These make as many steps as the data takes to arrive, a line or two at a time.
            counts += [ceil_div(self.stream.size * lines, size) + 2 for lines in (1, 2)]
            for count in sorted(
                {max(1, count) for count in counts if count * line_bytes <= max(PUT_UPDATE_BYTES)} or {1}
            ):
                pieces = Overlap(self.stream.size, count, 1)
                data_lines = size // pieces.count if has_lines_of_data and pieces.count > 1 else 0
                for parts in covers(self.places, data_lines * pieces.count or size, 1):
                    pairs = itertools.product(stretches(self.across, width), parts)
                    ways.append([self.column_tiles(stamp, *pair, pieces, data_lines) for pair in pairs])
        return ways

    def ways(self, stamp: StampPlan) -> list[Way]:
        most = stamp.knobs.tile or max(PUT_TILE_BYTES)
        return self.ways_by_columns(stamp, most) if self.has_columns else self.ways_by_rows(stamp, most)
