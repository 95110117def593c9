"""The DDR transfers and the parameters of the phase that runs one sweep."""

import math

import tensor_expr

from oplib.arrays import WORD_BYTES
from oplib.cores import LANES
from oplib.phase import Phase, Port, ViewPair
from oplib.pointwise_sweeps import Sweep
from oplib.stamp import StampPlan
from oplib.strided import byte_view, ceil_div, fits_ddr_descriptor, round_up

MOST_OPERANDS = 4

# One channel carries most of the DDR's bandwidth, so a second pays only for a tensor above this share.
ONE_CHANNEL_SHARE = 0.75


class PointwisePhase(Phase):
    """`tensors` are one-dimensional: the operands, then the result."""

    def __init__(self, stamp: StampPlan, sweep: Sweep, tensors: list[tensor_expr.TensorExpr]) -> None:
        split = sweep.block.split
        ports = list(map(Port, split.ports, split.port_elements, sweep.block.records, split.is_common))
        self.resident = [stamp.knobs.resident and sweep.is_unchanging(port) for port in range(len(ports))]
        super().__init__(
            stamp, ports, [1 if stays else sweep.blocks for stays in self.resident], sweep.blocks
        )
        self.sweep = sweep
        self.tensors = tensors

    def wanted_channels(self, number: int) -> int:
        if number < len(self.tensors) - 1:
            return self.stamp.knobs.read_channels
        traffic = [math.prod(size for size, _, _ in steps) for steps in self.sweep.steps]
        return self.stamp.knobs.write_channels or (2 if traffic[-1] > ONE_CHANNEL_SHARE * sum(traffic) else 1)

    def ddr_and_l2_views(self, number: int, l2: tensor_expr.TensorVar, channels: int) -> list[ViewPair]:
        """The channels share every block."""
        sweep, element = self.sweep, self.sweep.block.split.elements[number]
        channels = min(channels, self.wanted_channels(number))
        loops = [] if self.resident[sweep.block.port_of[number]] else sweep.loops
        *outer, run = sweep.steps[number]
        (size, ddr_stride, l2_stride), *inner = [*(step for step in outer if step[0] > 1), run]
        share = round_up(ceil_div(size, channels), 1 if inner else max(WORD_BYTES, element.size))
        views = []
        for start in range(0, size, share):
            steps = [(min(share, size - start), ddr_stride, l2_stride), *inner]
            ddr_dims = sweep.ddr_dims(number, loops, steps)
            if channels > 1 and not fits_ddr_descriptor(ddr_dims, WORD_BYTES):
                return self.ddr_and_l2_views(number, l2, 1)
            ddr_offset = sweep.offsets[number] * element.size + start * ddr_stride
            l2_offset = sweep.block.offset[number] + start * l2_stride
            l2_dims = [(count, stride) for count, _, stride in steps]
            ddr_view = byte_view(self.tensors[number], element.carrier_size, ddr_offset, ddr_dims)
            views.append((ddr_view, byte_view(l2, element.carrier_size, l2_offset, l2_dims)))
        return views

    def params(self) -> list[int]:
        """As pointwise.h reads them."""
        block, split = self.sweep.block, self.sweep.block.split
        params = [block.rows, round_up(block.columns, LANES) // LANES, self.stamp.cores_per_channel]
        operands = len(split.elements) - 1
        for tensor in range(operands):
            port = block.port_of[tensor]
            core_step = 0 if split.is_common[port] else block.records[port]
            row_step = block.pitch[tensor] if split.rows.strides[tensor] else 0
            distances = (block.offset[tensor], core_step, row_step)
            carriers = [distance // split.elements[tensor].carrier_size for distance in distances]
            params += [port, *carriers, split.columns.strides[tensor]]
        return params + [0, 0, 0, 0, 0] * (MOST_OPERANDS - operands)
