"""A release keeps the user's vitisai_config.json, and is right for what that means."""

import json

import numpy as np
import onnx
import pytest
from support import original_session, random_bf16, release_session

FLOAT = "g (float[64] x) => (float[64] y) { [own] n = Neg (x)  y = Relu (n) }"
INT8 = f"""g (int8[64] x) => (int8[64] y)
    <float step = {{0.0123}}, int8 zero = {{3}}, int8[64] w = {{{str(list(range(64)))[1:-1]}}}> {{
    [first] d = DequantizeLinear (x, step, zero)  [weights] e = DequantizeLinear (w, step, zero)
    [sum] s = Add (d, e)  [atan] a = Atan (s)  [last] y = QuantizeLinear (a, step, zero) }}"""


def release_with(workspace, graph, nodes, **settings):
    workspace.write_model("m.onnxtxt", graph)
    workspace.ok("new-op", "negate", "--model", "m.onnxtxt", "--nodes", nodes)
    if graph != INT8:
        workspace.write_cases("negate", [[64]])
    config = {"passes": [{"name": "p", "plugin": "vaip-pass_vaiml_partition", "vaiml_config": settings}]}
    workspace.write("config.json", json.dumps(config))
    result = workspace.run("release", "--model", "m", "--no-memcheck", "--vitisai-config", "config.json")
    assert result.status == 0, result.json["diagnostics"]
    return result


def shipped(workspace):
    folder = workspace / "build/release/m"
    config = json.loads((folder / "vitisai_config.json").read_text())
    return config["passes"][0]["vaiml_config"], onnx.load(folder / "model.onnx").graph


@pytest.mark.parametrize(
    ("given", "stamps"), [({"device": "ve2-xc2ve3858"}, 6), ({"device": "t50", "tp_size": 9}, 9)]
)
def test_the_stamps_stay_the_users_choice(workspace, given, stamps):
    result = release_with(workspace, FLOAT, "own", **given, optimize_level=3)
    settings, _ = shipped(workspace)
    assert f"{stamps} stamps" in result.json["device"] and result.rules("warning") == ["CFG007"]
    assert "overlay" not in settings and settings.get("tp_size") == given.get("tp_size")


def test_in_float16_mode_an_operator_gets_bfloat16_by_casts(workspace):
    result = release_with(workspace, FLOAT, "own", device="ve2", enable_f32_to_f16_conversion=True)
    settings, graph = shipped(workspace)
    assert settings["enable_f32_to_bf16_conversion"] is False
    assert result.json["as_deployed"]["dtype"] == "float16"
    assert [node.op_type for node in graph.node] == ["Cast", "negate", "Cast", "Relu"]
    x = random_bf16(64)
    assert np.array_equal(release_session(workspace / "build/release/m").run(None, {"x": x})[0], (-x).clip(0))


def test_an_int8_model_needs_no_conversion_and_its_byte_constants_have_rank_3(workspace):
    release_with(
        workspace, INT8, "first,weights,sum,atan,last", device="ve2", enable_f32_to_bf16_conversion=False
    )
    settings, graph = shipped(workspace)
    assert settings["enable_f32_to_bf16_conversion"] is False and len(graph.node) == 1
    assert {(each.data_type, len(each.dims)) for each in graph.initializer} == {
        (onnx.TensorProto.INT8, 3),
        (onnx.TensorProto.BFLOAT16, 1),
    }
    inputs = {"x": np.arange(-128, 128, 4).astype(np.int8)}
    sessions = release_session(workspace / "build/release/m"), original_session(workspace / "m.onnxtxt")
    assert np.array_equal(*(session.run(None, inputs)[0] for session in sessions))


def test_a_custom_node_in_a_small_partition_is_warned_of(workspace):
    graph = """g (float[64,64] x, float[64,1] w) => (float[64,1] y) {
        p = MatMul (x, x)  q = MatMul (p, w)  a = Atan (q)  [own] y = Neg (a) }"""
    warnings = release_with(workspace, graph, "own", device="ve2").json["diagnostics"]
    assert [each["rule"] for each in warnings] == ["REL016"] and "under 20%" in warnings[0]["what"]
