"""y[g, core] = gain * sum over k of x[g, k, core] + bias, with the rows of x padded to 16 by zeros."""

import tensor_expr as te

LANES = 16


def getTiling(opInterface: te.OperatorInfo, tiling: te.AieConfig) -> None:
    x, gain, bias, y = opInterface
    groups, terms, _, width = x.getShape()
    dtype, phase = x.getDType(), tiling[0][0]
    calls = groups * terms
    reads = phase.get_l3_to_l2_channels()

    x_l2 = te.TensorVar.make([te.Location(0, 0, 0), te.Location(0, 0, 0x1000)], [4, 4, width], dtype)
    x_l2.setTemporalIterations(calls)
    x_l1 = te.TensorVar.make([4, LANES], dtype, te.BufferingStrategy.DoubleBuffered)
    phase.set_l3_to_l2_transfer(reads[0], x.getTensorVar().Reshape([calls, 4, 4, width]), x_l2)
    for col, channel in enumerate(phase.get_l2_to_l1_channels(broadcast=te.broadcast_on.COLUMNS)):
        phase.set_l2_to_l1_transfer(channel, x_l2[col].RightPadTo(index=1, length=LANES), x_l1)

    # Two channels fill one buffer, which the cores hold from the first call to the last.
    line_l2 = te.TensorVar.make([te.Location(3, 0, 0)], [2, LANES], dtype)
    line_l1 = te.TensorVar.make([2, LANES], dtype, te.BufferingStrategy.SingleBuffered)
    phase.set_l3_to_l2_transfer(reads[2], gain.getTensorVar(), line_l2[0])
    phase.set_l3_to_l2_transfer(reads[3], bias.getTensorVar(), line_l2[1])
    for channel in phase.get_l2_to_l1_channels(broadcast=te.broadcast_on.ROWS):
        phase.set_l2_to_l1_transfer(channel, line_l2, line_l1, ratio=calls)

    y_l2 = te.TensorVar.make([te.Location(2, 0, 0)], [4, 4, LANES], dtype)
    y_l2.setTemporalIterations(groups)
    y_l1 = te.TensorVar.make([LANES], dtype, te.BufferingStrategy.DoubleBuffered)
    for col, channel in enumerate(phase.get_l1_to_l2_channels()):
        phase.set_l1_to_l2_transfer(channel, y_l1, y_l2[col].SpatialDistribute(0, 4), ratio=terms)
    result = y.getTensorVar().Reshape([groups, 4, 4, LANES])
    phase.set_l2_to_l3_transfer(phase.get_l2_to_l3_channels()[2], y_l2, result)

    phase.set_kernel_arguments([x_l1, line_l1, y_l1])
    phase.set_kernel_impl("fold.cpp")
    phase.set_kernel_function_name("fold")
    phase.set_kernel_params([terms, calls])
    phase.set_kernel_nb_calls(calls)
