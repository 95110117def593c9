"""A function of one 8-bit tensor, as a table that each core fills once. Its kernel side is lookup.h."""

import tensor_expr

from oplib.arrays import Array
from oplib.broadcast import Space
from oplib.phase import SLOT_ALIGNMENT
from oplib.pointwise_phase import PointwisePhase
from oplib.pointwise_step import Pointwise
from oplib.pointwise_sweeps import Sweep, cover
from oplib.stamp import StampPlan
from oplib.strided import round_up

TABLE_COPY_BYTES = 1024
# The two copies of the table must be in different banks of L1, so they meet where two do. The largest tiles
# end well before.
BANK_BORDER = 0x8000
# A rough cost, which only ranks the ways to tile.
TABLE_CYCLES = 2000


class LookupPhase(PointwisePhase):
    """The row port brings the scalars once, and the cores hold that buffer, with the table behind them."""

    def __init__(self, stamp: StampPlan, sweep: Sweep, tensors: list[tensor_expr.TensorExpr]) -> None:
        super().__init__(stamp, sweep, tensors)
        self.resident[1], self.fills[1] = True, 1
        self.records = self.ports[1].records_for(stamp.cores_per_channel)
        self.table_place = round_up(self.records * self.ports[1].record_bytes, SLOT_ALIGNMENT)

    def l1_buffers(self) -> list[tensor_expr.TensorVar]:
        codes_l1, _, output_l1 = super().l1_buffers()
        start = tensor_expr.Location(BANK_BORDER - TABLE_COPY_BYTES - self.table_place)
        carriers = (self.table_place + 2 * TABLE_COPY_BYTES) // self.ports[1].carrier_bytes
        table_l1 = tensor_expr.TensorVar.make([start], [carriers], self.ports[1].carrier)
        return [codes_l1, table_l1, output_l1]

    def feed_cores(
        self,
        phase: "tensor_expr.StampPhaseUnit",
        l2: list[tensor_expr.TensorVar],
        l1: list[tensor_expr.TensorVar],
    ) -> None:
        for channel in phase.get_l2_to_l1_channels(broadcast=tensor_expr.broadcast_on.COLUMNS):
            phase.set_l2_to_l1_transfer(channel, self.source_for(phase, channel, l2, 0, self.calls), l1[0])
        size = self.ports[1].record_carriers
        for channel in phase.get_l2_to_l1_channels(broadcast=tensor_expr.broadcast_on.ROWS):
            scalars = l1[1].Slice(0, 0, self.records * size).TileBy(0, size)
            phase.set_l2_to_l1_transfer(
                channel, self.source_for(phase, channel, l2, 1, 1), scalars, ratio=self.calls
            )

    def params(self) -> list[int]:
        return [*super().params(), self.calls, self.table_place]


class Lookup(Pointwise):
    """Reads the codes, and then the packed scalars."""

    def issue(self, stamp: StampPlan, space: Space, arrays: list[Array], may_overlap: bool) -> None:
        """Blocks may always overlap, as another phase would fill the table again."""
        for sweep in cover(space, [array.element for array in arrays], stamp.knobs, True, TABLE_CYCLES):
            LookupPhase(stamp, sweep, [array.storage.flat for array in arrays]).issue(self.function)
