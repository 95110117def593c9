"""Generated scatters, with duplicate indices, and with results and updates that exceed a core."""

import numpy as np
import pytest
from operator_cases import generate, passes, steps_of


def indexed(shapes, length, values="normal 0 1"):
    """A case of data, indices from either end, and updates."""
    return {"shapes": shapes, "values": [values, f"uniform {-length} {length - 1}", values]}


def run_tried(workspace, graph, inputs, shape):
    """The operator on these very values, which no golden would take."""
    generate(workspace, graph, [[list(each.shape) for each in inputs.values()]])
    types = {"float32": "float", "int64": "int64"}
    declared = [f"{types[each.dtype.name]}{list(each.shape)} {name}" for name, each in inputs.items()]
    node = f'y = mydomain.tried <shape = {shape}, data_type = "float32"> ({", ".join(inputs)})'
    workspace.write_model("m.onnxtxt", f"g ({', '.join(declared)}) => (float{shape} y) {{ {node} }}")
    config = workspace.write_config(custom_ops={"mydomain.tried": {"op_config": "ops/tried/tried.yaml"}})
    return workspace.outputs_for("m.onnxtxt", inputs, "--vitisai-config", config)["y"]


@pytest.mark.parametrize(
    ("dtype", "reduction"), [("float", "none"), ("float", "add"), ("int8", "max"), ("int64", "add")]
)
def test_scatter_nd_of_lines(workspace, dtype, reduction):
    graph = f"""({dtype}[L,C] x, int64[J,1] at, {dtype}[J,C] v) => ({dtype}[L,C] y) {{
        y = ScatterND <reduction = "{reduction}"> (x, at, v) }}"""
    sizes = [(1, 1, 1), (7, 33, 50), (9001, 40, 700), (20, 1, 3001), (5003, 1, 77), (5, 601, 9)]
    cases = [
        indexed([[places, width], [count, 1], [count, width]], places, "uniform -100 100")
        for places, width, count in sizes
    ]
    passes(workspace, graph, cases)


@pytest.mark.parametrize("reduction", ["none", "mul", "min"])
def test_scatter_elements_with_fewer_updates_than_data_along_other_axes(workspace, reduction):
    graph = f"""(float[A,B,C] x, int32[D,E,F] at, float[D,E,F] v) => (float[A,B,C] y) {{
        y = ScatterElements <axis = 1, reduction = "{reduction}"> (x, at, v) }}"""
    pairs = [
        ([3, 5, 7], [2, 9, 5]),
        ([2, 9001, 3], [2, 1301, 3]),
        ([37, 6, 1], [37, 11, 1]),
        ([3, 301, 45], [2, 170, 45]),
        ([31, 17, 17], [8, 2, 17]),
    ]
    passes(workspace, graph, [indexed([data, at, at], data[1], "signed 0.5 1.5") for data, at in pairs])


def test_an_expanded_index_moves_whole_lines_and_sums_stay_wide(workspace):
    graph = """(float[L,48] x, int64[J,1] at, float[J,48] v) => (float[L,48] y) <int64[2] wide = {1, 48}> {
        all = Expand (at, wide)
        y = ScatterElements <reduction = "add"> (x, all, v) }"""
    passes(workspace, graph, [indexed([[5, 48], [3000, 1], [3000, 48]], 5, "uniform 1 2")])
    (case,) = workspace.ok("profile", "tried").json["cases"]
    assert case["estimate_us"] < 150


def test_computed_updates_keep_their_bits_for_the_next_node(workspace):
    graph = """(float[A,B,C] x, int64[J,2] at, float[J,C] v) => (float[A,B,C] y) <float one = {1}> {
        near_one = Cos (v)
        all = ScatterND (x, at, near_one)
        y = Sub (all, one) }"""
    values = ["uniform 0 0.5", "uniform -3 2", "uniform 0.01 0.1"]
    passes(workspace, graph, [{"shapes": [[3, 5, 7], [11, 2], [11, 7]], "values": values}])


def test_bools_scatter_with_a_reduction(workspace):
    graph = """(bool[N] x, int64[J] at, bool[J] v) => (bool[N] y) {
        y = ScatterElements <reduction = "add"> (x, at, v) }"""
    passes(workspace, graph, [indexed([[101], [70], [70]], 101, "uniform 0 1")])


def test_an_update_out_of_range_is_passed_over(workspace):
    graph = "(float[A,B] x, int64[J,2] at, float[J] v) => (float[A,B] y) { y = ScatterND (x, at, v) }"
    at = np.int64([[0, 3], [1, -4], [2**32, 0], [-3, 0], [-1, -1]])
    inputs = {"x": np.zeros([2, 3], np.float32), "at": at, "v": np.float32([1, 2, 3, 4, 5])}
    assert run_tried(workspace, graph, inputs, [2, 3]).tolist() == [[0, 0, 0], [0, 0, 5]]


@pytest.mark.parametrize(("batch", "length"), [(0, 2), (1, 1), (1, 2)])
def test_gather_nd(workspace, batch, length):
    extents = ",".join("?" * (6 - batch - length))
    graph = f"""(float[A,B,C,D] x, int64[A,J,{length}] at) => (float[{extents}] y) {{
        y = GatherND <batch_dims = {batch}> (x, at) }}"""
    cases = [
        {"shapes": [data, [data[0], count, length]], "values": ["normal 0 1", "uniform -3 2"]}
        for data, count in [([3, 3, 3, 1], 1), ([3, 5, 7, 33], 70), ([4, 90, 41, 6], 19)]
    ]
    passes(workspace, graph, cases)


def test_max_unpool_of_planes_that_exceed_a_core(workspace):
    graph = """(float[N,C,H,W] x, int64[N,C,H,W] at) => (float[N,C,?,?] y) {
        y = MaxUnpool <kernel_shape = [3, 2], strides = [2, 2]> (x, at) }"""
    cases = [
        {
            "shapes": [[2, channels, height, width]] * 2,
            "values": ["normal 0 1", f"planes {height * width} {(2 * height + 1) * 2 * width}"],
        }
        for channels, height, width in [(1, 1, 1), (35, 3, 5), (2, 61, 67)]
    ]
    passes(workspace, graph, cases)


def test_col2im_adds_up_blocks_that_overlap(workspace):
    graph = """(float[N,K,1280] x) => (float[N,?,41,63] y)
        <int64[2] image = {41, 63}, int64[2] block = {3, 2}> {
        y = Col2Im <pads = [1, 2, 0, 1], strides = [2, 1], dilations = [1, 2]> (x, image, block) }"""
    passes(workspace, graph, [[[1, 6, 1280]], [[2, 6 * 35, 1280]]])


@pytest.mark.parametrize("mode", ["linear", "circular"])
def test_a_static_cache_is_one_operator_with_its_attention(workspace, mode):
    graph = f"""(float[B,4,S,32] q, float[B,2,S,32] k, float[B,2,S,32] v, float[B,2,L,32] keys,
        float[B,2,L,32] values, int64[B] at, float[B,1,S,L] mask)
        => (float[B,4,S,32] y, float[B,2,L,32] all_keys, float[B,2,L,32] all_values) {{
        all_keys = TensorScatter <mode = "{mode}"> (keys, k, at)
        all_values = TensorScatter <mode = "{mode}"> (values, v, at)
        y = Attention (q, all_keys, all_values, mask) }}"""
    cases = []
    for batch, fresh, length in [(1, 1, 300), (2, 5, 17)]:
        rows, cache = [batch, 2, fresh, 32], [batch, 2, length, 32]
        last = length - fresh if mode == "linear" else 5 * length
        cases.append(
            {
                "shapes": [
                    [batch, 4, fresh, 32],
                    rows,
                    rows,
                    cache,
                    cache,
                    [batch],
                    [batch, 1, fresh, length],
                ],
                "values": [*["normal 0 1"] * 5, f"uniform 0 {last}", "mask 0.3 -10000 0"],
            }
        )
    passes(workspace, graph, cases, opset=24)
    assert steps_of(workspace) == ["PutRows", "PutRows", "Attention"]


def test_a_sequence_of_length_0_stays_as_it_is(workspace):
    graph = "(float[T,B] x, int64[B] lengths) => (float[T,B] y) { y = ReverseSequence (x, lengths) }"
    passes(workspace, graph, [{"shapes": [[5, 40], [40]], "values": ["normal 0 1", "uniform 0 2"]}])
