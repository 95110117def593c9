"""On Ascend, a normalisation makes exactly 0 of a constant row, whatever its length and its constant."""

import pytest

TINY = "epsilon = 1e-12"
NORMALISATIONS = {
    "layer": f"y = LayerNormalization <{TINY}> (t, w)",
    "instance": f"y = InstanceNormalization <{TINY}> (t, scale, bias)",
    "group": f"y = GroupNormalization <{TINY}, num_groups = 1> (t, scale, bias)",
    "batch": f"y, m, v = BatchNormalization <{TINY}, training_mode = 1> (t, scale, bias, scale, scale)",
    "mean_variance": "y = MeanVarianceNormalization <axes = [0, 2]> (t)",
    "exported": """m = ReduceMean(t, last)  d = Sub(t, m)  square = Pow(d, two)  v = ReduceMean(square, last)
        e = Add(v, tiny)  s = Sqrt(e)  y = Div(d, s)""",
}
PARAMETERS = {"w": ("N", "choice 1"), "scale": ("2", "choice 1"), "bias": ("2", "zeros")}
ADDENDS = [(13, 0.10009765625), (-0.3, 1e-5), (30000, 0.7), (1e-30, 0), (-3.4028234e38, 0), (3e37, 1e35)]


@pytest.mark.parametrize("kind", NORMALISATIONS)
def test_a_constant_row_normalises_to_zero(workspace, kind):
    nodes = NORMALISATIONS[kind]
    parameters = {name: each for name, each in PARAMETERS.items() if f", {name}" in nodes}
    declared = "".join(f", float[{extent}] {name}" for name, (extent, _) in parameters.items())
    # A reshape of a computed tensor, as into groups, is refused.
    given, total = ("t", "") if kind == "group" else ("a, float[B,2,N] b", "t = Add(a, b)")
    graph = f"""g (float[B,2,N] {given}{declared}) => (float[B,2,N] y)
        <int64[1] last = {{-1}}, float two = {{2}}, float tiny = {{1e-12}}> {{ {total}  {nodes} }}"""
    workspace.write_model("spec.onnxtxt", graph)
    workspace.ok("new-op", "tried", "--spec", "spec.onnxtxt", "--target", "ascend")

    def case(length, a, b, batch=1):
        terms = [a + b] if kind == "group" else [a, b]
        shapes = [[length if extent == "N" else 2] for extent, _ in parameters.values()]
        return {
            "shapes": [[batch, 2, length]] * len(terms) + shapes,
            "values": [f"choice {term}" for term in terms] + [values for _, values in parameters.values()],
        }

    cases = [case(length, *pair) for length in (3, 384, 16385) for pair in ADDENDS]
    cases.append(case(300007, *ADDENDS[0]))
    if kind in ("batch", "mean_variance"):
        # A row in so many pieces that the sum of their sums drifts.
        cases.append(case(2, *ADDENDS[0], batch=20011))
    workspace.write_cases("tried", *cases)
    workspace.ok("validate", "tried", "--rtol", "0", "--atol", "0")


def test_rows_that_are_nearly_constant_or_have_an_outlier_keep_their_precision(workspace):
    graph = f"g (float[M,N] t, float[N] w) => (float[M,N] y) {{ {NORMALISATIONS['layer']} }}"
    workspace.write_model("spec.onnxtxt", graph)
    workspace.ok("new-op", "tried", "--spec", "spec.onnxtxt", "--target", "ascend")
    spreads = {(500, 2): "normal 1 1e-5", (9, 768): "normal 1000 0.01", (9, 4096): "mask 0.0003 20000 0.3"}
    cases = [{"shapes": [[m, n], [n]], "values": [each, "normal 0 1"]} for (m, n), each in spreads.items()]
    workspace.write_cases("tried", *cases)
    workspace.ok("validate", "tried")
