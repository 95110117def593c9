"""Ascend's functions at the ends of their ranges: huge angles and quotients, and tiny arguments."""

import numpy as np
import onnx.parser
import pytest
from support import HEADER
from trials import Outcome, run_trial, save_tensors, stage_trial

# The floats nearest to a multiple of pi / 2: of all, and of those that take the short way.
NEAREST_TO_ZEROS = [16367173 * 2.0**72, 252.89820861816406]


def passes(workspace, expression, *cases):
    workspace.ok("new-op", "tried", "--expr", expression, "--target", "ascend")
    if cases:
        workspace.write_cases("tried", *cases)
    return {case["name"] for case in workspace.ok("validate", "tried").json["cases"]}


def holds_everywhere(workspace, graph, inputs):
    """The graph's one output, `right`, is true for every element."""
    folder = workspace / "trial"
    stage_trial(folder, onnx.parser.parse_model(HEADER + graph), inputs)
    save_tensors(folder / "golden.npz", {"right": np.ones_like(inputs["x"], bool)})
    assert run_trial(workspace.root, folder, "ascend") == Outcome("passed")


def floats_of_all_sizes(count, seed):
    bits = np.random.default_rng(seed).integers(1, 0x7F800000, count, np.uint32)
    return bits.view(np.float32) * np.resize(np.float32([1, -1, -1]), count)


@pytest.mark.parametrize("function", ["Sin", "Cos", "Tan", "Tanh", "Sinh", "Elu"])
def test_a_function_is_within_a_millionth_for_floats_of_all_sizes(workspace, function):
    near_one = np.random.default_rng(0).uniform(-2, 2, 4000)
    x = np.concatenate([floats_of_all_sizes(16000, seed=1), near_one, NEAREST_TO_ZEROS]).astype(np.float32)
    x = x[np.abs(x) > 1e-37]
    if function in ("Sinh", "Elu"):
        x = x[x < 80] if function == "Elu" else x[np.abs(x) < 80]
    exact = np.float64(x)
    wanted = (
        np.where(x < 0, np.expm1(exact), exact) if function == "Elu" else getattr(np, function.lower())(exact)
    )
    graph = f"""g (float[{x.size}] x, float[{x.size}] wanted) => (bool[{x.size}] right)
        <float one = {{1}}, float most = {{1e-6}}> {{
        y = {function}(x)  ratio = Div(y, wanted)  off = Sub(ratio, one)  size = Abs(off)
        right = Less(size, most) }}"""
    holds_everywhere(workspace, graph, {"x": x, "wanted": np.float32(wanted)})


@pytest.mark.parametrize("fmod", [0, 1])
def test_mod_is_exact_for_floats_of_all_sizes(workspace, fmod):
    limits = np.finfo(np.float32)
    ends = np.float32([limits.max, -limits.max, 2.0**127, limits.tiny, limits.smallest_subnormal, 1, 256, 3])
    x = np.concatenate([floats_of_all_sizes(9000, seed=2), np.repeat(ends, ends.size)])
    d = np.concatenate([np.roll(floats_of_all_sizes(9000, seed=3), 1), np.tile(ends, ends.size)])
    # Quotients that are all but whole, which a division rounds to the wrong side.
    factors = np.random.default_rng(4).uniform(1, 2, 3000).astype(np.float32)
    x = np.concatenate([x, factors * np.arange(1, 3001, dtype=np.float32)])
    d = np.concatenate([d, factors])
    with np.errstate(over="ignore", invalid="ignore"):
        wanted = np.fmod(x, d) if fmod else np.mod(x, d)
    graph = f"""g (float[{x.size}] x, float[{x.size}] d, float[{x.size}] wanted) => (bool[{x.size}] right) {{
        y = Mod <fmod = {fmod}> (x, d)  right = Equal(y, wanted) }}"""
    holds_everywhere(workspace, graph, {"x": x, "d": d, "wanted": wanted})


def test_one_huge_value_is_found_in_any_line_of_a_tile(workspace):
    rarely_huge = "choice " + "0.5 -2 " * 40 + "3e20"
    shapes = [[[2900, 3], [3]], [[41, 7, 33], [7, 1]], [[], []]]
    cases = [{"shapes": each, "values": [rarely_huge, "signed 1 2"]} for each in shapes]
    passes(workspace, "y = Cos(x) * d; z = Mod(x, d)", *cases)


@pytest.mark.parametrize(
    "graph",
    [
        "(float[16,64] t) => (float[16,1] y) <int64[1] axes = {1}> { m = Sin(t)  y = ReduceMean(m, axes) }",
        "(float[16,64] t) => (float[16,1] y) <int64[1] axes = {1}> { m = ReduceMax(t, axes)  y = Cos(m) }",
        """(float[1,2,70] t) => (float[1,2,68] y) {
            m = Sin(t)  largest = MaxPool <kernel_shape = [3]> (m)  y = Cos(largest) }""",
    ],
)
def test_rows_and_pools_take_huge_angles(workspace, graph):
    workspace.write_model("spec.onnxtxt", "g " + graph)
    workspace.ok("new-op", "tried", "--spec", "spec.onnxtxt", "--target", "ascend")
    shape = [1, 2, 70] if "Pool" in graph else [16, 70]
    workspace.write_cases("tried", {"shapes": [shape], "values": ["normal 1e8 1000"]})
    workspace.ok("validate", "tried")


@pytest.mark.parametrize("expression", ["y = Sin(x)", "y = Mod(x, 7, fmod=1)"])
def test_only_a_tile_that_needs_it_takes_the_long_way(workspace, expression):
    spreads = {"moderate": "uniform -1000 1000", "huge": "signed 1e20 1e30"}
    workspace.ok("new-op", "tried", "--expr", expression, "--target", "ascend")
    times = {}
    for name, values in spreads.items():
        workspace.write_cases("tried", {"shapes": [[200000]], "values": [values]})
        times[name] = workspace.ok("profile", "tried").json["cases"][-1]["estimate_us"]
    assert times["huge"] > 2 * times["moderate"]


def test_the_default_cases_see_a_tanh_that_cancels(workspace):
    assert "tiny, float32" in passes(workspace, "y = 50 * Tanh(x / 50)")
    workspace.edit("ops/tried/ascend/op_kernel/tried_custom_kernel.h", "0.25f, CMPMODE", "0.0f, CMPMODE")
    assert workspace.run("validate", "tried", "--case", "tiny").status == 1


def test_a_long_product_of_factors_near_one_does_not_drift(workspace):
    spreads = ["uniform 0.9999 1.0001", "signed 0.9995 1.0005", "signed 0.99 1.01", "choice 0.99999"]
    cases = [{"shapes": [[2, 200003]], "values": [each]} for each in spreads]
    passes(workspace, "y = ReduceProd(x, [-1])", *cases)


def test_a_phase_is_divided_to_its_last_bit(workspace):
    passes(workspace, "y = Sin(x / 3 + 1)", {"shapes": [[4096]], "values": ["signed 1e4 1e9"]})
