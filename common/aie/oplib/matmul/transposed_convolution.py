"""A transposed convolution that multiplies no zeros. The kernel side is transposed_convolution.h.

Windows, filters and results move as for any convolution, and each core has outputs at every place within the
strides. For each place its kernel picks the filters' rows that meet a value.
"""

import math

from oplib.arrays import WORD_BYTES
from oplib.convolution import Convolution
from oplib.convolution_axes import ConvolvedAxis
from oplib.convolution_tiles import PATCH_BLOCKS, ConvolutionTiles, Windows, patch_cycles
from oplib.factors import BLOCK_SIDE, BLOCK_VALUES, Lines
from oplib.products import ProductTile
from oplib.strided import ceil_div, round_up
from oplib.tile_block import VECTOR_BYTES

# As in transposed_convolution.h.
PLACE_RECORD_WORDS = 2
# Rough costs in cycles, which only rank the tilings: a block of the filters, and a place's calls.
GATHERED_BLOCK_CYCLES = 10
PLACE_CYCLES = 250


class TransposedTiles(ConvolutionTiles):
    def places(self) -> int:
        return math.prod(cut.axis.places for cut in self.cuts)

    def patch_blocks(self, windows: Windows) -> int:
        """Of the place that has the most taps."""
        taps = (ceil_div(count, cut.axis.places) for cut, count in zip(self.cuts, windows.taps, strict=True))
        return ceil_div(windows.channels * math.prod(taps), BLOCK_SIDE)

    def own_room(self, windows: Windows) -> list[int]:
        """The tables, the patches, and one place's filters. In the end a row of sums takes the last two."""
        blocks = self.patch_blocks(windows)
        tables = self.places() * (PLACE_RECORD_WORDS + 2 * blocks * BLOCK_SIDE) * WORD_BYTES
        patches = PATCH_BLOCKS * blocks * BLOCK_VALUES * self.source.element.size
        filters = self.channels // BLOCK_SIDE * blocks * self.filters.block_bytes
        row_of_sums = self.cuts[-1].per_core * BLOCK_SIDE * WORD_BYTES
        return [round_up(tables, VECTOR_BYTES), patches, max(filters, row_of_sums - patches)]

    def product_cycles(self, windows: Windows, tile: ProductTile) -> float:
        blocks = self.patch_blocks(windows)
        filters = self.places() * (blocks * tile.column_blocks * GATHERED_BLOCK_CYCLES + PLACE_CYCLES)
        return tile.core_cycles(blocks) + blocks * self.places() * patch_cycles(self.cuts) + filters

    def product_params(self, windows: Windows, tile: ProductTile, lines: Lines) -> list[int]:
        blocks = self.patch_blocks(windows)
        return tile.params([blocks, 1, 0], lines, transposes=True, right_steps=[blocks, 1])

    def own_params(self, windows: Windows) -> list[int]:
        tables, patches, _ = self.own_room(windows)
        params = [self.patch_blocks(windows) * BLOCK_SIDE, tables + patches]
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
