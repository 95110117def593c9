"""Generated gathers and samplers, also where the source is larger than a core's memory."""

import numpy as np
import pytest
from operator_cases import generate, passes


@pytest.mark.parametrize(
    ("dtype", "index", "axis"), [("float", "int64", 0), ("int8", "int32", 1), ("float", "int64", 2)]
)
def test_gather_along_each_axis_with_negative_indices(workspace, dtype, index, axis):
    graph = f"""({dtype}[A,B,C] x, {index}[I,J] at) => ({dtype}[?,?,?,?] y) {{
        y = Gather <axis = {axis}> (x, at) }}"""
    cases = []
    for others, length, indices in [
        ([1, 1], 1, [1, 1]),
        ([3, 5], 7, [2, 3]),
        ([2, 33], 3001, [3, 41]),
        ([70, 1], 9, [1, 600]),
    ]:
        shape = [*others[:axis], length, *others[axis:]]
        cases.append(
            {"shapes": [shape, indices], "values": ["uniform -100 100", f"uniform {-length} {length - 1}"]}
        )
    passes(workspace, graph, cases)


def test_an_index_out_of_range_gives_zero(workspace):
    generate(workspace, "(float[N] x, int64[I] at) => (float[I] y) { y = Gather (x, at) }", [[[4], [6]]])
    node = 'y = mydomain.tried <shape = [6], data_type = "float32"> (x, at)'
    workspace.write_model("m.onnxtxt", f"g (float[4] x, int64[6] at) => (float[6] y) {{ {node} }}")
    inputs = {"x": np.float32([1, 2, 3, 4]), "at": np.int64([3, -4, 4, -5, 2**32 + 1, -(2**32) - 1])}
    config = workspace.write_config(custom_ops={"mydomain.tried": {"op_config": "ops/tried/tried.yaml"}})
    outputs = workspace.outputs_for("m.onnxtxt", inputs, "--vitisai-config", config)
    assert outputs["y"].tolist() == [4, 1, 0, 0, 0, 0]


def test_gather_elements_takes_fewer_rows_than_the_data_has(workspace):
    graph = """(float[A,B,C] x, int64[D,E,F] at) => (float[D,E,F] y) {
        y = GatherElements <axis = 1> (x, at) }"""
    pairs = [([3, 5, 7], [2, 9, 6]), ([2, 2003, 40], [2, 17, 33]), ([4, 6, 1], [4, 100, 1])]
    cases = [
        {"shapes": list(pair), "values": ["normal 0 1", f"uniform 0 {pair[0][1] - 1}"]} for pair in pairs
    ]
    passes(workspace, graph, cases, "--no-memcheck")


@pytest.mark.parametrize(
    ("mode", "padding", "align"),
    [("linear", "border", 1), ("nearest", "reflection", 1), ("cubic", "zeros", 0)],
)
def test_grid_sample_streams_images_that_exceed_a_core(workspace, mode, padding, align):
    graph = f"""(float[N,C,H,W] x, float[N,OH,OW,2] grid) => (float[N,C,OH,OW] y) {{
        y = GridSample <mode = "{mode}", padding_mode = "{padding}", align_corners = {align}> (x, grid) }}"""
    pairs = [([1, 1, 2, 2], [1, 1, 1, 2]), ([2, 3, 9, 7], [2, 5, 3, 2]), ([1, 2, 201, 333], [1, 20, 30, 2])]
    cases = [{"shapes": list(pair), "values": ["normal 0 1", "uniform -1.5 1.5"]} for pair in pairs]
    passes(workspace, graph, cases, "--no-memcheck")


def test_an_affine_grid_stays_wide_enough_to_sample_noise_in_a_large_image(workspace):
    graph = """(float[2,C,H,W] x, float[2,2,3] theta) => (float[2,C,17,30] y)
        <int64[4] size = {2, 1, 17, 30}> {
        grid = AffineGrid (theta, size)  y = GridSample (x, grid) }"""
    cases = [{"shapes": [[2, 2, 40, 4099], [2, 2, 3]], "values": ["normal 0 1", "uniform -0.5 0.5"]}]
    passes(workspace, graph, cases, "--no-memcheck")


def test_masks_from_coordinates(workspace):
    graph = """(int64[M,N] at, float[2] values, int64 k) => (float[M,37,N] y) <int64 depth = {37}> {
        hot = OneHot <axis = 1> (at, depth, values)  y = Trilu <upper = 0> (hot, k) }"""
    values = ["uniform -37 36", "normal 0 1", "uniform -5 5"]
    passes(
        workspace,
        graph,
        [{"shapes": [shape, [2], []], "values": values} for shape in [[1, 1], [3, 70]]],
        "--no-memcheck",
    )
