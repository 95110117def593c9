"""Calls tensor_expr in each way that the vendor's documents and examples do."""

from pathlib import Path

import tensor_expr as te

BF16 = te.OperandType.BFloat16


def check_operator(operator):
    image, mask, result = operator
    assert operator.getNumOperands() == len(operator.operandInfo) == 2
    assert operator.getResultInfo().getDType() == result.getDType() == te.OperandType.Int64
    assert (image.getShape(), image.getPaddedShape()) == ([3, 7], [3, 8])
    assert image.getTensorVar().getShape() == [3, 8]
    assert (mask.modelShape, mask.getShape(), mask.getRank()) == ([1, 3, 4, 4], [4, 1, 4, 1, 8], 5)
    assert {image.getDType(): "hashable"}[BF16] == "hashable"
    assert [te.getOperandTypeSize(tensor.getDType()) for tensor in operator] == [2, 1, 8]
    assert dict(operator.attributes) == {"axis": -1, "mode": "linear", "scales": [0.5]}


def check_buffers():
    places = [te.Location(address=0), te.Location(col=0, row=0, offset=64.0)]
    for buffer in (
        te.TensorVar.make(places, [2, 6], BF16),
        te.TensorVar.make(places, [2, 6], type=BF16),
        te.TensorVar.make(places, shape=[2, 6], type=BF16),
        te.TensorVar.make(locations=places, shape=(2, 6), type=BF16),
        te.TensorVar.make([2, 6], BF16, te.BufferingStrategy.SingleBuffered),
        te.TensorVar.make([2, 6], BF16, buffering=te.BufferingStrategy.DoubleBuffered),
        te.TensorVar.make([2, 6], BF16),
        te.TensorVar.make(shape=[2, 12 / 2]),
    ):
        assert isinstance(buffer, te.TensorExpr) and buffer.getShape() == [2, 6]


def check_views():
    var = te.TensorVar.make([2, 6])
    part = te.DimensionSliceValue
    for view, shape in (
        (var.Reshape([3, 4]), [3, 4]),
        (var.Squash(), [12]),
        (var.Tile(1, 2, 4, 2), [2, 2, 4]),
        (var.Tile(index=1, stride=1, tileLen=4, numTiles=3), [3, 2, 4]),
        (var.TileBy(1, 2), [3, 2, 2]),
        (var.TileBy(index=1, tileLen=3), [2, 2, 3]),
        (var.TileBy([1, 3]), [2, 2, 1, 3]),
        (var.TileTo(index=0, numTiles=2), [2, 1, 6]),
        (var.TileTo([1, 3]), [1, 3, 2, 2]),
        (var.Transpose([1, 0]).Repeat(4), [4, 6, 2]),
        (var.Slice(1, 2, 1), [2]),
        (var.Slice(index=1, offset=2, length=3), [2, 3]),
        (var.Slice({0: part(1, 1), 1: part(offset=2, length=3)}), [3]),
        (var[1], [6]),
        (var[1, 2], []),
        (var[:, 2:3], [2, 1]),
        (var[1, 2:], [4]),
        (var.RightPadTo(index=1, length=8).TileBy(1, 4), [2, 2, 4]),
        (var.SpatialDistribute(dimension=1, tileCount=3)[2], [2, 2]),
        (var.SpatialDistribute2D(dimA=1, dimB=0, tileACount=3, tileBCount=2)[2][1], [2]),
    ):
        assert view.getShape() == shape, (view, shape)


def check_stamps(tiling):
    assert len(tiling) == len(list(tiling)) == 2
    stamp = tiling[1]
    stamp.create_phase()
    assert len(stamp) == 2
    phase = stamp[1]
    assert isinstance(phase, te.StampPhaseUnit)
    assert phase.aie_core_rows == stamp.get_overlay_info().aie_core_cols == 4

    fills = phase.get_l3_to_l2_channels()
    assert isinstance(fills[0], te.L3_L2_Channel) and "L3->L2" in repr(fills)
    assert [channel.mem_tile_port.tile_col for channel in fills] == [0, 0, 1, 1, 2, 2]
    last = phase.get_l2_to_l1_channels(broadcast=te.broadcast_on.ROWS)[-1]
    assert [(core.tile_col, core.tile_row) for core in last.core_tile_ports] == [(2, 3), (3, 3)]
    phase.set_kernel_impl(Path("kernel.cpp"))
    phase.set_kernel_params([-1, 2**32 - 1, 8 / 2, True])
    phase.set_kernel_nb_calls(8 / 2)


def getTiling(opInterface: te.OperatorInfo, tiling: te.AieConfig) -> None:
    check_operator(opInterface)
    check_buffers()
    check_views()
    check_stamps(tiling)
    print("all forms work")
