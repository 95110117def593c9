"""Operators with Quark's block formats and its 16-bit float codes."""

import pytest
from quark_formats import BFP, model_text, rounding

ANY = "(float[A,B,C] x) => (float[A,B,C] y)"
SHAPES = [[1, 1, 1], [1, 5, 1], [2, 37, 3], [3, 16, 70], [1, 100, 333], [2, 3, 5003]]
SPECIAL = {"shapes": [[2, 40, 40]], "values": ["choice 0 1 -1.5 1.9921875 -3 1e38 -3e38 0.3 0.3 0.3 1e-30"]}


def validate(workspace, graph, cases=None, *options):
    workspace.write("spec.onnxtxt", model_text(graph))
    workspace.ok("new-op", "tried", "--spec", "spec.onnxtxt")
    if cases:
        workspace.write_cases("tried", *cases)
    return workspace.ok("validate", "tried", *options).json["cases"]


@pytest.mark.parametrize(
    ("name", "axis", "ties", "device"),
    [
        ("mx6", 1, 2, "ve2"),
        ("mx9", -1, 2, "stx"),
        ("mx4", 0, 1, "stx"),
        ("bfp16", -1, 0, "ve2"),
        ("deep_shifts", 1, 0, "ve2"),
        ("mxint8", -1, 1, "ve2"),
        ("fp8_e4m3", 1, 2, "ve2"),
        ("fp4_e2m1", -1, 2, "ve2"),
    ],
)
def test_a_block_format_is_exact(workspace, name, axis, ties, device):
    cases = [*([shape] for shape in SHAPES), SPECIAL]
    config = workspace.write_config(device=device)
    results = validate(
        workspace, f"{ANY} {{ y = {rounding(name, axis, ties)} (x) }}", cases, "--vitisai-config", config
    )
    assert len(results) >= len(cases)
    assert all(case["verdict"]["exact"] for case in results)


@pytest.mark.parametrize(
    "graph",
    [
        f"""(float[M,K] a, float[K,N] b) => (float[M,N] y) {{
            p = {rounding("mx6", -1)} (a)  q = {rounding("mx6", -2)} (b)  y = MatMul (p, q) }}""",
        f"""{ANY} {{ a = {rounding("mx9", -1)} (x)  p = Softmax <axis = -1> (a)
            y = {rounding("mx9", -1)} (p) }}""",
        """(bfloat16[N] x) => (bfloat16[N] y) <float s = {0.5}, bfloat16 z = {0}> {
            a = com.amd.quark.ExtendedDequantizeLinear (x, s, z)  t = Tan (a)
            y = com.amd.quark.ExtendedQuantizeLinear (t, s, z) }""",
        """(float[N] x) => (float[N] y) <float s = {0.5}, float16 z = {0}> {
            a = com.amd.quark.ExtendedQuantizeLinear (x, s, z)
            y = com.amd.quark.ExtendedDequantizeLinear (a, s, z) }""",
    ],
    ids=["matmul", "softmax", "extended", "half"],
)
def test_an_operator_between_quantisers_passes_its_default_cases(workspace, graph):
    assert len(validate(workspace, graph, None, "--no-memcheck")) >= 20


@pytest.mark.parametrize(
    ("attributes", "rule", "words"),
    [
        ("block_size = 5", "GEN001", "block_size other than"),
        ("bit_width = 20", "GEN001", "bit_width above 17"),
        ("bit_width = 3", "MOD004", "bit_width is 3"),
        ('bfp_method = "nearest"', "MOD004", 'bfp_method is "nearest"'),
    ],
)
def test_a_format_that_cannot_be_had_is_refused_by_name(workspace, attributes, rule, words):
    workspace.write("spec.onnxtxt", model_text(f"{ANY} {{ y = {BFP} <{attributes}> (x) }}"))
    assert words in workspace.run("new-op", "tried", "--spec", "spec.onnxtxt").only(rule, 2)["what"]
