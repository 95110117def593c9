"""Default cases for a spec whose symbols depend on each other, or on attributes."""

import pytest
import yaml


def write_spec(workspace, graph):
    workspace.write("spec.onnxtxt", f'<ir_version: 10, opset_import: ["" : 23]> g {graph}')


@pytest.mark.parametrize(
    ("graph", "smallest"),
    [
        (
            "(float[N,C,L] x, float[M,C,K] w) => (float[N,M,?] y) { y = Conv <kernel_shape = [31]> (x, w) }",
            [[1, 1, 31]],
        ),
        (
            "(float[N,C,L] x, float[M,D,3] w) => (float[N,M,?] y) { y = Conv <group = 2050> (x, w) }",
            [[1, 2050, 3], [2050, 1, 3]],
        ),
        (
            """(float[1,S,D] q, float[1,S,E] k, float[S,T] mask, float[1,2,P,F] past)
            => (float[1,S,D] y, float[1,2,T,F] keys, float[1,2,T,F] values) { y, keys, values =
            Attention <q_num_heads = 14, kv_num_heads = 2, is_causal = 1> (q, k, k, mask, past, past) }""",
            [[1, 1, 14], [1, 1, 2], [1, 2], [1, 2, 1, 1]],
        ),
    ],
)
def test_symbols_follow_the_nodes_that_tie_them(workspace, graph, smallest):
    write_spec(workspace, graph)
    workspace.ok("new-op", "tried", "--spec", "spec.onnxtxt")
    cases = yaml.safe_load((workspace / "ops/tried/test/cases.yaml").read_text())["cases"]
    assert {case["name"]: case["shapes"] for case in cases}["smallest"] == smallest


def test_an_extent_that_cannot_be_guessed_is_asked_for(workspace):
    write_spec(
        workspace,
        """(float[B,L,1] x, float[W] window) => (float[B,?,?,2] y) <int64 hop = {7}, int64 length = {25}> {
        y = STFT (x, hop, window, length) }""",
    )
    words = ["new-op", "tried", "--spec", "spec.onnxtxt"]
    assert "--dim" in workspace.run(*words).only("SPC002", status=2)["fix"]
    workspace.ok(*words, "--dim", "W=25")
