"""The steps that interpolate each channel of an image at the same points. Their kernel side is bilinear.h.

A round has some rows of points, which the cores take in turns, a few at a time: a smooth grid would otherwise
have each piece of the image keep one core busy, and the others wait.
"""

import itertools
import math

from oplib.arrays import WORD_BYTES, Array
from oplib.broadcast import Axis
from oplib.cores import CORES, LANES
from oplib.grid import GRID_SIDE
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, readable
from oplib.strided import Overlap, ceil_div, float_bits, round_up
from oplib.sweep import Part, Sweep, issue_fastest_sweep, piece_part, with_compact_planes
from oplib.tile_block import VECTOR_BYTES

# As in bilinear.h and bilinear_tables.h.
TURN_POINTS = 4
WEIGHT_BYTES = 16
PAIR_LIST_BYTES = 8

CORE_POINTS = (1024, 896, 768, 640, 512, 384, 256, 128, 32)
LONGEST_RAGGED_ROW = CORES * 256
PIECE_BYTES = (2048, 3648, 4088, 8128, 14336)
# Rough costs in cycles, which only rank the tilings.
POINT_CYCLES = 6


def inverse_of(divisor: int) -> int:
    """As `divided` in bilinear_tables.h takes it."""
    return round(2**31 / divisor)


class PointBlocks:
    """Equal blocks of up to `most` points of a result [..., rows, columns], which may overlap."""

    def __init__(self, shape: Shape, most: int) -> None:
        self.columns = Overlap(shape[-1], most, TURN_POINTS)
        self.pitch = round_up(self.columns.length, TURN_POINTS)
        self.rows = Overlap(shape[-2], max(1, most // self.pitch), 1)
        if self.rows.length * self.pitch > most:
            self.rows.count, self.rows.stride, self.rows.length = shape[-2], 1, 1
        self.per_core = round_up(ceil_div(self.rows.length * self.pitch, CORES), LANES)
        self.plane_points = CORES * self.per_core

    def turns(self, point_bytes: int) -> list[tuple[int, int]]:
        """A core's points in L2."""
        run = TURN_POINTS * point_bytes
        return [(self.per_core // TURN_POINTS, CORES * run), (run, 1)]

    def coordinates(self, points: Array) -> Part:
        """Of [..., coordinate, rows, columns], which lie as planes or as pairs."""
        is_paired = points.strides[-3] == 1
        planes, width = (1, 2) if is_paired else (points.shape[-3], 1)
        size = width * points.element.size
        dims = [
            (planes, points.strides[-3], self.plane_points * size),
            (self.rows.length, points.strides[-2], self.pitch * size),
        ]
        run = round_up(self.columns.length * width, points.element.per_word)
        starts = [column * GRID_SIDE * TURN_POINTS * size for column in range(GRID_SIDE)]
        records = [(GRID_SIDE, TURN_POINTS * size), (planes, self.plane_points * size)]
        return Part(points, dims, run, starts, records + self.turns(size))

    def results(self, result: Array) -> Part:
        size = result.element.size
        dims = [(self.rows.length, result.strides[-2], self.pitch * size)]
        run = round_up(self.columns.length, result.element.per_word)
        return Part(result, dims, run, [core * TURN_POINTS * size for core in range(CORES)], self.turns(size))


class Sampling:
    """One way to fill `result` from `images`, at `points` [..., coordinate, rows, columns].

    `loops` move these three as a Sweep's do, over all but the rows and columns of points. The points of the
    next row or column lie `spacing` further, besides what their coordinates say.
    """

    def __init__(
        self, arrays: list[Array], loops: list[Axis], spacing: list[int], origins: list[int]
    ) -> None:
        self.points, self.images, self.result = arrays
        self.loops = loops
        self.spacing = spacing
        self.origins = origins

    def way(self, stamp: StampPlan, most_points: int, piece_bytes: int) -> tuple[Sweep, list[int]]:
        points, images, result = self.points, self.images, self.result
        blocks = PointBlocks(result.shape, CORES * most_points)
        count, pixel_bytes = blocks.per_core, images.element.size
        height, width = images.shape[-2:]
        pitch = round_up(width, images.element.per_word)
        # A word more keeps each pair of neighbours whole in one piece.
        word = images.element.per_word
        pieces = Overlap(max(height * pitch - word, word), piece_bytes // pixel_bytes - word, LANES)
        run = min(pieces.length + word, height * pitch)

        coordinates = blocks.coordinates(points)
        record_bytes = points.shape[-3] * points.element.size * count
        # The weights, then the pairs of pixels, their list, and where each piece's part of that ends.
        listed = (WEIGHT_BYTES + 4 * pixel_bytes) * count + VECTOR_BYTES
        ends = listed + PAIR_LIST_BYTES * count + VECTOR_BYTES
        record = max((GRID_SIDE - 1) * record_bytes, (WEIGHT_BYTES + PAIR_LIST_BYTES) * count)
        held_bytes = max(record + record_bytes, ends + round_up(2 * WORD_BYTES * pieces.count, VECTOR_BYTES))

        *rounds, channels = self.loops
        for axis, cut in (-2, blocks.rows), (-1, blocks.columns):
            spaced = [self.spacing[axis] * (axis == each) for each in (-2, -1)]
            strides = [points.strides[axis], 0, result.strides[axis], *spaced]
            rounds.append(Axis(cut.count, [cut.stride * stride for stride in strides]))
        sweep = Sweep(
            stamp,
            [coordinates, piece_part(images, [], run, [(run * pixel_bytes, 1)]), blocks.results(result)],
            [*rounds, channels],
            pieces=(pieces.count, pieces.stride),
            origins=(self.origins[0], self.origins[1]),
            l1_bytes=[
                round_up(size, VECTOR_BYTES)
                for size in (held_bytes, run * pixel_bytes, count * result.element.size)
            ],
            output_slots=2,
            core_cycles=count * POINT_CYCLES,
        )
        stride = max(pieces.stride, 2)
        params = [count, points.shape[-3], int(points.strides[-3] == 1), record, listed, ends]
        params += [pitch, stride, inverse_of(stride), blocks.pitch, inverse_of(blocks.pitch)]
        return sweep, params

    def issue(self, stamp: StampPlan, function: str, scaling: list[list[float]]) -> None:
        """`scaling` has for y and x the factor and the shift that give pixels, and the least and the most."""
        columns = self.result.shape[-1]
        # Of blocks that end within a word, each would write a value of the next.
        ragged = columns % self.result.element.per_word
        if ragged and columns > LONGEST_RAGGED_ROW:
            rest = columns % TURN_POINTS
            for first, count in (0, columns - rest), (columns - rest, rest):
                arrays = [
                    self.points.sliced(-1, first, count),
                    self.images,
                    self.result.sliced(-1, first, count),
                ]
                origins = [self.origins[0], self.origins[1] + first * self.spacing[1]]
                Sampling(arrays, self.loops, self.spacing, origins).issue(stamp, function, scaling)
            return
        own = []
        for size, spacing, floats in zip(self.images.shape[-2:], self.spacing, scaling, strict=True):
            own += [size, spacing, *map(float_bits, floats)]
        counts = [count for count in CORE_POINTS if not ragged or CORES * count >= columns]
        most = max(stamp.knobs.tile or math.inf, counts[-1])
        choices = itertools.product((count for count in counts if count <= most), PIECE_BYTES)
        ways = [self.way(stamp, *choice) for choice in choices]
        issue_fastest_sweep(function, [(sweep, params + own) for sweep, params in ways], self.images)


# A float has no fraction that far out, and the limit keeps the kernel's integers from overflowing.
FAR_OUTSIDE = [-(2.0**24), 2.0**24]


class BilinearSample(Step):
    """ONNX's GridSample in two dimensions. Its operands are the grid and then the images."""

    def __init__(
        self, function: str, *, reads: list[int], padding: str, align_corners: int, element: str = "bfloat16"
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.padding = padding
        self.align_corners = align_corners

    def result_shape(self, shapes: list[Shape]) -> Shape:
        grid, images = shapes
        return images[:2] + grid[1:-1]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return [{-4: -4, -3: None}.get(axis, axis - 1), axis if axis < -2 else None]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        grid = operands[0]
        points = grid.transposed([0, 3, 1, 2])
        is_paired = grid.strides[3] == 1 and (grid.strides[2] == 2 or grid.shape[2] == 1)
        if not (is_paired and grid.can_read(3)):
            points = planes_of(stamp, points)
        images = with_compact_planes(stamp, operands[1])
        result = stamp.place(target, shape, self.element, 3)
        loops = [
            Axis(shape[0], [points.strides[0], images.strides[0], result.strides[0], 0, 0]),
            Axis(shape[1], [0, images.strides[1], result.strides[1], 0, 0]),
        ]
        scaling = [
            [(size - self.align_corners) / 2, (size - 1) / 2]
            + ([0.0, size - 1] if self.padding == "border" else FAR_OUTSIDE)
            for size in images.shape[2:]
        ]
        Sampling([points, images, result], loops, [0, 0], [0, 0]).issue(stamp, self.function, scaling)
        return result


def planes_of(stamp: StampPlan, points: Array) -> Array:
    """The array, or a copy in which the last axis is contiguous and no other."""
    return readable(stamp, points, len(points.shape) - 1, spreads=True)


class DeformedPatches(Step):
    """What DeformConv's filters meet: [N, channel x tap, rows, columns].

    Its operands are [N, offset group x tap, 2 or 3, rows, columns] with the offsets in y and x and the mask,
    and then the images.
    """

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        window: list[int],
        strides: list[int],
        dilations: list[int],
        pads: list[int],
        element: str = "bfloat16",
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.window = window
        self.strides = strides
        self.dilations = dilations
        self.pads = pads

    def result_shape(self, shapes: list[Shape]) -> Shape:
        offsets, images = shapes
        return [images[0], images[1] * math.prod(self.window), *offsets[3:]]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return [-5, -4] if axis == -4 else None

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        points, images = planes_of(stamp, operands[0]), with_compact_planes(stamp, operands[1])
        result = stamp.place(target, shape, self.element, 3)
        taps = math.prod(self.window)
        groups = points.shape[1] // taps
        channels = images.shape[1] // groups
        tap, channel, plane = points.strides[1], images.strides[1], result.strides[1]
        loops = [
            Axis(shape[0], [points.strides[0], images.strides[0], result.strides[0], 0, 0]),
            Axis(groups, [taps * tap, channels * channel, channels * taps * plane, 0, 0]),
            Axis(self.window[0], [self.window[1] * tap, 0, self.window[1] * plane, self.dilations[0], 0]),
            Axis(self.window[1], [tap, 0, plane, 0, self.dilations[1]]),
            Axis(channels, [0, channel, taps * plane, 0, 0]),
        ]
        sampling = Sampling([points, images, result], loops, self.strides, [-pad for pad in self.pads[:2]])
        sampling.issue(stamp, self.function, [[1.0, 0.0, *FAR_OUTSIDE]] * 2)
        return result
