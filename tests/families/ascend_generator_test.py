"""Generated Ascend C operators on the host model: each family at awkward shapes, and the maths."""

from ascend_graphs import passes


def test_five_inputs_broadcast_to_outputs_of_different_shapes_and_types(workspace):
    graph = """(float[N] a, float[N] b, float[N] c, float[N] d, bool[N] keep) => (float[N] y, bool[N] less) {
        product = Mul(a, b)  sum = Sum(product, c, d)  y = Where(keep, sum, a)  less = Less(b, c) }"""
    cases = [
        [[1], [], [1], [1], [1]],
        [[100003], [1], [100003], [], [100003]],
        [[3, 50, 7], [7], [50, 1], [3, 1, 1], [50, 7]],
        [[2, 3, 9001], [3, 1], [2, 1, 9001], [9001], [1]],
        [[5, 4, 3, 2, 33], [5, 1, 3, 1, 1], [4, 1, 2, 1], [33], [2, 1]],
    ]
    passes(workspace, graph, cases)

    empty = {"name": "empty", "shapes": [[0], [1], [1], [1], [1]]}
    workspace.write_cases("tried", empty)
    assert "only one of the outputs" in workspace.run("validate", "tried").json["diagnostics"][0]["what"]


def test_the_functions_that_are_written_out_hold_over_their_ranges(workspace):
    graph = """(float[N] x, float[N] unit) => (float[N] y1, float[N] y2, float[N] y3, float[N] y4,
        float[N] y5, float[N] y6, float[N] y7, float[N] y8) {
        y1 = Sin(x)  y2 = Cos(x)  y3 = Atan(x)  y4 = Asinh(x)  y5 = Softplus(x)
        y6 = Acos(unit)  y7 = Atanh(unit)  both = Mul(y3, unit)  y8 = Sinh(both) }"""
    spreads = ["normal 0 0.001", "normal 0 2", "uniform -60000 60000"]
    passes(
        workspace, graph, [{"shapes": [[4096]], "values": [each, "uniform -0.99 0.99"]} for each in spreads]
    )


def test_rows_may_be_long_strided_or_in_several_runs(workspace):
    graph = """(float[A,B,C,D] x, float[B,1,1] scale) => (float[A,B,C,D] y, float[B,D] peak) {
        axes = Constant <value_ints = [0, 2]> ()
        largest = ReduceMax(x, axes)  shifted = Sub(x, largest)  mean = ReduceMean(shifted, axes)
        centred = Sub(shifted, mean)  y = Mul(centred, scale)  peak = Squeeze(largest, axes) }"""
    shapes = [[1, 1, 1, 1], [2, 3, 5, 7], [1, 2, 20001, 1], [3, 2, 1500, 3], [70, 60, 1, 1]]
    passes(workspace, graph, [[shape, [shape[1], 1, 1]] for shape in shapes])


def test_top_k_merges_long_rows_and_keeps_the_first_of_equal_values(workspace):
    graph = """(float[A,N,B] x) => (float[A,70,B] values, int64[A,70,B] indices) {
        k = Constant <value_ints = [70]> ()  values, indices = TopK <axis = 1, largest = 0> (x, k) }"""
    ties = {"shapes": [[2, 9000, 1]], "values": ["choice -1 0 2"]}
    passes(workspace, graph, [[[1, 70, 1]], [[50, 71, 1]], [[2, 20011, 1]], [[2, 5000, 3]], ties])


def test_gather_copies_slices_of_any_length(workspace):
    graph = """(float[A,N,B] data, int32[I,J] indices) => (float[A,I,J,B] y) {
        y = Gather <axis = 1> (data, indices) }"""
    sizes = [(1, 5, 1, 1, 1), (3, 5, 7, 2, 9), (2, 5, 20001, 3, 1), (2, 50, 1, 700, 60)]
    values = ["normal 0 1", "uniform -5 4"]
    passes(workspace, graph, [{"shapes": [[a, n, b], [i, j]], "values": values} for a, n, b, i, j in sizes])


def test_an_average_pool_counts_its_pads_as_onnx_does(workspace):
    graph = """(float[N,C,H,W] x) => (float[N,C,?,?] y) {
        size = Abs(x)
        pooled = AveragePool <kernel_shape = [2, 3], strides = [2, 3], dilations = [2, 1],
            pads = [1, 2, 0, 1], ceil_mode = 1, count_include_pad = 1> (size)
        y = Sqrt(pooled) }"""
    passes(workspace, graph, [[[1, 1, 2, 1]], [[2, 3, 9, 14]], [[1, 2, 4, 20003]]])
