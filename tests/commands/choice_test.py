"""offload moves what the estimate of the whole model says it should, and says by how much it gains."""

import json

import numpy as np
import onnx
import pytest
from support import cosine, original_session, random_bf16, release_session

LOOKUP = """g (int64[1,2] ids, float[64,64] w) => (float[1,2,64] y) {
    [look_up] e = Gather (stored, ids)  y = MatMul (e, w) }"""

# Two layers with a pair of nodes that the NPU lacks, and a built-in one behind it.
LAYERS = """g (float[128,256] x, float[256,256] w) => (float[128,256] y) {
    p = MatMul (x, w)  a = Atan (p)  b = Asinh (a)  c = Neg (b)
    q = MatMul (c, w)  d = Atan (q)  e = Asinh (d)  f = Neg (e)  y = MatMul (f, w) }"""

QUANTIZED = """g (float[1,3,8,8] x) => (float[1,3,8,8] y) <float s = {0.02}, int8 z = {0}> {
    [first] q = QuantizeLinear (x, s, z)  d = DequantizeLinear (q, s, z)  r = Sigmoid (d)
    q2 = QuantizeLinear (r, s, z)  y = DequantizeLinear (q2, s, z) }"""


def offload(workspace, *options, model="m.onnxtxt"):
    return workspace.ok("offload", "--model", model, "--no-memcheck", "--no-tune", *options).json


def released_types(workspace):
    return [node.op_type for node in onnx.load(workspace / "build/release/m/model.onnx").graph.node]


def write_lookup(workspace):
    workspace.write_model("m.onnxtxt", LOOKUP)
    model = onnx.parser.parse_model((workspace / "m.onnxtxt").read_text())
    model.graph.initializer.append(onnx.numpy_helper.from_array(random_bf16(5000, 64), "stored"))
    onnx.save(model, workspace / "m.onnx")


def test_a_look_up_at_the_input_stays_on_the_cpu_by_choice_unless_all_is_taken(workspace):
    write_lookup(workspace)
    result = offload(workspace, model="m.onnx")
    assert [(group["op_types"], group["by_choice"]) for group in result["left_on_cpu"]] == [
        ({"Gather": 1}, True)
    ]
    assert result["operators"] == [] and result["estimate"]["after_us"] == result["estimate"]["before_us"]
    workspace.ok("verify", "build/release/m")
    assert workspace.ok("release", "--model", "m").json["estimate"] == result["estimate"]

    moved = offload(workspace, "--take-all", model="m.onnx")
    assert moved["left_on_cpu"] == [] and released_types(workspace) == ["gather_op", "MatMul"]
    # It streams the whole table.
    assert [each["rule"] for each in moved["diagnostics"]] == ["OFF005"]
    assert moved["estimate"]["after"]["custom_us"] > 5000 * 64 * 2 / 12e3
    assert moved["estimate"]["after_us"] > moved["estimate"]["before_us"]


def test_neighbours_become_one_operator_and_scan_foresees_the_estimate(workspace):
    workspace.write_model("m.onnxtxt", LAYERS)
    foreseen = workspace.ok("scan", "--model", "m.onnxtxt").json["estimate"]
    result = offload(workspace)
    assert [(op["op_types"], op["instances"]) for op in result["operators"]] == [
        (["Atan", "Asinh", "Neg"], 2)
    ]
    estimate = result["estimate"]
    assert estimate["before_us"] == foreseen["before_us"] > estimate["after_us"]
    assert estimate["after_us"] == pytest.approx(foreseen["after_us"], rel=0.2)
    assert estimate["after_us"] == pytest.approx(sum(estimate["after"].values()))
    assert estimate["before"]["launch_us"] == 3 * estimate["after"]["launch_us"] > 0
    page = (workspace / "build/release/m/report.html").read_text()
    assert page.index("time (estimated)") < page.index("Where the time goes") < page.index("<details>")
    inputs = {"x": random_bf16(128, 256), "w": random_bf16(256, 256, seed=1) / 16}
    sessions = release_session(workspace / "build/release/m"), original_session(workspace / "m.onnxtxt")
    assert cosine(*(session.run(None, inputs)[0] for session in sessions)) > 0.9999


def test_if_a_joint_operator_fails_its_fallback_nodes_are_still_taken(workspace):
    workspace.write_model("m.onnxtxt", LAYERS)
    workspace.ok("new-op", "joint", "--expr", "Neg(Asinh(Atan(x)))")
    workspace.edit("ops/joint/joint.cpp", "oplib::neg(", "oplib::atan(")
    result = offload(workspace)
    assert [each["rule"] for each in result["diagnostics"]] == ["OFF004"]
    assert released_types(workspace)[:4] == ["MatMul", "atan_op", "asinh_op", "Neg"]
    assert (workspace / "ops/joint").exists()


def test_fuse_leaves_what_would_not_gain(workspace):
    workspace.write_model(
        "m.onnxtxt",
        """g (float[128,256] x, float[4096,1] u) => (float[128,256] y, float[4096,1] z) {
            s = Sigmoid (x)  y = Mul (x, s)  a = Neg (u)  z = Softmax (a) }""",
    )
    (note,) = offload(workspace, "--fuse")["diagnostics"]
    assert note["rule"] == "OFF004" and "its nodes apart" in note["what"]
    assert sorted(released_types(workspace)) == ["Neg", "Softmax", "sigmoid_mul"]
    assert [each.name for each in (workspace / "ops").iterdir()] == ["sigmoid_mul"]


def test_a_look_up_that_costs_more_than_a_split_stays_between_two_partitions(workspace):
    workspace.write_model(
        "m.onnxtxt",
        """g (float[8,64] x, float[64,64] w) => (float[8,64] y) <int64[2] size = {100000, 64}> {
            table = ConstantOfShape <value = float[1] {0.5}> (size)
            p = MatMul (x, w)  i = ArgMax <axis = 1, keepdims = 0> (p)  e = Gather (table, i)
            y = MatMul (e, w) }""",
    )
    estimate = workspace.ok("scan", "--model", "m.onnxtxt").json["estimate"]
    assert estimate["after_us"] <= estimate["before_us"]


def test_the_inputs_quantiser_stays_and_a_lone_one_never_matches_inside_a_pair(workspace):
    workspace.write_model("m.onnxtxt", QUANTIZED)
    assert [group["by_choice"] for group in offload(workspace)["left_on_cpu"]] == [True]
    assert [op["instances"] for op in offload(workspace, "--ops", "first")["operators"]] == [1]
    assert released_types(workspace).count("QuantizeLinear") == 1


def test_a_spelled_out_function_gets_its_name(workspace):
    workspace.write_model(
        "m.onnxtxt",
        """g (float[8,64] x) => (float[8,64] y) <int64[1] last = {-1}, float eps = {0.00001}> {
            m = ReduceMean (x, last)  c = Sub (x, m)  s = Mul (c, c)  v = ReduceMean (s, last)
            e = Add (v, eps)  r = Sqrt (e)  y = Div (c, r) }""",
    )
    assert [each["name"] for each in workspace.ok("scan", "--model", "m.onnxtxt").json["fusions"]] == [
        "layer_norm"
    ]


def test_a_second_run_does_nothing_until_a_file_changes(workspace):
    write_lookup(workspace)
    (workspace / "in").mkdir()

    def is_redone():
        phases = offload(workspace, "--input-dir", "in", model="m.onnx")["phases"]
        return any(phase["status"] == "done" for phase in phases)

    for seed in range(2):
        np.savez(workspace / "in/inputs.npz", ids=np.array([[1, 2]]), w=random_bf16(64, 64, seed=seed))
        assert [is_redone(), is_redone()] == [True, False]
    (workspace / "build/release/m/model.onnx").unlink()
    assert is_redone()
    assert json.loads((workspace / "build/release/m/manifest.json").read_text())["operators"] == []


def test_like_nodes_of_different_rank_get_an_operator_each(workspace):
    workspace.write_model(
        "m.onnxtxt",
        """g (int64[1,4] ids, int64[4] at) => (float[1,4,2] y)
            <float[3,2] words = {1, 2, 3, 4, 5, 6}, float[2,2] places = {0.5, 1, 1.5, 2}> {
            a = Gather (words, ids)  b = Gather (places, at)  y = Add (a, b) }""",
    )
    offload(workspace, "--take-all")
    assert released_types(workspace) == ["gather_op", "gather_op_2", "Add"]


def test_an_operator_with_a_computed_reshape_serves_other_lengths(workspace):
    workspace.write_model(
        "m.onnxtxt",
        """g (float[1,S,8] x) => (float[1,2,S,4] y) <int64[2] heads = {2, 4}> {
            [first] a = Neg (x)  front = Shape <end = 2> (x)  shape = Concat <axis = 0> (front, heads)
            r = Reshape <allowzero = 1> (a, shape)  [last] y = Transpose <perm = [0, 2, 1, 3]> (r) }""",
    )
    workspace.ok("new-op", "heads", "--model", "m.onnxtxt", "--nodes", "first..last", "--dim", "S=64")
    workspace.ok("release", "--model", "m", "--dim", "S=48", "--no-memcheck")
    assert released_types(workspace) == ["heads"]


def test_a_detectors_head_is_one_operator(workspace):
    workspace.write_model(
        "m.onnxtxt",
        """g (float[1,210,4] box, float[1,210,20] logit) => (float[1,40,4] y)
            <int64[1] k = {40}, int64 classes = {20}, int64[1] last = {-1}, int64[3] sides = {1, 1, 4}> {
            [first] f = Flatten (logit)  v, i = TopK (f, k)  row = Div (i, classes)  r = Unsqueeze (row, last)
            rows = Tile (r, sides)  [last] y = GatherElements <axis = 1> (box, rows) }""",
    )
    words = ["--model", "m.onnxtxt", "--no-memcheck", "--no-tune", "--ops", "first..last:head"]
    assert workspace.run("offload", *words).status == 0 and released_types(workspace) == ["head"]
