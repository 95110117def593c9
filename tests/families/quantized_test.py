"""Quantised operators give the codes of stock ONNX Runtime, on the unrounded model."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper
from support import HEADER, random_bf16, release_session

RANDOM = np.random.default_rng(0)
COORDINATES = "coordinate_transformation_mode"
SHARE_EQUAL = {1: 0.999, 2: 0.98}


def codes(dtype, *shape):
    return RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def scales(typical, *shape):
    return np.asarray(typical * RANDOM.uniform(0.8, 1.2, shape), np.float32)


def declaration(name, values):
    return f"{values.dtype.name.replace('float32', 'float')}{list(values.shape) or ''} {name}"


def assert_codes_of_onnx_runtime(workspace, nodes, inputs, constants, result, opset=21):
    """Releases all of `nodes` as one operator, at the default limit. `result` is like the output y."""
    declared = ", ".join(declaration(*each) for each in inputs.items())
    model = onnx.parser.parse_model(f"{HEADER}g ({declared}) => ({declaration('y', result)}) {{ {nodes} }}")
    model.opset_import[0].version = opset
    model.graph.initializer.extend(numpy_helper.from_array(np.asarray(v), k) for k, v in constants.items())
    onnx.save(model, workspace / "m.onnx")
    names = ",".join(node.output[0] for node in model.graph.node)
    workspace.ok("new-op", "tried", "--model", "m.onnx", "--nodes", names)
    cases = (workspace / "ops/tried/test/cases.yaml").read_text().splitlines()
    workspace.write("ops/tried/test/cases.yaml", "cases:\n" + next(x for x in cases if "name: model," in x))
    (workspace / "in").mkdir()
    np.savez(workspace / "in/inputs.npz", **inputs)
    limit = ["--cosine", SHARE_EQUAL[2]] if result.itemsize == 2 else []
    released = workspace.run("release", "--model", "m", "--input-dir", "in", "--no-memcheck", *limit)
    assert released.status == 0, released.json["diagnostics"]

    folder = workspace / "build/release/m"
    stitched = onnx.load(folder / "model.onnx")
    assert [node.op_type for node in stitched.graph.node] == ["tried"]
    plain = onnxruntime.SessionOptions()
    plain.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    (expected,) = onnxruntime.InferenceSession(model.SerializeToString(), plain).run(None, inputs)
    (actual,) = release_session(folder).run(None, inputs)
    assert len(np.unique(expected)) > 50
    assert np.abs(actual.astype(int) - expected).max() <= 1
    assert np.mean(actual == expected) >= SHARE_EQUAL[result.itemsize]
    return actual, expected


def between_quantizers(workspace, body, x, x_range, y_range, shape=None, opset=21, **constants):
    """`body` makes r of f. The codes span the ranges."""
    limits = np.iinfo(x.dtype)
    for side, (low, high) in {"x": x_range, "y": y_range}.items():
        scale = constants[f"s{side}"] = np.float32((high - low) / (limits.max - limits.min))
        constants[f"z{side}"] = np.clip(np.rint(limits.min - low / scale), limits.min, limits.max).astype(
            x.dtype
        )
    nodes = f"f = DequantizeLinear (x, sx, zx)  {body}  y = QuantizeLinear (r, sy, zy)"
    return assert_codes_of_onnx_runtime(
        workspace, nodes, {"x": x}, constants, np.zeros(shape or x.shape, x.dtype), opset
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("ratio", [1.00007, 2])
def test_every_code_is_requantised_as_onnx_runtime_does_ties_included(workspace, dtype, ratio):
    x = np.resize(np.arange(np.iinfo(dtype).max + 1, dtype=dtype), (256, 256))
    actual, expected = between_quantizers(workspace, "r = Relu (f)", x, (0, 3.99993), (0, 3.99993 * ratio))
    assert dtype == np.uint16 or np.array_equal(actual, expected)


@pytest.mark.parametrize(
    ("body", "x_range", "y_range"),
    [
        ("r = HardSwish (f)", (-4, 5), (-0.4, 5)),
        ("g = Gelu (f)  r = Tanh (g)", (-3, 3), (-0.2, 1)),
        ("g = Softplus (f)  r = Sqrt (g)", (-4, 4), (0, 2.1)),
        ("g = Sin (f)  r = Asin (g)", (-1.2, 1.2), (-1.3, 1.3)),
        ("r = Pow (f, power)", (0, 3), (0, 6.5)),
        ("r = Softmax (f)", (-1, 1), (0, 0.05)),
        ("r = LayerNormalization (f, gain, bias)", (-3, 5), (-3, 3)),
    ],
)
def test_functions_between_quantisers_keep_the_bits_that_16_bit_codes_need(workspace, body, x_range, y_range):
    constants = {"power": np.float32(1.7), "gain": scales(1, 64), "bias": scales(0.3, 64)}
    used = {name: values for name, values in constants.items() if name in body}
    between_quantizers(workspace, body, codes(np.int16, 300, 64), x_range, y_range, **used)


def resized(shape, factors):
    return [int(extent * factor) for extent, factor in zip(shape, factors, strict=True)]


@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_resize_has_the_float32_coordinates_that_16_bit_codes_need(workspace, mode):
    x, factors = codes(np.int16, 1, 1, 41, 301), np.float32([1, 1, 1.7, 1.7])
    body = f'r = Resize <mode = "{mode}"> (f, "", factors)'
    between_quantizers(workspace, body, x, (-3, 5), (-3.1, 4.9), resized(x.shape, factors), factors=factors)


@pytest.mark.parametrize(
    ("dtype", "opset", "attributes", "shape", "result"),
    [
        (np.uint16, 21, "kernel_shape = [2, 3], pads = [1, 1, 1, 1]", (1, 4, 30, 37), (1, 4, 31, 37)),
        (np.uint8, 21, "kernel_shape = [2, 2, 3], strides = [2, 1, 1]", (1, 2, 6, 19, 21), (1, 2, 3, 18, 19)),
        (np.uint8, 21, "kernel_shape = [6]", (1, 8, 305), (1, 8, 300)),
        (
            np.uint8,
            13,
            "kernel_shape = [4, 3], pads = [1, 1, 1, 1], count_include_pad = 1",
            (1, 4, 30, 37),
            (1, 4, 29, 37),
        ),
        (np.uint8, 13, "kernel_shape = [2, 3], strides = [1, 3]", (1, 4, 30, 60), (1, 4, 29, 20)),
    ],
)
def test_ties_of_a_mean_fall_as_in_onnx_runtime(workspace, dtype, opset, attributes, shape, result):
    body = f"r = AveragePool <{attributes}> (f)"
    between_quantizers(workspace, body, codes(dtype, *shape), (-3, 5), (-3, 5), result, opset)


@pytest.mark.parametrize(
    ("antialias", "shape", "factors"),
    [
        (0, (1, 4, 19, 21), (1, 1, 2, 2)),
        (0, (1, 18, 22, 4), (1, 1.5, 1.5, 1)),
        (0, (2, 5, 300), (1, 1, 2)),
        (1, (1, 8, 64, 64), (1, 1, 0.5, 0.5)),
    ],
)
def test_ties_of_an_interpolation_fall_as_in_onnx_runtime(workspace, antialias, shape, factors):
    body = f'r = Resize <mode = "linear", antialias = {antialias}> (f, "", factors)'
    x, result = codes(np.uint8, *shape), resized(shape, factors)
    between_quantizers(workspace, body, x, (-3, 5), (-3, 5), result, factors=np.float32(factors))


@pytest.mark.parametrize(
    ("opset", "dtype", "node"),
    [
        (21, "uint8", "GlobalAveragePool (f)"),
        (13, "uint8", "AveragePool <kernel_shape = [2, 3]> (f)"),
        (21, "uint8", 'Resize <mode = "cubic", exclude_outside = 1> (f, "", halves)'),
        (21, "uint16", f'Resize <mode = "linear", {COORDINATES} = "align_corners"> (f, "", halves)'),
        (21, "uint16", f'Resize <mode = "linear", {COORDINATES} = "half_pixel_symmetric"> (f, "", odd)'),
    ],
)
def test_a_window_with_one_scale_on_both_sides_passes_its_own_cases(workspace, opset, dtype, node):
    """Those have the shapes at which ONNX Runtime rounds otherwise: a single window, and very long axes."""
    graph = f"""g ({dtype}[N,C,H,W] x, float s, {dtype} z) => ({dtype}[N,C,?,?] y)
        <float[4] halves = {{1, 1, 0.5, 0.5}}, float[4] odd = {{1, 1, 1.5, 1.625}}> {{
        f = DequantizeLinear (x, s, z)  r = {node}  y = QuantizeLinear (r, s, z) }}"""
    spec = workspace.write("m.onnxtxt", HEADER.replace("21", str(opset)) + graph)
    workspace.ok("new-op", "tried", "--spec", spec)
    workspace.ok("validate", "tried")


def test_the_gate_fails_a_pool_that_adds_in_another_order(workspace):
    graph = """g (uint8[N,C,H,W] x, float s) => (uint8[N,C,?,?] y) {
        f = DequantizeLinear (x, s)  r = AveragePool <kernel_shape = [2, 3]> (f)
        y = QuantizeLinear (r, s) }"""
    workspace.ok("new-op", "tried", "--spec", workspace.write_model("m.onnxtxt", graph))
    workspace.write_cases(
        "tried", {"shapes": [[1, 4, 30, 37], []], "values": ["uniform 0 255", "choice 0.0314"]}
    )
    workspace.ok("validate", "tried", "--memcheck")
    workspace.edit("ops/tried/tried_tiling.py", 'order="row_major"', 'order="mlas"')
    assert "may be off by one" in workspace.run("validate", "tried", "--no-memcheck").only("VAL001")["what"]


def test_two_quantised_operands_with_a_scale_per_channel_are_added(workspace):
    nodes = """a = DequantizeLinear (p, sp, zp)  b = DequantizeLinear (q, sq, zq)  r = Add (a, b)
        y = QuantizeLinear (r, sy, zy)"""
    inputs = {"p": codes(np.int8, 8, 24, 100), "q": codes(np.int8, 8, 24, 100)}
    constants = {"sp": scales(0.02, 24), "zp": codes(np.int8, 24) // 8, "sq": scales(0.01), "zq": np.int8(3)}
    constants |= {"sy": scales(0.03, 24), "zy": codes(np.int8, 24) // 8}
    assert_codes_of_onnx_runtime(workspace, nodes, inputs, constants, inputs["p"])


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_matmul_with_a_float_bias_is_requantised(workspace, dtype):
    nodes = """a = DequantizeLinear (x, sx, zx)  b = DequantizeLinear (w, sw, zw)  p = MatMul (a, b)
        r = Add (p, bias)  y = QuantizeLinear (r, sy, zy)"""
    middle = np.iinfo(dtype).max // 2
    constants = {
        "sx": scales(2 / middle),
        "zx": dtype(middle - 5),
        "sy": scales(4 / middle),
        "zy": dtype(middle),
    }
    constants |= {"w": codes(np.int8, 96, 80), "sw": scales(0.0012, 80), "zw": np.zeros(80, np.int8)}
    constants["bias"] = scales(1, 80)
    assert_codes_of_onnx_runtime(
        workspace, nodes, {"x": codes(dtype, 200, 96)}, constants, codes(dtype, 200, 80)
    )


def test_a_qlinear_convolution_is_requantised(workspace):
    constants = {"sx": scales(0.02), "zx": np.uint8(120), "w": codes(np.uint8, 16, 8, 3, 3)}
    constants |= {
        "sw": scales(0.001, 16),
        "zw": np.full(16, 128, np.uint8),
        "sy": scales(0.03),
        "zy": np.uint8(131),
    }
    nodes = "y = QLinearConv (x, sx, zx, w, sw, zw, sy, zy)"
    inputs = {"x": codes(np.uint8, 1, 8, 34, 34)}
    assert_codes_of_onnx_runtime(workspace, nodes, inputs, constants, codes(np.uint8, 1, 16, 32, 32))


def test_a_scale_that_is_computed_in_the_operator_stays_wide(workspace):
    nodes = """size = Abs (x)  peak = ReduceMax <keepdims = 0> (size, last)  s = Div (peak, steps)
        y = QuantizeLinear <axis = 0, output_dtype = 3> (x, s)"""
    constants = {"last": np.int64([1]), "steps": np.float32(127)}
    inputs = {"x": random_bf16(64, 384)}
    assert_codes_of_onnx_runtime(workspace, nodes, inputs, constants, codes(np.int8, 64, 384))


def test_a_dynamic_quantiser_passes_its_own_cases(workspace):
    graph = """g (float[1,64,384] x) => (uint8[1,64,384] q, float s, uint8 z) {
        q, s, z = DynamicQuantizeLinear (x) }"""
    workspace.ok("new-op", "dynamic", "--spec", workspace.write_model("m.onnxtxt", graph))
    cases = workspace.ok("validate", "dynamic").json["cases"]
    assert {"around_zero, z", "zeros, s"} <= {case["name"] for case in cases}
    assert sum(case["verdict"]["off_by_one"] for case in cases) == 0


def test_codes_of_a_rounded_activation_release_and_replay(workspace):
    graph = """g (float[8,384] x) => (int8[8,384] y) <float s = {0.0079}, int8 z = {0}> {
        [t] t = Tanh (x)  [q] y = QuantizeLinear (t, s, z) }"""
    workspace.write_model("m.onnxtxt", graph)
    workspace.ok("new-op", "tried", "--model", "m.onnxtxt", "--nodes", "t,q")
    workspace.write_cases("tried", [[8, 384], [], []])
    released = workspace.run("release", "--model", "m", "--no-memcheck")
    assert (released.status, released.rules("warning")) == (0, [])
    workspace.ok("verify", "build/release/m")


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
def test_a_float_matrix_before_a_quantiser_keeps_its_bits(workspace, dtype):
    matrix = RANDOM.normal(0, 0.2, (32, 32)).astype(np.float32)
    between_quantizers(workspace, "r = MatMul (f, w)", codes(dtype, 256, 32), (-2, 2), (-4, 4), w=matrix)


def test_the_gate_fails_a_kernel_that_rounds_its_scale(workspace):
    workspace.copy_in("ops/hard_swish_int8")
    kernel = "ops/hard_swish_int8/hard_swish_int8.cpp"
    workspace.edit(kernel, "oplib::join_terms(scalars[0], scalars[1], scalars[2])", "scalars[0]")
    result = workspace.run("validate", "hard_swish_int8", "--no-memcheck")
    assert set(result.rules()) == {"VAL001"}
    assert "may be off by one" in result.json["diagnostics"][0]["what"]


def test_a_kernel_written_by_hand_gets_the_terms_of_its_scale(workspace):
    graph = "g (float[8,64] x, float s) => (uint8[8,64] y) { y = QuantizeLinear (x, s) }"
    workspace.ok("new-op", "mine", "--spec", workspace.write_model("m.onnxtxt", graph), "--by-hand")
    workspace.write_cases("mine", {"shapes": [[8, 64], []], "values": ["uniform 0 2", "uniform 0.01 0.02"]})
    scale = "(float(s_data[0]) + (float(s_middle_data[0]) + float(s_low_data[0])))"
    workspace.edit("ops/mine/mine.cpp", "] = 0;", f"] = int(float(x_data[index]) / {scale} + 0.5F);")
    assert workspace.run("validate", "mine", "--no-memcheck").status == 0
    workspace.edit("ops/mine/mine.cpp", scale, "float(s_data[0])")
    workspace.run("validate", "mine", "--no-memcheck").only("VAL001")


def test_a_quantiser_behind_a_recurrent_layer_is_refused(workspace):
    graph = """g (float[5,1,8] x, float[1,8,8] w, float[1,8,8] r, float s) => (uint8[5,1,1,8] y) {
        h = RNN <hidden_size = 8> (x, w, r)  y = QuantizeLinear (h, s) }"""
    refusal = workspace.run("new-op", "tried", "--spec", workspace.write_model("m.onnxtxt", graph))
    assert "not precise enough" in refusal.only("GEN001", 2)["what"]
