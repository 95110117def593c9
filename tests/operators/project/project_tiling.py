"""relu(x w + bias) for 1024 pixels of 384 channels: a 1x1 convolution with its channels last.

Columns share the pixels and rows the output channels. The attribute `passes` splits the output channels into
groups, each of which reads all of x again.
"""

import tensor_expr as te

CHANNELS = 384
PIXELS = 16  # per core and call
BLOCKS = 1024 // (4 * PIXELS)


def l2(tile, shape, iterations, dtype):
    buffer = te.TensorVar.make([te.Location(tile, 0, 0), te.Location(tile, 0, 0x10000)], shape, dtype)
    buffer.setTemporalIterations(iterations)
    return buffer


def getTiling(operator: te.OperatorInfo, tiling: te.AieConfig):
    x, w, bias, y = (operand.getTensorVar() for operand in operator)
    dtype = operator.getResultInfo().getDType()
    passes = operator.attributes.get("passes", 1)
    group = CHANNELS // passes
    steps = group // 32
    phase = tiling[0][0]

    x_l2 = l2(0, [4 * PIXELS, CHANNELS], passes * BLOCKS, dtype)
    y_l2 = l2(1, [4 * PIXELS, group], passes * BLOCKS, dtype)
    # The bias is one more row of the weights.
    w_slots = [te.Location(3, 0, 0x10000 * slot) for slot in range(min(passes, 2))]
    w_l2 = te.TensorVar.make(w_slots, [CHANNELS + 1, group], dtype)
    w_l2.setTemporalIterations(passes)
    x_l1, w_l1, y_l1 = (
        te.TensorVar.make(shape, dtype, te.BufferingStrategy.DoubleBuffered)
        for shape in ([2, CHANNELS // 8, 8, 8], [CHANNELS + 1, 8], [PIXELS, 8])
    )

    # One channel cannot fill DDR's bandwidth, so each tensor takes two.
    reads, writes = phase.get_l3_to_l2_channels(), phase.get_l2_to_l3_channels()
    for half in range(2):
        pixels = x.Reshape([BLOCKS, 2, 2 * PIXELS, CHANNELS])[:, half].Repeat(passes)
        phase.set_l3_to_l2_transfer(reads[half], pixels, x_l2.TileTo(0, 2)[half])
        weights = w.Reshape([2, CHANNELS // 2, CHANNELS])[half].TileBy(1, group)
        phase.set_l3_to_l2_transfer(
            reads[2 + half], weights, w_l2.Slice(0, half * CHANNELS // 2, CHANNELS // 2)
        )
        groups = y.Reshape([BLOCKS, 2, 2 * PIXELS, passes, group])[:, half].Transpose([2, 0, 1, 3])
        phase.set_l2_to_l3_transfer(writes[half], y_l2.TileTo(0, 2)[half], groups)
    phase.set_l3_to_l2_transfer(reads[4], bias.TileBy(0, group), w_l2[CHANNELS])
    for col, channel in enumerate(phase.get_l2_to_l1_channels(broadcast=te.broadcast_on.COLUMNS)):
        blocks = x_l2.Reshape([4, 2, 8, CHANNELS // 8, 8])[col].Transpose([0, 2, 1, 3])
        phase.set_l2_to_l1_transfer(channel, blocks, x_l1, ratio=steps)
    for row, channel in enumerate(phase.get_l2_to_l1_channels(broadcast=te.broadcast_on.ROWS)):
        columns = w_l2.Reshape([CHANNELS + 1, steps, 4, 8])[:, :, row].Transpose([1, 0, 2])
        phase.set_l2_to_l1_transfer(channel, columns.Repeat(BLOCKS), w_l1)
    for col, channel in enumerate(phase.get_l1_to_l2_channels()):
        results = y_l2.Reshape([4, PIXELS, steps, 4, 8])[col]
        phase.set_l1_to_l2_transfer(
            channel, y_l1, [results[:, :, row].Transpose([1, 0, 2]) for row in range(4)]
        )

    phase.set_kernel_arguments([x_l1, w_l1, y_l1])
    phase.set_kernel_function_name("project")
    phase.set_kernel_impl("project.cpp")
    phase.set_kernel_params([steps, CHANNELS // 8])
    phase.set_kernel_nb_calls(passes * BLOCKS * steps)
