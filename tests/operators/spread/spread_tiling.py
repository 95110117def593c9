"""Gives each core of each stamp an equal piece of a tensor, on any overlay.

The node's attribute `kernel` names the function; `alpha` reaches it as a float's bits.
"""

import math
import struct

import tensor_expr as te


def getTiling(opInterface: te.OperatorInfo, tiling: te.AieConfig) -> None:
    x, y = opInterface
    kernel = opInterface.attributes.get("kernel", "leaky")
    (alpha,) = struct.unpack("I", struct.pack("f", opInterface.attributes.get("alpha", 0.0)))
    piece = math.prod(x.getPaddedShape()) // len(tiling) // 16
    by_stamp = [len(tiling), 4, 4, piece]

    for index, (phase,) in enumerate(tiling):
        # Every overlay's channels reach MT1.
        x_l2 = te.TensorVar.make([te.Location(1, 0, 0)], [4, 4, piece], x.getDType())
        y_l2 = te.TensorVar.make([te.Location(1, 0, 0x40000)], [4, 4, piece], y.getDType())
        source = x.getTensorVar().Reshape(by_stamp)[index]
        target = y.getTensorVar().Reshape(by_stamp)[index]
        for half in range(2):
            columns = slice(2 * half, 2 * half + 2)
            phase.set_l3_to_l2_transfer(phase.get_l3_to_l2_channels()[half], source[columns], x_l2[columns])
            phase.set_l2_to_l3_transfer(phase.get_l2_to_l3_channels()[half], y_l2[columns], target[columns])

        broadcasts = phase.get_l2_to_l1_channels(broadcast=te.broadcast_on.COLUMNS)
        listeners = len(broadcasts[0].core_tile_ports)
        x_l1 = te.TensorVar.make([listeners, piece], x.getDType(), te.BufferingStrategy.SingleBuffered)
        y_l1 = te.TensorVar.make([piece], y.getDType(), te.BufferingStrategy.SingleBuffered)
        for channel in broadcasts:
            top = channel.core_tile_ports[0]
            pieces = x_l2[top.tile_col, top.tile_row : top.tile_row + listeners]
            phase.set_l2_to_l1_transfer(channel, pieces, x_l1)
        for channel in phase.get_l1_to_l2_channels():
            places = [y_l2[core.tile_col, core.tile_row] for core in channel.core_tile_ports]
            phase.set_l1_to_l2_transfer(channel, y_l1, places)

        phase.set_kernel_arguments([x_l1, y_l1])
        phase.set_kernel_impl("leaky.cpp" if kernel == "leaky" else "probes.cpp")
        phase.set_kernel_function_name(kernel)
        phase.set_kernel_params([piece, listeners, alpha])
        phase.set_kernel_nb_calls(1)
