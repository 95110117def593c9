"""An index means the same on both targets: it may count from the end, and out of range it gives zero."""

import numpy as np
import onnx.parser
import pytest
from support import HEADER
from trials import Outcome, run_trial, save_tensors, stage_trial

NAMES = {np.float32: "float", np.int8: "int8", np.int32: "int32", np.int64: "int64"}


@pytest.mark.parametrize("target", ["aie", "ascend"])
@pytest.mark.parametrize(
    ("op_type", "dtype", "index_dtype", "inner"),
    [
        ("Gather", np.float32, np.int64, 9001),
        ("Gather", np.int8, np.int32, 3),
        ("GatherElements", np.int64, np.int64, 3),
    ],
)
def test_an_index_out_of_range_gives_zero(workspace, target, op_type, dtype, index_dtype, inner):
    limits = np.iinfo(index_dtype)
    places = np.array([0, 5, 4, -1, -6, -5, limits.max, 2, limits.min, limits.max // 2 + 2], index_dtype)
    data = np.random.default_rng(0).integers(1, 100, (2, 5, inner)).astype(dtype)
    is_inside = (places >= -5) & (places < 5)
    golden = data[:, np.where(is_inside, places, 0)] * is_inside[:, None]
    indices = places if op_type == "Gather" else np.broadcast_to(places[:, None], golden.shape).copy()

    def declared(values):
        return NAMES[values.dtype.type] + str(list(values.shape))

    graph = f"""g ({declared(data)} data, {declared(indices)} indices) => ({declared(golden)} y) {{
        y = {op_type} <axis = 1> (data, indices) }}"""
    folder = workspace / "trial"
    stage_trial(folder, onnx.parser.parse_model(HEADER + graph), {"data": data, "indices": indices})
    save_tensors(folder / "golden.npz", {"y": golden})
    assert run_trial(workspace.root, folder, target) == Outcome("passed")
