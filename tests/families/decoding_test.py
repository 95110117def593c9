"""A few queries against many keys: the cores divide the heads or the keys, and read a cache in place."""

import re

import pytest
from operator_cases import generate, passes, steps_of

NORMAL = "normal 0 1"
CONTRIB = '21, "com.microsoft" : 1'
HIDING = ["mask 0.25 -10000 0", "choice -3.4028234e38"]


def profiled(workspace, *options):
    """The first case, whose program must be likely to fit."""
    (case,) = workspace.ok("profile", "tried", "--case", "case0", *options).json["cases"]
    least, most = case["program_bytes"]
    assert least + (most - least) / 3 <= 16384
    return case


@pytest.mark.parametrize(
    "settings",
    [
        {"device": "ve2", "tp_size": 3},
        {"device": "stx"},
        {"device": "ve2", "overlay": "aie2_6x4x4_performant.yaml"},
    ],
)
def test_grouped_heads_after_a_past_that_they_copy(workspace, settings):
    graph = """(float[2,6,3,8] q, float[2,2,3,8] k, float[2,2,3,4] v, float[2,1,3,12] mask,
        float[2,2,9,8] past_k, float[2,2,9,4] past_v)
        => (float[2,6,3,4] y, float[2,2,12,8] all_k, float[2,2,12,4] all_v) {
        y, all_k, all_v = Attention <is_causal = 1> (q, k, v, mask, past_k, past_v) }"""

    def case(batch, heads, shared, queries, past, size, value_size, mask_rows, logits=NORMAL, mask=HIDING[0]):
        fresh, old = (
            [[batch, shared, rows, each] for each in (size, value_size)] for rows in (queries, past)
        )
        shapes = [[batch, heads, queries, size], *fresh, [*mask_rows, past + queries], *old]
        return {"shapes": shapes, "values": [logits, logits, NORMAL, mask, logits, NORMAL]}

    cases = [
        case(1, 9, 3, 1, 2047, 64, 64, [1, 1, 1]),
        case(1, 6, 2, 3, 301, 16, 24, [1, 1, 3]),
        case(2, 4, 2, 5, 256, 8, 8, [2, 1, 5], logits="normal 0 6"),
        case(1, 4, 1, 1, 401, 8, 8, [1, 1, 1], mask=HIDING[1]),
        case(3, 7, 7, 2, 9, 6, 4, [1, 1, 2]),
        case(1, 2, 1, 1, 131, 5, 3, [1, 1, 1]),
        case(1, 2, 1, 140, 3, 8, 8, [1, 1, 140]),
    ]
    config = ["--vitisai-config", workspace.write_config(**settings)]
    generate(workspace, graph, cases, opset=23)
    # The spec kept the extents that must add up, which the formula does not depend on.
    spec = workspace / "ops/tried/spec.onnxtxt"
    spec.write_text(re.sub(r"float\[[^]]*\]", "float[?,?,?,?]", spec.read_text()))
    workspace.ok("validate", "tried", *config)
    first = profiled(workspace, *config)
    assert len(first["phases"]) == 2
    # The second phase merges one part of the keys per call. The other overlay leaves L1 room to do without.
    assert "overlay" in settings or first["phases"][1]["calls"] > 3


@pytest.mark.parametrize("dtype", ["float", "float16"])
def test_keys_that_are_columns_are_divided_on_several_stamps(workspace, dtype):
    graph = """(T[B,H,S,D] q, T[B,G,D,K] k, T[B,G,K,D] v, T[B,H,S,K] mask) => (T[B,H,S,D] y) <T zero = {0}> {
        products = MatMul (q, k)  scores = Add (products, mask)  p = Softmax (scores)
        empty = IsNaN (p)  weights = Where (empty, zero, p)  y = MatMul (weights, v) }"""

    def case(batch, heads, shared, queries, keys, size, mask):
        shapes = [[batch, heads, queries, size], [batch, shared, size, keys], [batch, shared, keys, size]]
        return {"shapes": [*shapes, [batch, heads, queries, keys]], "values": [NORMAL] * 3 + [mask]}

    cases = [
        case(2, 3, 3, 1, 1501, 32, "mask 0.25 -inf 0"),
        # Most cores see no key, and then none does.
        case(1, 5, 1, 2, 700, 8, "mask 0.99 -inf 0"),
        case(1, 2, 2, 1, 700, 8, "choice -inf"),
        case(1, 37, 37, 1, 45, 10, "mask 0.25 -inf 0"),
    ]
    config = ["--vitisai-config", workspace.write_config(device="ve2", tp_size=2)]
    passes(workspace, graph.replace("T[", f"{dtype}[").replace("<T ", f"<{dtype} "), cases, *config)
    assert len(profiled(workspace, *config)["phases"]) == 2


def test_a_cap_and_a_cache_that_is_joined_before_the_node(workspace):
    graph = """(float[B,H,S,D] q, float[B,G,S,D] k, float[B,G,S,D] v, float[B,G,P,D] past_k,
        float[B,G,P,D] past_v) => (float[B,G,T,D] all_k, float[B,G,T,D] all_v, float[B,H,S,D] y) {
        all_k = Concat <axis = 2> (past_k, k)  all_v = Concat <axis = -2> (past_v, v)
        y = Attention <softcap = 1.5> (q, all_k, all_v) }"""
    fresh, past = [1, 2, 1, 32], [1, 2, 997, 32]
    passes(workspace, graph, [[[1, 8, 1, 32], fresh, fresh, past, past]], opset=23)
    assert len(profiled(workspace)["phases"]) == 2


def test_group_query_attention_rotates_fresh_rows_into_a_growing_cache(workspace):
    graph = """(float[1,S,64] q, float[1,S,32] k, float[1,S,32] v, float[1,2,200,16] past_k,
        float[1,2,200,16] past_v, int32[1] last, float[300,8] cos, float[300,8] sin)
        => (float[1,S,64] y, float[1,2,203,16] all_k, float[1,2,203,16] all_v) <int32 total = {203}> {
        y, all_k, all_v = com.microsoft.GroupQueryAttention <num_heads = 4, kv_num_heads = 2, do_rotary = 1>
            (q, k, v, past_k, past_v, last, total, cos, sin) }"""

    def case(rows, last):
        shapes = [[1, rows, 64], *[[1, rows, 32]] * 2, *[[1, 2, 200, 16]] * 2, [1], *[[300, 8]] * 2]
        return {"shapes": shapes, "values": [NORMAL] * 5 + [f"choice {last}"] + ["uniform -1 1"] * 2}

    cases = [case(1, 200), case(1, 2), case(3, 202), case(70, 75), case(203, 202)]
    passes(workspace, graph, cases, "--no-memcheck", opset=CONTRIB)
    assert steps_of(workspace).count("UpdateCache") == 2
