"""Nodes that ONNX Runtime cannot run: a plugin's, with `--reference`, and those that only lack a kernel."""

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import pytest
import yaml


def write_text_model(workspace, name, text, opset=17, domain="acme"):
    return workspace.write(name, f'<ir_version: 8, opset_import: ["" : {opset}, "{domain}" : 1]>\n{text}')


def write_plugin_model(workspace, nodes="[bend] b = acme.Bend (a, g)", opset=11):
    graph = f"""m (float[8,40] x, float[40] g) => (float[8,40] y) <float[8,40] b> {{
        a = Relu (x)  {nodes}  y = Add (b, x) }}"""
    write_text_model(workspace, "m.onnxtxt", graph, opset)


BEND = """Bend (float[M,N] x, float[N] gain) => (float[M,N] y) <float half = {0.5}> {
    turned = Atan (x)  scaled = Mul (turned, gain)  y = Mul (scaled, half) }"""


def released_outputs(workspace, inputs):
    release = workspace / "build/release/m"
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(str(release / "lib/libopsmith_ops.so"))
    return onnxruntime.InferenceSession(release / "model.onnx", options).run(None, inputs)


@pytest.mark.parametrize(
    "words",
    [["offload"], ["new-op", "bend", "--nodes", "bend"], ["new-op", "bend", "--nodes", "bend", "--by-hand"]],
)
def test_without_a_reference_the_refusal_says_what_to_write_and_pass(workspace, words):
    write_plugin_model(workspace)
    before = workspace.snapshot()
    refusal = workspace.run(*words, "--model", "m.onnxtxt").only("REF002", status=2)
    assert "Bend (float[8,40] x1, float[40] x2) => (float[8,40] y1)" in refusal["fix"]
    assert "--reference" in refusal["fix"]
    assert workspace.snapshot() == before


def test_a_scan_warns_of_an_unknown_node(workspace):
    write_plugin_model(workspace)
    assert workspace.run("scan", "--model", "m.onnxtxt").rules("warning") == ["REF002"]


@pytest.mark.parametrize("node", ["acme.Bend", "Bend"])
def test_a_reference_is_offloaded_and_remembered(workspace, node):
    write_plugin_model(workspace, f"[bend] b = {node} (a, g)")
    write_text_model(workspace, "bend.onnxtxt", BEND)
    result = workspace.ok("offload", "--model", "m.onnxtxt", "--reference", "bend.onnxtxt", "--no-tune")
    assert (len(result.json["operators"]), result.json["left_on_cpu"]) == (1, [])
    settings = yaml.safe_load((workspace / "models/m/release.yaml").read_text())
    assert settings["references"] == ["../../bend.onnxtxt"]

    workspace.ok("release", "--model", "m")
    x, g = np.linspace(-3, 3, 320, dtype=np.float32).reshape(8, 40), np.full(40, 3, np.float32)
    (y,) = released_outputs(workspace, {"x": x, "g": g})
    assert np.allclose(y, 1.5 * np.arctan(np.maximum(x, 0)) + x, atol=0.02)


def test_a_reference_is_the_golden_of_an_operator_written_by_hand(workspace):
    write_plugin_model(workspace)
    write_text_model(workspace, "bend.onnxtxt", BEND)
    words = ["--model", "m.onnxtxt", "--nodes", "bend", "--reference", "bend.onnxtxt"]
    workspace.ok("new-op", "skeleton", *words, "--by-hand")
    skeleton = workspace.run("validate", "skeleton", "--case", "typical")
    assert (skeleton.status, len(skeleton.json["cases"])) == (1, 1)


def test_a_generated_operator_keeps_its_reference_in_its_spec(workspace):
    write_plugin_model(workspace)
    write_text_model(workspace, "bend.onnxtxt", BEND)
    workspace.ok("new-op", "bend", "--model", "m.onnxtxt", "--nodes", "bend", "--reference", "bend.onnxtxt")
    workspace.ok("release", "--model", "m")
    assert "Atan" in (workspace / "ops/bend/spec.onnxtxt").read_text()


def test_a_function_reads_the_attributes_of_each_node(workspace):
    write_plugin_model(
        workspace, "c = acme.Leak <slope = 0.5> (g)  d = acme.Leak <slope = 0.25> (x)  b = Mul (d, c)", 17
    )
    graph = "Leak (float[N] x) => (float[N] y) { y = LeakyRelu (x) }"
    write_text_model(workspace, "leak.onnxtxt", graph)
    words = ["offload", "--model", "m.onnxtxt", "--reference", "leak.onnxtxt"]
    assert "attributes differ" in workspace.run(*words).only("REF001", status=2)["what"]

    function = """<domain: "acme", opset_import: ["" : 17]>
        Leak <slope> (x) => (y) { y = LeakyRelu <alpha: float = @slope> (x) }"""
    write_text_model(workspace, "leak.onnxtxt", f"{graph}\n{function}")
    workspace.ok(*words)
    (y,) = released_outputs(
        workspace, {"x": np.full([8, 40], -4, np.float32), "g": np.full(40, -2, np.float32)}
    )
    assert np.all(y == -3)


def test_the_model_rises_to_the_opset_that_its_reference_needs(workspace):
    write_plugin_model(workspace)
    graph = "any_name (float[M,N] x, float[N] gain) => (float[M,N] y) { y = LayerNormalization (x, gain) }"
    write_text_model(workspace, "norm.onnxtxt", graph)
    workspace.ok("offload", "--model", "m.onnxtxt", "--reference", "norm.onnxtxt")
    assert onnx.load(workspace / "build/release/m/model.onnx").opset_import[0].version == 17


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        ("Bend (float[M,N] x) => (float[M,N] y) { y = Atan (x) }", "it has 1 input"),
        ("Bend (float[M,N] x, float[N] g) => (float[M] y) { y = MatMul (x, g) }", "it gives float32[8]"),
        ("Bend (float[M,N] x, float[M,N] g) => (float[?,N] y) { y = Concat <axis = 0> (x, g) }", "operands"),
        (
            "Bend (float[N] x, float[N] g) => (float[N] y) { y = Softmax <axis = 0> (x) }",
            "takes float32[8,40]",
        ),
        ("Bend (float[8,20] x, float[20] g) => (float[8,20] y) { y = Mul (x, g) }", "is float32[8,20]"),
        ("Bend (int32[M,N] x, int32[N] g) => (int32[M,N] y) { y = Div (x, g) }", "is int32[M,N]"),
        ("Bend (float[M,N] x, float[N] g) => (float[M,N] y) { y = acme.Bend (x, g) }", "its acme.Bend"),
    ],
)
def test_a_reference_that_does_not_fit_its_node_is_refused(workspace, graph, reason):
    write_plugin_model(workspace)
    write_text_model(workspace, "bend.onnxtxt", graph)
    refusal = workspace.run("offload", "--model", "m.onnxtxt", "--reference", "bend.onnxtxt").only(
        "REF001", 2
    )
    assert reason in refusal["what"]
    assert refusal["where"] == "bend.onnxtxt"


def test_a_bfloat16_model_needs_no_reference(workspace):
    graph = """m (bfloat16[8,40] x) => (bfloat16[8,40] y) {
        a = Mul (x, x)  b = Atan (a)  y = Add (b, x) }"""
    write_text_model(workspace, "m.onnxtxt", graph, opset=22)
    result = workspace.ok("offload", "--model", "m.onnxtxt", "--no-tune")
    assert (len(result.json["operators"]), result.json["left_on_cpu"]) == (1, [])
    x = np.linspace(-3, 3, 320).reshape(8, 40).astype(ml_dtypes.bfloat16).astype(np.float32)
    config = ["--vitisai-config", "build/release/m/vitisai_config.json"]
    y = workspace.outputs_for("build/release/m/model.onnx", {"x": x}, *config)["y"]
    assert np.allclose(y, np.arctan(x * x) + x, atol=0.03)
    workspace.ok("verify", "build/release/m")


def test_an_operator_newer_than_the_runtime_needs_no_reference(workspace):
    graph = """m (float[3,20,4] x) => (float[3,20,4] y) <int64 axis = {-2}> {
        y = CumProd <exclusive = 1, reverse = 1> (x, axis) }"""
    write_text_model(workspace, "m.onnxtxt", graph, opset=26)
    x = np.linspace(0.5, 1.5, 240, dtype=np.float32).reshape(3, 20, 4)
    later = np.stack([x[:, i + 1 :].prod(axis=1) for i in range(20)], axis=1)
    assert np.allclose(workspace.outputs_for("m.onnxtxt", {"x": x})["y"], later, rtol=1e-5)
    result = workspace.ok("offload", "--model", "m.onnxtxt", "--no-tune").json
    assert (len(result["operators"]), result["left_on_cpu"]) == (1, [])


@pytest.mark.parametrize("verb", ["run", "check"])
def test_a_run_without_a_reference_asks_for_one(workspace, verb):
    write_plugin_model(workspace)
    assert workspace.run(verb, "--model", "m.onnxtxt").only("REF002", status=2)["where"] == "m.onnxtxt"


def test_a_reference_that_has_moved_is_passed_again(workspace):
    write_plugin_model(workspace)
    write_text_model(workspace, "bend.onnxtxt", BEND)
    workspace.ok("new-op", "bend", "--model", "m.onnxtxt", "--nodes", "bend", "--reference", "bend.onnxtxt")
    (workspace / "bend.onnxtxt").rename(workspace / "moved.onnxtxt")
    refusal = workspace.run("scan", "--model", "m").only("IO001", status=2)
    assert (refusal["where"], "bend.onnxtxt" in refusal["what"]) == ("models/m/release.yaml", True)
    workspace.ok("scan", "--model", "m", "--reference", "moved.onnxtxt")


def test_a_node_without_a_kernel_for_its_dtype_never_stays_on_the_cpu_by_choice(workspace):
    graph = "m (bfloat16[8,40] x) => (bfloat16[8,40] y) { a = Mul (x, x)  y = Atan (a) }"
    write_text_model(workspace, "m.onnxtxt", graph, opset=22)
    assert workspace.ok("scan", "--model", "m.onnxtxt").json["estimate"]["after"]["cpu_us"] == 0


def test_nobody_is_advised_to_deploy_an_original_that_cannot_run(workspace):
    graph = """m (float[1,900,16] cache, float[1,1,16] row) => (float[1,900,16] y) {
        y = TensorScatter (cache, row) }"""
    write_text_model(workspace, "m.onnxtxt", graph, opset=24)
    result = workspace.ok("offload", "--model", "m.onnxtxt", "--no-tune", "--no-memcheck").json
    assert result["estimate"]["after_us"] > 1.1 * result["estimate"]["before_us"]
    assert result["diagnostics"] == []


def parts_of(values):
    return np.stack([values.real, values.imag], -1).astype(np.float32)


SIGNAL = np.random.default_rng(0).normal(size=[2, 9, 2]) @ [1, 1j]


@pytest.mark.parametrize(
    ("opset", "node", "x", "expected"),
    [
        (17, "DFT <inverse = 1, onesided = 1> (x)", parts_of(SIGNAL), np.fft.irfft(SIGNAL)[..., None]),
        (
            20,
            "DFT <inverse = 1, onesided = 1> (x, five, one)",
            parts_of(SIGNAL),
            np.fft.irfft(SIGNAL, 5)[..., None],
        ),
        (20, 'DFT (x, "", "")', parts_of(SIGNAL), parts_of(np.fft.fft(SIGNAL))),
        (
            17,
            'STFT <onesided = 0> (x, four, "", five)',
            parts_of(SIGNAL),
            parts_of(np.fft.fft(np.stack([SIGNAL[:, :5], SIGNAL[:, 4:]], 1))),
        ),
        (
            18,
            "Col2Im <strides = [2], pads = [1, 1], dilations = [2]> (x, image, block)",
            np.float32([[[1, 2, 3], [10, 20, 30]]]),
            np.float32([[[0, 12, 0, 23, 0]]]),
        ),
    ],
)
def test_the_original_runs_rightly_where_onnx_runtime_does_not(workspace, opset, node, x, expected):
    graph = f"""m (float{list(x.shape)} x) => (float{list(expected.shape)} y) <int64 one = {{1}},
        int64 four = {{4}}, int64 five = {{5}}, int64[1] image = {{5}}, int64[1] block = {{2}}> {{
        y = {node} }}"""
    write_text_model(workspace, "m.onnxtxt", graph, opset)
    assert np.allclose(workspace.outputs_for("m.onnxtxt", {"x": x})["y"], expected, atol=1e-5)
