"""Cuts attention into tiles: a core holds some queries, and their keys and values stream past it."""

import functools
import math

import tensor_expr

from oplib.arrays import Array
from oplib.attention_phase import AttentionBlock, AttentionPhase, SideBySideBox
from oplib.attention_space import AttentionSpace, KeyCut
from oplib.broadcast import Axis
from oplib.cores import CORES, DDR_BYTE_CYCLES, LANES, STREAM_BYTE_CYCLES, TILE_L1_BYTES
from oplib.nests import phases_of, unrolled
from oplib.stretches import Stretch
from oplib.strided import Overlap, ceil_div, merge_dims, round_up
from oplib.tile_block import Box
from oplib.tiles import DDR_BURST_BYTES, TILE_PHASE_CYCLES, TileRun, merged_loops

ATTENTION_SIDE = 8  # Of a block, as in blocks8.h.
FLOAT_BLOCK_BYTES = 4 * ATTENTION_SIDE**2

# Rough costs in cycles, which only rank the tiles: of a call, of a block of scores, of handling one
# factor, and of adding a block of partial sums.
STEP_CYCLES = 600
SCORE_BLOCK_CYCLES = 80
FACTOR_BLOCK_CYCLES = 5
PARTIAL_BLOCK_CYCLES = 100
# The cores' work counts even where DDR hides it, as it would not on a device with faster DDR.
HIDDEN_WORK_SHARE = 0.25


def factor_bytes(array: Array) -> int:
    """Of one block, in one term or two."""
    is_exact = array.element.carrier == tensor_expr.OperandType.BFloat16 and array.element.width == 1
    return FLOAT_BLOCK_BYTES // 2 if is_exact else FLOAT_BLOCK_BYTES


def partial_length(value_size: int) -> int:
    """Of a query's row in a partial result, as write_partial in attention.h has it."""
    return round_up(value_size, ATTENTION_SIDE) + 2 * ATTENTION_SIDE


class Stream:
    """A box of an array, and how far that moves for the next query, key, and part of the keys."""

    def __init__(
        self, array: Array, box: Box, per_query: int = 0, per_key: int = 0, per_part: int = 0
    ) -> None:
        self.array = array
        self.box = box
        self.per_query = per_query
        self.per_key = per_key
        self.per_part = per_part


class AttentionTiles:
    """A stretch of the queries of every head, with `group` heads as the rows of each query.

    The cores divide the queries, at `core_queries` each. Without that they divide the keys, if `keys` has
    several parts, or else the heads.
    """

    def __init__(
        self,
        space: AttentionSpace,
        queries: Stretch,
        group: int,
        keys: KeyCut,
        core_queries: int | None = None,
    ) -> None:
        self.space = space
        self.queries = queries
        self.group = group
        self.keys = keys
        enough = round_up(ceil_div(queries.size, CORES), ATTENTION_SIDE)
        self.core_queries = min(core_queries, enough) if core_queries else queries.size
        self.core_rows = self.core_queries * group
        self.mask_rows, self.mask_lead = 1, 0

        streams = [
            self.query_stream(space.query, space.head_size),
            self.key_stream(space.key, space.keys_are_contiguous),
            self.key_stream(space.value),
            *map(self.mask_stream, space.masks),
            *([self.partial_stream(space.taken)] if space.taken else []),
            self.partial_stream(space.written)
            if space.written
            else self.query_stream(space.result, space.value_size, LANES),
        ]
        copies = [self.key_stream(array) for array in space.copies]
        cores, steps = self.set_loops(streams, copies, core_queries is not None)
        boxes = [stream.box for stream in streams]
        self.block = AttentionBlock(
            boxes, cores, steps, self.core_rows, self.set_places(boxes[-1]), core_queries is not None
        )
        self.block.copies = [stream.box for stream in copies]
        self.slot_bytes = self.block.l1_slot_bytes(space.stamp.cores_per_channel)

    def query_stream(self, array: Array, length: int, unit: int = ATTENTION_SIDE) -> Stream:
        *_, per_head, per_query, _ = array.strides
        dims = [(self.queries.size, per_query), (self.group, per_head)]
        return Stream(
            array, Box(array, self.queries.start * per_query, dims, length, round_up(length, unit)), per_query
        )

    def partial_stream(self, partials: Array) -> Stream:
        first = Array(partials.storage, partials.shape[1:], partials.strides[1:])
        stream = self.query_stream(first, partials.shape[-1])
        stream.per_part = partials.strides[0]
        return stream

    def key_stream(self, array: Array, is_contiguous: bool = False) -> Stream:
        """A step's keys are part of each of its rows, or some of its rows."""
        rows, length = (
            (array.shape[-2], self.keys.length) if is_contiguous else (self.keys.length, array.shape[-1])
        )
        kind = SideBySideBox if is_contiguous and self.keys.parts > 1 else Box
        box = kind(array, 0, [(rows, array.strides[-2])], length, round_up(length, ATTENTION_SIDE))
        return Stream(array, box, per_key=1 if is_contiguous else array.strides[-2])

    def mask_stream(self, mask: Array) -> Stream:
        *_, per_head, per_query, _ = mask.strides
        has_rows = per_query or (per_head and self.group > 1)
        dims = [(self.queries.size, per_query), (self.group, per_head)] if has_rows else []
        self.mask_rows = math.prod(size for size, _ in dims)
        self.mask_lead = self.space.first_key % mask.element.per_word
        offset = self.queries.start * per_query + self.space.first_key - self.mask_lead
        length = self.mask_lead + self.keys.length
        kind = SideBySideBox if self.keys.parts > 1 else Box
        return Stream(mask, kind(mask, offset, dims, length, round_up(length, ATTENTION_SIDE)), per_query, 1)

    def set_loops(
        self, streams: list[Stream], copies: list[Stream], divides_queries: bool
    ) -> tuple[Axis, Axis]:
        """Gives the axes of the cores and the steps. All move the boxes, the origins, then the copies."""
        space, keys = self.space, self.keys

        def axis(size: int, moves: list[int], origins: list[int]) -> Axis:
            return Axis(size, [*moves[: len(streams)], *origins, *moves[len(streams) :]])

        def along_keys(size: int, stride: int, parts: int, origins: list[int]) -> Axis:
            return axis(size, [stride * each.per_key + parts * each.per_part for each in every], origins)

        every = streams + copies
        # See attention_origin in attention.h.
        origins = [self.queries.start, 0, space.first_key, 0]
        self.offsets = axis(1, [each.box.offset for each in every], origins).strides
        batch = space.batch if self.group == 1 else space.batch[:-1]
        loops = [
            axis(size, [each.array.strides[place] for each in every], [0] * 4)
            for place, size in enumerate(batch)
        ]
        step = self.queries.step
        loops.append(axis(self.queries.count, [step * each.per_query for each in every], [step, 0, 0, 0]))
        self.loops = merged_loops(loops)

        if divides_queries:
            count = ceil_div(self.queries.size, self.core_queries)
            cores = axis(count, [0] * len(every), [self.core_queries, self.core_rows, 0, 0])
        elif keys.parts > 1:
            cores = along_keys(keys.parts, keys.part_stride, 1, [0, 0, keys.part_stride, keys.part_stride])
        else:
            heads = max(self.loops, key=lambda loop: loop.size)
            pieces = Overlap(heads.size, CORES, 1)
            # A DMA cannot step over sixteen long caches, so a core that has few heads takes neighbours.
            takes_neighbours = pieces.count < pieces.length == pieces.stride
            per_core, per_round = (pieces.count, 1) if takes_neighbours else (1, pieces.stride)
            cores = Axis(pieces.length, [per_core * stride for stride in heads.strides])
            rounds = Axis(pieces.count, [per_round * stride for stride in heads.strides])
            self.loops = merged_loops([rounds if loop is heads else loop for loop in self.loops])
        return cores, along_keys(
            keys.steps, keys.stride, int(space.taken is not None), [0, 0, keys.stride, 0]
        )

    def set_places(self, output: Box) -> tuple[int, int]:
        """As attention.h has them. Gives what the queries' buffer and the output's must hold."""
        space = self.space
        self.row_blocks, self.key_blocks, self.head_blocks, self.value_blocks = (
            ceil_div(size, ATTENTION_SIDE)
            for size in (self.core_rows, self.keys.length, space.head_size, space.value_size)
        )
        result_bytes = round_up(self.core_rows * output.pitch * output.element.size, FLOAT_BLOCK_BYTES)
        self.peaks_place = max(result_bytes, self.row_blocks * self.head_blocks * factor_bytes(space.query))
        self.weights_place = self.key_blocks * max(
            self.head_blocks * factor_bytes(space.key), (self.value_blocks + 1) * factor_bytes(space.value)
        )
        self.sums_place = self.weights_place + self.row_blocks * self.key_blocks * FLOAT_BLOCK_BYTES
        return (
            self.sums_place + self.row_blocks * (self.value_blocks + 1) * FLOAT_BLOCK_BYTES,
            self.peaks_place + self.row_blocks * FLOAT_BLOCK_BYTES,
        )

    def fits_l1(self) -> bool:
        queries, keys, output = self.slot_bytes
        return queries + self.space.stamp.knobs.buffers * keys + output <= TILE_L1_BYTES

    @functools.cached_property
    def run(self) -> TileRun:
        return TileRun(self.block, self.loops, self.offsets)

    @property
    def phases(self) -> int:
        return phases_of(self.run.nest)

    @functools.cached_property
    def cycles(self) -> float:
        block = self.block
        if not self.run.fits_descriptors:
            return math.inf
        calls = math.prod(loop.size for loop in self.loops) * block.steps.size
        ddr = 0.0
        for number, box in enumerate(block.boxes):
            *_, (burst, _) = merge_dims(block.ddr_dims(number, [], block.records(number)))
            waste = max(1, DDR_BURST_BYTES / (burst * box.carrier_bytes))
            passes = 2 if block.copies and number in (1, 2) else 1
            ddr += passes * block.moved_bytes(number, self.loops) * waste * DDR_BYTE_CYCLES
        factors = (self.head_blocks + self.value_blocks) * FACTOR_BLOCK_CYCLES
        # Products take two blocks of queries at a time. Each block loads and stores its sums, which is about
        # one more block of keys.
        per_key_block = round_up(self.row_blocks, 2) * factors + self.row_blocks * SCORE_BLOCK_CYCLES
        core = STEP_CYCLES + self.key_blocks * factors + (self.key_blocks + 1) * per_key_block
        if self.space.taken:
            core += self.row_blocks * self.value_blocks * PARTIAL_BLOCK_CYCLES
        stream = self.slot_bytes[1] * STREAM_BYTE_CYCLES
        busy = calls * max(stream, core)
        return max(ddr, busy) + HIDDEN_WORK_SHARE * busy + self.phases * TILE_PHASE_CYCLES

    def issue(self, function: str) -> None:
        space, keys = self.space, self.keys
        params = [self.core_rows, self.queries.size * self.group, self.group]
        params += [keys.length, keys.part_stride, keys.span, keys.stride]
        params += [
            space.head_size,
            space.value_size,
            space.keys_are_contiguous,
            self.mask_rows,
            self.mask_lead,
        ]
        params += [space.taken is not None, space.written is not None, *space.settings]
        params += [self.peaks_place, self.weights_place, self.sums_place]
        for loops, offsets in unrolled(self.run.nest, self.offsets):
            AttentionPhase(space.stamp, self.block, loops, offsets).issue(function, params)
