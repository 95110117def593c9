"""The pass that adds up taps in ONNX Runtime's order. Its kernel side is window_order.h."""

from oplib.arrays import Array
from oplib.stamp import StampPlan
from oplib.stretches import Way
from oplib.strided import ceil_div
from oplib.window_runs import window_runs
from oplib.window_tiles import SQUARE_BYTES, SQUARE_SIDE, WindowAxis, WindowPass

# As the kernel numbers them.
ROW_MAJOR, COLUMN_SUMS = 1, 2
# Separable passes can do this one.
LAST_AXIS_FIRST = 3

# The most output planes of a tile. More than one make a fractional stride whole.
MOST_PLANES = 4


class OrderedPass(WindowPass):
    """`axes` are the planes, if there are any, the rows and the columns."""

    def __init__(
        self, stamp: StampPlan, source: Array, target: Array, axes: list[WindowAxis], order: int
    ) -> None:
        super().__init__(stamp, source, [], target, *axes[-2:])
        self.planes = axes[0] if len(axes) == 3 else self.planes
        self.order = order

    def workspace_bytes(self, source_columns: int, columns: int) -> int:
        return (ceil_div(source_columns, SQUARE_SIDE) + ceil_div(columns, SQUARE_SIDE)) * SQUARE_BYTES

    def column_sweeps(self) -> int:
        return self.planes.taps.count * self.rows.taps.count if self.order == ROW_MAJOR else 1

    def best_tiling(self) -> Way:
        taps = self.planes.taps
        cuts = [window_runs(taps, [taps.ramp], size, 1, 1) for size in range(1, MOST_PLANES + 1)]
        for runs in sorted(cuts, key=len):
            tilings = []
            for run in runs:
                self.plane_run = run
                tilings.append(super().best_tiling())
            if all(tilings):
                return [tiles for tiling in tilings for tiles in tiling]
        return []
