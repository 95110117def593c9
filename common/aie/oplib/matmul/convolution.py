"""Convolutions, with ONNX's settings and the pointwise work after them. The kernel side is convolution.h."""

import itertools
import math

from oplib.arrays import Array
from oplib.convolution_axes import AxisCut, ConvolvedAxis, convolved_axis, equal_rounds
from oplib.convolution_tiles import ConvolutionTiles
from oplib.cores import STREAM_BYTE_CYCLES
from oplib.extras import Extras
from oplib.factors import BLOCK_SIDE, LINE_AXIS, Factor
from oplib.grid import GRID_SIDE
from oplib.products import FINISHED_BLOCK_CYCLES, MOST_SUMS, GridWay, issue_fastest
from oplib.sliding import Sliding
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, broadcast_axes, readable
from oplib.strided import ceil_div
from oplib.tiles import TILE_CALL_CYCLES

SPATIAL_AXES = 3
# What a core may take: output channels, outputs of a row, and rows.
CORE_CHANNELS = [8, 16, 32, 64]
CORE_COLUMNS = [8, 16, 24, 32, 40, 56, 64, 96, 128, 256]
CORE_ROWS = [1, 2, 3, 4, 7, 8]
# Of the tilings that look best at first sight, this many are worked out.
TILINGS_TRIED = 12


def cuts_to_try(axes: list[ConvolvedAxis], result_word: int) -> list[list[AxisCut]]:
    """The cores' columns lie along one of an image's last two axes, and so do the rows that share it."""

    def cuts_of(number: int, sizes: list[int], unit: int, shares: int, columns: int) -> list[AxisCut]:
        axis = axes[number]
        period = math.lcm(axis.period(axis.stride), unit * axis.places)
        sizes = [size * axis.places for size in sizes]
        cuts = [
            AxisCut(axis, size, shares, columns, result_word if unit > 1 else 1)
            for size in sorted({*sizes, period, 2 * period}, reverse=True)
        ]
        # Of those with as many rounds, the smallest is best.
        return list({cut.rounds.count: cut for cut in cuts if cut.is_legal}.values())

    planes = cuts_of(0, [], 1, 1, 1)[-1]
    every = []
    for shares, shared_axis, column_axis in itertools.product((1, 2, 4), (1, 2), (1, 2)):
        if shares == 1 and shared_axis == 2:
            continue
        rows, columns = (
            cuts_of(
                number,
                sizes,
                unit,
                shares if number == shared_axis else 1,
                GRID_SIDE if number == column_axis else 1,
            )
            for number, sizes, unit in [(1, CORE_ROWS, 1), (2, CORE_COLUMNS, BLOCK_SIDE)]
        )
        every += [[planes, *pair] for pair in itertools.product(rows, columns)]
    return every


def first_estimate(cuts: list[AxisCut], channels: int, filters: Factor, gathering: float) -> float:
    """A core's cycles for one image and group. Infinite if the output channels cannot be cut so."""
    depth, total = filters.array.shape[-2:]
    per_round = GRID_SIDE // math.prod(cut.shares for cut in cuts) * channels
    rounds = equal_rounds(total, per_round, BLOCK_SIDE)
    if rounds.length > per_round:
        return math.inf
    blocks = math.prod(cut.per_core for cut in cuts) * channels / BLOCK_SIDE**2
    window = math.prod(cut.axis.window(cut.per_column, cut.axis.taps) / cut.axis.taps for cut in cuts)
    places = math.prod(cut.axis.places for cut in cuts)
    stream = max(window, channels) * BLOCK_SIDE * filters.size * STREAM_BYTE_CYCLES
    tile = ceil_div(depth, BLOCK_SIDE) * max(stream, gathering + 3 * blocks / places)
    return (
        rounds.count
        * math.prod(cut.rounds.count for cut in cuts)
        * (tile + blocks * FINISHED_BLOCK_CYCLES + TILE_CALL_CYCLES)
    )


def by_group(array: Array, groups: int) -> Array:
    """[image, channel, ...] as [group, image, channel of the group, planes, rows, columns]."""
    (images, channels, *extents), (image_stride, channel_stride, *strides) = array.shape, array.strides
    missing = SPATIAL_AXES - len(extents)
    shape = [groups, images, channels // groups, *[1] * missing, *extents]
    outer = [channels // groups * channel_stride, image_stride, channel_stride]
    return Array(array.storage, shape, [*outer, *[0] * missing, *strides], array.offset)


class Convolution(Step, Sliding):
    """Of [image, channel, ...] with filters [group, depth, channel of the group], along up to three axes.

    The depth runs over a group's input channels and, within each, the taps. A `transposed` one has its taps
    reversed. Any further operand has one value for each channel, for the kernel's `after`.
    """

    tiling = ConvolutionTiles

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
        transposed: int = 0,
        output_padding: list[int] | None = None,
        output_shape: list[int] | None = None,
    ) -> None:
        Step.__init__(self, function, reads=reads, element=element)
        Sliding.__init__(self, kernel, strides, dilations, pads, auto_pad)
        self.transposed = transposed
        self.output_padding = output_padding or [0] * len(kernel)
        self.output_shape = output_shape

    def axis_of(self, axis: int, length: int) -> ConvolvedAxis:
        """`axis` counts from the end."""
        if not self.transposed:
            return convolved_axis(self, axis, length)
        taps, stride, dilation = self.kernel[axis], self.strides[axis], self.dilations[axis]
        span = self.span(axis)
        before, after = self.padding(axis, length)
        unpadded = (length - 1) * stride + span + self.output_padding[axis]
        if self.output_shape:
            before, _ = self.halved(unpadded - self.output_shape[axis])
            after = unpadded - before - self.output_shape[axis]
        elif self.auto_pad.startswith("SAME"):
            before, after = self.halved(span - stride)
        return ConvolvedAxis(length, unpadded - before - after, taps, 1, dilation, before + 1 - span, stride)

    def axes_of(self, source: Shape) -> list[ConvolvedAxis]:
        return [self.axis_of(axis, source[axis]) for axis in range(-len(self.kernel), 0)]

    def result_shape(self, shapes: list[Shape]) -> Shape:
        source, (groups, depth, channels), *extras = shapes
        if len(source) != 2 + len(self.kernel) or source[1] * math.prod(self.kernel) != groups * depth:
            raise ValueError(
                f"{groups} groups of filters {depth} deep do not fit {source} and the kernel {self.kernel}"
            )
        per_channel = [source[0], groups * channels, *[1] * len(self.kernel)]
        for extra in extras:
            pairs = zip(reversed(extra), reversed(per_channel), strict=False)
            if len(extra) > len(source) or any(size not in (1, wanted) for size, wanted in pairs):
                raise ValueError(f"an operand of the shape {extra} does not broadcast to {per_channel}")
        return per_channel[:2] + [axis.outputs for axis in self.axes_of(source)]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        extras = broadcast_axes(axis, shapes[2:])
        if axis == -len(result):
            return [axis, None, *extras]
        if axis != 1 - len(result):
            return None
        groups, _, channels = shapes[1]
        if groups == 1:
            return [None, -1, *extras]
        return [axis, -3, *extras] if channels == 1 and shapes[0][1] == groups else None

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        source, filters, *extras = operands
        last = len(shape) - 1
        groups, _, channels = filters.shape
        result = stamp.place(target, shape, self.element, last)
        images = by_group(readable(stamp, source, last, spreads=True), groups)
        axes = [ConvolvedAxis() for _ in range(SPATIAL_AXES - len(self.kernel))] + self.axes_of(source.shape)
        axes[-1].word = source.element.per_word

        per_image = filters.broadcast_to([shape[0], *filters.shape]).transposed([1, 0, 2, 3])
        right = Factor(stamp, per_image, [LINE_AXIS])
        grouped = [by_group(extra.broadcast_to(shape), groups) for extra in extras]
        as_rows = [
            Array(
                each.storage,
                [groups, shape[0], 1, channels],
                [*each.strides[:2], 0, each.strides[2]],
                each.offset,
            )
            for each in grouped
        ]
        along = Extras(stamp, as_rows, right)

        most_sums = stamp.knobs.tile or MOST_SUMS
        estimates = [
            (first_estimate(cuts, count, right, self.tiling.gathering_cycles(cuts, count)), cuts, count)
            for cuts in cuts_to_try(axes, result.element.per_word)
            for count in CORE_CHANNELS
        ]
        # Only if nothing within the knob fits is a larger tile tried.
        estimates.sort(
            key=lambda each: (math.prod(cut.per_core for cut in each[1]) * each[2] > most_sums, each[0])
        )
        ways: list[GridWay] = []
        for estimate, cuts, count in estimates:
            if estimate < math.inf and len(ways) < TILINGS_TRIED:
                ways += self.tiling(stamp, images, along, by_group(result, groups), cuts, count).ways()
        issue_fastest(self.function, ways, f"the convolution of {source.shape} with the kernel {self.kernel}")
        return result


class IntegerConvolution(Convolution):
    """Of 8-bit integers. The zero points that it has are its first extras."""
