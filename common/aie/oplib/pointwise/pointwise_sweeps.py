"""Covers a space with sweeps: runs of equal blocks, each of which becomes a phase."""

import math

from oplib.arrays import WORD_BYTES, Element
from oplib.broadcast import Axis, Space, advanced
from oplib.cores import CORES, DDR_BYTE_CYCLES, LANES, STREAM_BYTE_CYCLES, TILE_L1_BYTES
from oplib.nests import LoopNest, fitting_nest, phases_of, unrolled
from oplib.pointwise_block import Block, Cut, Split
from oplib.pointwise_knobs import PointwiseKnobs
from oplib.strided import (
    Dims,
    Overlap,
    ceil_div,
    fits_ddr_descriptor,
    merge_dims,
    round_up,
    whole_tiles_and_rest,
)

DEFAULT_TILE = 1024
LARGEST_TILE = 2048

# Rough costs in cycles. They only rank the ways to cover a space; no report is based on them.
SWEEP_BURST_BYTES = 32
VECTOR_CYCLES = 8
MIN_TRIPS = 3  # As in loops.h.
ROW_CYCLES = 12
BLOCK_CYCLES = 300
PHASE_CYCLES = 1000


class Sweep:
    """One block at each index of `loops`, from `offsets` on. `span` is its size along the divided axis."""

    def __init__(self, block: Block, span: int, loops: list[Axis], offsets: list[int]) -> None:
        self.block = block
        self.span = span
        self.loops = loops
        self.offsets = offsets
        self.steps = [block.steps(tensor, span) for tensor in range(len(offsets))]
        self.blocks = math.prod(loop.size for loop in loops)

    def ddr_dims(self, tensor: int, loops: list[Axis], steps: list[tuple[int, int, int]]) -> Dims:
        """In bytes."""
        value_size = self.block.split.elements[tensor].size
        outer = [(loop.size, loop.strides[tensor] * value_size) for loop in loops]
        return outer + [(size, stride) for size, stride, _ in steps]

    def fits_descriptors(self, loops: list[Axis]) -> bool:
        all_dims = (self.ddr_dims(tensor, loops, steps) for tensor, steps in enumerate(self.steps))
        return all(fits_ddr_descriptor(dims, WORD_BYTES) for dims in all_dims)

    def is_unchanging(self, port: int) -> bool:
        """Whether all its blocks, of which there are several, need the same of this port."""
        tensors = self.block.split.ports[port]
        return self.blocks > 1 and not any(loop.strides[tensor] for loop in self.loops for tensor in tensors)

    def cycles(self) -> float:
        ddr = 0.0
        for tensor, steps in enumerate(self.steps):
            *outer, (burst, _) = merge_dims(self.ddr_dims(tensor, [], steps))
            ddr += math.prod(size for size, _ in outer) * (burst + SWEEP_BURST_BYTES) * DDR_BYTE_CYCLES
        stream = self.block.l1_bytes() / (2 * self.block.split.slots) * STREAM_BYTE_CYCLES
        core = self.block.rows * (
            max(ceil_div(self.block.columns, LANES), MIN_TRIPS) * VECTOR_CYCLES + ROW_CYCLES
        )
        # The stages overlap, except for the first block on its way in and the last on its way out.
        return self.blocks * (max(ddr, stream, core) + BLOCK_CYCLES) + ddr + stream + core + PHASE_CYCLES


def cut_whole_axis(size: int, tile: int) -> list[Cut]:
    """For the axis that the cores do not divide."""
    return [Cut(start, count, length, length) for start, count, length in whole_tiles_and_rest(size, tile)]


def cut_divided_axis(size: int, tile: int, unit: int, ragged: bool) -> list[Cut]:
    """A body of full blocks, then a tail that runs once, with smaller tiles of whole units."""
    blocks, rest = divmod(size, CORES * tile)
    cuts = [Cut(0, blocks, CORES * tile, tile)] if blocks else []
    while rest:
        small = round_up(ceil_div(rest, CORES), unit)
        if not ragged and rest <= tile and rest % small:
            small = rest
        span = rest if ragged else rest - rest % small
        cuts.append(Cut(size - rest, 1, span, small))
        rest -= span
    return cuts


def cut_overlapping(size: int, tile: int, unit: int, ragged: bool) -> list[Cut]:
    """Equal blocks that need no tail, if there are such."""
    pieces = Overlap(size, CORES * tile, unit)
    small = round_up(ceil_div(pieces.length, CORES), unit)
    if pieces.length % small and not ragged:
        return cut_divided_axis(size, tile, unit, ragged)
    return [Cut(0, pieces.count, pieces.length, small, pieces.stride)]


def sweeps_of(space: Space, split: Split, rows: int, columns: int, overlaps: bool) -> list[Sweep]:
    cut_divided = cut_overlapping if overlaps else cut_divided_axis
    if split.by_rows:
        row_cuts = cut_divided(split.rows.size, rows, 1, split.allows_ragged(rows))
        column_cuts = cut_whole_axis(split.columns.size, columns)
    else:
        row_cuts = cut_whole_axis(split.rows.size, rows)
        column_cuts = cut_divided(split.columns.size, columns, LANES, split.allows_ragged(rows))

    sweeps = []
    for row_cut in row_cuts:
        for column_cut in column_cuts:
            loops = [axis for axis in space.axes if axis is not split.rows and axis is not split.columns]
            offsets = space.offsets
            for axis, cut in ((split.rows, row_cut), (split.columns, column_cut)):
                offsets = advanced(offsets, axis, cut.start)
                if cut.blocks > 1:
                    loops.append(Axis(cut.blocks, [cut.step * stride for stride in axis.strides]))
            span = row_cut.span if split.by_rows else column_cut.span
            sweeps.append(Sweep(Block(split, row_cut.tile, column_cut.tile), span, loops, offsets))
    return sweeps


def tile_shapes(split: Split, tile: int, is_tuned: bool) -> list[tuple[int, int]]:
    """The (rows, columns) worth trying, of at most `tile` values and within L1."""
    widest = tile
    while (used := Block(split, 1, widest).l1_bytes()) > TILE_L1_BYTES:
        widest = widest * TILE_L1_BYTES // used // LANES * LANES
    height, length = split.rows.size, split.columns.size
    if height == 1:
        # Smaller tiles fill the pipeline sooner, which pays when there are few of them.
        return [(1, widest), *((1, width) for width in (512, 256) if width < widest and not is_tuned)]

    widths = {width for width in (32, 64, 96, 128, 256, 512) if width < widest}
    if split.by_rows:
        word = max(element.per_word for element in split.elements)
        even_share = round_up(ceil_div(length, ceil_div(length, widest)), word)
        widths = {width for width in widths if width < length} | {even_share}
        height = ceil_div(height, CORES)
    else:
        even_share = min(widest, round_up(ceil_div(length, CORES), LANES))
        widths = {width for width in widths if width < even_share} | {even_share}

    shapes = set()
    for width in widths:
        rows = min(height, tile // round_up(width, LANES))
        while (used := Block(split, rows, width).l1_bytes()) > TILE_L1_BYTES:
            rows = max(rows * TILE_L1_BYTES // used, 1)
        without_remainder = next(count for count in range(rows, 0, -1) if height % count == 0)
        shapes |= {(rows, width), (without_remainder, width)}
    return sorted(shapes, reverse=True)


def cover(
    space: Space, elements: list[Element], knobs: PointwiseKnobs, may_overlap: bool, setup_cycles: int = 0
) -> list[Sweep]:
    """The cheapest sweeps over `space` in which every DDR transfer needs one descriptor.

    `setup_cycles` is what the kernel spends once in each phase.
    """
    tile = min(round_up(knobs.tile or DEFAULT_TILE, LANES), LARGEST_TILE)
    *outer, columns = space.axes
    # Single rows come first. They are all that a flat space needs, and they always fit the descriptors.
    splits = [Split(Axis(1, [0] * len(elements)), columns, False, elements, knobs.buffers)]
    splits += [
        Split(rows, columns, by_rows, elements, knobs.buffers)
        for rows in reversed(outer)
        for by_rows in (True, False)
        if knobs.split in (None, "rows" if by_rows else "columns")
    ]
    candidates = [
        sweeps_of(space, split, *shape, overlaps)
        for split in splits
        for shape in tile_shapes(split, tile, knobs.tile is not None)
        for overlaps in (False, True)[: 1 + may_overlap]
    ]
    ranked = [(sum(sweep.cycles() + setup_cycles for sweep in sweeps), sweeps) for sweeps in candidates]

    best_cycles = math.inf
    best: list[tuple[Sweep, LoopNest]] = []
    for cycles, sweeps in sorted(ranked, key=lambda entry: entry[0]):
        if cycles >= best_cycles:
            break
        nests = [fitting_nest(sweep.loops, sweep.fits_descriptors) for sweep in sweeps]
        nested = [(sweep, nest) for sweep, nest in zip(sweeps, nests, strict=True) if nest is not None]
        cycles += sum(phases_of(nest) - 1 for _, nest in nested) * PHASE_CYCLES * 4
        if len(nested) == len(sweeps) and cycles < best_cycles:
            best_cycles, best = cycles, nested
    return [
        Sweep(sweep.block, sweep.span, loops, offsets)
        for sweep, nest in best
        for loops, offsets in unrolled(nest, sweep.offsets)
    ]
