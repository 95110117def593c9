"""Generated elementwise operators of every dtype. The gate judges some, and NumPy those that must be exact."""

import numpy as np
import pytest
import yaml
from support import to_bf16

# Each output is judged on its own, and has a kernel function of its own.
FLOAT_FUNCTIONS = {
    "curves": ["Tan (x)", "Acos (x)", "Atanh (x)", "Asinh (x)", "Sinh (x)", "Mish (x)"],
    "activations": [
        "Selu (x)",
        "Celu <alpha = 2.0> (x)",
        "HardSwish (x)",
        "HardSigmoid (x)",
        "Softsign (x)",
        "Shrink <bias = 0.25> (x)",
        "ThresholdedRelu (x)",
        "PRelu (x, w)",
        "Mod <fmod = 1> (x, w)",
        "Sign (x)",
    ],
}


def validate(workspace, name, graph, cases):
    workspace.write_model("spec.onnxtxt", graph)
    workspace.ok("new-op", name, "--spec", "spec.onnxtxt")
    cases = [{"name": f"case{number}", **case} for number, case in enumerate(cases)]
    workspace.write(f"ops/{name}/test/cases.yaml", yaml.safe_dump({"cases": cases}))
    assert len(workspace.ok("validate", name, "--no-memcheck").json["cases"]) == len(cases)


def outputs_of(workspace, graph, **inputs):
    """Runs a model whose nodes are all named `n...`, as one operator."""
    workspace.write_model("m.onnxtxt", graph)
    nodes = [part.partition("]")[0] for part in graph.split("[n")[1:]]
    workspace.ok(
        "new-op", "all_of_it", "--model", "m.onnxtxt", "--nodes", ",".join(f"n{each}" for each in nodes)
    )
    workspace.ok("release", "--model", "m", "--no-memcheck")
    return workspace.outputs_for("build/release/m/model.onnx", inputs)


@pytest.mark.parametrize(("name", "dtype"), [("curves", "float16"), ("activations", "float")])
def test_float_functions_pass_the_gate_on_ordinary_and_special_values(workspace, name, dtype):
    calls = FLOAT_FUNCTIONS[name]
    inputs = f"{dtype}[N] x" + (f", {dtype}[N] w" if name == "activations" else "")
    outputs = ", ".join(f"{dtype}[N] y{number}" for number in range(len(calls)))
    nodes = " ".join(f"y{number} = {call}" for number, call in enumerate(calls))
    values = ["uniform -1 1", "normal 0 0.01", "normal 0 4", "boundary"]
    cases = [{"shapes": [[31, 33]], "values": [each]} for each in values]
    validate(workspace, name, f"g ({inputs}) => ({outputs}) {{ {nodes} }}", cases)


def test_masks_choose_between_types_and_broadcast_along_any_axis(workspace):
    graph = """g (bool[N] keep, float[N] x, int64[N] count, uint8[N] flags) => (int32[N] y)
        <uint8 two = {2}, uint8 one = {1}, int64 limit = {3}> {
        shifted = BitShift <direction = "RIGHT"> (flags, one)  bit = BitwiseAnd (shifted, two)
        is_set = Cast <to = 9> (bit)  is_few = LessOrEqual (count, limit)  differs = Xor (is_set, is_few)
        chosen = And (keep, differs)  whole = Cast <to = 7> (x)  either = Where (chosen, whole, count)
        y = Cast <to = 6> (either) }"""
    shapes = [
        [[]],
        [[4099]],
        [[37, 1]],
        [[5, 1, 67], [5, 33, 67], [33, 1], [67]],
        [[33, 1], [1, 3], [33, 3], []],
    ]
    values = ["uniform 0 1", "normal 0 50", "uniform -9 9", "uniform 0 255"]
    validate(workspace, "choose", graph, [{"shapes": each, "values": values} for each in shapes])


def test_64_bit_integers_keep_every_bit(workspace):
    graph = """g (int64[1001] a, int64[1001] b) => (int64[1001] y) {
        [n1] q = Div (a, b)  [n2] r = Mod (a, b)  [n3] p = Mul (q, r)  [n4] y = BitwiseXor (p, a) }"""
    random = np.random.default_rng(0)
    a = random.integers(-(2**62), 2**62, 1001)
    b = random.integers(-(2**62), 2**62, 1001) >> random.integers(0, 62, 1001) | 1
    quotient = (a - np.fmod(a, b)) // b
    assert np.array_equal(outputs_of(workspace, graph, a=a, b=b)["y"], quotient * (a % b) ^ a)


def test_a_whole_quotient_does_not_lose_one_to_floor(workspace):
    graph = (
        """g (float[256] x) => (float[256] y) <float c = {41}> { [n1] q = Div (x, c)  [n2] y = Floor (q) }"""
    )
    x = np.arange(256, dtype=np.float32)
    assert np.array_equal(outputs_of(workspace, graph, x=x)["y"], x // 41)


def test_sines_of_huge_angles_are_right(workspace):
    x = to_bf16(np.geomspace(100, 3e38, 999))
    y = outputs_of(workspace, "g (float[999] x) => (float[999] y) { [n] y = Sin (x) }", x=x)["y"]
    assert np.allclose(y, np.sin(x.astype(np.float64)), rtol=2**-7, atol=0)


@pytest.mark.parametrize("dtype", ["int8", "uint16"])
def test_a_bracket_with_a_scale_per_channel_is_requantised(workspace, dtype):
    graph = f"""g ({dtype}[2,3,5,7] x) => ({dtype}[2,3,5,7] y)
        <float[3] scale = {{0.03125, 0.375, 0.0078125}}, {dtype}[3] zero = {{3, 0, 100}},
         float out = {{0.171875}}, {dtype} middle = {{9}}> {{
        [n1] d = DequantizeLinear (x, scale, zero)  [n2] r = Relu (d)  [n3] y = QuantizeLinear (r, out, middle) }}"""
    limits = np.iinfo(dtype)
    x = np.random.default_rng(0).integers(limits.min, limits.max, (2, 3, 5, 7), dtype, endpoint=True)
    scale, zero = np.reshape([[0.03125, 0.375, 0.0078125], [3, 0, 100]], (2, 3, 1, 1))
    steps = np.maximum((x - zero) * scale, 0) / 0.171875 + 9
    error = outputs_of(workspace, graph, x=x)["y"] - np.minimum(steps, limits.max)
    assert np.abs(error).max() < 0.51


def test_dropout_that_may_be_training_is_refused(workspace):
    graph = "g (float[4] x, float ratio, bool training) => (float[4] y) { y = Dropout (x, ratio, training) }"
    workspace.write_model("spec.onnxtxt", graph)
    assert (
        "training mode" in workspace.run("new-op", "drop", "--spec", "spec.onnxtxt").only("GEN001", 2)["what"]
    )
