"""Operations whose outputs combine taps along one axis after the other: pools, resizing and padding."""

import math

from oplib.arrays import ELEMENTS, WORD_BYTES, Array, Element
from oplib.reorder import flipped, reorder
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, readable
from oplib.stretches import Way, cycles_of_way
from oplib.strided import DDR_STRIDE_WORDS
from oplib.tiles import DDR_BURST_BYTES
from oplib.window_order import LAST_AXIS_FIRST, OrderedPass
from oplib.window_runs import least_window, streamed_runs, window_runs
from oplib.window_taps import EDGE_BORDER, Taps
from oplib.window_tiles import SEPARABLE, SQUARE_SIDE, WindowAxis, WindowPass

# The most source rows of a step, when taps are streamed. Each has a burst.
STREAMED_ROWS = 48


class Window(Step):
    """A subclass says which taps there are. Its kernel says how they combine."""

    # Whether the kernel only copies its one tap, and so needs no wider type between passes.
    copies = False

    def taps(self, source: Shape, result: Shape) -> dict[int, Taps]:
        """By axis, counted from the end. On one of several stamps, the shapes are those of its slices."""
        raise NotImplementedError

    def tap_order(self, source: Shape) -> int:
        """In which order the taps must be added up: see window_order.py."""
        return SEPARABLE

    def fill_bits(self) -> int:
        """What the outputs get that are not computed: fp32 for floats. A second operand takes its place."""
        return 0

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        taps = self.taps(shapes[0], result).get(axis)
        return None if taps and not taps.is_identity() else [axis, *[None] * (len(shapes) - 1)]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        source, *fill = operands
        passes = WindowPasses(stamp, self, source, fill, self.taps(source.shape, shape))
        return passes.run(self.element, target)


def with_leading_axis(array: Array) -> Array:
    return array.broadcast_to([1, *array.shape])


def longest_axis_but(array: Array, excluded: int) -> int:
    others = (axis for axis in reversed(range(len(array.shape))) if axis != excluded)
    return max(others, key=lambda axis: array.shape[axis])


class WindowPasses:
    """Takes `source` through the passes of one step. It has a leading axis of 1, so that there are two.

    If they are not the step's first or last, they read or write the values that lie between passes.
    """

    def __init__(
        self,
        stamp: StampPlan,
        step: Window,
        source: Array,
        fill: list[Array],
        taps: dict[int, Taps],
        *,
        is_first: bool = True,
        is_last: bool = True,
    ) -> None:
        self.stamp = stamp
        self.step = step
        self.source = with_leading_axis(source)
        self.fill = [readable(stamp, array, None) for array in fill]
        self.between = source.element if step.copies else ELEMENTS["float"]
        self.is_first = is_first
        self.ends_step = is_last
        self.order = step.tap_order(source.shape)
        rank = len(self.source.shape)
        self.pending = {axis % rank: each for axis, each in sorted(taps.items()) if not each.is_identity()}
        for axis, each in self.pending.items():
            self.source = flipped(self.source, axis) if each.is_mirrored else self.source
        if not self.pending:
            # What is fused into the kernel still has to be done.
            rows = longest_axis_but(self.source, self.column_axis())
            self.pending[rows] = self.along(rows).taps

    def run(self, element: Element, target: Array | None) -> Array:
        self.element = element
        self.target = target and with_leading_axis(target)
        if self.order not in (SEPARABLE, LAST_AXIS_FIRST) and len(self.pending) in (2, 3):
            self.do_in_order()
        while self.pending:
            last = max(self.pending)
            self.do_a_pass({last: self.pending[last]} if self.order == LAST_AXIS_FIRST else self.pending)
        return Array(self.source.storage, self.source.shape[1:], self.source.strides[1:], self.source.offset)

    def do_in_order(self) -> None:
        """Does all axes in one pass, unless a window is too large for a tile. Ties are rare in such a sum."""
        *planes, rows, columns = (self.along(axis, self.pending) for axis in self.pending)
        self.make_fetchable(rows, columns.number)
        shape = [self.along(axis, self.pending).taps.outputs for axis in range(len(self.source.shape))]
        target = self.stamp.place(self.target, shape, self.element, columns.number)
        ordered = OrderedPass(self.stamp, self.source, target, [*planes, rows, columns], self.order)
        if tiling := ordered.best_tiling():
            self.issue(ordered, tiling, is_last=True)
            self.pending = {}

    def do_a_pass(self, taps: dict[int, Taps]) -> None:
        """Along one or two of these axes."""
        columns = self.column_axis()
        others = [axis for axis in taps if axis != columns]
        rows = others[-1] if others else longest_axis_but(self.source, columns)
        if columns in taps and self.do_whole_windows(rows, columns, taps):
            return
        if not others:
            # Rows can be streamed, and cut anywhere. So these columns become rows.
            rows, columns = columns, rows
        if not self.do_whole_windows(rows, columns, {rows: self.pending[rows]}):
            self.do_streamed(rows, columns)

    def column_axis(self) -> int:
        inner = self.source.inner_axis()
        return inner if inner is not None and self.source.can_read(inner) else len(self.source.shape) - 1

    def along(self, axis: int, taps: dict[int, Taps] | None = None) -> WindowAxis:
        length = self.source.shape[axis]
        return WindowAxis(axis, (taps or {}).get(axis) or Taps(length, length))

    def make_fetchable(self, rows: WindowAxis, columns: int) -> None:
        """Copies the source to where its rows follow each other, if a DMA cannot fetch its windows."""
        source = self.source
        is_repeated = source.shape[columns] > 1 and not source.strides[columns]
        row_words = source.strides[rows.number] * source.element.size // WORD_BYTES
        is_too_far = rows.taps.count > 1 and row_words > DDR_STRIDE_WORDS
        if source.can_read(columns) and not is_repeated and not is_too_far:
            return
        order = sorted(range(len(source.shape)), key=lambda axis: (axis == columns, axis == rows.number))
        self.source = self.stamp.ordered_scratch(source.shape, source.element, order, columns)
        reorder(self.stamp, source, self.source)

    def new_pass(self, rows: WindowAxis, columns: WindowAxis, is_last: bool) -> WindowPass:
        self.make_fetchable(rows, columns.number)
        shape = list(self.source.shape)
        shape[rows.number], shape[columns.number] = rows.taps.outputs, columns.taps.outputs
        wanted, element = (self.target, self.element) if is_last else (None, self.between)
        target = self.stamp.place(wanted, shape, element, columns.number)
        return WindowPass(self.stamp, self.source, self.fill, target, rows, columns)

    def issue(self, done: WindowPass, tiling: Way, is_last: bool) -> None:
        bits = self.step.fill_bits()
        flags = [
            not self.is_first,
            not (is_last and self.ends_step),
            done.combines_columns,
            bool(self.fill),
            done.order,
        ]
        for tiles, params in tiling:
            tiles.issue(self.step.function, [*map(int, flags), bits, bits >> 32, *params])
        self.source, self.is_first = done.target, False

    def do_whole_windows(self, rows: int, columns: int, taps: dict[int, Taps]) -> bool:
        """Does the `taps` along these two axes, unless their windows are too large for that."""
        left = {axis: each for axis, each in self.pending.items() if axis not in {rows, columns} & set(taps)}
        attempt = self.new_pass(self.along(rows, taps), self.along(columns, taps), is_last=not left)
        tiling = attempt.best_tiling()
        if not tiling or self.is_better_apart(attempt, cycles_of_way(tiling)):
            return False
        self.issue(attempt, tiling, is_last=not left)
        self.pending = left
        return True

    def is_better_apart(self, both: WindowPass, cycles: float) -> bool:
        """Large windows leave a tile few outputs, and then a pass for each axis beats one for both."""
        rows, columns = both.rows, both.columns
        if rows.taps.is_identity() or columns.taps.is_identity():
            return False
        shape = list(both.source.shape)
        shape[rows.number] = rows.taps.outputs
        middle = self.stamp.scratch(shape, self.between, columns.number)
        same_rows = WindowAxis(rows.number, Taps(rows.taps.outputs, rows.taps.outputs))
        tilings = [
            WindowPass(
                self.stamp, both.source, self.fill, middle, rows, self.along(columns.number)
            ).best_tiling(),
            WindowPass(self.stamp, middle, self.fill, both.target, same_rows, columns).best_tiling(),
        ]
        return sum(cycles_of_way(tiling) if tiling else math.inf for tiling in tilings) < cycles

    def do_streamed(self, rows: int, columns: int) -> None:
        """Each tile takes its taps in several steps."""
        taps = self.pending.pop(rows)
        height = next(
            size
            for size in range(min(SQUARE_SIDE, taps.outputs), 0, -1)
            if least_window(taps, size, 1) <= STREAMED_ROWS // 3
        )
        most = min(taps.count, STREAMED_ROWS // 2 // taps.dilation + 1)
        per_step = next((count for count in range(most, most // 2, -1) if taps.count % count == 0), most)
        row_runs = streamed_runs(taps, height, per_step)
        last_step = (taps.count - 1) // per_step * per_step * taps.dilation
        begin = min(run.start for run in row_runs)
        end = max(run.start + (run.tiles - 1) * run.stride + run.window for run in row_runs) + last_step
        if begin < 0 or end > taps.length:
            self.add_margins(rows, columns, max(0, -begin), max(0, end - taps.length))

        is_last = not self.pending
        streamed = self.new_pass(WindowAxis(rows, taps), self.along(columns), is_last)
        column_taps, source = streamed.columns.taps, self.source.element
        width = max(SQUARE_SIDE, DDR_BURST_BYTES // source.size)
        column_runs = window_runs(
            column_taps, [column_taps.ramp], width, streamed.column_unit(), source.per_word
        )
        tiling = [streamed.tiles(down, across, per_step) for down in row_runs for across in column_runs]
        self.issue(streamed, tiling, is_last)

    def add_margins(self, rows: int, columns: int, before: int, after: int) -> None:
        """Copies the source to where its edges repeat, since a DMA's steps cannot stop at them."""
        length = self.source.shape[rows]
        margins = Taps(length, before + length + after, start=-before)
        margins.border = EDGE_BORDER
        copy = self.new_pass(WindowAxis(rows, margins), self.along(columns), is_last=False)
        tiling = copy.best_tiling()
        if not tiling:
            raise ValueError(f"the lines along axis {rows - 1} of {self.source.shape[1:]} are too far apart")
        self.issue(copy, tiling, is_last=False)
        self.source = self.source.sliced(rows, before, length)
