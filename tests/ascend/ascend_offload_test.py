"""The optimisation loop and offload, for Ascend."""

import numpy as np
import onnx
import pytest
import yaml

ASCEND = ("--target", "ascend")


def profiled(workspace, name):
    return workspace.ok("profile", name).json["cases"][0]


def topics(case):
    return [each["topic"] for each in case["advice"]]


def test_tune_ships_knobs_that_the_tiling_function_follows(workspace):
    workspace.ok("new-op", "soft", "--expr", "y = Tanh(x)", *ASCEND)
    workspace.write_cases("soft", [[400_000]])
    before = profiled(workspace, "soft")
    assert topics(before)[0] in ("pipelining", "API use")

    (tuned,) = workspace.ok("tune", "soft").json["cases"]
    (entry,) = yaml.safe_load((workspace / "ops/soft/tuning.yaml").read_text())["instances"]
    assert entry == {"shapes": [[400_000]], "device": {"architecture": "ascend910b"}, "knobs": tuned["knobs"]}
    assert profiled(workspace, "soft")["estimate_us"] == pytest.approx(tuned["after_us"])
    assert tuned["after_us"] < tuned["before_us"] == pytest.approx(before["estimate_us"])
    workspace.ok("export-op", "soft")
    assert "{400000}" in (workspace / "build/export/cann/op_host/soft_custom_knobs.h").read_text()

    workspace.edit("ops/soft/tuning.yaml", "knobs: {", "knobs: {tile: 3, ")
    assert "tile" in workspace.run("validate", "soft").only("CFG002", 2)["what"]


def test_advice_names_idle_cores_and_a_single_buffer(workspace):
    workspace.ok("new-op", "copy", "--expr", "y = Identity(x)", "--by-hand", *ASCEND)
    workspace.write_cases("copy", [[4_000_000]])
    fast = profiled(workspace, "copy")
    assert workspace.run("tune", "copy").rules("note") == ["TUN001"]

    workspace.edit("ops/copy/ascend/op_kernel/copy_custom.cpp", "(inQueue, 2,", "(inQueue, 1,")
    workspace.edit("ops/copy/ascend/op_host/copy_custom.cpp", "platform.GetCoreNumAiv()", "4")
    slow = profiled(workspace, "copy")
    assert slow["estimate_us"] > fast["estimate_us"] + slow["advice"][0]["saving_us"] / 2
    assert topics(slow)[:2] == ["tiling", "pipelining"]
    assert "only 4 of 48 cores" in slow["advice"][0]["text"]
    assert "one buffer" in slow["advice"][1]["text"]


def test_offload_fuses_a_residual_with_its_norm_and_lowers_the_opset(workspace):
    model = """<ir_version: 11, opset_import: ["" : 23]>
    m (float[16,64] x, float[64,64] w, float[64] gain) => (float[16,64] y) {
        a = MatMul (x, w)  sum = Add (x, a)  normal = RMSNormalization (sum, gain)
        b = MatMul (normal, w)  y = Add (sum, b) }"""
    workspace.write("m.onnxtxt", model)
    scan = workspace.ok("scan", "--model", "m.onnxtxt", *ASCEND).json
    result = workspace.ok("offload", "--model", "m.onnxtxt", "--no-tune", *ASCEND).json
    (operator,) = result["operators"]
    assert (operator["origin"], operator["op_types"][0]) == ("fusion", "Add")
    assert result["estimate"]["after_us"] < result["estimate"]["before_us"] == scan["estimate"]["before_us"]
    # What is gained is the fusion, since the original's opset could not be converted at all.
    workspace.ok("rewrite", "--model", "m.onnxtxt", "--output", "old.onnx", *ASCEND)
    unfused = workspace.ok("scan", "--model", "old.onnx", *ASCEND).json["estimate"]
    assert result["estimate"]["before_us"] == pytest.approx(unfused["before_us"])
    shipped = onnx.load(workspace / "build/release/m-ascend/model.onnx")
    assert shipped.opset_import[0].version == 18
    assert [len(node.output) for node in shipped.graph.node if node.op_type.endswith("Custom")] == [2]
    workspace.ok("verify", "build/release/m-ascend")


def test_a_model_with_nothing_to_fuse_is_released_as_it_is(workspace):
    model = """<ir_version: 8, opset_import: ["" : 15]>
    m (float[4,4] x) => (float[4,4] y) { y = MatMul (x, x) }"""
    workspace.write("m.onnxtxt", model)
    assert workspace.ok("offload", "--model", "m.onnxtxt", *ASCEND).json["operators"] == []
    assert not (workspace / "build/release/m-ascend/cann").exists()
    x = np.eye(4, dtype=np.float32)
    assert np.array_equal(
        workspace.outputs_for("build/release/m-ascend/model.onnx", {"x": 2 * x})["y"], 4 * x
    )
    workspace.ok("verify", "build/release/m-ascend")
