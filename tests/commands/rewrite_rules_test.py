"""Each rewrite rule against ONNX Runtime, on seeded inputs of the test's own."""

import re

import numpy as np
import onnx
import onnxruntime
import pytest
from support import ROOT

MASKED = """(float[2,2,3,4] q, float[2,2,4,5] kt, int64[2,5] mask) => (y)
    <float zero = {{0}}, float fill = {{{fill}}}, int64[4] rows = {{2, 1, 1, 5}}> {{
    flags = Cast <to = 9> (mask)  keep = Reshape (flags, rows)  bias = Where (keep, zero, fill)
    s = MatMul (q, kt)  m = Add (s, bias)  p = Softmax <axis = -1> (m)
    bad = IsNaN (p)  y = Where (bad, zero, p) }}"""
QKV = "float[2,3,8] q, float[2,3,8] k, float[2,3,8] v"
PAST = "float[2,2,2,4] pk, float[2,2,2,4] pv"
NORM = "float[2,3,8] x, float[2,3,8] s, float[8] g, float[8] b, float[8] c"
EMBED = """(int32[2,5] ids, int32[2,5] kinds, int32[2,5] mask, float[4,8] words, float[6,8] places,
    float[2,8] types, float[8] g, float[8] b, float[8,24] w, float[24] c) => ({outputs}) {{
    e, n = com.microsoft.EmbedLayerNormalization (ids, kinds, words, places, types, g, b, mask)
    y = com.microsoft.Attention <num_heads = 2> (e, w, c, n) }}"""

# The rule, the opset, the nodes left on the CPU, and the graph.
CASES = [
    ("known_if", 17, 0, """(float[2,1] x) => (y, z) <int64 one = {1}> {
        s = Shape (x)  n = Gather (s, one)  c = Equal (n, one)
        y, z = If (c) <then_branch = t () => (float[2,1] a, float[2,1] b) <float k = {3}> {
            b = Mul (x, k)
            a = If (c) <then_branch = u () => (float[2,1] r) { r = Relu (b) },
                        else_branch = v () => (float[2,1] r) { r = Tan (b) }> },
          else_branch = e () => (float[2,1] a, float[2,1] b) { a = Neg (x)  b = Abs (x) }> }"""),
    ("local_function", 17, 0, """(float[2,4] x) => (y) {
        a = local.leak <slope = 0.3> (x)  y = local.leak (a) }
        <domain: "local", opset_import: ["" : 17]>
        leak <slope: float = 0.5> (p) => (q) {
        r = LeakyRelu <alpha: float = @slope> (p)  q = Add (r, p) }"""),
    ("unrolled_loop", 11, 0, """(float[2,4] h0, float[2,3,4] x, float[4,4] r) => (h, y) {
        h, y = Scan <num_scan_inputs = 1, scan_input_axes = [1], scan_input_directions = [1],
            scan_output_axes = [-1], scan_output_directions = [1],
            body = step (float[2,4] s, float[2,4] x_t) => (float[2,4] next, float[2,4] y_t) {
            mixed = MatMul (s, r)  sum = Add (mixed, x_t)  next = Tanh (sum)  y_t = Neg (s) }> (h0, x) }"""),
    ("unrolled_loop", 17, 0, """(float[4] h0, float[5,4] x) => (h) <int64 count = {3}> {
        h = Loop <body = step (int64 t, bool go, float[4] s) => (bool on, float[4] next) {
            on = Identity (go)  x_t = Gather (x, t)  next = Mul (s, x_t) }> (count, "", h0) }"""),
    ("loop_weights", 17, 1, """(float[2] h0, float[40,2] x) => (h) {
        h = Scan <num_scan_inputs = 1, body = step (float[2] s, float[2] x_t) => (float[2] next)
            <float[2] decay = {0.5, 0.75}> { bias = Constant <value = float[2] {1, 2}> ()
            kept = Mul (s, decay)  next = Sum (kept, x_t, bias) }> (h0, x) }"""),
    ("inference_dropout", 9, 0, "(float[2,4] x) => (y) { a, m = Dropout <ratio = 0.5> (x)  y = Relu (a) }"),
    ("inference_dropout", 17, 0, "(float[2,4] x) => (y, m) { y, m = Dropout (x) }"),
    ("standard_quantizer", 17, 1, """(float[2,4] x) => (y) <float s = {0.05}, int8 z = {3}> {
        q = com.microsoft.QuantizeLinear (x, s, z)  d = com.microsoft.DequantizeLinear (q, s, z)
        y = Relu (d) }"""),
    ("standard_quantizer", 17, 3, """(float[2,4] x) => (y) <float s = {0.001}, int16 z = {3}> {
        q = com.microsoft.QuantizeLinear (x, s, z)  d = com.microsoft.DequantizeLinear (q, s, z)
        y = ReduceMean <axes = [1]> (d) }"""),
    ("identical_nodes", 17, 1, "(float[2,4] x) => (y) { a = Atan (x)  b = Atan (x)  y = Mul (a, b) }"),
    ("attention", 23, 0, f"""({QKV}, {PAST}) => (y, ck, cv) {{
        y, ck, cv = Attention <q_num_heads = 2, kv_num_heads = 2, is_causal = 1> (q, k, v, "", pk, pv) }}"""),
    ("attention", 23, 1, """(float[2,4,3,4] q, float[2,2,3,4] k, float[2,2,3,6] v, bool[2,1,3,3] mask)
        => (y) {
        y = Attention <scale = 0.3> (q, k, v, mask) }"""),
    ("attention", 23, 0, f"""({QKV}) => (y) {{
        y = Attention <q_num_heads = 2, kv_num_heads = 2, softcap = 1.5> (q, k, v) }}"""),
    ("attention", 17, 1, """(float[2,3,8] x, float[8,24] w, float[24] b, int32[2,5] mask,
        float[2,2,2,2,4] past)
        => (y, cache) { y, cache = com.microsoft.Attention <num_heads = 2> (x, w, b, mask, past) }"""),
    ("attention", 17, 0, """(float[2,3,8] x, float[8,20] w, float[20] b) => (y) {
        y = com.microsoft.Attention
        <num_heads = 2, unidirectional = 1, qkv_hidden_sizes = [8, 8, 4]> (x, w, b) }"""),
    ("attention", 17, 1, f"""({QKV}, float[24] b, int32[2,5] mask, float[2,2,3,5] bias, {PAST})
        => (y, ck, cv) {{
        y, ck, cv = com.microsoft.MultiHeadAttention <num_heads = 2, mask_filter_value = -9.0>
            (q, k, v, b, mask, bias, pk, pv) }}"""),
    ("rotary_embedding", 23, 0, """(float[2,2,3,8] x, float[2,3,4] c, float[2,3,4] s) => (y) {
        y = RotaryEmbedding (x, c, s) }"""),
    ("rotary_embedding", 23, 0, """(float[2,3,16] x, float[5,2] c, float[5,2] s, int64[2,3] at) => (y) {
        y = RotaryEmbedding <interleaved = 1, num_heads = 2, rotary_embedding_dim = 4> (x, c, s, at) }"""),
    ("rotary_embedding", 17, 1, """(float[2,3,16] x, float[5,4] c, float[5,4] s, int64[1] at) => (y) {
        y = com.microsoft.RotaryEmbedding (x, at, c, s) }"""),
    ("embed_layer_norm", 11, 1, EMBED.format(outputs="y")),
    ("embed_layer_norm", 17, 5, EMBED.format(outputs="y, n")),
    ("skip_layer_norm", 11, 0, f"""({NORM}) => (y, sum) {{
        y, "", "", sum = com.microsoft.SkipLayerNormalization <epsilon = 0.1> (x, s, g, b, c) }}"""),
    ("skip_layer_norm", 17, 0, f"""({NORM}) => (y) {{
        y = com.microsoft.SkipSimplifiedLayerNormalization (x, s, g, c) }}"""),
    ("rms_norm", 23, 0, "(float[2,3,8] x, float[3,8] g) => (y) { y = RMSNormalization <axis = 1> (x, g) }"),
    ("rms_norm", 23, 0, "(float16[2,8] x, float16[8] g) => (y) { y = RMSNormalization (x, g) }"),
    ("group_norm", 18, 0, """(float[2,6,4] x, float[2] g, float[2] b) => (y) {
        y = GroupNormalization <num_groups = 2> (x, g, b) }"""),
    ("group_norm", 21, 0, """(float[2,6,4] x, float[6] g, float[6] b) => (y) {
        y = GroupNormalization <num_groups = 2> (x, g, b) }"""),
    ("fused_gelu", 17, 0, """(float[2,8] x, float[8] b) => (y, z) {
        y = com.microsoft.BiasGelu (x, b)  z = com.microsoft.FastGelu (x, b) }"""),
    ("fused_gelu", 20, 0, """(float[2,8] x) => (y, z) {
        y = com.microsoft.Gelu (x)  z = com.microsoft.FastGelu (x) }"""),
    ("fused_gelu", 24, 0, "(float[2,8] x) => (y) { y = Swish <alpha = 0.7> (x) }"),
    ("fused_matmul", 17, 0, """(float[2,3,4] a, float[2,5,4] b) => (y) {
        y = com.microsoft.FusedMatMul <transB = 1, alpha = 0.5> (a, b) }"""),
    ("constant_gather", 20, 1, """(bool[1,3] x) => (y) <int64[1,1,3,2] at = {0,0, 0,1, 0,2}> {
        y = GatherND (x, at) }"""),
    ("constant_gather", 20, 0, """(float[2,5,3] x) => (y) <int64[2,2,1] at = {0, 2, -1, 1}> {
        y = GatherND <batch_dims = 1> (x, at) }"""),
    ("constant_gather", 20, 0, """(float[2,6] x) => (y) <int64[2,5] at = {5,4,3,2,1, 0,-1,3,3,1}> {
        y = GatherElements <axis = 1> (x, at) }"""),
    ("softmax_guard", 17, 1, MASKED.format(fill="-3.4028234e38")),
    ("softmax_guard", 17, 1, MASKED.format(fill="-inf")),
    ("mask_arithmetic", 17, 2, """(float[2,4] x, float[4,4] w, int64[2,4] a, int64[4] b)
        => (y) <float fill = {-7}> {
        p = Cast <to = 9> (a)  q = Cast <to = 9> (b)  n = Not (q)  c = Or (p, n)
        s = MatMul (x, w)  y = Where (c, fill, s) }"""),
    ("needless_node", 17, 1, """(int64[2,3] ids)
        => (y) <float[2,2] table = {1, 2, 3, 4}, int64[2] same = {2, -1}> {
        a = Reshape (ids, same)  b = Cast <to = 6> (a)  y = Gather (table, b) }"""),
    ("layout_after_cast", 11, 1, """(int64[2,4] mask, float[2,1,3,4] x) => (y) {
        a = Unsqueeze <axes = [1]> (mask)  b = Unsqueeze <axes = [2]> (a)  c = Cast <to = 1> (b)
        y = Mul (x, c) }"""),
    ("patch_conv", 17, 0, """(float[2,3,19,13] x, float[5,3,6,6] w, float[5] b) => (y) {
        y = Conv <strides = [6, 6]> (x, w, b) }"""),
    ("strided_conv", 17, 0, "(float[2,1,53] x, float[4,1,10] w) => (y) { y = Conv <strides = [5]> (x, w) }"),
    ("strided_conv", 17, 0, """(float[1,3,30,27] x, float[4,3,11,11] w, float[4] b) => (y) {
        y = Conv <strides = [4, 4], pads = [2, 1, 2, 3]> (x, w, b) }"""),
    ("lower_opset", 24, 0, """(float[2,4] x) => (y) {
        t = Transpose (x)  h = Cast <to = 10, round_mode = "up"> (t)  y = Cast <to = 1> (h) }"""),
    ("opset_18", 21, 0, """(float[2,4] x) => (y) { t = Transpose (x)  y = Relu (t) }"""),
    ("own_quantizer", 17, 4, """(float[2,4] x) => (y, z) <float s = {0.05}, int8 o = {3}> {
        q = QuantizeLinear (x, s, o)  d = DequantizeLinear (q, s, o)
        a = Tan (d)  b = QuantizeLinear (a, s, o)  y = DequantizeLinear (b, s, o)  z = Relu (d) }"""),
]  # fmt: skip


def seeded_inputs(model, seed):
    """Integers are 0 or 1, which suits indices and masks. With seed 0, some rows are masked whole."""
    random = np.random.default_rng(seed)
    inputs = {}
    for each in model.graph.input:
        dtype = onnx.helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type)
        shape = [dim.dim_value for dim in each.type.tensor_type.shape.dim]
        values = random.standard_normal(shape) if dtype.kind == "f" else random.integers(0, 2, shape)
        if seed == 0 and each.name == "mask":
            values[0] = 0
        inputs[each.name] = values.astype(dtype)
    return inputs


def outputs_of(model, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)


@pytest.mark.parametrize(("rule", "opset", "left", "graph"), CASES, ids=[case[0] for case in CASES])
def test_a_rule_keeps_the_outputs(workspace, rule, opset, left, graph):
    imports = f'"" : {opset}, "com.microsoft" : 1, "local" : 1'
    original = onnx.parser.parse_model(f"<ir_version: 10, opset_import: [{imports}]> g {graph}")
    onnx.save(original, workspace / "m.onnx")
    np.savez(workspace / "in.npz", **seeded_inputs(original, 9))

    target = ["--target", "ascend" if rule == "opset_18" else "aie"]
    done = workspace.ok(
        "rewrite", "--model", "m.onnx", "--input-dir", "in.npz", "--output", "r.onnx", *target
    )
    effect = done.json["rewrites"]
    assert rule in [each["rule"] for each in effect["rules"]]
    assert effect["cpu_after"] == left

    rewritten = onnx.load(workspace / "r.onnx")
    assert {node.domain for node in rewritten.graph.node} <= {""}
    for seed in range(4):
        inputs = seeded_inputs(original, seed)
        for actual, expected in zip(outputs_of(rewritten, inputs), outputs_of(original, inputs), strict=True):
            limit = 4e-3 if expected.dtype == np.float16 else 2e-4
            np.testing.assert_allclose(actual, expected, rtol=limit, atol=limit, strict=True)


def test_every_rule_has_a_case_and_a_row_in_the_manual():
    sources = [(ROOT / f"common/graph/rewrite/rewrite.{kind}").read_text() for kind in ("h", "cpp")]
    names = dict(re.findall(r'(k\w+Rule) = "(\w+)"', sources[0]))
    table = [names.get(name, name) for name in re.findall(r'\{"?(\w+)"?, Worth::', sources[1])]
    manual = re.findall(r"^\| `(\w+)`", (ROOT / "docs/guide/rewrites.md").read_text(), re.MULTILINE)
    assert table == manual
    # `rewrite` never uses that one. Its cases are in tests/families/packed_weights_test.py.
    # Einsum runs on the NPU unless a support file says otherwise, as in tests/families/einsum_test.py.
    assert {case[0] for case in CASES} == set(manual) - {"packed_weights", "einsum"}
