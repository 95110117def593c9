"""A convolution in which each filter sees one channel. Its kernel side is depthwise_convolution.h.

A tile is a few channels, whole if they fit a core. The kernel adds the padding.
"""

import itertools
import math

from oplib.arrays import WORD_BYTES, Array, with_unit_axis
from oplib.broadcast import Axis
from oplib.convolution_axes import ConvolvedAxis, convolved_axis
from oplib.cores import LANES
from oplib.sliding import Sliding
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, readable
from oplib.stretches import Stretch, Way, issue_cheapest, stretches
from oplib.strided import Overlap, ceil_div, round_up
from oplib.tile_block import Box
from oplib.tiles import Tiles

# As in depthwise_convolution.h.
HELD_SUMS = 4
# A plane has room for two bfloat16 terms of each value.
PLANE_VALUE_BYTES = 4

LARGEST_DEPTHWISE_TILE = 2048
TILE_CHANNELS = (1, 2, 4, 6, 8, 12, 16)
TILE_ROWS = (1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 20, 28, 40)
TILE_COLUMNS = (8, 24, 56, 120, 248, 504, 760, 1016)
# Rough costs in cycles, which only rank the tiles: a tap of the held sums, the rest of their work, and a
# vector's way into the plane.
HELD_TAP_CYCLES = 8
HELD_SUMS_CYCLES = 120
PLACED_VECTOR_CYCLES = 6


class WindowRun:
    """Evenly spaced tiles along an axis: `outputs` each, from `fetched` values.

    `places` has each tile's first output and its first fetched value.
    """

    def __init__(
        self, axis: ConvolvedAxis, outputs: int, fetched: int, places: list[tuple[int, int]]
    ) -> None:
        self.outputs = outputs
        self.fetched = fetched
        self.count = len(places)
        self.output, self.source = places[0]
        self.output_step, self.source_step = (b - a for a, b in zip(places[0], places[:2][-1], strict=True))
        # Where each tile has its first tap, from its first fetched value.
        taps = [axis.start + output * axis.stride - source for output, source in places]
        self.tap, self.tap_step = taps[0], taps[:2][-1] - taps[0]
        self.last_tap = max(taps)
        # The zeros that the taps need on either side.
        self.before = max(0, -min(taps))
        self.after = max(0, max(taps) + reach_of(axis, outputs) - fetched)


def reach_of(axis: ConvolvedAxis, outputs: int) -> int:
    return (outputs - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1


def window_runs(axis: ConvolvedAxis, most: int, result_word: int) -> list[WindowRun]:
    """Tiles of about `most` outputs. No DMA reads past an end, so the windows there are moved inwards."""
    pieces = Overlap(axis.outputs, most, max(axis.word, result_word))
    # A tile writes whole words, so it must also get the last word's other outputs right.
    outputs = round_up(pieces.length, result_word) if pieces.count > 1 else pieces.length
    end = round_up(axis.length, axis.word)
    fetched = min(end, axis.window(outputs, axis.taps))
    groups: list[list[tuple[int, int]]] = [[], [], []]
    for output in range(0, pieces.count * pieces.stride, pieces.stride):
        wanted = axis.first_source() + output * axis.stride
        source = min(max(wanted, 0), end - fetched)
        groups[(source <= wanted) + (source < wanted)].append((output, source))
    first, middle, last = groups
    # Any two tiles are evenly spaced, which spares a phase.
    if pieces.count == 2:
        groups = [first + middle + last]
    elif len(first) == len(last) == 1:
        groups = [first + last, middle]
    return [WindowRun(axis, outputs, fetched, places) for places in groups if places]


class DepthwiseTiles:
    """The source, the filters and the result are [image, channel, row, column]. A bias may follow."""

    def __init__(
        self, stamp: StampPlan, operands: list[Array], result: Array, axes: list[ConvolvedAxis]
    ) -> None:
        self.stamp = stamp
        self.source, self.filters, *self.bias = operands
        self.result = result
        self.axes = axes
        self.filters_each = result.shape[1] // self.source.shape[1]

    def ways(self) -> list[Way]:
        """The most modest first."""
        most = self.stamp.knobs.tile or LARGEST_DEPTHWISE_TILE
        rows, columns = self.axes
        channels = Axis(self.source.shape[1], [])
        sizes = [
            sorted({min(size, total) for size in (*tried, total)})
            for tried, total in [(TILE_ROWS, rows.outputs), (TILE_COLUMNS, columns.outputs)]
        ]
        ways: list[Way] = []
        for count, height, width in itertools.product(TILE_CHANNELS, *sizes):
            fetched = count * reach_of(rows, height) * reach_of(columns, width)
            is_modest = count <= 2 and [height, width] == [each[0] for each in sizes]
            # Several channels of a part of an image only serve to fetch the bias in words.
            is_whole = (height, width) == (rows.outputs, columns.outputs) or rows.outputs == 1
            if is_modest or (fetched <= most and (count <= 2 or is_whole)):
                cuts = window_runs(rows, height, 1), window_runs(columns, width, self.result.element.per_word)
                parts = itertools.product(stretches(channels, count), *cuts)
                ways.append([self.tiles(count, *part) for part in parts])
        return ways

    def pitches(self, channels: int, rows: WindowRun, columns: WindowRun) -> tuple[int, int]:
        """Of the outputs' rows and of the plane's. The zeros between two rows of the plane serve both."""
        down, across = (axis.stride for axis in self.axes)
        width = columns.fetched + max(columns.before, columns.after)
        unit = math.lcm(self.result.element.per_word, down)
        if channels > 1:
            # Each channel's outputs start a vector.
            unit = math.lcm(unit, LANES // math.gcd(LANES, rows.outputs))
        pitch = round_up(max(columns.outputs, ceil_div(width * down, across)), unit)
        return pitch, pitch * across // down

    def boxes(self, block: Stretch, rows: WindowRun, columns: WindowRun, pitch: int) -> list[Box]:
        """Of the source, the filters and the result."""

        def box(array: Array, each: int, starts: list[int], sizes: list[int], pitch: int | None) -> Box:
            strides = [each * array.strides[1], *array.strides[2:]]
            offset = sum(map(math.prod, zip([block.start, *starts], strides, strict=True)))
            return Box(array, offset, [(block.size, strides[0]), (sizes[0], strides[1])], sizes[1], pitch)

        taps = self.filters.shape[2:]
        return [
            box(self.source, 1, [rows.source, columns.source], [rows.fetched, columns.fetched], None),
            box(
                self.filters,
                self.filters_each,
                [0, 0],
                taps,
                round_up(taps[1], self.filters.element.per_word),
            ),
            box(
                self.result,
                self.filters_each,
                [rows.output, columns.output],
                [rows.outputs, columns.outputs],
                pitch,
            ),
        ]

    def tiles(
        self, count: int, block: Stretch, rows: WindowRun, columns: WindowRun
    ) -> tuple[Tiles, list[int]]:
        """`count` is the channels of all tiles but the last."""
        down, across = self.axes
        pitch, plane_pitch = self.pitches(block.size, rows, columns)
        source, filters, result = self.boxes(block, rows, columns, pitch)
        each, first_filter = self.filters_each, block.start * self.filters_each
        # A DMA cannot fetch half a word, so tiles of an odd number of channels get the whole bias.
        is_whole = any(count * each % array.element.per_word for array in self.bias)
        bias = [
            Box(array, 0, [], array.shape[0]) if is_whole else Box(array, first_filter, [], block.size * each)
            for array in self.bias
        ]

        def loop(size: int, steps: list[int], bias_step: int, origins: list[int]) -> Axis:
            return Axis(size, [*steps[:2], *[bias_step] * len(bias), steps[2], *origins])

        arrays = [self.source, self.filters, self.result]
        images, channels, lines, _ = zip(*(array.strides for array in arrays), strict=True)
        filter_step = block.size * each
        loops = [
            loop(self.source.shape[0], [images[0], 0, images[2]], 0, [0, 0, 0]),
            loop(each, [0, channels[1], channels[2]], 0, [0, 0, 1]),
            loop(
                block.count,
                [block.size * channels[0], filter_step * channels[1], filter_step * channels[2]],
                0 if is_whole else filter_step,
                [0, 0, filter_step if is_whole else 0],
            ),
            loop(
                rows.count,
                [rows.source_step * lines[0], 0, rows.output_step * lines[2]],
                0,
                [rows.tap_step * plane_pitch, 0, 0],
            ),
            loop(
                columns.count,
                [columns.source_step, 0, columns.output_step],
                0,
                [columns.tap_step, columns.source_step, 0],
            ),
        ]

        first_value = rows.before * plane_pitch + columns.before
        vectors = ceil_div(rows.outputs * pitch, LANES)
        result.l1_bytes = max(result.l1_bytes, block.size * vectors * LANES * result.element.size)
        tap_steps = [across.dilation, down.dilation * plane_pitch]
        last_tap = (rows.last_tap + (down.taps - 1) * down.dilation) * plane_pitch + columns.last_tap
        read = last_tap + reach_of(across, round_up(vectors, HELD_SUMS) * LANES) + 1
        # An unaligned access reaches into the next vector.
        written = (rows.fetched - 1) * plane_pitch + source.pitch
        plane = round_up(first_value + max(read, written), LANES) + LANES
        taps = down.taps * across.taps
        sums_cycles = ceil_div(vectors, HELD_SUMS) * (
            taps * HELD_TAP_CYCLES * across.stride + HELD_SUMS_CYCLES
        )
        tiles = Tiles(
            self.stamp,
            [source, filters, *bias],
            result,
            loops,
            origins=[
                first_value + rows.tap * plane_pitch + columns.tap,
                columns.source,
                first_filter if is_whole else 0,
            ],
            workspace_bytes=HELD_SUMS * LANES * WORD_BYTES + plane * PLANE_VALUE_BYTES,
            core_cycles=block.size * sums_cycles + source.runs * source.pitch // LANES * PLACED_VECTOR_CYCLES,
        )
        params = [block.size, rows.fetched, columns.fetched, source.pitch, across.length]
        params += [plane_pitch, first_value, plane, taps, across.taps, *tap_steps]
        return tiles, [*params, filters.pitch, down.taps * filters.pitch, each, across.stride, vectors]


class DepthwiseConvolution(Step, Sliding):
    """ONNX's Conv with as many groups as channels, along one or two axes. A third operand is the bias.

    There are at least three taps, and the strides are 1 or 2.
    """

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        element: str = "bfloat16",
        kernel: list[int],
        strides: list[int] | None = None,
        dilations: list[int] | None = None,
        pads: list[int] | None = None,
        auto_pad: str = "NOTSET",
    ) -> None:
        Step.__init__(self, function, reads=reads, element=element)
        Sliding.__init__(self, kernel, strides, dilations, pads, auto_pad)

    def axes_of(self, source: Shape) -> list[ConvolvedAxis]:
        return [convolved_axis(self, axis, source[axis]) for axis in range(-len(self.kernel), 0)]

    def result_shape(self, shapes: list[Shape]) -> Shape:
        source, (count, *filter_shape), *bias = shapes
        if filter_shape != [1, *self.kernel] or count % source[1] or bias not in ([], [[count]]):
            raise ValueError(
                f"{shapes[1:]} are no depthwise filters for {source} and the kernel {self.kernel}"
            )
        return [source[0], count, *(axis.outputs for axis in self.axes_of(source))]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        if axis == -len(result):
            return [axis, None, None][: len(shapes)]
        if axis == 1 - len(result) and result[1] == shapes[0][1]:
            return [axis, -len(result), *(-1 for _ in shapes[2:])]
        return None

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        source, filters, *bias = (
            readable(stamp, each, len(each.shape) - 1, spreads=True) for each in operands
        )
        result = written = stamp.place(target, shape, self.element, len(shape) - 1)
        axes = self.axes_of(source.shape)
        axes[-1].word = source.element.per_word
        if len(axes) == 1:
            source, filters, written = (with_unit_axis(each, 1) for each in (source, filters, result))
            axes.insert(0, ConvolvedAxis())
        tiles = DepthwiseTiles(stamp, [source, filters.transposed([1, 0, 2, 3]), *bias], written, axes)
        issue_cheapest(self.function, tiles.ways())
        return result
