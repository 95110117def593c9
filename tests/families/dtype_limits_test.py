"""What users are told where the device's float types limit an operator."""

import pytest
import yaml
from operator_cases import passes

SAMPLING = "g (float[1,1,64,512] x, float[1,4,4,2] grid) => (float[1,1,4,4] y) { y = GridSample (x, grid) }"
HALF = "g (float16[N] x) => (float16[N] y) { y = Sigmoid (x) }"


def test_a_grid_that_arrives_as_bfloat16_is_priced_in_pixels(workspace):
    result = workspace.run("new-op", "sample", "--spec", workspace.write_model("spec.onnxtxt", SAMPLING))
    assert (result.status, result.rules("warning")) == (0, ["GEN004"])
    assert "0.5 pixels along a side of 512" in result.json["diagnostics"][0]["what"]


def test_a_grid_that_the_operator_computes_needs_no_warning(workspace):
    workspace.copy_in("models/spatial_transformer")
    workspace.ok("new-op", "warp", "--model", "spatial_transformer", "--nodes", "grid,sample")


def test_a_float16_operator_is_judged_in_float16_and_refused_on_aie2p(workspace):
    workspace.ok("new-op", "half", "--spec", workspace.write_model("spec.onnxtxt", HALF))
    assert yaml.safe_load((workspace / "ops/half/op.yaml").read_text())["dtypes"] == ["float16"]
    case = workspace.ok("validate", "half", "--case", "typical").json["cases"][0]
    assert case["verdict"]["threshold"] == 2**-10

    config = workspace.write_config(device="stx")
    assert (
        "float16" in workspace.run("validate", "half", "--vitisai-config", config).only("CFG006", 2)["what"]
    )


@pytest.mark.parametrize("dtype", ["int32", "uint8"])
def test_the_golden_survives_a_divisor_of_zero_and_agrees_with_the_kernel(workspace, dtype):
    graph = f"""({dtype}[N] a, {dtype}[N] b) => ({dtype}[N] y) {{
        q = Div (a, b)  r = Mod (a, b)  f = Mod <fmod = 1> (a, b)  s = Add (q, r)  y = Add (s, f) }}"""
    case = {"shapes": [[200]], "values": ["choice 0 1 7 40", "choice 0 0 3"]}
    passes(workspace, graph, [case], "--no-memcheck")


def test_the_golden_survives_the_lowest_integer_over_minus_one(workspace):
    graph = "(int32[N] a, int32[N] b) => (int32[N] y) { q = Div (a, b)  r = Mod (a, b)  y = Add (q, r) }"
    case = {"shapes": [[200]], "values": ["choice -2147483648 -7 0 9", "choice -1 0 2"]}
    passes(workspace, graph, [case], "--no-memcheck")
