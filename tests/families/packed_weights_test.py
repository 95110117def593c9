"""Products whose weights stay codes of 4 or 8 bits, and products of few rows."""

import numpy as np
import onnx
import onnxruntime
import pytest
from operator_cases import generate, passes, profiles, steps_of

OPSETS = '<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>\n'
RANDOM = np.random.default_rng(0)
# Rows, depth and columns: less than a block, ragged everywhere, and enough for several rounds.
SIZES = [(1, 1, 1), (1, 200, 131), (5, 70, 9), (67, 330, 75)]


def spec_of(bits, block, zeros, dtype="float", codes="w1", bias=False):
    inputs = f"{dtype}[M,K] x, uint8[N,?,{block * bits // 8}] {codes}, {dtype}[?,?] w2"
    inputs += {None: "", "packed": ", uint8[?] w3", "float": f", {dtype}[?,?] w3"}[zeros]
    operands = f"x, {codes}, w2" + (", w3" if zeros else ', ""' * bias) + ', "", w4' * bias
    return f"""({inputs}{f", {dtype}[N] w4" * bias}) => ({dtype}[M,N] y) {{
        y = com.microsoft.MatMulNBits <bits = {bits}, block_size = {block}> ({operands}) }}"""


def case_of(size, bits, block, zeros, bias=False):
    rows, depth, columns = size
    blocks = -(-depth // block)
    shapes = [[rows, depth], [columns, blocks, block * bits // 8], [columns, blocks]]
    shapes += {None: [], "packed": [[columns * -(-blocks * bits // 8)]], "float": [[columns, blocks]]}[zeros]
    values = ["normal 0 1", "uniform 0 255", "signed 0.002 0.01"]
    values += {None: [], "packed": ["uniform 0 255"], "float": ["uniform 0 15"]}[zeros]
    return {"shapes": shapes + [[columns]] * bias, "values": values + ["normal 0 1"] * bias}


@pytest.mark.parametrize(
    ("bits", "block", "zeros", "dtype", "bias"),
    [
        (4, 16, "packed", "float", True),
        (4, 128, "float", "float16", True),
        (8, 32, "packed", "float16", False),
        # ONNX Runtime gets this block size wrong.
        (8, 512, None, "float", True),
    ],
)
def test_each_form_takes_one_step_at_any_size(workspace, bits, block, zeros, dtype, bias):
    cases = [case_of(size, bits, block, zeros, bias) for size in SIZES]
    passes(workspace, spec_of(bits, block, zeros, dtype, bias=bias), cases, "--memcheck")
    assert steps_of(workspace) == ["PackedMatmul"]


def test_long_columns_come_in_sections_and_stamps_share_the_columns(workspace):
    cases = [case_of(size, 4, 32, None) for size in [(2, 70001, 20), (1, 1100, 1000)]]
    config = workspace.write_config(tp_size=6)
    passes(workspace, spec_of(4, 32, None), cases, "--vitisai-config", config)


def test_codes_that_are_no_weights_are_widened_on_the_npu(workspace):
    cases = [case_of(size, 4, 32, "packed") for size in SIZES[:3]]
    passes(workspace, spec_of(4, 32, "packed", codes="codes"), cases)
    assert not (workspace / "ops/tried/before.onnxtxt").exists()


def test_work_by_column_fuses_and_a_residual_follows(workspace):
    graph = """(float[M,K] x, uint8[N,?,16] w1, float[?,?] w2, float[N] gain, float[M,N] rest)
        => (float[M,N] y) { product = com.microsoft.MatMulNBits <block_size = 32> (x, w1, w2)
        scaled = Mul(product, gain)  positive = Relu(scaled)  y = Add(positive, rest) }"""
    passes(workspace, graph, [[[9, 96], [40, 3, 16], [40, 3], [40], [9, 40]]])
    assert steps_of(workspace) == ["PackedMatmul", "Pointwise"]


@pytest.mark.parametrize(
    ("inputs", "nodes", "shapes_of"),
    [
        (
            "uint8[K,N] w, float scale, uint8 zero",
            "b = DequantizeLinear(w, scale, zero)  y = MatMul(x, b)",
            lambda k, n: [[k, n], [], []],
        ),
        (
            "int8[N,K] w, float[N] scale, int8[N] zero",
            "b = DequantizeLinear <axis = 0> (w, scale, zero)  y = Gemm <transB = 1> (x, b)",
            lambda k, n: [[n, k], [n], [n]],
        ),
        (
            "int8[K,N] w, float[N] scale",
            "b = DequantizeLinear(w, scale)  y = MatMul(x, b)",
            lambda k, n: [[k, n], [n]],
        ),
    ],
)
def test_dequantised_bytes_stay_bytes(workspace, inputs, nodes, shapes_of):
    graph = f"(float[M,K] x, {inputs}) => (float[M,N] y) {{ {nodes} }}"
    passes(workspace, graph, [[[m, k], *shapes_of(k, n)] for m, k, n in SIZES])
    assert steps_of(workspace)[-1] == "PackedMatmul"


@pytest.mark.parametrize(
    ("blob", "node", "reason"),
    [
        (8, "<bits = 2, block_size = 32> (x, w1, w2)", "of 2 bits"),
        (16, '<block_size = 32> (x, w1, w2, "", groups)', "with g_idx"),
        (12, "<block_size = 24> (x, w1, w2)", "not a power of two"),
    ],
)
def test_other_forms_are_refused_by_name(workspace, blob, node, reason):
    inputs = f"float[2,20] x, uint8[8,1,{blob}] w1, float[8] w2" + ", int32[20] groups" * ("groups" in node)
    graph = f"g ({inputs}) => (float[2,8] y) {{ y = com.microsoft.MatMulNBits {node} }}"
    result = workspace.run("new-op", "tried", "--spec", workspace.write("spec.onnxtxt", OPSETS + graph))
    assert result.rules() == ["GEN001"] and reason in result.json["diagnostics"][0]["what"]


def test_a_case_whose_blocks_do_not_suit_its_rows_is_refused(workspace):
    generate(workspace, spec_of(4, 32, None), [[[2, 100], [8, 3, 16], [8, 3]]])
    result = workspace.run("validate", "tried")
    assert result.status == 2 and "need codes of shape [8,4,16]" in result.json["diagnostics"][0]["what"]


def test_one_row_streams_its_weights_once(workspace):
    (case,) = profiles(workspace, spec_of(4, 32, None), [case_of((1, 2048, 2048), 4, 32, None)]).values()
    assert case["estimate_us"] < 1.15 * case["floor_us"]
    assert case["floor_us"] == pytest.approx(2048 * 2048 * (1 / 2 + 2 / 32) / 12e3, rel=0.01)


def save_model(workspace, graph, constants):
    model = onnx.parser.parse_model(f"{OPSETS}g {graph}")
    for name, value in constants.items():
        is_proto = isinstance(value, onnx.TensorProto)
        model.graph.initializer.append(value if is_proto else onnx.numpy_helper.from_array(value))
        model.graph.initializer[-1].name = name
    onnx.save(model, workspace / "model.onnx")


def random_codes(dtype, shape):
    ranges = {"INT4": (-8, 8), "UINT4": (0, 16), "INT8": (-128, 128), "UINT8": (0, 256)}
    codes = RANDOM.integers(*ranges[dtype], shape).ravel().tolist()
    return onnx.helper.make_tensor("", getattr(onnx.TensorProto, dtype), shape, codes)


def random_floats(*shape):
    return RANDOM.uniform(0.005, 0.02, shape).astype(np.float32)


def check_release(workspace, shape):
    """In stock ONNX Runtime, against its own kernels. Returns the types of the release's nodes."""
    folder = workspace / "build/release/model"
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    inputs = {"x": RANDOM.normal(size=shape).astype(np.float32)}
    (expected,) = onnxruntime.InferenceSession(workspace / "model.onnx", options).run(None, inputs)
    options.register_custom_ops_library(str(folder / "lib/libopsmith_ops.so"))
    (actual,) = onnxruntime.InferenceSession(folder / "model.onnx", options).run(None, inputs)
    assert np.linalg.norm(actual - expected) < 0.015 * np.linalg.norm(expected)
    released = onnx.load(folder / "model.onnx").graph
    largest = max(released.initializer, key=lambda tensor: np.prod(tensor.dims))
    assert largest.data_type == onnx.TensorProto.UINT16
    return [node.op_type for node in released.node]


def test_one_operator_serves_all_sizes_and_accuracy_levels(workspace):
    graph = """(float[1,3,100] x) => (float[1,3,40] y) {
        hidden = com.microsoft.MatMulNBits <K = 100, N = 160, bits = 4, block_size = 32> (x, a, sa, za)
        positive = Relu(hidden)
        y = com.microsoft.MatMulNBits <K = 160, N = 40, block_size = 32, accuracy_level = 4>
            (positive, b, sb, zb) }"""
    first = {"a": random_codes("UINT8", [160, 4, 16]), "sa": random_floats(160, 4)}
    second = {"b": random_codes("UINT8", [40, 5, 16]), "sb": random_floats(40, 5)}
    zeros = {"za": random_codes("UINT8", [160, 2]), "zb": random_codes("UINT8", [40, 3])}
    save_model(workspace, graph, first | second | zeros)
    result = workspace.ok("offload", "--model", "model.onnx", "--take-all", "--no-tune").json
    assert [(each["name"], each["instances"]) for each in result["operators"]] == [("matmul_nbits", 2)]
    assert check_release(workspace, [1, 3, 100]) == ["matmul_nbits", "Relu", "matmul_nbits"]


def test_offload_packs_dequantised_nibbles_and_rewrite_does_not(workspace):
    graph = """(float[3,100] x) => (float[3,41] y) {
        a = DequantizeLinear <axis = 0, block_size = 32> (qa, sa)  hidden = MatMul(x, a)
        positive = Relu(hidden)
        b = DequantizeLinear <axis = 1, block_size = 48> (qb, sb, zb)
        y = Gemm <transB = 1> (positive, b, bias) }"""
    first = {"qa": random_codes("INT4", [100, 131]), "sa": random_floats(4, 131)}
    second = {"qb": random_codes("UINT4", [41, 131]), "sb": random_floats(41, 3), "bias": random_floats(41)}
    save_model(workspace, graph, first | second | {"zb": random_codes("UINT4", [41, 3])})
    workspace.ok("rewrite", "--model", "model.onnx", "--output", "standard.onnx")
    assert {node.domain for node in onnx.load(workspace / "standard.onnx").graph.node} == {""}

    workspace.ok("offload", "--model", "model.onnx", "--take-all", "--no-tune")
    assert len(check_release(workspace, [3, 100])) == 3
    workspace.ok("release", "--model", "model")


@pytest.mark.parametrize(("dtype", "nodes"), [("INT8", "first"), ("INT4", "codes,first")])
def test_a_cut_packs_the_weights_of_its_instances_and_no_others(workspace, dtype, nodes):
    graph = """(float[3,70] x) => (float[3,8] y) {
        [codes] a = DequantizeLinear(qa, sa)  [first] hidden = MatMul(x, a)
        b = DequantizeLinear <axis = 0> (qb, sb)  turned = Transpose(b)  more = MatMul(hidden, turned)
        c = DequantizeLinear(qc, sc)  y = Gemm(more, c, bias) }"""
    constants = {"qa": random_codes(dtype, [70, 90]), "qb": random_codes(dtype, [20, 90])}
    constants |= {"sa": random_floats(90), "sb": random_floats(20), "sc": random_floats()}
    save_model(workspace, graph, constants | {"qc": random_codes(dtype, [20, 8]), "bias": random_floats(8)})
    workspace.ok("new-op", "layer", "--model", "model.onnx", "--nodes", nodes)
    workspace.run("release", "--model", "model")
    assert check_release(workspace, [3, 70]) == ["layer", "layer", "DequantizeLinear", "Gemm"]
