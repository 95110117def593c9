"""Scan, Loop and CumProd."""

import numpy as np
import onnx
import onnxruntime
import pytest
from operator_cases import generate, passes, profiles, steps_of
from support import random_bf16, release_session

SELECTIVE = """(float[B,D,N] h0, float[T,B,D] dt, float[T,B,D] u, float[T,B,N] b, float[T,B,N] c,
    float[D,N] a) => (float[T,B,D] y) <int64[1] last = {{-1}}, int64[1] rows = {{1}}> {{
    h, y = Scan <num_scan_inputs = 4, body = step (float[B,D,N] state, float[B,D] dt_t, float[B,D] u_t,
        float[B,N] b_t, float[B,N] c_t) => (float[B,D,N] next, float[B,D] y_t) {{
        delta = Unsqueeze (dt_t, last)  exponent = Mul (delta, a)  decay = Exp (exponent)
        pushed = Mul (dt_t, u_t)  column = Unsqueeze (pushed, last)  row = Unsqueeze (b_t, rows)
        kept = Mul (decay, state)  added = Mul (column, row)  next = Add (kept, added)
        {read_out} }}> (h0, dt, u, b, c) }}"""
SUM = "c_row = Unsqueeze (c_t, rows)  each = Mul (next, c_row)  y_t = ReduceSum <keepdims = 0> (each, last)"
MATMUL = "c_column = Unsqueeze (c_t, last)  sums = MatMul (next, c_column)  y_t = Squeeze (sums, last)"
EINSUM = 'y_t = Einsum <equation = "bdn,bn->bd"> (next, c_t)'


def selective_case(steps, batch, channels, width):
    sequences = [[steps, batch, channels]] * 2 + [[steps, batch, width]] * 2
    values = ["normal 0 1", "uniform 0.002 0.1", *["normal 0 1"] * 3, "uniform -2 -0.01"]
    return {"shapes": [[batch, channels, width], *sequences, [channels, width]], "values": values}


def test_a_selective_scan_on_awkward_shapes(workspace):
    # The last two sum over more rows than a core holds, in one level of parts and in two.
    sizes = [(1, 1, 1, 1), (7, 2, 37, 3), (300, 1, 33, 16), (6, 3, 600, 5), (5, 1, 70, 129), (2, 1, 3, 1100)]
    passes(workspace, SELECTIVE.format(read_out=SUM), [selective_case(*each) for each in sizes])


def test_a_selective_scan_that_gives_its_last_state_on_aie2p(workspace):
    graph = SELECTIVE.format(read_out=SUM).replace(
        "=> (float[T,B,D] y)", "=> (float[B,D,N] h, float[T,B,D] y)"
    )
    config = workspace.write_config(overlay="rai_1x4x4", device="stx")
    cases = [selective_case(9, 2, 75, 5), selective_case(32, 1, 600, 16)]
    passes(workspace, graph, cases, "--vitisai-config", config)


def test_stamps_share_the_states(workspace):
    config = workspace.write_config(overlay="aie2_6x4x4_performant.yaml", tp_size=6)
    passes(
        workspace,
        SELECTIVE.format(read_out=SUM),
        [selective_case(40, 2, 1500, 8)],
        "--vitisai-config",
        config,
    )


@pytest.mark.parametrize("read_out", [SUM, MATMUL, EINSUM], ids=["sum", "matmul", "einsum"])
def test_a_selective_scan_keeps_its_states_out_of_ddr(workspace, read_out):
    generate(workspace, SELECTIVE.format(read_out=read_out), [selective_case(4, 1, 40, 4)])
    assert steps_of(workspace) == ["Scan"]
    assert "sum_axis=-1" in (workspace / "ops/tried/tried_tiling.py").read_text()


def test_all_cores_share_the_states(workspace):
    cases = [selective_case(128, 1, channels, 16) for channels in (32, 512)]
    times = profiles(workspace, SELECTIVE.format(read_out=SUM), cases)
    assert times[1, 512, 16]["estimate_us"] < 1.5 * times[1, 32, 16]["estimate_us"]


def uniform(*shapes):
    return {"shapes": list(shapes), "values": ["uniform -1 1"]}


BODIES = {
    "axes_and_directions": (
        """(float[M,N] h0, float[M,T,N] x, float[M,N,T] z) => (float[M,N] h, float[M,N,T] y) {
        h, y = Scan <num_scan_inputs = 2, scan_input_axes = [1, -1], scan_input_directions = [1, 0],
            scan_output_axes = [-1], scan_output_directions = [1],
            body = step (float[M,N] s, float[M,N] x_t, float[M,N] z_t) => (float[M,N] next, float[M,N] y_t) {
            kept = Mul (s, z_t)  next = Add (kept, x_t)  y_t = Tanh (s) }> (h0, x, z) }""",
        [uniform([3, 35], [3, 9, 35], [3, 35, 9])],
    ),
    # Two coupled states, four tensors that stay, a mask, and a product before the recurrence and after it.
    "spiking": (
        """(float[B,N] v0, float[B,N] i0, float[T,B,K] x, bool[T,B,1] live, float[K,N] w1, float[N,K] w2,
            float[N] leak, float[B,1] gain) => (float[T,B,K] y) {
        v, i, y = Scan <num_scan_inputs = 2, body = step (float[B,N] v_t, float[B,N] i_t, float[B,K] x_t,
            bool[B,1] live_t) => (float[B,N] next_v, float[B,N] next_i, float[B,K] y_t) {
            drive = MatMul (x_t, w1)  kept = Mul (i_t, leak)  next_i = Add (kept, drive)
            pull = Mul (i_t, gain)  sum = Add (v_t, pull)  bent = Tanh (sum)
            next_v = Where (live_t, bent, v_t)  y_t = MatMul (next_v, w2) }> (v0, i0, x, live) }""",
        [
            {
                "shapes": [[3, 41], [3, 41], [40, 3, 6], [40, 3, 1], [6, 41], [41, 6], [41], [3, 1]],
                "values": ["uniform -1 1"] * 3 + ["uniform 0 1"] + ["uniform -0.5 0.5"] * 4,
            }
        ],
    ),
    "float16_with_weights_inside": (
        """(float16[3] h0, float16[T,3] x) => (float16[T,3] y) {
        h, y = Scan <num_scan_inputs = 1, body = step (float16[3] s, float16[3] x_t)
            => (float16[3] next, float16[3] y_t) <float16[3] decay = {14336, 14848, 15104}> {
            kept = Mul (s, decay)  next = Add (kept, x_t)  y_t = Identity (next) }> (h0, x) }""",
        [uniform([3], [50, 3], [3])],
    ),
    "loop_over_slices": (
        """(float[5,33] h0, float[5,45,33] x) => (float[5,33] h, float[40,5,33] y)
        <int64 count = {40}, bool yes = {1}> {
        h, y = Loop <body = step (int64 t, bool go, float[5,33] s)
            => (bool on, float[5,33] next, float[5,33] y_t) {
            on = Identity (go)  x_t = Gather <axis = 1> (x, t)  time = Cast <to = 1> (t)
            next = Max (s, x_t)  y_t = Mul (next, time) }> (count, yes, h0) }""",
        [uniform([5, 33], [5, 45, 33])],
    ),
    "loop_without_sequences": (
        """(float[70] x0, float[70] a) => (float[70] x) <int64 count = {50}> {
        x = Loop <body = step (int64 t, bool go, float[70] s) => (bool on, float[70] next) {
            on = Identity (go)  bent = Tanh (s)  next = Add (bent, a) }> (count, "", x0) }""",
        [uniform([70], [70])],
    ),
}


@pytest.mark.parametrize("name", BODIES)
def test_a_pointwise_recurrence_is_a_kernel(workspace, name):
    passes(workspace, *BODIES[name])
    assert "Scan" in steps_of(workspace)


CELL = """(float[B,N] h0, float[{steps},B,N] x, float[N,N] r) => (float[B,N] h) {{
    h = Scan <num_scan_inputs = 1, body = step (float[B,N] s, float[B,N] x_t) => (float[B,N] next) {{
        mixed = MatMul (s, r)  sum = Add (mixed, x_t)  next = Tanh (sum) }}> (h0, x) }}"""


def test_another_body_is_unrolled(workspace):
    generate(workspace, CELL.format(steps=12), [uniform([3, 8], [12, 3, 8], [8, 8])])
    workspace.ok("validate", "tried")
    assert steps_of(workspace) == ["Matmul"] * 12
    # With a function for each step, it would not fit program memory.
    assert "AIE041" not in workspace.run("review", "tried").rules("warning")


LOOP = """(float[4] x0, {inputs} float[4] a) => (float[4] x) <{constants} float limit = {{9}}> {{
    x = Loop <body = step (int64 t, bool go, float[4] s) => (bool on, float[4] next) {{
        next = Add (s, a)  {condition} }}> (count, "", x0) }}"""
UNTIL = "top = ReduceMax <keepdims = 0> (next)  on = Less (top, limit)"


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        (
            CELL.format(steps=33),
            "no pointwise function of its states; only a fixed number of up to 32",
        ),
        (
            LOOP.format(inputs="int64 count,", constants="", condition="on = Identity (go)"),
            "a fixed trip count",
        ),
        (LOOP.format(inputs="", constants="int64 count = {5},", condition=UNTIL), "may stop early"),
    ],
    ids=["long", "counted_by_data", "conditional"],
)
def test_the_rest_is_refused_with_its_reason(workspace, graph, reason):
    workspace.write("spec.onnxtxt", f'<ir_version: 10, opset_import: ["" : 21]> g {graph}')
    assert (
        reason in workspace.run("new-op", "tried", "--spec", "spec.onnxtxt").only("GEN001", status=2)["what"]
    )


@pytest.mark.parametrize("attributes", ["", "<exclusive = 1, reverse = 1>"])
def test_cumprod(workspace, attributes):
    graph = f"(float[M,N] x) => (float[M,N] y) <int64 axis = {{1}}> {{ y = CumProd {attributes} (x, axis) }}"
    cases = [{"shapes": [shape], "values": ["signed 0.98 1.02"]} for shape in ([5, 1], [3, 70], [2, 9000])]
    passes(workspace, graph, cases, opset=26)


LAYER = """{y}_last, {y} = Scan <num_scan_inputs = 1, body = {y}_step (float[{n}] {y}_s, float[{n}] {y}_x)
    => (float[{n}] {y}_next, float[{n}] {y}_out) {{
    {y}_kept = Mul ({y}_s, {y}_decay)  {y}_next = {op} ({y}_kept, {y}_x)  {y}_out = Identity ({y}_next) }}>
    ({y}_first, {x})"""


def test_layers_that_differ_in_names_shapes_and_captures_share_an_operator(workspace):
    layers = [("p", "a", 48, "Add"), ("q", "b", 80, "Add"), ("r", "b", 80, "Sub")]
    nodes = "\n".join(LAYER.format(y=y, x=x, n=n, op=op) for y, x, n, op in layers)
    model = onnx.parser.parse_model(
        f"""<ir_version: 10, opset_import: ["" : 21]> g (float[200,48] a, float[200,80] b)
        => (float[200,48] p, float[200,80] q, float[200,80] r) {{ {nodes} }}"""
    )
    for y, _, n, _ in layers:
        weights = {f"{y}_first": np.zeros(n), f"{y}_decay": (np.arange(n) + ord(y)) / 256}
        model.graph.initializer.extend(
            onnx.numpy_helper.from_array(values.astype(np.float32), name) for name, values in weights.items()
        )
    onnx.save(model, workspace / "m.onnx")

    assert len(workspace.ok("offload", "--model", "m.onnx", "--no-tune").json["operators"]) == 2
    release = workspace / "build/release/m"
    assert "Scan" not in [node.op_type for node in onnx.load(release / "model.onnx").graph.node]
    inputs = {"a": random_bf16(200, 48), "b": random_bf16(200, 80, seed=1)}
    expected = onnxruntime.InferenceSession(workspace / "m.onnx").run(None, inputs)
    for actual, wanted in zip(release_session(release).run(None, inputs), expected, strict=True):
        np.testing.assert_allclose(actual, wanted, rtol=2**-7, atol=1e-3)
