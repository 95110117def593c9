"""Matrix products: awkward shapes, the work that fuses in, integers, and weights blocked at stitch time."""

import numpy as np
import onnx
from operator_cases import generate, passes, profiles, steps_of


def test_products_of_two_activations_take_any_sizes_and_batches(workspace):
    graph = "(float[A,1,M,K] a, float[B,K,N] b) => (float[A,B,M,N] y) { y = MatMul(a, b) }"
    sizes = [(1, 1, 1, 1, 1), (2, 3, 7, 9, 5), (1, 1, 197, 100, 131), (5, 1, 1, 64, 40), (1, 70, 3, 3, 3)]
    # Lines too long for L2 come in sections.
    sizes.append((1, 1, 9, 70001, 3))
    passes(workspace, graph, [[[a, 1, m, k], [b, k, n]] for a, b, m, k, n in sizes])


def test_functions_and_transpositions_on_both_sides_take_one_step(workspace):
    graph = """(float[K,M] a, float[N,K] b) => (float[N,M] y) {
        shift = Constant <value_float = 0.3> ()  left = Relu(a)  right = Add(b, shift)
        product = Gemm <transA = 1, transB = 1, alpha = 0.5> (left, right)
        y = Transpose(product) }"""
    sizes = [(1, 1, 1), (13, 8, 3), (64, 40, 136), (33, 201, 17)]
    passes(workspace, graph, [[[k, m], [n, k]] for m, k, n in sizes])
    assert steps_of(workspace) == ["Matmul"]


def test_a_bias_a_scale_per_row_and_a_residual_fuse_in(workspace):
    graph = """(float[B,M,K] x, float[K,N] w1, float[N] w2, float[M,1] scale, float[B,M,N] residual)
        => (float[B,M,N] y) {
        product = MatMul(x, w1)  biased = Add(product, w2)  scaled = Mul(biased, scale)
        y = Add(scaled, residual) }"""
    sizes = [(1, 1, 1, 1), (2, 5, 3, 9), (1, 1, 24, 16), (3, 67, 130, 201)]
    passes(workspace, graph, [[[b, m, k], [k, n], [n], [m, 1], [b, m, n]] for b, m, k, n in sizes])
    assert steps_of(workspace) == ["Matmul"]


def test_what_passes_between_two_products_stays_wide(workspace):
    """Rounded to bfloat16, hidden values near 30 would move the sine's argument by a tenth."""
    graph = """(float[M,K] x, float[K,H] w1, float[H] w2, float[H,N] w3) => (float[M,N] y) {
        product = MatMul(x, w1)  hidden = Add(product, w2)  angles = MatMul(hidden, w3)  y = Sin(angles) }"""
    values = ["normal 0 1", "normal 0 0.2", "normal 30 1", "normal 0 0.2"]
    sizes = [(5, 9, 11, 7), (40, 24, 48, 16)]
    passes(
        workspace,
        graph,
        [{"shapes": [[m, k], [k, h], [h], [h, n]], "values": values} for m, k, h, n in sizes],
    )
    assert steps_of(workspace) == ["Matmul", "Matmul"]


def test_a_vector_may_be_either_factor(workspace):
    graph = """(float[K] a, float[B,K,N] b, float[N] c) => (float[B] y) {
        rows = MatMul(a, b)  y = MatMul(rows, c) }"""
    passes(workspace, graph, [[[k], [b, k, n], [n]] for b, k, n in [(1, 1, 1), (19, 33, 70)]])


def test_integer_sums_are_exact_with_zero_points_per_row_and_column(workspace):
    graph = """(uint8[M,K] a, int8[K,N] b, uint8[M] a_zero, int8[N] b_zero) => (int32[M,N] y) {
        y = MatMulInteger(a, b, a_zero, b_zero) }"""
    sizes = [(1, 1, 1), (9, 13, 7), (70, 264, 41), (9, 60001, 9)]
    passes(workspace, graph, [[[m, k], [k, n], [m], [n]] for m, k, n in sizes])


def test_a_product_between_quantisations_multiplies_the_integers(workspace):
    graph = """(int8[M,K] x, float sx, int8 zx, int8[K,N] w, float[N] sw, int8[N] zw, float sy, int8 zy)
        => (int8[M,N] y) {
        a = DequantizeLinear(x, sx, zx)  b = DequantizeLinear <axis = 1> (w, sw, zw)
        product = MatMul(a, b)  positive = Relu(product)  y = QuantizeLinear(positive, sy, zy) }"""
    sizes = [(3, 20, 5), (65, 100, 72)]
    passes(workspace, graph, [[[m, k], [], [], [k, n], [n], [n], [], []] for m, k, n in sizes])
    # The pointwise steps prepare only scales and zero points.
    assert steps_of(workspace) == ["Pointwise"] * 5 + ["IntegerMatmul"]


def test_either_factor_stays_in_l2_so_that_ddr_is_read_once(workspace):
    graph = "(float[M,K] x, float[K,N] w) => (float[M,N] y) { y = MatMul(x, w) }"
    cases = profiles(workspace, graph, [[[256, 256], [256, 4096]], [[4096, 256], [256, 256]]])
    for shape in (256, 256), (4096, 256):
        assert cases[shape]["estimate_us"] < 1.25 * cases[shape]["floor_us"]


def test_stitching_blocks_and_pads_constant_weights(workspace):
    model = onnx.parser.parse_model("""<ir_version: 7, opset_import: ["" : 11]>
        g (float[5,6] x) => (float[5,11] y) { [gemm] y = Gemm <transB = 1> (x, weights) }""")
    weights = np.random.default_rng(0).normal(size=(11, 6)).astype(np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "weights"))
    onnx.save(model, workspace / "layer.onnx")
    workspace.ok("new-op", "layer", "--model", "layer.onnx", "--nodes", "gemm")
    workspace.ok("release", "--model", "layer")

    released = onnx.load(workspace / "build/release/layer/model.onnx")
    (node,), (blocked,) = released.graph.node, released.graph.initializer
    assert onnx.helper.get_node_attr_value(node, "columns_1") == 11
    panels = onnx.numpy_helper.to_array(blocked)
    assert panels.shape == (2, 6, 8)
    assert np.array_equal(np.hstack(panels)[:, :11], weights.T)


def test_generate_removes_the_adapter_of_weights_that_are_gone(workspace):
    generate(workspace, "(float[M,K] x, float[K,N] w) => (float[M,N] y) { y = MatMul(x, w) }", [])
    folder = workspace / "ops/tried"
    assert (folder / "before.onnxtxt").exists()
    spec = folder / "spec.onnxtxt"
    spec.write_text(spec.read_text().replace(" w)", " other)"))
    workspace.ok("generate", "tried", "--force")
    assert not (folder / "before.onnxtxt").exists()
    assert "before.onnxtxt" not in (folder / "op.yaml").read_text()


def test_factors_and_extras_whose_rows_end_within_a_block_need_no_copy(workspace):
    graph = """(float[M,K] a, float[K,N] b, float[N] bias, float[M,N] rest) => (float[M,N] y) {
        product = MatMul(a, b)  biased = Add(product, bias)  y = Add(biased, rest) }"""
    sizes = [(49, 49, 64), (3, 5, 7), (257, 64, 257), (130, 127, 603)]
    generate(workspace, graph, [[[m, k], [k, n], [n], [m, n]] for m, k, n in sizes])
    result = workspace.run("validate", "tried", "--memcheck")
    assert result.status == 0 and set(result.rules("warning")) <= {"AIE022"}, result.json["diagnostics"]
    cases = workspace.run("profile", "tried").json["cases"]
    assert [len(case["phases"]) for case in cases if case["input_shapes"][0] == [49, 49]] == [1]


def test_tiles_that_overlap_agree_on_the_last_word_of_an_odd_row(workspace):
    graph = "(float[M,K] a, float[K,N] b) => (float[M,N] y) { t = Tanh(b)  e = Exp(t)  y = MatMul(a, e) }"
    passes(workspace, graph, [[[70, 9], [9, 1203]], [[5, 1], [1, 1]], [[5, 3], [3, 3]]], "--memcheck")


def test_tiles_agree_on_the_last_word_if_the_columns_lie_apart(workspace):
    graph = "(float[M,K] a, float[N,K] b) => (float[M,N] y) { y = Gemm <transB = 1> (a, b) }"
    passes(workspace, graph, [[[1, 200], [131, 200]], [[3, 40], [511, 40]], [[1, 200], [1031, 200]]])
