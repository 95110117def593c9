"""Models as Quark writes them, through scan and offload."""

import numpy as np
import onnx
import pytest
from quark_formats import BFP, model_text, rounding
from support import cosine, random_bf16, release_session

MX6 = rounding("mx6", -1)
CONSTANTS = "<float s = {0.0625}, float one = {1}, int8 z = {0}, int16 wide = {0}, bfloat16 b = {0}>"


def pair(kind, source, target):
    domain, operands = {
        "int8": ("", "s, z"),
        "int16": ("com.microsoft.", "s, wide"),
        "bf16": ("com.amd.quark.Extended", "one, b"),
    }[kind]
    return f"""{target}_codes = {domain}QuantizeLinear ({source}, {operands})
        {target} = {domain}DequantizeLinear ({target}_codes, {operands})"""


def quantiser(kind, source, target):
    return f"{target} = {MX6} ({source})" if kind == "mx6" else pair(kind, source, target)


def write_model(workspace, kind):
    """The NPU lacks Atan, which shares its operand's quantiser with a node that it has."""
    graph = f"""(float[32,64] x, float[64,64] w) => (float[32,64] y) {CONSTANTS} {{
        {quantiser(kind, "x", "qx")}  {quantiser(kind, "w", "qw")}  p = MatMul (qx, qw)
        {quantiser(kind, "p", "qp")}  [lacking] t = Atan (qp)
        {quantiser(kind, "t", "qt")}  a = Add (qt, qp)
        {quantiser(kind, "a", "qa")}  y = MatMul (qa, qw) }}"""
    workspace.write("m.onnxtxt", model_text(graph, 17))
    inputs = {"x": random_bf16(32, 64), "w": random_bf16(64, 64, seed=1) / 8}
    np.savez(workspace / "in.npz", **inputs)
    return inputs


@pytest.mark.parametrize(
    ("kind", "taken"),
    [
        ("int8", ["DequantizeLinear", "Atan", "QuantizeLinear"]),
        ("bf16", ["ExtendedDequantizeLinear", "Atan", "ExtendedQuantizeLinear"]),
        ("mx6", ["BFPQuantizeDequantize", "Atan"]),
    ],
)
def test_an_operator_takes_its_quantisers_and_leaves_its_neighbours_theirs(workspace, kind, taken):
    inputs = write_model(workspace, kind)
    result = workspace.ok(
        "offload", "--model", "m.onnxtxt", "--input-dir", "in.npz", "--no-tune", "--no-memcheck"
    ).json
    assert [each["op_types"] for each in result["operators"]] == [taken]
    assert result["release"]["placement"]["npu_partitions"] == 1

    release = workspace / "build/release/m"
    model = onnx.load(release / "model.onnx")
    onnx.checker.check_model(model)
    producers = {node.output[0]: node.op_type for node in model.graph.node}
    for node in model.graph.node:
        if node.op_type in ("Add", "MatMul"):
            assert {producers[name] for name in node.input} == {taken[0]}
        if node.domain == "com.amd.quark":
            attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
            assert attributes["shape"] in ([32, 64], [64, 64])
            assert attributes["data_type"] == (b"bfloat16" if node.op_type == taken[-1] else b"float32")
    expected = workspace.outputs_for("m.onnxtxt", inputs)["y"]
    assert cosine(release_session(release).run(None, inputs)[0], expected) > 0.9999


def test_a_release_of_chosen_nodes_has_only_onnxs_own_quantisers(workspace):
    write_model(workspace, "int16")
    workspace.ok("new-op", "lacking", "--model", "m.onnxtxt", "--nodes", "lacking", "--absorb-qdq")
    workspace.write_cases("lacking", [[32, 64], [], []])
    result = workspace.run("release", "--model", "m", "--input-dir", "in.npz", "--no-memcheck")
    assert result.status == 0, result.json["diagnostics"]
    domains = {node.domain for node in onnx.load(workspace / "build/release/m/model.onnx").graph.node}
    assert domains == {"", "mydomain"}


def test_a_block_format_is_sure_only_before_a_product(workspace):
    write_model(workspace, "mx6")
    nodes = workspace.ok("scan", "--model", "m.onnxtxt").json["nodes"]
    places = {node["name"]: node["place"] for node in nodes}
    assert [places[name] for name in ("qx", "qw", "p", "qt", "lacking")] == [
        "npu",
        "npu",
        "npu",
        "uncertain",
        "cpu",
    ]


def test_a_model_that_was_patched_for_the_vendor_reads_as_before(workspace):
    graph = """(float[4,8] x) => (y) <float s = {1}, float z = {0}> {
        q = com.amd.quark.ExtendedQuantizeLinear <shape = [4, 8], data_type = "float32"> (x, s, z)
        y = com.amd.quark.ExtendedDequantizeLinear <shape = [4, 8], data_type = "float32"> (q, s, z) }"""
    workspace.write("m.onnxtxt", model_text(graph))
    y = workspace.outputs_for("m.onnxtxt", {"x": np.full((4, 8), 257, np.float32)})["y"]
    assert (y == 256).all()


def test_a_model_that_gives_only_nan_is_not_released(workspace):
    graph = f"(float[4,16] x) => (y) {{ zero = Sub (x, x)  q = {BFP} (zero)  y = Div (q, q) }}"
    workspace.write("m.onnxtxt", model_text(graph))
    assert "nothing but NaN" in workspace.run("offload", "--model", "m.onnxtxt").only("REL017")["what"]
    assert not (workspace / "build/release/m").exists()
