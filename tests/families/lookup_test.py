"""A function of one 8-bit tensor is a table, and a quantised pointwise operator is one step."""

import numpy as np
import pytest
from operator_cases import passes, steps_of

SCALE = "uniform 0.01 0.05"
SHAPES = [[], [7], [37, 101], [3, 33333]]


def cases_of(values, tensors=1):
    scalars = [[]] * (len(values) - tensors)
    return [{"shapes": [shape] * tensors + scalars, "values": values} for shape in SHAPES]


@pytest.mark.parametrize(("dtype", "device"), [("int8", "stx"), ("uint8", "ve2")])
def test_a_table_follows_scales_that_are_inputs(workspace, dtype, device):
    graph = f"""({dtype}[N] x, float s, {dtype} z, float least, float t) => (uint8[N] y) {{
        f = DequantizeLinear (x, s, z)  g = Clip (f, least)  h = Softplus (g)  y = QuantizeLinear (h, t) }}"""
    codes = f"uniform {np.iinfo(dtype).min} {np.iinfo(dtype).max}"
    config = workspace.write_config(device=device, tp_size=2)
    passes(
        workspace, graph, cases_of([codes, SCALE, codes, "uniform -2 0", SCALE]), "--vitisai-config", config
    )
    assert steps_of(workspace) == ["Lookup"]


@pytest.mark.parametrize("result", ["float", "float16"])
def test_a_table_of_floats_needs_no_scalars(workspace, result):
    to = {"float": 1, "float16": 10}[result]
    graph = f"(int8[N] x) => ({result}[N] y) {{ f = Cast <to = {to}> (x)  y = Atan (f) }}"
    passes(workspace, graph, cases_of(["uniform -128 127"]))
    assert steps_of(workspace) == ["Lookup"]


@pytest.mark.parametrize("dtype", ["uint8", "int16"])
def test_a_quantised_sum_is_one_step(workspace, dtype):
    scalars = ", ".join(f"float {name}_scale, {dtype} {name}_zero" for name in "aby")
    graph = f"""({dtype}[N] a, {dtype}[N] b, {scalars}) => ({dtype}[N] y) {{
        f = DequantizeLinear (a, a_scale, a_zero)  g = DequantizeLinear (b, b_scale, b_zero)
        h = Add (f, g)  y = QuantizeLinear (h, y_scale, y_zero) }}"""
    codes = f"uniform {np.iinfo(dtype).min} {np.iinfo(dtype).max}"
    passes(workspace, graph, cases_of([codes] * 2 + [SCALE, codes] * 3, tensors=2))
    assert steps_of(workspace) == ["Pointwise"]
