"""`opsmith scan`, and the operators that its commands make."""

import subprocess

import onnx
import pytest
from support import OPSMITH
from surgery import types

LAYERS = """g (float[4,8] x, float[8,8] w1, float[8,2] w2) => (float[4,2] y) {
    ["-it's one"] a = MatMul (x, w1)
    ["-0/gate $(x)"] b = Sigmoid (a)
    ["0/mul, 'q'"] c = Mul (a, b)
    d = MatMul (c, w2)
    ["1/gate"] e = Sigmoid (d)
    ["1/mul"] f = Mul (d, e)
    g = EyeLike (f)
    y = Softmax (g)
}"""


def scan(workspace, graph, *options, opset=20):
    workspace.write("m.onnxtxt", f'<ir_version: 10, opset_import: ["" : {opset}, "mydomain" : 1]> {graph}')
    result = workspace.run("scan", "--model", "m.onnxtxt", *options)
    assert (result.status, result.json["prediction"]) == (0, True), result.json
    return result.json


def verdicts(report):
    return {node["name"]: (node["place"], node["reason"]) for node in report["nodes"]}


def test_each_node_gets_a_place_and_a_reason(workspace):
    report = scan(
        workspace,
        """g (float[1,8,32,32] x, int64[4] ids, float[8,8,17,17] wide, float[8,8,3,3] w, float[1,40000] row)
        => (float[?,?,?,?] fine, float[?,?,?,?] large, float[?,?,?,?] spread, float[?,?,?,?] edge,
            float[?,?,?,?] tan, int64[4] twice, float[1,40000] soft, int64[?,?] moved,
            float[?,?] flat, float[4] own)
        <int64[8] pads = {0, 0, 1, 1, 0, 0, 1, 1}, int64[1] zero = {0}, int64[1] rest = {-1}> {
        fine = Conv (x, w)
        large = Conv (x, wide)
        spread = Conv <dilations = [40, 40], pads = [40, 40, 40, 40]> (x, w)
        edge = Pad <mode = "edge"> (x, pads)
        tan = Tan (x)
        twice = Add (ids, ids)
        soft = Softmax (row)
        found = NonZero (ids)
        moved = Transpose (found)
        shape = Shape (x) first = Gather (shape, zero) target = Concat <axis = 0> (first, rest)
        flat = Reshape (x, target)
        unused = Tan (x)
        own = mydomain.op <shape = [4], data_type = "float32"> (x)
    }""",
    )
    assert verdicts(report) == {
        **dict.fromkeys(["fine", "flat"], ("npu", None)),
        **dict.fromkeys(["large", "edge"], ("cpu", "attribute")),
        **dict.fromkeys(["tan", "found"], ("cpu", "operator")),
        **dict.fromkeys(["shape", "first", "target", "unused"], ("folded", None)),
        "spread": ("cpu", "l1-fit"),
        "twice": ("cpu", "dtype"),
        "soft": ("uncertain", "l1-fit"),
        "moved": ("cpu", "dynamic-shape"),
        "own": ("uncertain", "operator"),
    }
    (loss,) = report["shape_losses"]
    assert (loss["node"], loss["affected"]) == ("found", 2)
    assert "axis 1 depends on the data" in report["diagnostics"][0]["what"]

    workspace.write_config(custom_ops={"mydomain.op": {"op_config": "op.yaml"}})
    report = workspace.run("scan", "--model", "m.onnxtxt").json
    categories = {node["name"]: node["category"] for node in report["nodes"]}
    assert [categories[name] for name in ("fine", "tan", "found", "own")] == [
        "npu",
        None,
        "unsupported",
        "custom",
    ]


def test_a_free_dimension_is_named_and_never_assumed(workspace):
    graph = "g (float[batch,4] x) => (float[batch,4] y) { s = Shape (x) t = Abs (s) y = Reshape (x, t) }"
    report = scan(workspace, graph)
    assert set(verdicts(report).values()) == {("cpu", "dynamic-shape")}
    assert "--dim batch=N" in report["diagnostics"][0]["fix"]
    assert verdicts(scan(workspace, graph, "--dim", "batch=2"))["y"] == ("npu", None)


def test_partitions_and_candidates_count_bf16_bytes(workspace):
    report = scan(workspace, LAYERS)
    partitions = [(each["place"], len(each["nodes"]), each["bytes_in"]) for each in report["partitions"]]
    assert (partitions, report["crossing_bytes"]) == ([("npu", 6, 0), ("cpu", 1, 16), ("npu", 1, 16)], 32)
    assert [bool(each["risk"]) for each in report["partitions"]] == [False, False, True]
    # A swish moves five tensors apart and two fused: 3 x (64 + 16) B. The second is inside a longer region.
    fusions = [(each["name"], each["saved_bytes"], each["generatable"]) for each in report["fusions"]]
    assert fusions == [("sigmoid_mul", 240, True), ("sigmoid_mul_eye_like_softmax", 112, False)]


def test_every_printed_command_works_in_a_shell(workspace):
    report = scan(workspace, LAYERS)
    text = subprocess.check_output([OPSMITH, "scan", "--model", "m.onnxtxt"], cwd=workspace.root, text=True)
    assert "prediction" in text
    for candidate in report["fallbacks"] + report["fusions"]:
        assert candidate["command"] in text
        subprocess.run(candidate["command"], shell=True, cwd=workspace.root, check=True)
        workspace.ok("stitch", "--model", "m.onnxtxt", "--op", candidate["name"], "--output", "out.onnx")
        assert types(onnx.load(workspace / "out.onnx")).count(candidate["name"]) == len(
            candidate["instances"]
        )


def test_new_op_lists_every_region_like_the_first_and_names_the_nodes_in_errors(workspace):
    scan(workspace, LAYERS)
    result = workspace.run("new-op", "gate", "--model", "m.onnxtxt", "--nodes", "Sigmoid Softmax")
    assert (result.status, result.rules("warning")) == (0, ["SEL006"])
    listed = (workspace / "models/m/release.yaml").read_text()
    assert "-0/gate $(x)" in listed and "1/gate" in listed
    error = workspace.run("new-op", "rest", "--model", "m.onnxtxt", "--nodes", "f..g").only(
        "GEN001", status=2
    )
    assert error["where"] == 'm.onnxtxt, nodes "1/mul", "g"'


def test_a_support_file_overrides_and_extends_ours(workspace):
    graph = """g (float[4] x) => (float[6] y) <int64[2] pads = {1, 1}> {
        a = Tan (x) b = Erf (a) c = Softmax (b) y = Pad <mode = "edge"> (c, pads) }"""
    workspace.write(
        "s.yaml",
        """operators: [{types: [Tan]}, {types: Erf, category: cpu-fallback}]
limits:
  pad-mode: {one_of: [edge]}
  softmax-axis: {types: [Softmax], property: axis, at_least: 1, place: uncertain}
""",
    )
    nodes = scan(workspace, graph, "--support", "s.yaml")["nodes"]
    assert [node["place"] for node in nodes] == ["npu", "cpu", "uncertain", "npu"]
    assert nodes[1]["category"] == "cpu-fallback"
    workspace.edit("s.yaml", "at_least", "atleast")
    error = workspace.run("scan", "--model", "m.onnxtxt", "--support", "s.yaml").only("CFG002", status=2)
    assert (error["where"], "at_least" in error["fix"]) == ("s.yaml:4", True)


@pytest.mark.models
def test_minilm_has_six_generatable_bias_and_gelu_chains(workspace):
    workspace.copy_in("models/minilm")
    best = workspace.ok("scan", "--model", "minilm").json["fusions"][0]
    assert (best["types"], len(best["instances"])) == (["Add", "Div", "Erf", "Add", "Mul", "Mul"], 6)
    assert best["generatable"]


@pytest.mark.models
def test_pipers_data_dependent_shapes_are_explained(workspace):
    workspace.copy_in("models/piper")
    report = workspace.run("scan", "--model", "piper").json
    type_of = {node["name"]: node["type"] for node in report["nodes"]}
    assert {type_of[loss["node"]] for loss in report["shape_losses"]} == {"NonZero", "Range"}
    assert any(each["generatable"] for each in report["fusions"])


def test_attention_and_feed_forward_blocks_are_offered_beside_the_light_fusions(workspace):
    weights = ", ".join(["0.1"] * 64)
    report = scan(
        workspace,
        f"""g (float[1,6,8] x, float[1,1,1,6] mask) => (float[1,6,8] y, float[1,6,8] linear)
        <float[8,8] w = {{{weights}}}, float[8] bias = {{1, 2, 3, 4, 5, 6, 7, 8}}, float root = {{2}},
         int64[4] split = {{1, 6, 2, 4}}, int64[3] whole = {{1, 6, 8}}> {{
        projected = MatMul (x, w)
        heads = Reshape (projected, split)
        q = Transpose <perm = [0, 2, 1, 3]> (heads)
        k = Transpose <perm = [0, 2, 3, 1]> (heads)
        v = Transpose <perm = [0, 2, 1, 3]> (heads)
        scores = MatMul (q, k) scaled = Div (scores, root) masked = Add (scaled, mask)
        shares = Softmax (masked) mixed = MatMul (shares, v)
        turned = Transpose <perm = [0, 2, 1, 3]> (mixed) joined = Reshape (turned, whole)
        up = MatMul (joined, w) biased = Add (up, bias) gate = Sigmoid (biased) swish = Mul (biased, gate)
        down = MatMul (swish, w) out = Add (down, bias)
        y = Add (out, x)
        first = MatMul (x, w) shifted = Add (first, bias) linear = MatMul (shifted, w)
    }}""",
    )
    blocks = {block["name"]: [set(nodes) for nodes in block["instances"]] for block in report["blocks"]}
    assert blocks == {
        "attention": [{"q", "k", "v", "scores", "scaled", "masked", "shares", "mixed", "turned", "joined"}],
        "feed_forward": [{"up", "biased", "gate", "swish", "down", "out"}],
    }
    light = [nodes for fusion in report["fusions"] for nodes in fusion["instances"]]
    assert ["biased", "gate", "swish"] in light
    assert ["scaled", "masked", "shares"] in light


def test_ryzen_ai_has_its_own_operators(workspace):
    graph = """g (float[2,4] x, bool[2,4] c) => (a, b, r) {
        a = Where (c, x, x)  b = Softplus (x)  r = Relu (x) }"""
    assert [place for place, _ in verdicts(scan(workspace, graph)).values()] == ["cpu", "npu", "npu"]
    workspace.write_config(device="stx")
    assert [place for place, _ in verdicts(scan(workspace, graph)).values()] == ["npu", "cpu", "uncertain"]


def test_what_amd_does_not_show_is_uncertain_or_said_to_be_inferred(workspace):
    report = scan(
        workspace,
        """g (float[1,3,32,32] x, float[8,3,16,16] w, int64[4] ids) => (y, f) {
        y = Conv <strides = [16, 16]> (x, w)  f = Cast <to = 1> (ids) }""",
    )
    assert verdicts(report) == {"y": ("uncertain", "attribute"), "f": ("cpu", "dtype")}
    assert "inferred" in report["nodes"][1]["detail"]


@pytest.mark.parametrize(
    "nodes",
    [
        'a = Einsum <equation = "...ij,...ik->...jk"> (x, x)',
        "a = GroupNormalization <num_groups = 2> (x, g, g)",
        """q = com.amd.quark.ExtendedQuantizeLinear (x, s, z)
        a = com.amd.quark.ExtendedDequantizeLinear (q, s, z)""",
        """a = If (yes) <then_branch = t () => (float[] b) { b = Squeeze (x) },
                        else_branch = e () => (float[] c) { c = Identity (x) }>""",
    ],
)
def test_shapes_that_can_be_known_are_not_lost(workspace, nodes):
    workspace.write(
        "m.onnxtxt",
        f"""<ir_version: 8, opset_import: ["" : 18, "com.amd.quark" : 1]> g (float[1,4,3] x, float[2] g)
        => (y)
        <float s = {{1}}, bfloat16 z = {{0}}, bool yes = {{1}}> {{ {nodes}  y = Relu (a) }}""",
    )
    assert verdicts(workspace.ok("scan", "--model", "m.onnxtxt").json)["y"] == ("npu", None)


def test_a_dimension_that_is_too_small_for_a_window_is_named(workspace):
    graph = "g (float[batch,4,frames] x, float[5,4,3] w) => (y) { y = Conv (x, w) }"
    (loss,) = scan(workspace, graph, "--dim", "batch=1,frames=1")["shape_losses"]
    assert loss["why"].startswith("with frames=1, the input")
    assert "too small for its window" in loss["why"]


def test_weights_of_4_bits_count_half_a_byte(workspace):
    def built_in_us(dtype):
        model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["" : 21]>
            g (float[1,64] x) => (float[1,512] y) <float scale = {2}> {
                w = DequantizeLinear (codes, scale)  y = MatMul (x, w) }""")
        model.graph.initializer.append(onnx.helper.make_tensor("codes", dtype, [64, 512], [1] * (64 * 512)))
        onnx.save(model, workspace / "m.onnx")
        return workspace.ok("scan", "--model", "m.onnx").json["estimate"]["before"]["built_in_us"]

    # Both are uncertain, so half of the NPU's time counts, at 12 GB/s.
    saved = built_in_us(onnx.TensorProto.FLOAT8E4M3FN) - built_in_us(onnx.TensorProto.INT4)
    assert saved == pytest.approx(64 * 512 / 2 / 12e3 / 2)


def test_a_sampler_on_the_cpu_pays_for_each_pixel_that_it_fetches(workspace):
    def cpu_us(ratio):
        graph = f"""g (float[1,16,8,8] x, float[100,4] boxes, int64[100] images) => (float[100,16,5,5] y) {{
            y = RoiAlign <output_height = 5, output_width = 5, sampling_ratio = {ratio}> (x, boxes, images)
        }}"""
        return scan(workspace, graph)["estimate"]["before"]["cpu_us"]

    # Eight more samples of four floats for each result, at 8 GB/s.
    assert cpu_us(3) - cpu_us(1) == pytest.approx(100 * 16 * 25 * 8 * 16 / 8000)
