"""A transposed convolution that multiplies no zeros. The kernel side is transposed_convolution.h.

Windows, filters and results move as for any convolution, and each core has outputs at every place within the
strides. For each place its kernel picks the filters' rows that meet a value.
"""

import math

from oplib.arrays import WORD_BYTES
from oplib.convolution import Convolution
from oplib.convolution_axes import AxisCut, ConvolvedAxis
from oplib.convolution_tiles import ConvolutionTiles, Windows
from oplib.cores import LANES
from oplib.factors import BLOCK_SIDE, Lines
from oplib.products import ProductTile, is_single_term
from oplib.strided import ceil_div, round_up
from oplib.tile_block import VECTOR_BYTES

# As in transposed_convolution.h: a place's record, and each entry of its table.
PLACE_RECORD_BYTES = 3 * WORD_BYTES
TERM_BYTES = 2
# Rough costs in cycles, which only rank the tilings: 8 channels of a vector of the window, a block of the
# filters, a place, a row of it, and what a call takes besides.
WINDOW_VECTOR_CYCLES = 30
GATHERED_BLOCK_CYCLES = 12
PLACE_CYCLES = 120
PLACE_ROW_CYCLES = 60
TRANSPOSED_CALL_CYCLES = 400


class TransposedTiles(ConvolutionTiles):
    holdings_tried = 4

    @staticmethod
    def gathering_cycles(cuts: list[AxisCut], channels: int) -> float:
        *rows, run = (cut.axis.window(cut.per_column, cut.axis.taps) for cut in cuts)
        vectors = math.prod(rows) * ceil_div(run, LANES) / math.prod(cut.axis.taps for cut in cuts)
        return vectors * WINDOW_VECTOR_CYCLES + channels // BLOCK_SIDE * GATHERED_BLOCK_CYCLES

    def places(self) -> int:
        return math.prod(cut.axis.places for cut in self.cuts)

    def place_blocks(self, windows: Windows) -> int:
        """The depth of the place that has the most taps."""
        taps = (ceil_div(count, cut.axis.places) for cut, count in zip(self.cuts, windows.taps, strict=True))
        return ceil_div(windows.channels, BLOCK_SIDE) * math.prod(taps)

    def window_values(self, windows: Windows) -> int:
        """In whole blocks of channels."""
        return round_up(windows.channels, BLOCK_SIDE) * windows.places[0]

    def windows_of(self, channels: int, taps: list[int]) -> Windows:
        windows = super().windows_of(channels, taps)
        windows.l1_bytes = self.window_values(windows) * self.source.element.size
        return windows

    def own_room(self, windows: Windows) -> list[int]:
        """The tables, the transposed window, and a place's filters. A row of sums reuses the last two."""
        blocks = self.place_blocks(windows)
        tables = self.places() * (1 + blocks) * PLACE_RECORD_BYTES
        terms = 1 if is_single_term(self.source.element) else 2
        window = self.window_values(windows) * terms * TERM_BYTES
        filters = self.channels // BLOCK_SIDE * blocks * self.filters.block_bytes
        row_of_sums = self.cuts[-1].per_core * BLOCK_SIDE * WORD_BYTES
        return [round_up(tables, VECTOR_BYTES), window, max(filters, row_of_sums - window)]

    def prepared(self) -> list[bool]:
        return [False, super().prepared()[1]]

    def product_cycles(self, windows: Windows, tile: ProductTile) -> float:
        blocks = self.place_blocks(windows)
        rows = math.prod(cut.per_core // cut.axis.places for cut in self.cuts[:-1])
        each = blocks * tile.column_blocks * GATHERED_BLOCK_CYCLES + PLACE_CYCLES + rows * PLACE_ROW_CYCLES
        # Products come in squares of two blocks a side, within a row of one place.
        row_blocks = self.cuts[-1].per_core // self.cuts[-1].axis.places // BLOCK_SIDE
        products = tile.core_cycles(blocks) * round_up(row_blocks, 2) / row_blocks
        window = self.window_values(windows) // (BLOCK_SIDE * LANES) * WINDOW_VECTOR_CYCLES
        return products + self.places() * each + window + TRANSPOSED_CALL_CYCLES

    def product_params(self, windows: Windows, tile: ProductTile, lines: Lines) -> list[int]:
        return tile.params([0, 0, 0], lines, transposes=True, right_steps=[self.place_blocks(windows), 1])

    def own_params(self, windows: Windows) -> list[int]:
        tables, window, _ = self.own_room(windows)
        params = [
            self.place_blocks(windows),
            tables + window,
            self.window_values(windows),
            math.prod(windows.taps),
        ]
        for axis in (cut.axis for cut in self.cuts):
            lead = axis.lead() if axis.places > 1 else 0
            params += [axis.places, -lead % axis.places, ceil_div(lead, axis.places)]
        return params


class TransposedConvolution(Convolution):
    """One of floats that is `transposed`, and has no dilations."""

    tiling = TransposedTiles

    def axis_of(self, axis: int, length: int) -> ConvolvedAxis:
        convolved = super().axis_of(axis, length)
        convolved.places = convolved.spread
        return convolved
