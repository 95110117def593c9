"""Sets the buffers, transfers and parameters of the phase that runs one sweep."""

import math

import tensor_expr

from oplib.arrays import WORD_BYTES
from oplib.broadcast import Axis
from oplib.cores import (
    COLUMN_TILE,
    CORES,
    LANES,
    OUTPUT_TILE,
    ROW_TILE,
    records_of,
    records_view,
)
from oplib.pointwise_block import SLOT_ALIGNMENT, Block
from oplib.pointwise_knobs import PointwiseKnobs
from oplib.pointwise_sweeps import Sweep
from oplib.strided import byte_view, ceil_div, fits_ddr_descriptor, round_up

MOST_OPERANDS = 4

# One channel carries most of the DDR's bandwidth, so a second pays only for a tensor above this share.
ONE_CHANNEL_SHARE = 0.75


def l2_buffers(sweep: Sweep, resident: list[bool]) -> list[tensor_expr.TensorVar]:
    """One per port."""
    split = sweep.block.split
    sizes = [
        size * (1 if common else CORES)
        for size, common in zip(sweep.block.records, split.is_common, strict=True)
    ]
    shapes = [
        [size // element.carrier_size] for size, element in zip(sizes, split.port_elements, strict=True)
    ]
    carriers = [element.carrier for element in split.port_elements]

    def slots(tile: int, size: int) -> list[tensor_expr.Location]:
        slot_bytes = round_up(size, SLOT_ALIGNMENT)
        return [tensor_expr.Location(tile, 0, slot * slot_bytes) for slot in range(split.slots)]

    column_l2 = tensor_expr.TensorVar.make(slots(COLUMN_TILE, sizes[0]), shapes[0], carriers[0])
    row_l2 = tensor_expr.TensorVar.make(slots(ROW_TILE, sizes[1]), shapes[1], carriers[1])
    output_l2 = tensor_expr.TensorVar.make(slots(OUTPUT_TILE, sizes[-1]), shapes[-1], carriers[-1])
    buffers = [column_l2, row_l2, output_l2] if len(sizes) == 3 else [column_l2, output_l2]
    for buffer, stays in zip(buffers, resident, strict=True):
        buffer.setTemporalIterations(1 if stays else sweep.blocks)
    return buffers


def l1_buffers(block: Block, cores_per_channel: int) -> list[tensor_expr.TensorVar]:
    """One per port, packed from address 0."""
    split = block.split
    copies = [1 if common else cores_per_channel for common in split.is_common[:-1]] + [1]
    ports = list(zip(copies, block.records, split.port_elements, strict=True))
    shapes = [[count, size // element.carrier_size] for count, size, element in ports]
    slot_bytes = [round_up(count * size, SLOT_ALIGNMENT) for count, size, _ in ports]
    carriers = [element.carrier for element in split.port_elements]

    def slots(port: int) -> list[tensor_expr.Location]:
        start = split.slots * sum(slot_bytes[:port])
        return [tensor_expr.Location(start + slot * slot_bytes[port]) for slot in range(split.slots)]

    column_l1 = tensor_expr.TensorVar.make(slots(0), shapes[0], carriers[0])
    row_l1 = tensor_expr.TensorVar.make(slots(1), shapes[1], carriers[1])
    output_l1 = tensor_expr.TensorVar.make(slots(len(shapes) - 1), shapes[-1], carriers[-1])
    return [column_l1, row_l1, output_l1] if len(shapes) == 3 else [column_l1, output_l1]


def ddr_and_l2_views(
    sweep: Sweep,
    loops: list[Axis],
    tensor: int,
    ddr: tensor_expr.TensorExpr,
    l2: tensor_expr.TensorVar,
    channels: int,
) -> list[tuple[tensor_expr.TensorExpr, tensor_expr.TensorExpr]]:
    """Both sides of the tensor's transfer, for each of up to `channels` channels that share every block."""
    element = sweep.block.split.elements[tensor]
    *outer, run = sweep.steps[tensor]
    (size, ddr_stride, l2_stride), *inner = [*(step for step in outer if step[0] > 1), run]
    share = round_up(ceil_div(size, channels), 1 if inner else max(WORD_BYTES, element.size))
    views = []
    for start in range(0, size, share):
        steps = [(min(share, size - start), ddr_stride, l2_stride), *inner]
        ddr_dims = sweep.ddr_dims(tensor, loops, steps)
        if channels > 1 and not fits_ddr_descriptor(ddr_dims, WORD_BYTES):
            return ddr_and_l2_views(sweep, loops, tensor, ddr, l2, 1)
        ddr_offset = sweep.offsets[tensor] * element.size + start * ddr_stride
        l2_offset = sweep.block.offset[tensor] + start * l2_stride
        l2_dims = [(count, stride) for count, _, stride in steps]
        ddr_view = byte_view(ddr, element.carrier_size, ddr_offset, ddr_dims)
        views.append((ddr_view, byte_view(l2, element.carrier_size, l2_offset, l2_dims)))
    return views


def set_ddr_transfers(
    phase: tensor_expr.StampPhaseUnit,
    sweep: Sweep,
    tensors: list[tensor_expr.TensorExpr],
    l2: list[tensor_expr.TensorVar],
    resident: list[bool],
    knobs: PointwiseKnobs,
) -> None:
    fills = [
        [
            channel
            for channel in phase.get_l3_to_l2_channels()
            if abs(channel.mem_tile_port.tile_col - tile) <= 1
        ]
        for tile in (COLUMN_TILE, ROW_TILE)
    ]
    for port, operands in enumerate(sweep.block.split.ports[:-1]):
        loops = [] if resident[port] else sweep.loops
        channels = min(knobs.read_channels, len(fills[port]) // len(operands))
        for tensor in sorted(operands):
            for source, target in ddr_and_l2_views(sweep, loops, tensor, tensors[tensor], l2[port], channels):
                phase.set_l3_to_l2_transfer(fills[port].pop(0), source, target)

    traffic = [math.prod(size for size, _, _ in steps) for steps in sweep.steps]
    channels = knobs.write_channels or (2 if traffic[-1] > ONE_CHANNEL_SHARE * sum(traffic) else 1)
    drains = ddr_and_l2_views(sweep, sweep.loops, len(tensors) - 1, tensors[-1], l2[-1], channels)
    for channel, (target, source) in zip(phase.get_l2_to_l3_channels(), drains, strict=False):
        phase.set_l2_to_l3_transfer(channel, source, target)


def set_core_transfers(
    phase: tensor_expr.StampPhaseUnit,
    sweep: Sweep,
    l2: list[tensor_expr.TensorVar],
    l1: list[tensor_expr.TensorVar],
    resident: list[bool],
) -> None:
    block = sweep.block

    for port, broadcast in enumerate(
        [tensor_expr.broadcast_on.COLUMNS, tensor_expr.broadcast_on.ROWS][: len(l1) - 1]
    ):
        size = block.records[port] // block.split.port_elements[port].carrier_size
        for channel in phase.get_l2_to_l1_channels(broadcast=broadcast):
            source: tensor_expr.TensorExpr = l2[port]
            if not block.split.is_common[port]:
                source = records_view(source, records_of(phase, channel), size)
            if resident[port]:
                source = source.Repeat(sweep.blocks)
            phase.set_l2_to_l1_transfer(channel, source, l1[port])

    results = l2[-1].SpatialDistribute(dimension=0, tileCount=CORES)
    for channel in phase.get_l1_to_l2_channels():
        phase.set_l1_to_l2_transfer(
            channel, l1[-1], [results[record] for record in records_of(phase, channel)]
        )


def kernel_params(block: Block, cores_per_channel: int) -> list[int]:
    """As pointwise.h reads them."""
    split = block.split
    params = [block.rows, round_up(block.columns, LANES) // LANES, cores_per_channel]
    operands = len(split.elements) - 1
    for tensor in range(operands):
        port = block.port_of[tensor]
        core_step = 0 if split.is_common[port] else block.records[port]
        row_step = block.pitch[tensor] if split.rows.strides[tensor] else 0
        distances = (block.offset[tensor], core_step, row_step)
        carriers = [distance // split.elements[tensor].carrier_size for distance in distances]
        params += [port, *carriers, split.columns.strides[tensor]]
    return params + [0, 0, 0, 0, 0] * (MOST_OPERANDS - operands)


def set_up_phase(
    phase: tensor_expr.StampPhaseUnit,
    sweep: Sweep,
    tensors: list[tensor_expr.TensorExpr],
    knobs: PointwiseKnobs,
) -> None:
    """All but the kernel's name and file. `tensors` are one-dimensional: the operands, then the result."""
    cores_per_channel = len(phase.get_l1_to_l2_channels()[0].core_tile_ports)
    resident = [knobs.resident and sweep.is_unchanging(port) for port in range(len(sweep.block.records))]
    l2 = l2_buffers(sweep, resident)
    l1 = l1_buffers(sweep.block, cores_per_channel)
    set_ddr_transfers(phase, sweep, tensors, l2, resident, knobs)
    set_core_transfers(phase, sweep, l2, l1, resident)
    phase.set_kernel_arguments(l1)
    phase.set_kernel_params(kernel_params(sweep.block, cores_per_channel))
    phase.set_kernel_nb_calls(sweep.blocks)
