"""Convolutions: their geometry at awkward sizes, groups, transposition, integers, and what fuses in."""

import pytest
from operator_cases import generate, steps_of
from operator_cases import passes_with_chained_descriptors as passes


def test_strides_dilations_groups_and_uneven_pads_with_work_per_channel(workspace):
    graph = """(float[2,6,20,20] x, float[4,3,2,3] w1, float[4] w2, float[4,1,1] slope)
        => (float[2,4,?,?] y) {
        sums = Conv <group = 2, strides = [3, 2], dilations = [2, 3], pads = [4, 0, 1, 5]> (x, w1, w2)
        y = PRelu(sums, slope) }"""
    sizes = [(1, 1, 1, 2), (2, 9, 20, 21), (1, 40, 7, 150)]
    passes(
        workspace,
        graph,
        [[[n, 6, h, w], [2 * m, 3, 2, 3], [2 * m], [2 * m, 1, 1]] for n, m, h, w in sizes],
    )
    assert steps_of(workspace) == ["Convolution"]


def test_a_kernel_of_17_by_17_and_an_image_that_exceeds_l2(workspace):
    graph = """(float[N,C,H,W] x, float[M,C,17,17] filters) => (float[N,M,H,W] y) {
        y = Conv <auto_pad = "SAME_UPPER"> (x, filters) }"""
    passes(workspace, graph, [[[1, 3, 19, 23], [5, 3, 17, 17]], [[1, 1, 700, 701], [1, 1, 17, 17]]])


def test_depthwise_in_one_dimension_with_a_residual_in_a_step_of_its_own(workspace):
    graph = """(float[N,12,L] x, float[12,1,5] w) => (float[N,12,L] y) {
        sums = Conv <group = 12, pads = [2, 2]> (x, w)  y = Add(sums, x) }"""
    passes(workspace, graph, [[[2, 12, length], [12, 1, 5]] for length in (1, 33, 3001)])
    assert steps_of(workspace) == ["DepthwiseConvolution", "Pointwise"]


def test_depthwise_on_whole_channels_in_bands_and_in_both_with_work_before_and_after(workspace):
    graph = """(float[N,7,H,W] x, float[7,1,3,3] w1, float[7] w2) => (float[N,7,H,W] y) {
        wide = Tanh(x)  sums = Conv <group = 7, pads = [1, 1, 1, 1]> (wide, w1, w2)  y = HardSwish(sums) }"""
    sizes = [(1, 1, 1), (3, 7, 7), (2, 14, 14), (1, 9, 33), (1, 113, 67), (1, 41, 701)]
    passes(workspace, graph, [[[n, 7, h, w], [7, 1, 3, 3], [7]] for n, h, w in sizes])
    assert steps_of(workspace) == ["DepthwiseConvolution"]


@pytest.mark.parametrize(("dtype", "strides"), [("float", [2, 2]), ("float", [2, 1]), ("float16", [1, 2])])
def test_depthwise_with_strides_dilations_uneven_pads_and_several_filters_each(workspace, dtype, strides):
    graph = f"""({dtype}[N,5,H,W] x, {dtype}[M,1,4,3] w1, {dtype}[M] w2) => ({dtype}[N,M,?,?] y) {{
        y = Conv <group = 5, strides = {strides}, dilations = [1, 3], pads = [3, 5, 0, 2]> (x, w1, w2) }}"""
    sizes = [(5, 1, 1), (15, 12, 13), (10, 90, 50), (5, 33, 515)]
    passes(workspace, graph, [[[2, 5, h, w], [m, 1, 4, 3], [m]] for m, h, w in sizes])
    assert steps_of(workspace) == ["DepthwiseConvolution"]


def test_depthwise_with_a_window_too_large_for_a_tile_is_a_product(workspace):
    graph = """(float[1,4,H,W] x, float[4,1,3,3] w) => (float[1,4,H,W] y) {
        y = Conv <group = 4, dilations = [12, 12], pads = [12, 12, 12, 12]> (x, w) }"""
    passes(workspace, graph, [[[1, 4, 33, 33], [4, 1, 3, 3]]])
    assert steps_of(workspace) == ["Convolution"]


def test_patches_whose_rows_end_within_a_block(workspace):
    graph = """(float[N,C,H,W] x, float[M,C,14,14] w1, float[M] w2) => (float[N,M,?,?] y) {
        y = Conv <strides = [14, 14]> (x, w1, w2) }"""
    sizes = [(1, 1, 1, 14, 14), (2, 3, 20, 45, 131), (1, 3, 40, 28, 518)]
    passes(workspace, graph, [[[n, c, h, w], [m, c, 14, 14], [m]] for n, c, m, h, w in sizes])


def test_a_long_kernel_and_an_odd_stride_on_wide_values(workspace):
    graph = """(float[N,C,L] x, float[M,C,1000] w) => (float[N,M,?] y) {
        wide = Tanh(x)  y = Conv <strides = [7]> (wide, w) }"""
    passes(workspace, graph, [[[1, 2, 1500], [3, 2, 1000]]])


def test_transposed_with_groups_and_output_padding(workspace):
    graph = """(float[1,4,5,5] x, float[4,3,4,3] w1, float[6] w2) => (float[1,6,?,?] y) {
        y = ConvTranspose <group = 2, strides = [2, 3], dilations = [1, 2], pads = [1, 0, 2, 3],
            output_padding = [1, 2]> (x, w1, w2) }"""
    sizes = [(1, 1, 1), (2, 5, 7), (9, 30, 41)]
    passes(workspace, graph, [[[1, 2 * c, h, w], [2 * c, 3, 4, 3], [6]] for c, h, w in sizes])


TRANSPOSED = {
    "overlapping": ("float", [4, 4], "strides = [2, 2], pads = [1, 1, 1, 1]"),
    "uneven": ("float16", [3, 2], "strides = [2, 3], pads = [2, 0, 0, 1], output_padding = [1, 2]"),
    "along_rows": ("float", [5, 3], "strides = [4, 1], pads = [0, 1, 3, 0]"),
    "vocoder": ("float", [16], "strides = [8], pads = [4, 4]"),
    "volume": ("float", [3, 2, 2], "strides = [2, 2, 2], pads = [1, 0, 0, 0, 0, 0]"),
}


@pytest.mark.parametrize("kind", TRANSPOSED)
def test_transposed_takes_each_place_within_the_strides_alone(workspace, kind):
    dtype, kernel, attributes = TRANSPOSED[kind]
    image, unknown = ",".join("DHW"[-len(kernel) :]), ",".join("?" * len(kernel))
    graph = f"""({dtype}[N,C,{image}] x, {dtype}[C,M,{str(kernel)[1:-1]}] w1, {dtype}[K] w2)
        => ({dtype}[N,K,{unknown}] y) {{
        sums = ConvTranspose <group = 2, {attributes}> (x, w1, w2)  y = Relu(sums) }}"""
    sizes = [(1, 1, 1, [1, 1, 2]), (2, 3, 9, [3, 5, 7]), (1, 22, 20, [2, 19, 75])]
    cases = [[[n, 2 * c, *each[-len(kernel) :]], [2 * c, m, *kernel], [2 * m]] for n, c, m, each in sizes]
    passes(workspace, graph, cases)
    assert steps_of(workspace) == ["TransposedConvolution"]


def test_int8_with_a_stride_of_4_pads_with_its_zero_point_and_requantises(workspace):
    graph = """(int8[N,C,H,W] x, float sx, int8 zx, int8[M,C,5,5] w, float[M] sw, int8[M] zw, int32[M] b,
        float[M] sb, float sy, int8 zy) => (int8[N,M,?,?] y) {
        real = DequantizeLinear(x, sx, zx)  filters = DequantizeLinear <axis = 0> (w, sw, zw)
        bias = DequantizeLinear <axis = 0> (b, sb)
        sums = Conv <strides = [4, 4], pads = [2, 2, 2, 2]> (real, filters, bias)
        positive = Relu(sums)  y = QuantizeLinear(positive, sy, zy) }"""
    sizes = [(1, 2, 3, 3), (3, 20, 45, 70)]
    cases = [[[1, c, h, w], [], [], [m, c, 5, 5], [m], [m], [m], [m], [], []] for c, m, h, w in sizes]
    passes(workspace, graph, cases)
    assert steps_of(workspace)[-1] == "IntegerConvolution"


def test_a_padded_row_that_exceeds_l2_has_both_ends_in_one_phase(workspace):
    graph = """(float[1,C,L] x, float[M,C,3] w1, float[M] w2) => (float[1,M,?] y) {
        y = Conv <pads = [5, 2], dilations = [3]> (x, w1, w2) }"""
    generate(workspace, graph, [[[1, 32, 33024], [5, 32, 3], [5]]])
    assert workspace.run("validate", "tried", "--memcheck").status == 0
    (case,) = workspace.run("profile", "tried").json["cases"]
    assert len(case["phases"]) == 2
