"""Slices, Concats and quantisers inside Ascend's elementwise and row kernels, and tiles of several rows."""

import re

from ascend_graphs import passes
from support import ROOT


def test_rope_as_transformers_write_it_has_a_concat_in_the_middle(workspace):
    graph = """(float[B,H,S,D] x, float[S,D] cos, float[S,1] sin) => (float[B,H,S,D] y) {
        low, high = Split <axis = 3, num_outputs = 2> (x)  negated = Neg(high)
        turned = Concat <axis = 3> (negated, low)  a = Mul(x, cos)  b = Mul(turned, sin)  y = Add(a, b) }"""
    shapes = [[1, 1, 1, 2], [2, 3, 70, 64], [1, 60, 1, 7], [1, 2, 3, 20001]]
    passes(workspace, graph, [[shape, shape[2:], [shape[2], 1]] for shape in shapes])


def test_a_norm_reduces_whole_rows_that_are_then_split_and_joined(workspace):
    graph = """(float[M,N] x, float[N] gain, float[M,1] cos) => (float[M,N] y, float[M,1] mean) {
        normal, mean = LayerNormalization(x, gain)  a, b = Split <axis = 1, num_outputs = 2> (normal)
        turned = Mul(a, cos)  first = Sub(turned, b)  second = Add(turned, b)
        y = Concat <axis = -1> (first, second) }"""
    shapes = [[1, 2], [1000, 128], [333, 70], [100, 3000], [2, 20002]]
    passes(workspace, graph, [[shape, shape[1:], [shape[0], 1]] for shape in shapes])


def test_a_slice_may_be_scaled_by_a_reduction_of_all_columns(workspace):
    graph = """(float[M,N] x) => (float[M,3] y)
        <int64[1] axes = {-1}, int64[1] starts = {1}, int64[1] ends = {4}> {
        some = Slice(x, starts, ends, axes)  peak = ReduceMax(x, axes)  y = Mul(some, peak) }"""
    passes(workspace, graph, [[[500, 9]], [[3, 9001]]])


def test_a_slice_may_step_backwards_through_a_broadcast_sum(workspace):
    graph = """(float[A,B,C] x, float[B,1] bias) => (float[?,?,?] y, float[?,?,?] z)
        <int64[2] starts = {-1, -2}, int64[2] ends = {-99999, 0}, int64[2] axes = {1, 2},
         int64[2] steps = {-1, -3}, int64[1] rows = {1}, int64[1] last = {-1}, int64[1] before = {-99999}> {
        sum = Add(x, bias)  y = Slice(sum, starts, ends, axes, steps)
        upended = Slice(x, last, before, rows, last)  z = Transpose <perm = [1, 0, 2]> (upended) }"""
    shapes = [[1, 1, 3], [2, 70, 9], [3, 2, 9001]]
    passes(workspace, graph, [[shape, [shape[1], 1]] for shape in shapes])


def test_tiles_of_several_rows_give_each_row_its_own_values(workspace):
    graph = """(float[A,B,N] x, float[A,1,N] w) => (float[A,B,N] y, int64[A,B,1] top, float[A,B,1] low)
        <int64[1] axes = {-1}> {
        scaled = Mul(x, w)  y = Softmax(scaled)  top = ArgMax <axis = -1> (x)
        low = ReduceMin(scaled, axes) }"""
    shapes = [[3, 2000, 1], [7, 500, 5], [2, 301, 65], [1, 500, 200], [1, 400, 700]]
    passes(workspace, graph, [[shape, [shape[0], 1, shape[2]]] for shape in shapes])


def test_a_row_of_zeros_over_its_own_scale_gets_the_lowest_code_as_in_onnx_runtime(workspace):
    graph = """(float[M,N] x) => (int8[M,N] y) <int64[1] last = {-1}> {
        size = Abs(x)  scale = ReduceMax <keepdims = 0> (size, last)
        y = QuantizeLinear <axis = 0, output_dtype = 3> (x, scale) }"""
    passes(workspace, graph, [{"shapes": [[40, 3]], "values": ["choice 0 0 1"]}])


def test_a_quantiser_rounds_to_even_and_saturates_along_an_axis(workspace):
    graph = """(float[A,C,N] x, float[C] scale, uint8[C] zero) => (uint8[A,C,N] codes, float[A,C,N] y) {
        codes = QuantizeLinear(x, scale, zero)  y = DequantizeLinear(codes, scale, zero) }"""
    shapes = [[2, 5, 333], [5], [5]]
    spreads = ["normal 0 100", "choice -0.25 0.25 0.75 1.25"]
    passes(
        workspace,
        graph,
        [{"shapes": shapes, "values": [x, "choice 0.5 2", "uniform 0 255"]} for x in spreads],
    )


def test_the_library_declares_nothing_under_a_name_that_the_device_compiler_has_built_in():
    declaration = re.compile(r"\w[&*>]? +(half|bfloat16_t|block_idx|block_num|pipe_t|event_t)\s*[=;,)({\[]")
    assert declaration.search("const int32_t half = 1;")
    for path in [*(ROOT / "common/ascend/oplib").iterdir(), *ROOT.glob("ops/*/ascend/op_kernel/*")]:
        assert not declaration.search(re.sub("//.*", "", path.read_text())), path
