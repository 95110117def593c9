"""Generated elementwise operators of every dtype."""

import numpy as np
import pytest
import yaml

# Each output is judged on its own, and has a kernel function of its own.
FLOAT_FUNCTIONS = {
    "half": ["Sinh (x)"],
    "curves": ["Tan (x)", "Acos (x)", "Atanh (x)", "Mish (x)"],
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
    assert len(workspace.ok("validate", name, "--no-memcheck").json["cases"]) >= len(cases)


@pytest.mark.parametrize(
    ("name", "dtype"), [("curves", "float"), ("activations", "float"), ("half", "float16")]
)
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
    workspace.write_model("m.onnxtxt", graph)
    workspace.ok("new-op", "scramble", "--model", "m.onnxtxt", "--nodes", "n1,n2,n3,n4")
    workspace.ok("release", "--model", "m", "--no-memcheck")
    y = workspace.outputs_for("build/release/m/model.onnx", {"a": a, "b": b})["y"]
    assert np.array_equal(y, quotient * (a % b) ^ a)


def test_a_whole_quotient_does_not_lose_one_to_floor(workspace):
    graph = "g (float[N] x) => (float[N] y) <float c = {41}> { q = Div (x, c)  y = Floor (q) }"
    validate(workspace, "buckets", graph, [{"shapes": [[256]], "values": ["choice 41 82 123 164 205 246"]}])


@pytest.mark.parametrize(("dtype", "values"), [("int8", "uniform -128 127"), ("uint16", "uniform 0 65535")])
def test_a_bracket_with_a_scale_per_channel_is_requantised(workspace, dtype, values):
    graph = f"""g ({dtype}[2,3,5,7] x, float[3] scale, {dtype}[3] zero, float out, {dtype} middle)
        => ({dtype}[2,3,5,7] y) {{
        d = DequantizeLinear (x, scale, zero)  r = Relu (d)  y = QuantizeLinear (r, out, middle) }}"""
    case = {
        "shapes": [[2, 3, 5, 7], [3], [3], [], []],
        "values": [values, "uniform 0.01 0.2", "uniform 0 100", "choice 0.171875", "choice 9"],
    }
    validate(workspace, "requantise", graph, [case])


def test_dropout_that_may_be_training_is_refused(workspace):
    graph = "g (float[4] x, float ratio, bool training) => (float[4] y) { y = Dropout (x, ratio, training) }"
    workspace.write_model("spec.onnxtxt", graph)
    assert (
        "training mode" in workspace.run("new-op", "drop", "--spec", "spec.onnxtxt").only("GEN001", 2)["what"]
    )
