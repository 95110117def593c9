"""Where a recurrence keeps its state and its weights."""

from oplib.arrays import Array
from oplib.cores import LANES, MEMORY_TILE_BYTES
from oplib.reorder import reorder
from oplib.stamp import StampPlan
from oplib.strided import ceil_div, round_up

STATE_VALUE_BYTES = 4
# The parts of L1 below and above the stack and heap.
FREE_L1 = [(0, 0xA000), (0xE000, 0x10000)]
# More in one call would only lengthen the wait for the first.
MOST_STREAMED_BYTES = 16 * 1024


def first_fit(buffers: list[tuple[int, int]]) -> list[list[int]] | None:
    """The L1 addresses of buffers that have these numbers of slots and bytes, if they fit."""
    free = [list(region) for region in FREE_L1]
    addresses: list[list[int]] = []
    for slots, size in buffers:
        addresses.append([])
        for _ in range(slots):
            region = next((region for region in free if region[0] + size <= region[1]), None)
            if not region:
                return None
            addresses[-1].append(region[0])
            region[0] += size
    return addresses


class RecurrentMemory:
    """How much of a step one call does, and the buffers in L1 that this takes.

    The weights of one vector of sums are a *panel*, with a vector for each unit. If all panels fit, a core
    holds them and a call is a whole step. Otherwise a call gets a panel, or a part of one.
    """

    def __init__(self, stamp: StampPlan, weights: Array, state_rows: int) -> None:
        self.directions, sums, self.units = weights.shape
        self.gates = sums // self.units
        self.pitch = round_up(self.units, LANES)
        self.panels = self.gates * self.pitch // LANES
        self.state_rows = state_rows
        self.vector_bytes = LANES * weights.element.size

        fewest_parts = ceil_div(self.units * self.vector_bytes, MOST_STREAMED_BYTES)
        streamed = [(False, 1, ceil_div(self.units, parts)) for parts in range(fewest_parts, self.units + 1)]
        slots = stamp.knobs.buffers
        for holds_weights, panels, units in [(True, self.panels, self.units), *streamed]:
            state = (1, state_rows * self.pitch * STATE_VALUE_BYTES)
            weight = (1 if holds_weights else slots, panels * units * self.vector_bytes)
            projection = (slots, stamp.cores_per_channel * panels * LANES * STATE_VALUE_BYTES)
            if addresses := first_fit([state, weight, projection]):
                self.state_l1, self.weights_l1, self.projections_l1 = addresses
                self.holds_weights, self.panels_per_call, self.units_per_call = holds_weights, panels, units
                break
        else:
            most = FREE_L1[0][1] // (state_rows * STATE_VALUE_BYTES) // LANES * LANES
            raise ValueError(f"a core holds the state of at most {most} hidden units, not of {self.units}")

        self.calls_per_panel = ceil_div(self.units, self.units_per_call)
        self.calls_per_step = self.panels // self.panels_per_call * self.calls_per_panel
        panel_bytes = self.calls_per_panel * self.units_per_call * self.vector_bytes
        self.stays_in_l2 = self.directions * self.panels * panel_bytes <= 2 * MEMORY_TILE_BYTES


def weight_panels(stamp: StampPlan, weights: Array, gates: int) -> Array:
    """ONNX's R as [direction, gate, panel, unit, lane]."""
    directions, _, units = weights.shape
    whole, rest = divmod(units, LANES)
    panels = stamp.scratch([directions, gates, whole + bool(rest), units, LANES], weights.element, 4)
    by_direction, by_sum, by_unit = weights.strides

    def copy(first: int, count: int, start: int, lanes: int, by_lane: int) -> None:
        strides = [by_direction, units * by_sum, LANES * by_sum, by_unit, by_lane]
        target = panels.sliced(2, first, count).sliced(4, 0, lanes)
        if count and lanes:
            reorder(
                stamp, Array(weights.storage, target.shape, strides, weights.offset + start * by_sum), target
            )

    copy(0, whole, 0, LANES, by_sum)
    if rest:
        # The last sum's weights fill the lanes that are left, and so also end an odd count in a whole word.
        copy(whole, 1, units - 1, LANES, 0)
        copy(whole, 1, whole * LANES, rest - rest % weights.element.per_word, by_sum)
    return panels
