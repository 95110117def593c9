"""The steps that run an LSTM, a GRU or an RNN along its sequences. Their kernel side is recurrent.h.

A core has no port left for its first state. So that comes as a *prelude*: steps before the first, which have
a row of the state in place of each gate's projections.
"""

from oplib.arrays import Array
from oplib.cores import CORES, LANES
from oplib.recurrent_memory import RecurrentMemory, weight_panels
from oplib.recurrent_phase import RecurrentPhase
from oplib.reorder import reorder
from oplib.slices import concatenated
from oplib.stamp import StampPlan
from oplib.step import Shape, Step
from oplib.strided import DDR_STRIDE_WORDS, ceil_div, float_bits

# As in recurrent_state.h.
MOST_PRELUDE_ROWS = 8
MOST_ACTIVATIONS = 6


class Recurrence(Step):
    """Reads the projections [direction, step, batch, gates * units], and ONNX's R.

    Further operands are fp32, and these settings give their places among the reads:

    - `first_hidden`, `first_cell`: [direction, batch, units]
    - `lengths`: [batch, 1]; `length` is instead the one constant length of all sequences
    - `unit_weights`: [direction, rows * units], an LSTM's peepholes or the bias under a GRU's reset gate

    The result is [row, direction, step, batch, units]. Its rows are the cell state with `gives_cell`, the
    hidden state, and with lengths that state again, but zero outside its sequence. The reverse direction has
    its steps last to first, in the projections and in the result.
    """

    gates = 1
    cell_rows = 0

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        element: str,
        direction: str,
        first_hidden: int | None = None,
        first_cell: int | None = None,
        lengths: int | None = None,
        length: int | None = None,
        unit_weights: int | None = None,
        gives_cell: int = 0,
        input_forget: int = 0,
        linear_before_reset: int = 0,
        clip: float = 0,
        alphas_and_betas: list[float] | None = None,
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.direction = direction
        self.first_states = {0: first_cell} | {self.cell_rows: first_hidden}
        self.lengths = lengths
        self.length = length
        self.masks = bool(lengths) or length is not None
        self.unit_weights = unit_weights
        self.first_row = self.cell_rows - gives_cell
        self.result_rows = gives_cell + 1 + self.masks
        self.variant = input_forget or linear_before_reset
        self.clip = clip
        self.numbers = alphas_and_betas or []
        # The rows that every state has: those of the cell, the hidden state, the gates' sums and the factor.
        self.common_rows = self.cell_rows + 1 + self.gates + 1
        # The projections with room for the prelude, where operand_scratch has made that.
        self.stream: Array | None = None

    def result_shape(self, shapes: list[Shape]) -> Shape:
        (directions, steps, batch, sums), weights = shapes[:2]
        units = weights[-1]
        if (
            weights != [2 if self.direction == "bidirectional" else 1, sums, units]
            or sums != self.gates * units
        ):
            raise ValueError(
                f"R has the shape {weights}, which does not suit a {self.direction} {type(self).__name__} "
                f"whose W has {sums} rows"
            )
        return [self.result_rows, directions, steps, batch, units]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        """Only sequences are independent."""
        if axis != -2:
            return None
        return [None if place in (1, self.unit_weights) else axis for place in range(len(shapes))]

    def operand_scratch(self, stamp: StampPlan, shapes: list[Shape]) -> list[Array | None]:
        units = shapes[1][-1]
        self.stream = None
        if shapes[0][2] > self.widest_batch(shapes[0][0], units):
            return super().operand_scratch(stamp, shapes)
        rows = sum(map(bool, [*self.first_states.values(), self.lengths]))
        rows += shapes[self.unit_weights][-1] // units if self.unit_weights else 0
        self.stream = self.new_stream(stamp, shapes[0], ceil_div(rows, self.gates))
        return [after_prelude(self.stream, shapes[0][1]), *[None] * (len(shapes) - 1)]

    def widest_batch(self, directions: int, units: int) -> int:
        """The most sequences across which a buffer descriptor can stride, from one step to the next."""
        return DDR_STRIDE_WORDS // (directions * max(self.gates, self.result_rows) * units)

    def new_stream(self, stamp: StampPlan, projections: Shape, prelude_steps: int) -> Array:
        directions, steps, batch, sums = projections
        return stamp.scratch([prelude_steps + steps, batch, directions, sums], self.element, 3)

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        projections, weights = operands[:2]
        _, directions, steps, batch, units = shape
        prelude = self.prelude_rows(operands, batch, units)
        memory = RecurrentMemory(stamp, weights, max([self.common_rows, *(row + 1 for row in prelude)]))
        panels = weight_panels(stamp, weights, self.gates)

        groups = []
        widest = self.widest_batch(directions, units)
        for start in range(0, batch, widest):
            count = min(widest, batch - start)
            part = projections.sliced(2, start, count)
            stream = self.stream or self.new_stream(stamp, part.shape, ceil_div(len(prelude), self.gates))
            if not part.is_same(after_prelude(stream, steps)):
                reorder(stamp, part, after_prelude(stream, steps))
            rows = {row: values.sliced(0, start, count) for row, values in prelude.items()}
            states = self.run_group(stamp, memory, stream, panels, rows)
            groups.append(states.sliced(0, stream.shape[0] - steps, steps).transposed([3, 2, 0, 1, 4]))
        return groups[0] if len(groups) == 1 else concatenated(stamp, groups, 3, None)

    def prelude_rows(self, operands: list[Array], batch: int, units: int) -> dict[int, Array]:
        """[batch, direction, units], by the row of the state that it goes to."""
        rows = {
            row: operands[place].transposed([1, 0, 2]) for row, place in self.first_states.items() if place
        }
        if self.lengths:
            # The first gate's sums are free until the first step.
            rows[self.cell_rows + 1] = (
                operands[self.lengths].broadcast_to([1, batch, 1]).transposed([1, 0, 2])
            )
        if self.unit_weights:
            values = operands[self.unit_weights]
            for row in range(values.shape[1] // units):
                rows[self.common_rows + row] = values.sliced(1, row * units, units)
        return {
            row: values.broadcast_to([batch, operands[1].shape[0], units]) for row, values in rows.items()
        }

    def run_group(
        self,
        stamp: StampPlan,
        memory: RecurrentMemory,
        stream: Array,
        panels: Array,
        prelude: dict[int, Array],
    ) -> Array:
        """Returns the states as [step, batch, direction, row, units], with the steps of the prelude."""
        steps, batch, directions, _ = stream.shape
        strides = [*stream.strides[:3], memory.units, 1]
        stream = Array(stream.storage, [steps, batch, directions, self.gates, memory.units], strides)
        rows = write_prelude(stamp, stream, prelude)
        states = stamp.scratch([steps, batch, directions, self.result_rows, memory.units], self.element, 4)

        prelude_steps = len(rows) // self.gates
        longest = steps - prelude_steps
        if self.length is not None:
            longest = max(0, min(self.length, longest))

        params = [stamp.cores_per_channel, directions, int(self.direction != "forward")]
        params += [steps, prelude_steps, memory.units, memory.pitch, memory.state_rows]
        params += [memory.panels_per_call * LANES, memory.units_per_call, int(memory.holds_weights)]
        params += [longest, int(bool(self.lengths)), int(self.masks)]
        params += [int(bool(self.unit_weights)), self.variant, float_bits(self.clip)]
        params += rows + [0] * (MOST_PRELUDE_ROWS - len(rows))
        params += [*map(float_bits, self.numbers), *[0] * (2 * MOST_ACTIVATIONS - len(self.numbers))]
        for start in range(0, batch, CORES // directions):
            count = min(CORES // directions, batch - start)
            read, written = (array.sliced(1, start, count) for array in (stream, states))
            phase = RecurrentPhase(stamp, self.function, memory, steps)
            phase.issue(read, panels, written, self.first_row, [count * directions, *params])
        return states


def after_prelude(stream: Array, steps: int) -> Array:
    """The projections in a stream [step, batch, direction, sums]."""
    return stream.sliced(0, stream.shape[0] - steps, steps).transposed([2, 0, 1, 3])


def write_prelude(stamp: StampPlan, stream: Array, prelude: dict[int, Array]) -> list[int]:
    """Returns the row of the state for each gate of the prelude's steps. The last row fills its step."""
    gates = stream.shape[3]
    rows: list[int] = []
    for row, values in prelude.items():
        step, gate = divmod(len(rows), gates)
        count = gates - gate if len(rows) + 1 == len(prelude) else 1
        target = stream.sliced(0, step, 1).sliced(3, gate, count).transposed([0, 3, 1, 2, 4])
        reorder(stamp, values.broadcast_to(target.shape), target)
        rows += [row] * count
    return rows


class Rnn(Recurrence):
    pass


class Gru(Recurrence):
    gates = 3


class Lstm(Recurrence):
    gates = 4
    cell_rows = 1
