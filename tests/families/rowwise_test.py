"""Generated reductions, normalisations, running sums and top-k, on any rows and along any axes."""

import re

import numpy as np
import pytest
from operator_cases import passes, profiles, steps_of


def released_outputs(workspace, graph, inputs):
    """Of a model whose nodes all became one operator."""
    workspace.write_model("m.onnxtxt", graph)
    workspace.ok("new-op", "whole", "--spec", "m.onnxtxt")
    shapes = [list(each.shape) for each in inputs.values()]
    workspace.write("ops/whole/test/cases.yaml", f"cases: [{{name: one, shapes: {shapes}}}]")
    workspace.ok("release", "--model", "m.onnxtxt", "--ops", "whole", "--no-memcheck")
    return workspace.outputs_for("build/release/m/model.onnx", inputs)


def test_reductions_over_axes_that_are_apart_give_one_value_for_each_row(workspace):
    graph = """(float[A,B,C,D] x, float[C,1] w) => (float[A,C] y) <int64[2] axes = {1, 3}> {
        weighted = Mul (x, w)  y = ReduceLogSumExp <keepdims = 0> (weighted, axes) }"""
    shapes = [[1, 1, 1, 1], [2, 3, 5, 7], [3, 1, 4, 33], [2, 70, 3, 1], [1, 130, 2, 65], [2, 2, 1, 9001]]
    passes(workspace, graph, [[shape, [shape[2], 1]] for shape in shapes])


def test_a_residual_layer_norm_reads_four_tensors_in_rows_that_fit_a_core_or_not(workspace):
    graph = """(float[M,N] a, float[M,N] b, float[N] scale, float[N] bias)
        => (float[M,N] y, float[M,1] mean, float[M,1] factor) {
        sum = Add (a, b)  y, mean, factor = LayerNormalization (sum, scale, bias) }"""
    cases = [[[rows, size], [rows, size], [size], [size]] for rows, size in [(37, 101), (2, 40_009), (50, 2)]]
    passes(workspace, graph, cases, "--no-memcheck")


NORMALISATIONS = {
    "layer": "n = LayerNormalization <epsilon = 1e-12> (t, w)",
    "instance": "n = InstanceNormalization <epsilon = 1e-12> (t, scale, bias)",
    "group": "n = GroupNormalization <epsilon = 1e-12, num_groups = 2> (t, scale, bias)",
    "mean_variance": "n = MeanVarianceNormalization <axes = [2]> (t)",
    "exported": """m = ReduceMean <keepdims = 0> (t, last)  column = Unsqueeze (m, last)
        d = Sub (t, column)  square = Mul (d, d)  v = ReduceMean (square, last)
        e = Add (v, tiny)  s = Sqrt (e)  n = Div (d, s)""",
}


@pytest.mark.parametrize(("kind", "length"), [*((kind, 384) for kind in NORMALISATIONS), ("layer", 20_011)])
def test_a_constant_row_normalises_to_zero(workspace, kind, length):
    tensor = f"float[1,4,{length}]"
    ones = np.ones((1, 4, length), np.float32)
    inputs = {"a": 13 * ones, "b": 0.10009765625 * ones}
    parameters = {"w": ones[0, 0], "scale": ones[0, :, 0], "bias": 0 * ones[0, :, 0]}
    inputs |= {name: values for name, values in parameters.items() if f", {name}" in NORMALISATIONS[kind]}
    declared = ", ".join(f"float{list(values.shape)} {name}" for name, values in inputs.items())
    graph = f"""g ({declared}) => ({tensor} n) <int64[1] last = {{-1}}, float tiny = {{1e-12}}> {{
        t = Add (a, b)  {NORMALISATIONS[kind]} }}"""
    assert not released_outputs(workspace, graph, inputs)["n"].any()


@pytest.mark.parametrize("overlay", ["aie2_6x4x4.yaml", "aie2_6x4x4_performant.yaml"])
def test_a_chain_of_softmaxes_shares_its_batch_among_stamps(workspace, overlay):
    graph = """(float[B,M,N] x) => (float[B,M,N] y) {
        down = Softmax <axis = 1> (x)  y = LogSoftmax <axis = 2> (down) }"""
    config = ["--vitisai-config", workspace.write_config(overlay=overlay, tp_size=6)]
    passes(workspace, graph, [[[7, 150, 130]], [[1, 90, 400]]], "--no-memcheck", *config)
    workspace.ok("docs", "tried", *config)
    assert "the plan uses 4 stamps" in (workspace / "ops/tried/design.md").read_text()


def test_masks_pass_through_a_softmax_and_a_nan_spoils_only_its_row(workspace):
    graph = """g (float[4,50] x) => (float[4,50] y, float[4,1] peak) <int64[1] axes = {-1}> {
        y = Softmax (x)  peak = ReduceMax (x, axes) }"""
    x = np.zeros((4, 50), np.float32)
    x[0, 1:], x[1, 2:], x[2], x[3, 49] = -np.inf, np.finfo(np.float32).min, np.finfo(np.float32).min, np.nan
    outputs = released_outputs(workspace, graph, {"x": x})
    assert [list(row[:3]) for row in outputs["y"][:2]] == [[1, 0, 0], [0.5, 0.5, 0]]
    assert np.allclose(outputs["y"][2], 1 / 50, rtol=2**-8)
    assert np.isnan(outputs["y"][3]).all()
    assert list(np.isnan(outputs["peak"][:, 0])) == [False, False, False, True]


def test_the_first_or_the_last_of_equal_extremes_is_found_in_long_rows_of_integers(workspace):
    graph = """(int32[M,N] x) => (int64[M] first, int64[N] last) {
        first = ArgMax <axis = 1, keepdims = 0> (x)
        last = ArgMin <axis = 0, keepdims = 0, select_last_index = 1> (x) }"""
    shapes = [[1, 1], [3, 70_001], [301, 33]]
    passes(
        workspace,
        graph,
        [{"shapes": [shape], "values": ["uniform -3 3"]} for shape in shapes],
        "--no-memcheck",
    )


@pytest.mark.parametrize(("dtype", "attributes"), [("float", ""), ("int64", "<exclusive = 1, reverse = 1>")])
def test_a_running_sum_carries_over_from_chunk_to_chunk(workspace, dtype, attributes):
    graph = f"""({dtype}[A,B,C] x) => ({dtype}[A,B,C] y) <int64 axis = {{1}}> {{
        y = CumSum {attributes} (x, axis) }}"""
    shapes = [[1, 1, 1], [5, 33, 3], [2, 5003, 2], [2, 300_007, 1]]
    passes(workspace, graph, [{"shapes": [shape], "values": ["uniform -50 100"]} for shape in shapes])


def test_top_k_keeps_the_lowest_indices_of_equal_values_when_cores_share_a_row(workspace):
    graph = """(float[M,N] x) => (float[M,300] values, int64[M,300] indices) <int64[1] k = {300}> {
        values, indices = TopK <largest = 0> (x, k) }"""
    shapes = [[3, 300], [17, 8400], [2, 300_007]]
    ties = {"shapes": [[1, 100_003]], "values": ["choice 1 2 3"]}
    passes(workspace, graph, [*([shape] for shape in shapes), ties], "--no-memcheck")


def test_top_k_packs_its_values_and_indices_in_one_step_along_any_axis(workspace):
    graph = """(float16[A,B,C] x) => (float16[A,7,C] values, int64[A,7,C] indices) <int64[1] k = {7}> {
        values, indices = TopK <axis = 1> (x, k) }"""
    shapes = [[1, 7, 1], [37, 33, 1], [3, 1001, 2], [1, 70_001, 1]]
    ties = {"shapes": [[5, 3000, 1]], "values": ["choice -1 0 2"]}
    passes(workspace, graph, [*([shape] for shape in shapes), ties])
    assert steps_of(workspace) == ["TopKPlanes"]


@pytest.mark.parametrize(("dtype", "k"), [("float", 1024), ("int64", 512), ("int32", 33)])
def test_top_k_of_as_many_as_a_core_holds(workspace, dtype, k):
    graph = f"""({dtype}[M,N] x) => (int64[M,{k}] indices) <int64[1] k = {{{k}}}> {{
        values, indices = TopK <largest = 0> (x, k) }}"""
    shapes = [[2, k], [2, k + 1], [1, 20_011]]
    passes(workspace, graph, [{"shapes": [shape], "values": ["uniform -900 900"]} for shape in shapes])


def test_top_k_gives_back_signed_zeros_and_infinities(workspace):
    graph = """g (float[1,6] x) => (float[1,6] values, int64[1,6] indices) <int64[1] k = {6}> {
        values, indices = TopK (x, k) }"""
    x = np.float32([[-0.0, -np.inf, 0.0, -1.5, np.inf, -0.0]])
    outputs = released_outputs(workspace, graph, {"x": x})
    assert list(outputs["indices"][0]) == [4, 0, 2, 5, 3, 1]
    assert outputs["values"].tobytes() == x[0, [4, 0, 2, 5, 3, 1]].tobytes()


def test_short_rows_lie_along_the_lanes_whatever_their_operands_broadcast(workspace):
    graph = """(float[B,M,N] x, float[N] scale, float[B,M,1] shift, float[B,1,N] mask) => (float[B,M,N] y) {
        scaled = Mul (x, scale)  masked = Add (scaled, mask)  p = Softmax (masked)  y = Add (p, shift) }"""
    sizes = [(1, 1001, 2), (3, 333, 3), (70, 2, 9), (2, 700, 16), (1, 515, 21), (2, 300, 32)]
    passes(workspace, graph, [[[b, m, n], [n], [b, m, 1], [b, 1, n]] for b, m, n in sizes])


def test_a_softmax_over_short_rows_is_near_its_floor(workspace):
    graph = "(float[M,N] x) => (float[M,N] y) { y = Softmax (x) }"
    for case in profiles(workspace, graph, [[[20_000, 4]], [[10_000, 9]]]).values():
        assert case["estimate_us"] < 2 * case["floor_us"]


def test_a_k_that_no_core_can_hold_is_refused_by_name(workspace):
    graph = """g (float[5000] x) => (float[2000] values, int64[2000] indices) <int64[1] k = {2000}> {
        values, indices = TopK (x, k) }"""
    refusal = workspace.run("new-op", "top", "--spec", workspace.write_model("spec.onnxtxt", graph))
    assert refusal.only("GEN001", status=2)["what"] == "cannot generate TopK with a k above 1024"


def test_rows_that_fit_a_core_are_read_once_and_a_single_long_one_is_shared(workspace):
    graph = "(float[M,N] x) => (float[M,1] y) <int64[1] axes = {-1}> { y = ReduceSum (x, axes) }"
    for case in profiles(workspace, graph, [[[512, 768]], [[1, 1_000_003]]]).values():
        assert case["estimate_us"] < 1.3 * case["floor_us"]


def test_a_constant_row_normalises_to_its_bias_whatever_the_epsilon(workspace):
    graph = """(float[3,389] x, float[389] scale, float[389] bias) => (float[3,389] y) {
        y = LayerNormalization <epsilon = 1e-12> (x, scale, bias) }"""
    rows = np.float32([[3.0], [-0.15625], [1000.0]]).repeat(389, axis=1)
    inputs = {"x": rows, "scale": np.ones(389, np.float32), "bias": np.full(389, 0.5, np.float32)}
    assert (released_outputs(workspace, f"g {graph}", inputs)["y"] == 0.5).all()


def test_the_design_names_the_families_and_buffers_of_a_chain_that_takes_any_rank(workspace):
    workspace.ok("new-op", "chain", "--expr", "y = ReduceMax(Softmax(a * b), [-2], keepdims=0)")
    design = (workspace / "ops/chain/design.md").read_text()
    assert "**rowwise**, 2 of 3" in design and "**layout**, 1 of 3" in design and "pointwise" not in design
    assert "broadcast" not in design
    assert all(f"| {port}_l{level} |" in design for port in ("column", "row", "output") for level in (1, 2))


def test_the_stack_grows_with_the_kernel(workspace):
    graph = """(int64[8] a, float[4,8] b, float[8] w) => (float[4,8] y) <int64 c = {7}> {
        rest = Mod (a, c)  offset = Cast <to = 1> (rest)  t = Add (b, offset)
        y = LayerNormalization (t, w) }"""
    passes(workspace, graph, [[[8], [4, 8], [8]]], "--memcheck")
    config = workspace / "ops/tried/tried.yaml"
    config.write_text(re.sub(r"stack_size: \d+", "stack_size: 4096", config.read_text()))
    workspace.run("validate", "tried", "--memcheck").only("MEM003")
