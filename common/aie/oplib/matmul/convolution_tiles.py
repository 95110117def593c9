"""One way to tile a convolution, as a product of patches and filters.

The filters are the right factor. The left one is never in memory: the columns of cores get windows of the
input, a few channels per call, from which the kernel gathers patches. The rows of cores share the output
channels, or a column's window, or both. L2 holds as large a part of an image as fits.
"""

import itertools
import math
from collections.abc import Iterator

from oplib.arrays import WORD_BYTES, Array
from oplib.convolution_axes import AxisCut, Band, both_ends, equal_rounds
from oplib.cores import LANES, MEMORY_TILE_BYTES, TILE_L1_BYTES
from oplib.extras import Extras
from oplib.factors import BLOCK_SIDE, BLOCK_VALUES, Depth, Lines, steps_through
from oplib.grid import GRID_SIDE, Grid, GridPort, Loop, Move, Steps, dense_dims
from oplib.products import GridWay, ProductTile, divisors, is_single_term, rank_of_grids
from oplib.stamp import StampPlan
from oplib.strided import ceil_div, round_up
from oplib.tile_block import VECTOR_BYTES

# As in patches.h.
VECTOR_STRIDES = (1, 2)
PATCH_BLOCKS = LANES // BLOCK_SIDE

# Rough costs in cycles, which only rank the tilings: 8 taps of a vector of outputs, a run of taps of 8
# outputs, and one row of a window.
PATCH_VECTOR_CYCLES = 45
PATCH_RUN_CYCLES = 14
WINDOW_ROW_CYCLES = 8


def patch_cycles(cuts: list[AxisCut]) -> float:
    """What a core takes to gather its patches' next 8 values."""
    *outer, last = cuts
    rows = math.prod(cut.per_core for cut in outer)
    if last.axis.stride not in VECTOR_STRIDES:
        run = last.axis.taps if last.axis.dilation == 1 else 1
        runs = 1 + (BLOCK_SIDE - math.gcd(BLOCK_SIDE, run)) / run
        return rows * last.per_core // BLOCK_SIDE * runs * PATCH_RUN_CYCLES
    return rows * ceil_div(last.per_core, LANES) * PATCH_VECTOR_CYCLES * (1 + last.axis.stride) / 2


class Windows:
    """What a column of cores gets per call: `channels` channels, for these `taps` along each axis."""

    def __init__(self, cuts: list[AxisCut], channels: int, taps: list[int], size: int) -> None:
        self.channels = channels
        self.taps = taps
        self.depth = channels * math.prod(taps)
        self.extents = [cut.axis.window(cut.per_column, count) for cut, count in zip(cuts, taps, strict=True)]
        self.pitch = round_up(self.extents[-1], LANES)
        # A vector of taps may end past the last row.
        slack = LANES * min(cuts[-1].axis.stride, max(VECTOR_STRIDES))
        self.l1_bytes = round_up(
            (channels * math.prod(self.extents[:-1]) * self.pitch + slack) * size, VECTOR_BYTES
        )

        # Unless it skips them, the kernel first puts a transposed convolution's zeros between the values.
        self.spreads = [cut.axis.spread // cut.axis.places for cut in cuts]
        planes, rows, run = map(math.prod, zip(self.spreads, self.extents, strict=True))
        self.places = [stride for _, stride in dense_dims([channels, planes, rows, round_up(run, LANES)])]
        spread_bytes = round_up((channels * self.places[0] + slack) * size, VECTOR_BYTES)
        self.spread_bytes = spread_bytes if max(self.spreads) > 1 else 0


def with_ends_joined(bands: list[list[Band]]) -> list[list[Band]] | None:
    """For the innermost axis that has several slots of L2, if its two ends would be phases of their own."""
    for axis in reversed(range(len(bands))):
        first, *others = bands[axis]
        if len(others) == 2 and (ends := both_ends(first, others[1])):
            return [*bands[:axis], [ends, others[0]], *bands[axis + 1 :]]
        if others or first.fill_loop.size > 1:
            break
    return None


class ConvolutionTiles:
    """`source` and `result` are [group, image, channel, planes, rows, columns].

    The filters have those first two axes too. A core does `channels` output channels.
    """

    # Of the amounts of an image that fit L2, this many are worked out.
    holdings_tried = 1

    def __init__(
        self,
        stamp: StampPlan,
        source: Array,
        extras: Extras,
        result: Array,
        cuts: list[AxisCut],
        channels: int,
    ) -> None:
        self.stamp = stamp
        self.source = source
        self.extras = extras
        self.filters = extras.right
        self.result = result
        self.cuts = cuts
        self.channels = channels
        self.channel_shares = GRID_SIDE // math.prod(cut.shares for cut in cuts)
        self.channel_rounds = equal_rounds(result.shape[2], self.channel_shares * channels, BLOCK_SIDE)
        self.batch = [Loop(size) for size in source.shape[:2]]

    def call_sizes(self) -> list[tuple[int, list[int]]]:
        """The channels and taps that a call may take, most first. They are a run of the filters' depth."""
        taps = [cut.axis.taps for cut in self.cuts]
        sizes = [(channels, taps) for channels in divisors(self.source.shape[2])]
        for place, cut in enumerate(self.cuts):
            period = cut.axis.period(cut.axis.dilation)
            parts = [part for part in divisors(cut.axis.taps)[1:] if part % period == 0]
            sizes += [(1, [1] * place + [part, *taps[place + 1 :]]) for part in parts]
            if cut.axis.taps > 1 and period > 1:
                break
        return sizes

    @staticmethod
    def gathering_cycles(cuts: list[AxisCut], channels: int) -> float:
        """What a core takes to line up the next 8 values of the depth."""
        return patch_cycles(cuts)

    def windows_of(self, channels: int, taps: list[int]) -> Windows:
        return Windows(self.cuts, channels, taps, self.source.element.size)

    def prepared(self) -> list[bool]:
        """Of each factor, whether ProductTile needs room for its terms."""
        return [not is_single_term(each.element) for each in (self.source, self.filters.array)]

    def own_room(self, windows: Windows) -> list[int]:
        """The bytes of the taps' table, of the patches, and of a window with zeros between its values."""
        blocks = ceil_div(windows.depth, BLOCK_SIDE)
        table = round_up(blocks * BLOCK_SIDE * WORD_BYTES, VECTOR_BYTES)
        return [table, PATCH_BLOCKS * blocks * BLOCK_VALUES * self.source.element.size, windows.spread_bytes]

    def product_cycles(self, windows: Windows, tile: ProductTile) -> float:
        return tile.core_cycles() + ceil_div(windows.depth, BLOCK_SIDE) * patch_cycles(self.cuts)

    def product_params(self, windows: Windows, tile: ProductTile, lines: Lines) -> list[int]:
        return tile.params([ceil_div(windows.depth, BLOCK_SIDE), 1, 0], lines, transposes=True)

    def own_params(self, windows: Windows) -> list[int]:
        """Those that a kernel takes after the window's."""
        return []

    def tile_of(self, windows: Windows, held_channels: int) -> ProductTile:
        taps = [cut.axis.taps // count for cut, count in zip(self.cuts, windows.taps, strict=True)]
        sections = self.filters.array.shape[-2] // windows.depth
        rows = math.prod(cut.per_core for cut in self.cuts)
        lead = self.extras.lead_blocks(rows)
        piece = lead + ceil_div(windows.depth, BLOCK_SIDE)
        held = [held_channels // windows.channels, *taps]
        depth = Depth(sections, windows.depth, windows.depth, lead, piece, held)
        return ProductTile(
            rows,
            self.channels,
            depth,
            self.source.element,
            self.extras,
            self.prepared(),
            PATCH_BLOCKS,
            sum(self.own_room(windows)),
        )

    def ways(self) -> list[GridWay]:
        """With the largest calls that fit L1, for each number of slots that the sums may have."""
        ways = []
        buffers = self.stamp.knobs.buffers
        for channels, taps in reversed(self.call_sizes()):
            windows = self.windows_of(channels, taps)
            tile = self.tile_of(windows, channels)
            inputs = (
                windows.l1_bytes + self.channels // BLOCK_SIDE * tile.depth.piece * self.filters.block_bytes
            )
            slots = min(buffers, (TILE_L1_BYTES - buffers * inputs) // tile.held_bytes)
            if slots < 1:
                break
            ways.append((slots, windows))
        held = (
            itertools.islice(self.ways_holding(windows), self.holdings_tried)
            for windows in dict(ways).values()
        )
        return [way for each in held if (way := min(each, key=rank_of_grids, default=[]))]

    def holdings(self, windows: Windows) -> list[tuple[int, list[int]]]:
        """The input channels and the rounds along each axis that a slot of L2 may hold, most first."""
        counts = [cut.rounds.count for cut in self.cuts]
        channels = self.source.shape[2]
        holdings = [(channels, counts)]
        for place, count in enumerate(counts):
            holdings += [
                (channels, [1] * place + [part, *counts[place + 1 :]]) for part in divisors(count)[1:]
            ]
        parts = divisors(channels // windows.channels)[1:]
        return holdings + [(part * windows.channels, [1] * len(counts)) for part in parts]

    def ways_holding(self, windows: Windows) -> Iterator[GridWay]:
        """Those that fit L2, most first. With less, the cores start sooner."""
        for number, (channels, held) in enumerate(self.holdings(windows)):
            rooms = [cut.room(count) for cut, count in zip(self.cuts, held, strict=True)]
            tile = self.tile_of(windows, channels)
            input_bytes = channels * math.prod(rooms) * self.source.element.size
            filter_bytes = (
                self.channel_shares * self.channels // BLOCK_SIDE * self.filters.strip_bytes(tile.depth)
            )
            # What is refilled within an image should have a second slot.
            if (
                input_bytes > MEMORY_TILE_BYTES * (0.8 if number else 1.6)
                or filter_bytes > 2 * MEMORY_TILE_BYTES
            ):
                continue
            holds_filters = self.channel_rounds.count * filter_bytes <= 2 * MEMORY_TILE_BYTES
            lines = self.filter_lines(
                self.channel_rounds.count if holds_filters and channels == self.source.shape[2] else 1
            )
            bands = [cut.bands(count) for cut, count in zip(self.cuts, held, strict=True)]
            joined = with_ends_joined(bands) if channels == self.source.shape[2] else None
            for choice in [joined, bands] if joined else [bands]:
                way = [
                    self.phase(windows, tile, lines, channels, list(each))
                    for each in itertools.product(*choice)
                ]
                if all(grid.fits for grid, _ in way):
                    yield way
                    break

    def filter_lines(self, held: int) -> Lines:
        rounds = self.channel_rounds
        starts = [row % self.channel_shares * self.channels for row in range(GRID_SIDE)]
        fills = {Loop(rounds.count // held): held * rounds.stride}
        filled = (held - 1) * rounds.stride + rounds.length
        return Lines(self.channels, starts, filled, fills, {Loop(held): rounds.stride})

    def phase(
        self, windows: Windows, tile: ProductTile, lines: Lines, channels: int, bands: list[Band]
    ) -> tuple[Grid, list[int]]:
        depth, rooms = tile.depth, [channels, *(band.room for band in bands)]
        loops = [*self.batch, *(band.fill_loop for band in bands), *lines.fills, *lines.held]
        loops += [band.held_loop for band in bands]
        # For each axis, the loops that move the windows along it.
        moves: list[Steps] = []
        for cut, band, taps, tap_loop in zip(
            self.cuts, bands, windows.taps, depth.held_loops[1:], strict=True
        ):
            steps = {loop: cut.sources(outputs) for loop, outputs in band.output_steps.items()}
            moves.append(steps | {tap_loop: taps * cut.axis.dilation // cut.axis.spread})

        no_rows = Lines(tile.rows, [0], 1, {}, {})
        ports = [
            self.source_port(windows, depth, rooms, bands, moves),
            self.filters.port(self.batch, lines, depth, self.extras.moves(self.batch, no_rows, lines, depth)),
            self.result_port(tile, lines, bands),
        ]
        window_rows = windows.channels * windows.places[0] // LANES
        cycles = self.product_cycles(windows, tile) + window_rows * WINDOW_ROW_CYCLES
        grid = Grid(self.stamp, ports, loops, depth.loops(), tile.held_bytes, cycles)
        params = self.product_params(windows, tile, lines)
        params += self.window_params(windows, bands, grid.loops[len(self.batch) :], moves)
        return grid, params + self.own_params(windows)

    def source_port(
        self, windows: Windows, depth: Depth, rooms: list[int], bands: list[Band], moves: list[Steps]
    ) -> GridPort:
        source, size = self.source, self.source.element.size
        channel_bytes, *axis_bytes = (stride * size for _, stride in dense_dims(rooms))
        along = [(axis, {band.fill_loop: band.fetch_step}) for axis, band in enumerate(bands, start=3)]
        steps = steps_through(source, self.batch, (2, {depth.fill_loop: rooms[0]}), *along)
        first = sum(
            band.first_fetched * stride for band, stride in zip(bands, source.strides[3:], strict=True)
        )
        counts = [rooms[0], *(band.fetched for band in bands)]
        dims = list(zip(counts[:-1], source.strides[2:], [channel_bytes, *axis_bytes], strict=False))
        for axis, (band, step_bytes) in enumerate(zip(bands, axis_bytes, strict=True)):
            if band.pieces_apart:
                dims.insert(
                    axis + 1, (2, band.pieces_apart * source.strides[3 + axis], band.fetched * step_bytes)
                )
        margin = sum(band.margin * step for band, step in zip(bands, axis_bytes, strict=True))
        move = Move(Array(source.storage, [], [], source.offset + first), steps, dims, counts[-1], margin)

        in_l2 = {depth.held_loops[0]: windows.channels * channel_bytes}
        for band, steps, step_bytes in zip(bands, moves, axis_bytes, strict=True):
            in_l2 |= {loop: step * step_bytes for loop, step in steps.items() if loop is not band.fill_loop}
            if band.windows_apart:
                in_l2[band.fill_loop] = band.windows_apart * step_bytes
        column_bytes = sum(cut.column_step() * step for cut, step in zip(self.cuts, axis_bytes, strict=True))
        *outer, run = [windows.channels, *windows.extents]
        call = [*zip(outer, [channel_bytes, *axis_bytes], strict=False), (run * size, 1)]
        in_l1 = [*dense_dims([*outer, windows.pitch * size])[:-1], (run * size, 1)]
        port = GridPort([move], [column * column_bytes for column in range(GRID_SIDE)], call, in_l2, in_l1)
        port.l1_bytes = windows.l1_bytes
        return port

    def result_port(self, tile: ProductTile, lines: Lines, bands: list[Band]) -> GridPort:
        """L2 holds a round's tiles as the result lies in DDR."""
        result, size = self.result, self.result.element.size
        room = [self.channel_shares * self.channels, *(cut.per_round for cut in self.cuts)]
        channel_bytes, *axis_bytes = (stride * size for _, stride in dense_dims(room))
        along = [(axis, band.output_steps) for axis, band in enumerate(bands, start=3)]
        steps = steps_through(result, self.batch, (2, lines.fills | lines.held), *along)
        first = sum(
            band.first_output * stride for band, stride in zip(bands, result.strides[3:], strict=True)
        )
        *counts, run = [self.channel_rounds.length, *(cut.rounds.length for cut in self.cuts)]
        dims = list(zip(counts, result.strides[2:], [channel_bytes, *axis_bytes], strict=False))
        written = Array(result.storage, [], [], result.offset + first)
        move = Move(written, steps, dims, round_up(run, result.element.per_word))

        def start(column: int, row: int) -> int:
            share = row // self.channel_shares
            outputs = [
                column % cut.columns * cut.per_column + share % cut.shares * cut.per_core for cut in self.cuts
            ]
            return lines.starts[row] * channel_bytes + sum(
                map(math.prod, zip(outputs, axis_bytes, strict=True))
            )

        *outer, run = [self.channels, *(cut.per_core for cut in self.cuts)]
        tile_dims = [*zip(outer, [channel_bytes, *axis_bytes], strict=False), (run * size, 1)]
        starts = [start(column, row) for column in range(GRID_SIDE) for row in range(GRID_SIDE)]
        return GridPort([move], starts, tile_dims, l1_dims=tile.result_dims(result, transposes=True))

    def window_params(
        self, windows: Windows, bands: list[Band], loops: list[Loop], moves: list[Steps]
    ) -> list[int]:
        """As patches.h reads them."""
        table, patches, _ = self.own_room(windows)
        spread_copy = table + patches if windows.spread_bytes else 0
        params = [windows.channels, windows.pitch, windows.places[0], table, spread_copy]
        for row in range(GRID_SIDE):
            share = row // self.channel_shares
            firsts = [
                # A kernel that skips zeros adds the lead itself.
                cut.axis.lead() * (cut.axis.places == 1)
                + share % cut.shares * cut.per_core * cut.axis.stride // cut.axis.places
                for cut in self.cuts
            ]
            params.append(sum(map(math.prod, zip(firsts, windows.places[1:], strict=True))))
        for number, (cut, band) in enumerate(zip(self.cuts, bands, strict=True)):
            axis, place = cut.axis, windows.places[1 + number]
            params += [
                windows.extents[number],
                axis.length,
                band.origin,
                cut.column_step(),
                windows.spreads[number] * place,
            ]
            params += [
                cut.per_core // axis.places,
                axis.stride * place,
                windows.taps[number],
                axis.dilation * place,
            ]
        for loop in reversed(loops):
            number = next((number for number, steps in enumerate(moves) if loop in steps), 0)
            params += [loop.size, number, moves[number].get(loop, 0)]
        return params
