"""Rules that only an unusual workspace or a damaged release triggers."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from support import release_session

MODEL = "g (float[64] x) => (float[64] y, float[64] z) { [a] y = Neg (x)  [b] z = Abs (x) }"
RELEASE = ("release", "--model", "m", "--no-memcheck")


def make_operators(workspace, target, **nodes):
    workspace.write_model("m.onnxtxt", MODEL)
    for name, node in nodes.items():
        workspace.ok("new-op", name, "--model", "m.onnxtxt", "--nodes", node, "--target", target)
        workspace.write_cases(name, [[64]])


@pytest.fixture
def release(workspace):
    make_operators(workspace, "aie", flip="a")
    workspace.ok(*RELEASE)
    return workspace / "build/release/m"


def test_a_range_needs_a_path_between_its_ends(workspace):
    workspace.write_model("m.onnxtxt", MODEL)
    refusal = workspace.run("new-op", "both", "--model", "m.onnxtxt", "--nodes", "a..b").only("SEL005", 2)
    assert "by name" in refusal["fix"]


def test_check_names_an_operator_that_no_node_uses(workspace, release):
    config = release / "vitisai_config.json"
    result = workspace.run("check", "--model", "m.onnxtxt", "--vitisai-config", config)
    assert "CHK002" in result.rules("warning")


def test_the_library_refuses_a_catalog_of_a_later_format(release):
    path = release / "lib/catalog.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "format": 99}))
    with pytest.raises(Exception, match="SIM005"):
        release_session(release)


def test_the_library_refuses_a_shape_that_it_has_no_plan_for(release):
    model = onnx.load(release / "model.onnx")
    model.graph.ClearField("value_info")
    for value in (*model.graph.input, *model.graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "N"
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(str(release / "lib/libopsmith_ops.so"))
    with pytest.raises(Exception, match="SIM006"):
        onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, {"x": np.ones(8, "f")})


def test_two_operators_cannot_share_a_file_name_in_one_cann_project(workspace):
    make_operators(workspace, "ascend", flip="a", size="b")
    for name in ("flip", "size"):
        workspace.write(f"ops/{name}/ascend/op_kernel/helpers.h", f"// Of {name}.\n")
    assert "helpers.h" in workspace.run(*RELEASE, "--target", "ascend").only("PKG001", 2)["where"]


def test_an_edit_that_the_pytorch_project_does_not_use_is_named(workspace):
    make_operators(workspace, "ascend", flip="a")
    host = workspace / "ops/flip/ascend/op_host/flip_custom.cpp"
    host.write_text(host.read_text() + "// Mine.\n")
    result = workspace.run(*RELEASE, "--target", "ascend")
    assert result.status == 0
    assert "PKG008" in result.rules("warning")


def test_a_spec_without_a_pytorch_baseline_leaves_it_to_the_user(workspace):
    graph = """g (float[1,2,8,8] x) => (float[1,2,8,8] y) {
        y = MaxPool <kernel_shape = [2, 2], pads = [0, 0, 1, 1]> (x) }"""
    workspace.ok("new-op", "pool", "--spec", workspace.write_model("s.onnxtxt", graph), "--target", "ascend")
    workspace.write_cases("pool", [[1, 2, 8, 8]])
    assert workspace.run("profile", "pool").rules("warning") == ["PRF003"]


def test_a_file_outside_the_operator_folder_cannot_ship(workspace):
    make_operators(workspace, "aie", flip="a")
    (workspace / "ops/flip/flip_tiling.py").rename(workspace / "ops/flip_tiling.py")
    workspace.edit("ops/flip/flip.yaml", "tiling: flip_tiling.py", "tiling: ../flip_tiling.py")
    assert "../flip_tiling.py" in workspace.run("compile", "flip").only("REL005", 2)["what"]


def test_an_ascend_operator_must_infer_the_shape_that_the_model_has(workspace):
    graph = "g (float[4, {}] x) => (float[4, 1] y) {{ [a] y = ReduceMax <axes = [1]> (x) }}"
    workspace.write("m.onnxtxt", '<ir_version: 8, opset_import: ["" : 13]>' + graph.format(8))
    workspace.write("free.onnxtxt", '<ir_version: 8, opset_import: ["" : 13]>' + graph.format("N"))
    # A copy is right for rows of one element, the only ones among its cases.
    workspace.ok("new-op", "copy", "--by-hand", "--target", "ascend")
    workspace.ok("new-op", "top", "--spec", "free.onnxtxt", "--from", "ops/copy/ascend", "--target", "ascend")
    workspace.write_cases("top", [[4, 1]])
    workspace.run("release", "--model", "m.onnxtxt", "--target", "ascend", "--ops", "top").only("REL009")


def test_an_ascend_operator_gets_activations_from_a_model_with_aie_nodes(workspace, release):
    workspace.ok("new-op", "size", "--model", release / "model.onnx", "--nodes", "b", "--target", "ascend")
    workspace.write_cases("size", [[64]])
    assert "model #1, float32" in [case["name"] for case in workspace.ok("validate", "size").json["cases"]]
    workspace.run(
        "stitch", "--model", "m.onnxtxt", "--op", "flip", "--target", "ascend", "--output", "o"
    ).only("USE001", 2)
