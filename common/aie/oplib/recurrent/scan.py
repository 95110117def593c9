"""A pointwise recurrence, whose states the cores share and keep in L1. Its kernel side is scan.h.

A tile is some rows of lanes. A sum runs over the rows, so it takes no reduction across lanes.
"""

from oplib.arrays import ELEMENTS, Array, broadcast_shapes
from oplib.broadcast import Axis, advanced
from oplib.cores import LANES, TILE_L1_BYTES
from oplib.reorder import reorder
from oplib.scan_tiles import ScanBox, ScanTiles
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, broadcast_axes, readable
from oplib.stretches import Stretch, Way, cheapest_way, issue_way, stretches, tile_sizes
from oplib.strided import ceil_div, round_up
from oplib.tile_block import COLUMN_PORT_BOXES

# As in scan.h.
MOST_SCAN_OPERANDS = 12
SCAN_TENSOR_PARAMS = 8

LARGEST_SCAN_TILE = 2048
# A sum over more rows than fit is taken in parts of so many.
PART_ROWS = [16, 8, 4, 2]
# Rough costs in cycles, which only rank the tiles.
SCAN_VECTOR_CYCLES = 40
SCAN_LOOP_CYCLES = 200
SCAN_STEP_CYCLES = 300


def free_axes(shape: Shape, summed: int | None) -> list[int]:
    """Those of a sequence along which the states have several values, and which are not summed."""
    return [axis for axis in range(1, len(shape)) if shape[axis] > 1 and axis != summed]


def lane_axis(sequences: list[Array], summed: int | None, is_result_small: bool) -> int | None:
    """The last free axis. If that cannot fill a vector, the longest, unless that takes a large copy."""
    shape = sequences[0].shape
    if not (axes := free_axes(shape, summed)):
        return None
    longest = max(axes, key=lambda axis: shape[axis])
    is_readable = all(sequence.strides[longest] in (0, 1) for sequence in sequences)
    return longest if shape[axes[-1]] < LANES and is_result_small and is_readable else axes[-1]


class Recurrence:
    """One pass over all steps. The first axis of `held` stacks operands, and that of `sequences` is time.

    `places` has each operand's array and its plane. Without `states`, the one operand is parts of sums.
    """

    def __init__(
        self,
        stamp: StampPlan,
        held: list[Array],
        sequences: list[Array],
        places: list[tuple[int, int]],
        states: int,
        summed: int | None,
        lane: int | None,
    ) -> None:
        self.stamp = stamp
        self.held = len(held)
        self.places = places
        self.states = states
        self.summed = summed
        self.shape = sequences[0].shape
        self.lane = lane
        others = [axis for axis in free_axes(self.shape, summed) if axis != lane]
        self.row = others[-1] if others and summed is None else summed
        self.inputs = [readable(stamp, array, self.run_axis(array)) for array in held + sequences]

    def run_axis(self, array: Array) -> int | None:
        if self.lane is not None and array.strides[self.lane]:
            return self.lane
        return self.row if self.row is not None and array.strides[self.row] == 1 else None

    def issue(self, function: str, result: Array) -> None:
        if way := self.best_way(result, None):
            issue_way(function, way)
            return
        for height in PART_ROWS if self.summed is not None else []:
            if self.best_way(result, height):
                self.issue_in_parts(function, result, height)
                return
        raise ValueError(f"no tile of the states of a recurrence over {self.shape} fits a core")

    def issue_in_parts(self, function: str, result: Array, height: int) -> None:
        shape = [
            ceil_div(size, height) if axis == self.summed else size for axis, size in enumerate(self.shape)
        ]
        parts = self.stamp.scratch(shape, ELEMENTS["float"], self.lane)
        issue_way(function, self.best_way(parts, height, gives_parts=True))
        # Every port must be connected.
        unused = Array(parts.storage, [1, *shape[1:]], [0] * len(shape))
        Recurrence(self.stamp, [unused], [parts], [(1, 0)], 0, self.summed, self.lane).issue(function, result)

    def best_way(self, result: Array, part_rows: int | None, gives_parts: bool = False) -> Way:
        """Empty if none fits."""
        arrays = [*self.inputs, result]
        axes = {
            axis: Axis(size, [each.strides[axis] for each in arrays]) for axis, size in enumerate(self.shape)
        }
        absent = Axis(1, [0] * len(arrays))
        lanes = absent if self.lane is None else axes.pop(self.lane)
        rows = None if self.summed is None else axes.pop(self.summed)
        outer = [each for axis, each in axes.items() if axis > 0 and each.size > 1]
        while outer and outer[-1].strides == [lanes.size * stride for stride in lanes.strides]:
            lanes = Axis(outer.pop().size * lanes.size, lanes.strides)
        most = self.stamp.knobs.tile or LARGEST_SCAN_TILE
        if rows:
            heights = [part_rows or rows.size]
        else:
            rows = outer.pop() if outer else absent
            # Rows that lie side by side come in whole words.
            heights = tile_sizes(rows.size, 2 if 1 in rows.strides else 1, most // LANES)
        return cheapest_way(
            [
                [
                    self.tiles(arrays, outer, some_rows, some_lanes, gives_parts)
                    for some_rows in stretches(rows, height)
                    for some_lanes in stretches(lanes, width)
                ]
                for height in heights
                for width in tile_sizes(lanes.size, LANES, most // height)
            ]
        )

    def tiles(
        self, arrays: list[Array], outer: list[Axis], rows: Stretch, lanes: Stretch, gives_parts: bool
    ) -> tuple[ScanTiles, list[int]]:
        length, output = self.shape[0], len(arrays) - 1
        held = [number < self.held for number in range(output)] + [arrays[-1].shape[0] < length]
        offsets = advanced(advanced([0] * len(arrays), rows.axis, rows.start), lanes.axis, lanes.start)
        row_loop, row_strides = rows.loop(), list(rows.axis.strides)
        if self.summed is not None:
            # The result has one row for all of a tile's.
            row_loop.strides[-1], row_strides[-1] = row_strides[-1], 0
            part = arrays[-1].shape[self.summed] - 1 if rows.start else 0
            offsets[-1] = part * row_loop.strides[-1] + lanes.start * lanes.axis.strides[-1]

        def boxes_for(steps: int) -> list[ScanBox]:
            return [
                ScanBox(
                    array,
                    offsets[number],
                    [
                        (array.shape[0] if held[number] else steps, array.strides[0]),
                        (rows.size, row_strides[number]),
                        (lanes.size, lanes.axis.strides[number]),
                    ],
                    held[number],
                    number == output,
                )
                for number, array in enumerate(arrays)
            ]

        vectors = ceil_div(lanes.size, LANES)
        state_bytes = self.states * rows.size * vectors * LANES * ELEMENTS["float"].size
        single = boxes_for(1)
        spreads = [single[box].scalars * LANES * single[box].element.size for box, _ in self.places]
        workspace = state_bytes + sum(spreads)
        steps = self.steps_per_call(single, workspace)
        *inputs, written = boxes = boxes_for(steps)

        # The inner loop is the one that pipelines.
        rows_inside = self.summed is not None or rows.size > vectors
        trips = [vectors, rows.size] if rows_inside else [rows.size, vectors]

        def tensor_params(number: int, plane: int, spread_place: int) -> list[int]:
            box = boxes[number]
            strides = [0, LANES if box.row_step else 0] if box.scalars else [LANES, box.row_step]
            # A port's boxes follow each other, and the kernel knows where the first starts.
            first = 0 if number < self.held else self.held
            offset = sum(each.l1_bytes for each in boxes[first:number]) // box.element.size
            place = [first, offset + plane * box.plane_step, 0 if box.is_held else box.plane_step]
            return [*place, *strides[:: 1 if rows_inside else -1], box.scalars, box.row_step, spread_place]

        params = [
            steps,
            *trips,
            int(held[-1]),
            int(gives_parts),
            int(not self.states),
            *tensor_params(output, 0, 0),
        ]
        for operand, (number, plane) in enumerate(self.places):
            params += tensor_params(number, plane, state_bytes + sum(spreads[:operand]))
        params += [0] * SCAN_TENSOR_PARAMS * (MOST_SCAN_OPERANDS - len(self.places))
        calls = Axis(
            length // steps,
            [0 if stays else steps * each.strides[0] for stays, each in zip(held, arrays, strict=True)],
        )
        tiles = ScanTiles(
            self.stamp,
            [*inputs],
            written,
            [*outer, row_loop, lanes.loop()],
            steps=calls,
            workspace_bytes=workspace,
            core_cycles=steps
            * (SCAN_STEP_CYCLES + trips[0] * (SCAN_LOOP_CYCLES + trips[1] * SCAN_VECTOR_CYCLES)),
        )
        return tiles, params

    def steps_per_call(self, boxes: list[ScanBox], workspace_bytes: int) -> int:
        """As many as fit, for `boxes` of one step. Several calls let the transfers overlap with the work."""
        sizes = [box.l1_bytes * self.stamp.cores_per_channel for box in boxes[:-1]] + [boxes[-1].l1_bytes]
        room = TILE_L1_BYTES - workspace_bytes - sum(sizes[: self.held])
        length = self.shape[0]
        most = min(room // (self.stamp.knobs.buffers * sum(sizes[self.held :])), round_up(length, 8) // 8)
        return next((steps for steps in range(most, 0, -1) if length % steps == 0), 1)


class Scan(Step):
    """Reads the first values of its `states`, tensors that stay the same, and last its `sequences`.

    Their first axis is the steps, as is the result's. `sum_axis` counts from the end.
    """

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        states: int,
        sequences: int,
        element: str = "bfloat16",
        sum_axis: int | None = None,
        last_only: int = 0,
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.states = states
        self.held = len(reads) - sequences
        self.sum_axis = sum_axis
        self.last_only = last_only

    def result_shape(self, shapes: list[Shape]) -> Shape:
        shape = broadcast_shapes(shapes)
        if any(sequence[0] != shape[0] for sequence in shapes[self.held :]):
            raise ValueError(f"the sequences {shapes[self.held :]} differ in their lengths")
        if self.sum_axis is not None:
            shape[self.sum_axis] = 1
        return [1 if self.last_only else shape[0], *shape[1:]]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if axis in (-len(result), self.sum_axis) else broadcast_axes(axis, shapes)

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        whole = broadcast_shapes([operand.shape for operand in operands])
        summed = None if self.sum_axis is None else len(whole) + self.sum_axis
        sequences = [operand.broadcast_to(whole) for operand in operands[self.held :]]
        lane = lane_axis(sequences, summed, bool(self.last_only))
        held = [operand.broadcast_to([1, *whole[1:]]) for operand in operands[: self.held]]
        places = [(number, 0) for number in range(self.held)]
        if self.held > COLUMN_PORT_BOXES:
            held, places = stacked_by_type(stamp, held, lane)
        places += [(len(held) + number, 0) for number in range(len(sequences))]
        result = stamp.place(target, shape, self.element, lane)
        Recurrence(stamp, held, sequences, places, self.states, summed, lane).issue(self.function, result)
        return result


def stacked_by_type(
    stamp: StampPlan, planes: list[Array], lane: int | None
) -> tuple[list[Array], list[tuple[int, int]]]:
    """Copies, as a port has few DDR channels, and each plane's stack and its place in it."""
    stacks: list[Array] = []
    places = {}
    for size in sorted({plane.element.size for plane in planes}):
        numbers = [number for number, plane in enumerate(planes) if plane.element.size == size]
        stack = stamp.scratch([len(numbers), *planes[0].shape[1:]], planes[numbers[0]].element, lane)
        for place, number in enumerate(numbers):
            reorder(stamp, planes[number], stack.sliced(0, place, 1))
            places[number] = (len(stacks), place)
        stacks.append(stack)
    return stacks, [places[number] for number in range(len(planes))]
