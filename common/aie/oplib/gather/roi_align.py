"""The step that pools boxes of images. Its kernel side is roi_align.h.

A core has a few boxes and 16 channels, and adds each row that streams past to the bins that it falls into.
The DMA moves whole words, so it can bring a pair of neighbouring pixels of each channel into one vector.
"""

import itertools

from oplib.arrays import WORD_BYTES, Array
from oplib.broadcast import Axis
from oplib.cores import CORES, LANES
from oplib.grid import GRID_SIDE
from oplib.reorder import reorder
from oplib.stamp import StampPlan
from oplib.step import Shape, Step
from oplib.strided import Overlap, ceil_div, round_up
from oplib.sweep import Part, Sweep, issue_fastest_sweep, piece_part
from oplib.tile_block import VECTOR_BYTES

# As in roi_align.h and roi_bins.h.
BOX_CHANNELS = LANES // 2
MOST_BINS = 8
BOX_VALUES = 5
BOX_HEADER_BYTES = 448

BIN_ROW_BYTES = MOST_BINS * BOX_CHANNELS * WORD_BYTES
# The most pairs of pixels of a bin whose weights are kept.
MOST_BIN_PAIRS = 48
MOST_CORE_BOXES = 12
PIECE_BYTES = (5120, 8192, 12288, 16384)
# A rough cost in cycles, which only ranks the tilings.
BOX_ROW_CYCLES = 100


def with_paired_pixels(stamp: StampPlan, images: Array) -> tuple[Array, int]:
    """The images, or a copy, with each channel one stretch of rows; and their pitch, which is even."""
    *outer, height, width = images.shape
    pitch = round_up(width, 2)
    has_room = pitch == round_up(width, images.element.per_word)
    if has_room and images.can_read(3) and images.strides[2:] == [pitch * (height > 1), int(width > 1)]:
        return images, pitch
    copy = stamp.scratch([*outer, height, width if has_room else pitch], images.element, 3)
    reorder(stamp, images, copy.sliced(3, 0, width))
    if not has_room:
        # Scratch must be written before it is read, though what the padding holds does not matter.
        reorder(stamp, images.sliced(3, 0, 1), copy.sliced(3, width, 1))
    return copy.sliced(3, 0, width), pitch


def pairs_of_bin(size: int, bins: int) -> int:
    """The most that a box no larger than the image needs."""
    return min((ceil_div(size, bins) + 1) // 2 + 1, ceil_div(size, 2), MOST_BIN_PAIRS)


class RoiAlign(Step):
    """As ONNX's. Its operands are [boxes, 5], with x1, y1, x2, y2 in pixels and the image, and the images.

    A box is at least `least_size` pixels wide and high, if that is 1.
    """

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        bins: list[int],
        sampling_ratio: int,
        least_size: int,
        element: str = "bfloat16",
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.bins = bins
        self.sampling_ratio = sampling_ratio
        self.least_size = least_size

    def result_shape(self, shapes: list[Shape]) -> Shape:
        boxes, images = shapes
        return [boxes[0], images[1], *self.bins]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return [-2, None] if axis == -4 else [None, -3] if axis == -3 else None

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        images, pitch = with_paired_pixels(stamp, operands[1])
        result = stamp.place(target, shape, self.element, 3)
        for corner in itertools.product(*(range(0, bins, MOST_BINS) for bins in self.bins)):
            block = result
            for axis, first in enumerate(corner, start=2):
                block = block.sliced(axis, first, min(MOST_BINS, shape[axis] - first))
            ways = [
                self.way(stamp, [operands[0], images, block], pitch, corner, *choice)
                for choice in itertools.product(range(1, MOST_CORE_BOXES + 1), PIECE_BYTES)
            ]
            issue_fastest_sweep(self.function, ways, images)
        return result

    def way(
        self,
        stamp: StampPlan,
        arrays: list[Array],
        pitch: int,
        first_bins: tuple[int, ...],
        most_boxes: int,
        piece_bytes: int,
    ) -> tuple[Sweep, list[int]]:
        boxes, images, result = arrays
        count, _, height, width = images.shape
        rounds = Overlap(boxes.shape[0], CORES * most_boxes, 1)
        own = ceil_div(rounds.length, CORES)
        channels = Overlap(images.shape[1], BOX_CHANNELS, 1)
        pair_bytes = 2 * images.element.size
        vector_bytes = BOX_CHANNELS * pair_bytes
        most_pixels = 2 * (piece_bytes // vector_bytes)
        if pitch <= most_pixels:
            rows = next(rows for rows in range(most_pixels // pitch, 0, -1) if height % rows == 0)
            most_pixels = rows * pitch
        pieces = Overlap(height * pitch, most_pixels, 2)
        pairs = pieces.length // 2

        box_bytes = BOX_VALUES * WORD_BYTES
        column_bytes = GRID_SIDE * own * box_bytes
        # A row of bins of the result takes the place of earlier sums.
        row_bytes = MOST_BINS * BOX_CHANNELS * result.element.size
        bin_rows, bin_bytes = result.shape[2], MOST_BINS * result.element.size
        first_sums = row_bytes + own * bin_rows * max(0, row_bytes - BIN_ROW_BYTES)
        parts = [
            Part(
                boxes,
                [(rounds.length, boxes.strides[0], box_bytes)],
                BOX_VALUES,
                [column * column_bytes for column in range(GRID_SIDE)],
                [(column_bytes, 1)],
            ),
            piece_part(
                images,
                [(channels.length, images.strides[1], pairs * pair_bytes)],
                pieces.length,
                [(pairs, pair_bytes), (BOX_CHANNELS, pairs * pair_bytes), (pair_bytes, 1)],
            ),
            Part(
                result,
                [
                    (rounds.length, result.strides[0], bin_rows * row_bytes),
                    (channels.length, result.strides[1], bin_bytes),
                    (bin_rows, result.strides[2], row_bytes),
                ],
                round_up(result.shape[3], result.element.per_word),
                [core * own * bin_rows * row_bytes for core in range(CORES)],
                [(own * bin_rows * row_bytes, 1)],
            ),
        ]
        kept = [pairs_of_bin(size, bins) for size, bins in zip((height, width), self.bins, strict=True)]
        sweep = Sweep(
            stamp,
            parts,
            [
                Axis(
                    rounds.count,
                    [rounds.stride * boxes.strides[0], 0, rounds.stride * result.strides[0], 0, 0],
                ),
                Axis(
                    channels.count,
                    [0, *(channels.stride * each.strides[1] for each in (images, result)), 0, 0],
                ),
            ],
            images=(count, images.strides[0]),
            pieces=(pieces.count, pieces.stride),
            l1_bytes=[
                own * (BOX_HEADER_BYTES + sum(kept) * VECTOR_BYTES),
                pairs * vector_bytes,
                first_sums + own * bin_rows * BIN_ROW_BYTES,
            ],
            output_slots=1,
            # A part of a row needs weights of its own.
            core_cycles=own * height * BOX_ROW_CYCLES * (1 if pieces.stride % pitch == 0 else 10),
        )
        params = [own, rounds.length, first_sums, pitch // 2, pieces.stride // 2, pairs]
        params += [self.sampling_ratio, self.least_size]
        for axis, size in enumerate((height, width)):
            params += [size, self.bins[axis], first_bins[axis], result.shape[2 + axis], kept[axis]]
        return sweep, params
