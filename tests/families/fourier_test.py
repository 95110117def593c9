"""DFT and STFT, beyond what their node tests cover."""

import pytest
from operator_cases import generate, passes_with_chained_descriptors

TRANSFORMS = {
    "padded": (
        """(float[B,21,1] x) => (float[B,17,2] y) <int64 length = {32}> {
        y = DFT <onesided = 1> (x, length) }""",
        [[3, 21, 1]],
    ),
    "cut_and_inverse": (
        """(float[50,B,2] x) => (float[37,B,2] y) <int64 length = {37}, int64 axis = {0}> {
        y = DFT <inverse = 1> (x, length, axis) }""",
        [[50, 5, 2]],
    ),
    "odd_frames": (
        """(float[B,L,1] x, float[25] window) => (float[B,?,13,2] y) <int64 hop = {7}> {
        y = STFT (x, hop, window) }""",
        [[2, 201, 1], [25]],
    ),
    "complex_frames": (
        """(float[B,L,2] x, float[16] window) => (float[B,?,16,2] y) <int64 hop = {5}> {
        y = STFT <onesided = 0> (x, hop, window) }""",
        [[2, 60, 2], [16]],
    ),
    "to_reals": (
        """(float[B,9,2] x) => (float[B,15,1] y) <int64 length = {15}> {
        y = DFT <inverse = 1, onesided = 1> (x, length) }""",
        [[3, 9, 2]],
    ),
}


@pytest.mark.parametrize("name", TRANSFORMS)
def test_a_transform(workspace, name):
    graph, shapes = TRANSFORMS[name]
    passes_with_chained_descriptors(workspace, graph, [shapes])


def test_an_operator_keeps_its_length_and_takes_any_batch(workspace):
    generate(workspace, "(float[4,10,2] x) => (float[4,10,2] y) { y = DFT (x) }", [[[7, 10, 2]]])
    assert "float[B,10,2] x" in (workspace / "ops/tried/spec.onnxtxt").read_text()


def test_a_table_that_is_too_large_is_refused(workspace):
    graph = "(float[1,8192,2] x) => (float[1,8192,2] y) { y = DFT (x) }"
    workspace.write("spec.onnxtxt", f'<ir_version: 10, opset_import: ["" : 21]> g {graph}')
    assert (
        "4096" in workspace.run("new-op", "tried", "--spec", "spec.onnxtxt").only("GEN001", status=2)["what"]
    )
