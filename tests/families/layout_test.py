"""Generated layout operators are exact for awkward shapes, and copy only what a DMA cannot follow."""

import pytest
from operator_cases import passes, profiles

# Between them: single values, odd rows, rows around a vector, and axes that take several tiles.
VOLUMES = [[1, 1, 1], [2, 3, 5], [17, 1, 33], [3, 16, 15], [1, 257, 67], [65, 7, 2], [2, 2, 5003]]


@pytest.mark.parametrize("dtype", ["float", "int8", "int64"])
def test_transposes_slices_and_reshapes_of_every_element_size(workspace, dtype):
    graph = f"""({dtype}[A,B,C] x) => ({dtype}[?] y)
        <int64[1] flat = {{-1}}, int64[3] repeats = {{2, 1, 3}}, int64[3] axes = {{0, 1, -1}},
         int64[3] starts = {{-1, 0, -1}}, int64[3] steps = {{-1, 2, -3}},
         int64[3] ends = {{-9223372036854775807, 9223372036854775807, -99999}}> {{
        turned = Transpose <perm = [2, 0, 1]> (x)  tiled = Tile (turned, repeats)
        sliced = Slice (x, starts, ends, axes, steps)  twice = Concat <axis = -1> (sliced, sliced)
        first = Reshape (tiled, flat)  second = Reshape (twice, flat)
        y = Concat <axis = 0> (second, first) }}"""
    passes(workspace, graph, [{"shapes": [shape], "values": ["uniform -100 100"]} for shape in VOLUMES])


def test_blocks_move_between_depth_and_space_and_parts_are_split_off(workspace):
    graph = """(float[N,36,H,W] x) => (float[?,?,?,?] a, float[?,?,?,?] b, float[?,?,?,?] c) {
        wide = DepthToSpace <blocksize = 2> (x)  wider = DepthToSpace <blocksize = 3, mode = "CRD"> (wide)
        deep = SpaceToDepth <blocksize = 6> (wider)  a, b = Split <axis = 1, num_outputs = 2> (deep)
        c = Identity (wide) }"""
    passes(workspace, graph, [[[1, 36, 1, 1]], [[2, 36, 3, 5]], [[1, 36, 17, 40]]], "--no-memcheck")


def test_rotary_embedding_passes_on_what_it_does_not_rotate(workspace):
    graph = """(float[B,H,S,D] x, float[B,S,3] cosine, float[B,S,3] sine) => (float[B,H,S,D] y) {
        y = RotaryEmbedding <interleaved = 1, rotary_embedding_dim = 6> (x, cosine, sine) }"""
    cases = [[[2, 3, 5, size], [2, 5, 3], [2, 5, 3]] for size in (6, 8, 64)]
    passes(workspace, graph, cases, "--no-memcheck", opset=23)


def test_a_softmax_between_transposes_needs_no_copy(workspace):
    graph = """(float[N,C,H,W] x) => (float[N,C,H,W] y) {
        last = Transpose <perm = [0, 2, 3, 1]> (x)  soft = Softmax <axis = -1> (last)
        y = Transpose <perm = [0, 3, 1, 2]> (soft) }"""
    (case,) = profiles(workspace, graph, [[[2, 21, 33, 17]]]).values()
    assert {phase["function"] for phase in case["phases"]} == {"tried"}
    workspace.ok("validate", "tried", "--no-memcheck")


def test_large_transposes_are_near_their_floor(workspace):
    graph = "(float[A,B] x) => (float[B,A] y) { y = Transpose (x) }"
    for case in profiles(workspace, graph, [[[1024, 512]], [[1001, 503]], [[64, 12544]]]).values():
        assert case["estimate_us"] < 1.2 * case["floor_us"]


def test_a_long_reversal_takes_passes_instead_of_a_phase_per_tile(workspace):
    graph = """(int8[N] x) => (int8[N] y) <int64[1] back = {-1}, int64[1] end = {-9999999}> {
        y = Slice (x, back, end, "", back) }"""
    (case,) = profiles(workspace, graph, [[[1_000_003]]]).values()
    assert len(case["phases"]) <= 20
    workspace.ok("validate", "tried", "--no-memcheck")


def test_transposes_with_more_axes_or_longer_steps_than_a_descriptor_has(workspace):
    graph = "(int8[A,B,C,D,E,F,G,H,I] x) => (int8[I,H,G,F,E,D,C,B,A] y) { y = Transpose (x) }"
    shapes = [[4] * 9, [4_200_000, 1, 1, 1, 1, 1, 1, 1, 2]]
    passes(workspace, graph, [[shape] for shape in shapes], "--no-memcheck")
