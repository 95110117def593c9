"""Generated attention: as exporters spell it out, and as the nodes of ONNX and of ONNX Runtime."""

import re

import pytest
from operator_cases import generate, passes, steps_of

LOWEST = "-3.4028234e38"
NORMAL = "normal 0 1"


def test_an_exported_attention_is_one_step_at_any_size(workspace):
    graph = """(float[B,H,S,D] q, float[B,H,D,T] k, float[B,H,T,E] v, float[I,J,M,N] mask)
        => (float[B,H,S,E] y) <float root = {5.656854}> {
        products = MatMul (q, k)  scaled = Div (products, root)  scores = Add (scaled, mask)
        weights = Softmax <axis = -1> (scores)  y = MatMul (weights, v) }"""

    def shapes(batch, heads, queries, keys, size, value_size, mask):
        sizes = [[queries, size], [size, keys], [keys, value_size]]
        return [*([batch, heads, *each] for each in sizes), mask]

    padded = shapes(2, 2, 19, 301, 16, 16, [2, 1, 1, 301])
    cases = [
        shapes(1, 1, 1, 1, 1, 1, [1, 1, 1, 1]),
        shapes(2, 3, 5, 7, 3, 11, [2, 3, 5, 7]),
        shapes(1, 2, 131, 67, 33, 9, [1, 1, 131, 67]),
        shapes(1, 1, 1031, 37, 8, 8, [1, 1, 1031, 1]),
        shapes(1, 1, 9, 41, 256, 256, [1, 1, 1, 41]),
        shapes(1, 1, 9, 11, 512, 512, [1, 1, 1, 11]),
        shapes(70, 3, 2, 5, 4, 4, [70, 1, 1, 5]),
        {"shapes": padded, "values": [NORMAL] * 3 + [f"choice 0 {LOWEST}"]},
        {"shapes": padded, "values": [NORMAL] * 3 + [f"choice {LOWEST}"]},
        {"shapes": padded, "values": [NORMAL] * 3 + ["choice -10000"]},
        # Peaks are outgrown again and again.
        {"shapes": padded, "values": ["normal 0 6", "normal 0 6", NORMAL, NORMAL]},
    ]
    passes(workspace, graph, cases)
    assert steps_of(workspace) == ["Attention"]


def test_projected_heads_need_no_copy_and_keep_their_precision(workspace):
    """As torch exports its attention, with grouped heads. q, k and v are fp32 scratch."""
    graph = """(float[2,37,48] a, float[2,21,16] b, float[2,21,16] c, bool[2,1,37,21] seen)
        => (float[2,37,48] y)
        <float root = {0.5946036}, float zero = {0}, float hidden = {-inf}, int64[1] two = {2},
         int64[4] heads = {0, 0, -1, 8}, int64[5] groups = {2, 2, 3, 21, 8}, int64[4] joined = {2, 6, 21, 8},
         int64[3] merged = {0, 0, -1}> {
        q0 = Mul (a, a)  q1 = Reshape (q0, heads)  q2 = Transpose <perm = [0, 2, 1, 3]> (q1)
        k0 = Mul (b, b)  k1 = Reshape (k0, heads)  k2 = Transpose <perm = [0, 2, 1, 3]> (k1)
        v0 = Sin (c)     v1 = Reshape (v0, heads)  v2 = Transpose <perm = [0, 2, 1, 3]> (v1)
        k3 = Unsqueeze (k2, two)  k4 = Expand (k3, groups)  k5 = Reshape (k4, joined)
        v3 = Unsqueeze (v2, two)  v4 = Expand (v3, groups)  v = Reshape (v4, joined)
        k6 = Transpose <perm = [0, 1, 3, 2]> (k5)  k = Mul (k6, root)  q = Mul (q2, root)
        products = MatMul (q, k)  scores = Where (seen, products, hidden)  p = Softmax (scores)
        empty = IsNaN (p)  weights = Where (empty, zero, p)  o = MatMul (weights, v)
        rows = Transpose <perm = [0, 2, 1, 3]> (o)  y = Reshape (rows, merged) }"""
    shapes = [[2, 37, 48], [2, 21, 16], [2, 21, 16], [2, 1, 37, 21]]
    masks = ["choice 0 1", "choice 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1"]
    passes(
        workspace,
        graph,
        [{"shapes": shapes, "values": ["normal 0 2"] * 3 + [mask]} for mask in masks],
        "--no-memcheck",
    )
    assert steps_of(workspace) == ["Pointwise"] * 4 + ["Attention"]
    workspace.ok("docs", "tried")
    design = (workspace / "ops/tried/design.md").read_text()
    phases_of_views = re.findall(r"\| layout \| \w+ \| \w+ \| (\d+) \|", design)
    assert set(phases_of_views) == {"0"}


@pytest.mark.parametrize("output", ["scores", "weights"])
def test_scores_that_are_needed_elsewhere_stay(workspace, output):
    graph = f"""(float[H,S,D] q, float[H,D,S] k, float[H,S,D] v) => (float[H,S,D] y, float[H,S,S] {output}) {{
        scores = MatMul (q, k)  weights = Softmax (scores)  y = MatMul (weights, v) }}"""
    generate(workspace, graph, [[[2, 3, 3]]])
    assert steps_of(workspace).count("Matmul") >= 2
    assert "Attention" not in steps_of(workspace)


def test_onnx_attention_with_grouped_heads_a_past_and_a_causal_mask(workspace):
    graph = """(float[2,45,30] q, float[2,45,10] k, float[2,45,6] v, bool[45,46] seen, float[2,2,1,5] past_k,
        float[2,2,1,3] past_v) => (float[2,45,18] y, float[2,2,46,5] all_k, float[2,2,46,3] all_v) {
        y, all_k, all_v = Attention <q_num_heads = 6, kv_num_heads = 2, is_causal = 1>
            (q, k, v, seen, past_k, past_v) }"""
    shapes = [[2, 45, 30], [2, 45, 10], [2, 45, 6], [45, 46], [2, 2, 1, 5], [2, 2, 1, 3]]
    # With the second, some queries see no key.
    masks = ["choice 0 1", "choice 0 0 0 0 0 0 0 1"]
    cases = [{"shapes": shapes, "values": [NORMAL] * 3 + [mask] + [NORMAL] * 2} for mask in masks]
    passes(workspace, graph, cases, "--no-memcheck", opset=23)


@pytest.mark.parametrize("device", ["ve2", "stx"])
def test_causal_attention_on_each_device_and_on_several_stamps(workspace, device):
    graph = """(float[B,H,S,D] q, float[B,G,T,D] k, float[B,G,T,D] v) => (float[B,H,S,D] y) {
        y = Attention <is_causal = 1> (q, k, v) }"""
    config = workspace.write_config(device=device, tp_size=6 if device == "ve2" else 1)
    sizes = [([1, 7, 150, 64], [1, 7, 150, 64]), ([3, 4, 601, 8], [3, 2, 523, 8])]
    passes(workspace, graph, [[q, k, k] for q, k in sizes], "--vitisai-config", config, opset=23)


def test_a_cap_comes_before_the_mask(workspace):
    graph = """(float[1,2,9,8] q, float[1,2,21,8] k, float[1,2,21,8] v, float[9,21] mask)
        => (float[1,2,9,8] y) { y = Attention <softcap = 1.5, is_causal = 1> (q, k, v, mask) }"""
    shapes = [[1, 2, 9, 8], [1, 2, 21, 8], [1, 2, 21, 8], [9, 21]]
    passes(workspace, graph, [{"shapes": shapes, "values": [NORMAL] * 3 + ["choice 0 -10000"]}], opset=23)


def passes_contrib(workspace, graph, cases):
    passes(workspace, graph, cases, "--no-memcheck", opset='21, "com.microsoft" : 1')


def test_multi_head_attention(workspace):
    graph = """(float[2,5,12] q, float[2,5,12] k, float[2,5,12] v, float[36] bias, int32[2,14] seen,
        float[1,3,5,14] extra, float[2,3,9,4] past_k, float[2,3,9,4] past_v)
        => (float[2,5,12] y, float[2,3,14,4] all_k, float[2,3,14,4] all_v) {
        y, all_k, all_v = com.microsoft.MultiHeadAttention <num_heads = 3, unidirectional = 1>
            (q, k, v, bias, seen, extra, past_k, past_v) }"""
    shapes = [[2, 5, 12], [2, 5, 12], [2, 5, 12], [36], [2, 14], [1, 3, 5, 14], [2, 3, 9, 4], [2, 3, 9, 4]]
    passes_contrib(
        workspace, graph, [{"shapes": shapes, "values": [NORMAL] * 4 + ["choice 0 1"] + [NORMAL] * 3}]
    )


def test_group_query_attention_on_a_packed_prompt_with_rotation_and_a_window(workspace):
    graph = """(float[2,19,256] qkv, int32[2] last, float[40,8] cos, float[40,8] sin)
        => (float[2,19,128] y, float[2,2,19,32] all_k, float[2,2,19,32] all_v) <int32 total = {19}> {
        y, all_k, all_v = com.microsoft.GroupQueryAttention
            <num_heads = 4, kv_num_heads = 2, do_rotary = 1, local_window_size = 7, softcap = 2.0>
            (qkv, "", "", "", "", last, total, cos, sin) }"""
    shapes = [[2, 19, 256], [2], [40, 8], [40, 8]]
    passes_contrib(workspace, graph, [{"shapes": shapes, "values": [NORMAL, "choice 18", NORMAL, NORMAL]}])


def test_group_query_attention_writes_its_cache_where_the_lengths_say(workspace):
    graph = """(float[3,1,32] q, float[3,1,16] k, float[3,1,16] v, float[3,2,40,8] past_k,
        float[3,2,40,8] past_v, int32[3] last)
        => (float[3,1,32] y, float[3,2,40,8] all_k, float[3,2,40,8] all_v) <int32 total = {40}> {
        y, all_k, all_v = com.microsoft.GroupQueryAttention <num_heads = 4, kv_num_heads = 2>
            (q, k, v, past_k, past_v, last, total) }"""
    shapes = [[3, 1, 32], [3, 1, 16], [3, 1, 16], [3, 2, 40, 8], [3, 2, 40, 8], [3]]
    values = [[NORMAL] * 5 + [lengths] for lengths in ["uniform 0 39", "choice 39"]]
    passes_contrib(workspace, graph, [{"shapes": shapes, "values": each} for each in values])


def test_group_query_attention_with_a_constant_length(workspace):
    graph = """(float[1,12,32] q, float[1,12,16] k, float[1,12,16] v)
        => (float[1,12,32] y) <int32[1] last = {11}, int32 total = {12}> {
        y, all_k, all_v = com.microsoft.GroupQueryAttention <num_heads = 4, kv_num_heads = 2>
            (q, k, v, "", "", last, total) }"""
    passes_contrib(
        workspace, graph, [{"shapes": [[1, 12, 32], [1, 12, 16], [1, 12, 16]], "values": [NORMAL] * 3}]
    )


def test_a_decoding_step_passes_its_own_cases_though_they_have_several_queries(workspace):
    graph = """(float[1,3,1,16] q, float[1,3,8,16] k, float[1,3,8,16] v, bool[1,1,1,8] mask)
        => (float[1,3,1,16] y) { y = Attention (q, k, v, mask) }"""
    workspace.write("spec.onnxtxt", f'<ir_version: 10, opset_import: ["" : 23]>\ng {graph}')
    workspace.ok("new-op", "tried", "--spec", "spec.onnxtxt")
    cases = workspace.ok("validate", "tried", "--case", "typical", "--no-memcheck").json["cases"]
    assert [shape[2] > 1 for shape in cases[0]["input_shapes"]] == [True, True, True, False]
