"""Streams 1024 elements through the cores in 4 blocks. The tests break it one line at a time."""

from tensor_expr import AieConfig, BufferingStrategy, Location, TensorVar, broadcast_on


def stream(phase, source, target, dtype):
    in_l2 = TensorVar.make([Location(0, 0, 0), Location(0, 0, 0x1000)], [4, 64], dtype)
    out_l2 = TensorVar.make([Location(1, 0, 0)], [4, 4, 16], dtype)
    in_l1 = TensorVar.make([Location(0), Location(0x400)], [64], dtype)
    out_l1 = TensorVar.make([16], dtype, BufferingStrategy.DoubleBuffered)
    in_l2.setTemporalIterations(4)
    out_l2.setTemporalIterations(4)

    phase.set_l3_to_l2_transfer(phase.get_l3_to_l2_channels()[0], source.Reshape([4, 4, 64]), in_l2)
    for col, channel in enumerate(phase.get_l2_to_l1_channels(broadcast=broadcast_on.COLUMNS)):
        phase.set_l2_to_l1_transfer(channel, in_l2[col], in_l1)
    for col, channel in enumerate(phase.get_l1_to_l2_channels()):
        phase.set_l1_to_l2_transfer(channel, out_l1, [out_l2[col, row] for row in range(4)])
    phase.set_l2_to_l3_transfer(phase.get_l2_to_l3_channels()[0], out_l2, target.Reshape([4, 4, 4, 16]))

    phase.set_kernel_arguments([in_l1, out_l1])
    phase.set_kernel_function_name("copy")
    phase.set_kernel_impl("copy.cpp")
    phase.set_kernel_params([16])
    phase.set_kernel_nb_calls(4)


def getTiling(operator, tiling: AieConfig):
    ifm, ofm = (tensor.getTensorVar() for tensor in operator)
    dtype = operator.getResultInfo().getDType()
    stream(tiling[0][0], ifm, ofm, dtype)
