"""Chains of pointwise operators on their default cases."""

import pytest

# Between them: every operator of the family, constants, and more inputs than one phase can read.
CHAINS = {
    "arithmetic": """(float[N] a, float[N] b, float[N] c) => (float[N] y)
        <float k = {0.3}, float top = {2.5}> {
        t1 = Mul (a, b)  t2 = Sub (t1, c)  t3 = Abs (t2)  t4 = Add (t3, k)  t5 = Div (c, t4)
        t6 = Max (t5, a, b)  t7 = Neg (t6)  t8 = Min (t7, k)  y = Clip (t8, "", top) }""",
    "softplus": """(float[N] x) => (float[N] y) <float one = {1}> {
        t1 = Exp (x)  t2 = Add (t1, one)  t3 = Log (t2)  t4 = Tanh (t3)  y = Mul (x, t4) }""",
    "log_sigmoid": "(float[N] x) => (float[N] y) { t1 = Sigmoid (x)  y = Log (t1) }",
    "gelu_product": "(float[N] a, float[N] b) => (float[N] y) { t1 = Gelu (a)  y = Mul (t1, b) }",
    "powers": """(float[N] a, float[N] b) => (float[N] y) {
        t1 = Pow (a, b)  t2 = Sqrt (t1)  y = Reciprocal (t2) }""",
    "activations": """(float[N] a, float[N] b) => (float[N] y) {
        t1 = Sigmoid (a)  t2 = Erf (b)  t3 = Relu (t2)  t4 = Gelu <approximate = "tanh"> (t3)
        y = Add (t1, t4) }""",
    "six_inputs": """(float[N] a, float[N] b, float[N] c, float[N] d, float[N] e, float[N] f)
        => (float[N] y) {
        t1 = Mul (a, b)  t2 = Mul (c, d)  t3 = Sub (t1, t2)  t4 = Mul (t3, e)  y = Add (t4, f) }""",
}


@pytest.mark.parametrize("name", CHAINS)
def test_a_chain_passes_all_its_cases(workspace, name):
    workspace.write_model("spec.onnxtxt", f"g {CHAINS[name]}")
    workspace.ok("new-op", name, "--spec", "spec.onnxtxt")
    assert len(workspace.ok("validate", name).json["cases"]) >= 30
