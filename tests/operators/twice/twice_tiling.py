"""Multiplies int8 rows of 8 by one 8x8 matrix twice, in two phases joined by DDR scratch."""

import tensor_expr as te

# A core takes 4 rows in a call.
TILE = 32


def multiply(phase, source, matrix, target, calls):
    int8 = te.OperandType.Int8
    shape = [calls, 4, 4, TILE]
    x_l2, y_l2 = (te.TensorVar.make([te.Location(tile, 0, 0)], shape, int8) for tile in (0, 1))
    matrix_l2 = te.TensorVar.make([te.Location(2, 0, 0)], [64], int8)
    x_l1 = te.TensorVar.make([te.Location(0), te.Location(0x4000)], [4, TILE], int8)
    matrix_l1 = te.TensorVar.make([te.Location(0x8000)], [64], int8)
    y_l1 = te.TensorVar.make([te.Location(0xE000), te.Location(0xF000)], [TILE], int8)

    reads = phase.get_l3_to_l2_channels()
    phase.set_l3_to_l2_transfer(reads[0], source.Reshape(shape), x_l2)
    phase.set_l3_to_l2_transfer(reads[2], matrix.Squash(), matrix_l2)
    for col, channel in enumerate(phase.get_l2_to_l1_channels(broadcast=te.broadcast_on.COLUMNS)):
        phase.set_l2_to_l1_transfer(channel, x_l2[:, col], x_l1)
    for channel in phase.get_l2_to_l1_channels(broadcast=te.broadcast_on.ROWS):
        phase.set_l2_to_l1_transfer(channel, matrix_l2.Repeat(calls), matrix_l1)
    for col, channel in enumerate(phase.get_l1_to_l2_channels()):
        phase.set_l1_to_l2_transfer(channel, y_l1, [y_l2[:, col, row] for row in range(4)])
    phase.set_l2_to_l3_transfer(phase.get_l2_to_l3_channels()[0], y_l2, target.Reshape(shape))
    phase.set_kernel_arguments([x_l1, matrix_l1, y_l1])
    phase.set_kernel_nb_calls(calls)


def getTiling(opInterface: te.OperatorInfo, tiling: te.AieConfig) -> None:
    x, matrix, y = opInterface
    calls = x.getShape()[0] // 64
    between = tiling.create_l3_scratch(shape=x.getShape(), type=x.getDType())
    tiling[0].create_phase()
    first, second = tiling[0]

    multiply(first, x.getTensorVar(), matrix.getTensorVar(), between, calls)
    first.set_kernel_impl("first.cpp")
    first.set_kernel_function_name("first")
    first.set_kernel_params([opInterface.attributes["shifts"][0], opInterface.attributes["saturation"]])

    multiply(second, between, matrix.getTensorVar(), y.getTensorVar(), calls)
    second.set_kernel_impl("second.cpp")
    second.set_kernel_function_name("second")
    second.set_kernel_params([opInterface.attributes["shifts"][1]])
