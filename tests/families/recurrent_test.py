"""Generated LSTM, GRU and RNN operators."""

import numpy as np
import onnx
import pytest
from operator_cases import generate, passes
from support import HEADER, random_bf16, release_session, to_bf16

GATES = {"LSTM": 4, "GRU": 3, "RNN": 1}
BOTH = '"bidirectional"'
FULL_LSTM = ("LSTM", "x,w,r,b,lengths,h,c,p", "y,y_h,y_c")


def spec(cell, operands, outputs, **attributes):
    """`operands` and `outputs` are as in the node, with gaps for those that are left out."""
    first = attributes.get("layout")
    count = 2 if attributes.get("direction") == BOTH else 1
    units = attributes["hidden_size"]
    sums = GATES[cell] * units
    state = f"float[N,{count},{units}]" if first else f"float[{count},N,{units}]"
    types = {
        "x": "float[N,T,I]" if first else "float[T,N,I]",
        "w": f"float[{count},{sums},I]",
        "r": f"float[{count},{sums},{units}]",
        "b": f"float[{count},{2 * sums}]",
        "lengths": "int32[N]",
        "p": f"float[{count},{3 * units}]",
        "y": f"float[N,T,{count},{units}]" if first else f"float[T,{count},N,{units}]",
    }

    def declared(names):
        return ", ".join(f"{types.get(name, state)} {name}" for name in names.split(",") if name)

    listed = ", ".join(f"{name} = {value}" for name, value in attributes.items())
    return f"({declared(operands)}) => ({declared(outputs)}) {{ {outputs} = {cell} <{listed}> ({operands}) }}"


def case(cell, operands, sizes, count=1, layout=0):
    """With weights of a trained size. `sizes` are the steps, batch, inputs and hidden units."""
    steps, batch, inputs, units = sizes
    sums = GATES[cell] * units
    state = ([batch, count, units] if layout else [count, batch, units], "uniform -1 1")
    known = {
        "x": ([batch, steps, inputs] if layout else [steps, batch, inputs], "normal 0 1"),
        "w": ([count, sums, inputs], f"normal 0 {inputs**-0.5}"),
        "r": ([count, sums, units], f"normal 0 {0.7 * units**-0.5}"),
        "b": ([count, 2 * sums], "normal 0 0.3"),
        "lengths": ([batch], f"uniform 0 {steps}"),
        "p": ([count, 3 * units], "normal 0 0.3"),
    }
    shapes, values = zip(*(known.get(name, state) for name in operands.split(",") if name), strict=True)
    return {"shapes": list(shapes), "values": list(values)}


def passes_at(workspace, node, sizes, *options, **attributes):
    """`node` is the cell, its operands and its outputs. All `sizes` have the same hidden size."""
    cell, operands, _ = node
    count = 2 if attributes.get("direction") == BOTH else 1
    cases = [case(cell, operands, each, count, attributes.get("layout")) for each in sizes]
    passes(workspace, spec(*node, hidden_size=sizes[0][3], **attributes), cases, *options)


@pytest.mark.parametrize(
    ("sizes", "overlay"),
    [
        pytest.param([(1, 1, 1, 1), (40, 19, 2, 1)], "aie2_6x4x4.yaml", id="one unit"),
        pytest.param([(5, 3, 7, 37), (20, 70, 3, 37)], "aie2_6x4x4.yaml", id="weights in L1"),
        pytest.param([(3, 9, 33, 131)], "aie2_6x4x4_performant.yaml", id="weights in L2"),
        pytest.param([(2, 1, 2, 1024)], "aie2_6x4x4.yaml", id="weights in DDR"),
    ],
)
def test_an_lstm_with_every_operand_and_output(workspace, sizes, overlay):
    config = workspace.write_config(overlay=overlay, tp_size=6)
    passes_at(workspace, FULL_LSTM, sizes, "--vitisai-config", config, direction=BOTH)
    assert (workspace / "ops/tried/tried_tiling.py").read_text().count("Lstm(") == 1


def test_a_reverse_gru_that_resets_last_on_aie2p(workspace):
    config = workspace.write_config(overlay="rai_1x4x4", device="stx")
    attributes = {"direction": '"reverse"', "linear_before_reset": 1, "clip": 1.5}
    sizes = [(7, 17, 5, 64), (35, 1, 2, 64)]
    options = ["--vitisai-config", config, "--no-memcheck"]
    passes_at(workspace, ("GRU", "x,w,r,b,,h", "y"), sizes, *options, **attributes)


def test_a_gru_with_a_constant_length_and_other_activations_in_each_direction(workspace):
    attributes = """activations = ["HardSigmoid", "Softsign", "Sigmoid", "ScaledTanh"],
        activation_alpha = [0.25, 0.9], activation_beta = [0.4, 1.3]"""
    graph = f"""(float[T,1,I] x, float[2,501,I] w, float[2,501,167] r) => (float[T,2,1,167] y)
        <int32[1] length = {{3}}> {{
        y = GRU <hidden_size = 167, direction = {BOTH}, {attributes}> (x, w, r, "", length) }}"""
    passes(workspace, graph, [case("GRU", "x,w,r", (5, 1, 3, 167), count=2)], "--no-memcheck")


def test_an_rnn_over_thousands_of_steps(workspace):
    passes_at(workspace, ("RNN", "x,w,r,,lengths,h", ",y_h"), [(3001, 18, 2, 5)], "--no-memcheck")


def test_an_unknown_activation_is_refused_by_name(workspace):
    workspace.write_model(
        "m.onnxtxt", "m " + spec("RNN", "x,w,r", "y", hidden_size=4, activations='["Mish"]')
    )
    refusal = workspace.run("new-op", "tried", "--spec", "m.onnxtxt").only("GEN001", status=2)
    assert 'RNN with the activation "Mish"' in refusal["what"]


def test_a_state_that_exceeds_a_core_is_refused_with_the_limit(workspace):
    cases = [case(*FULL_LSTM[:2], (1, 1, 1, 1025), count=2)]
    generate(workspace, spec(*FULL_LSTM, hidden_size=1025, direction=BOTH), cases)
    result = workspace.run("validate", "tried")
    assert result.status != 0 and "at most 1024 hidden units, not of 1025" in str(result.json)


# nn.LSTM(24, 64, batch_first=True) on two sequences of 100 steps, and a view of its output.
EXPORTED = """m (float[2,100,24] x) => (float[200,64] y)
    <int64 one = {1}, int64[1] first = {0}, int64[1] second = {1}, int64[1] units = {64},
     int64[2] rows = {-1, 64}> {
  steps = Transpose <perm = [1, 0, 2]> (x)
  shape = Shape (steps)
  batch = Gather (shape, one)
  batches = Unsqueeze (batch, first)
  size = Concat <axis = 0> (second, batches, units)
  zeros = ConstantOfShape <value = float[1] {0}> (size)
  [lstm] all, h, c = LSTM <hidden_size = 64> (steps, w, r, b, "", zeros, zeros)
  squeezed = Squeeze (all, second)
  turned = Transpose <perm = [1, 0, 2]> (squeezed)
  y = Reshape (turned, rows)
}"""


def lstm_in_numpy(x, w, r, b, kept):
    """`kept` is what storing does to the state."""
    hidden = cell = np.zeros((len(x), r.shape[-1]))
    outputs = []
    for step in x.transpose(1, 0, 2).astype(np.float64):
        *gates, candidate = np.split(step @ w[0].T + hidden @ r[0].T + b.reshape(2, -1).sum(0), 4, axis=-1)
        entering, leaving, staying = (1 / (1 + np.exp(-gate)) for gate in gates)
        cell = kept(staying * cell + entering * np.tanh(candidate))
        hidden = kept(leaving * np.tanh(cell))
        outputs.append(hidden)
    return np.stack(outputs, axis=1).reshape(-1, r.shape[-1])


def is_within_gate(actual, golden):
    errors = abs(actual - golden) / (abs(golden) + np.median(abs(golden)) / 2)
    return errors.mean() < 2**-7 and errors.max() < 10 * 2**-7


def test_an_exported_lstm_is_released_and_holds_where_a_bf16_state_drifts(workspace):
    x = random_bf16(2, 100, 24)
    weights = {
        "w": to_bf16(random_bf16(1, 256, 24, seed=1) / np.sqrt(24)),
        "r": to_bf16(random_bf16(1, 256, 64, seed=2) / np.sqrt(64)),
        # Training opens the forget gates, which is what gives an LSTM its long memory.
        "b": to_bf16(0.1 * random_bf16(1, 512, seed=3) + 1.5 * (np.arange(512) // 64 % 4 == 2)),
    }
    model = onnx.parser.parse_model(HEADER + EXPORTED)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(weights[name], name) for name in weights)
    onnx.save(model, workspace / "m.onnx")

    (found,) = workspace.ok("scan", "--model", "m.onnx").json["fallbacks"]
    assert (found["instances"], found["generatable"]) == ([["lstm"]], True)
    workspace.ok("new-op", "memory", "--model", "m.onnx", "--nodes", "lstm")
    workspace.ok("release", "--model", "m.onnx", "--ops", "memory", "--no-memcheck")
    release = workspace / "build/release/m"
    assert "LSTM" not in [node.op_type for node in onnx.load(release / "model.onnx").graph.node]

    golden = lstm_in_numpy(x, **weights, kept=lambda state: state)
    assert is_within_gate(release_session(release).run(None, {"x": x})[0], golden)
    assert not is_within_gate(lstm_in_numpy(x, **weights, kept=to_bf16), golden)
