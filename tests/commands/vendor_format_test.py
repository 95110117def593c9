"""Hand-written operators in the vendor's format, from tests/operators, run unchanged and match NumPy."""

import numpy as np
import onnx
import pytest
from support import ROOT, random_bf16, release_session, to_bf16

OPERATORS = ROOT / "tests/operators"
MODEL = "model.onnxtxt"
CONFIG = ("--vitisai-config", "vitisai_config.json")


def configure(workspace, *yamls, **settings):
    """Each YAML serves the operator that has its stem as a name."""
    paths = [OPERATORS / yaml for yaml in yamls]
    workspace.write_config(
        custom_ops={f"mydomain.{path.stem}": {"op_config": str(path)} for path in paths}, **settings
    )


def declare(name, dtype, shape):
    code = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return f"{onnx.TensorProto.DataType.Name(code).lower()}{list(shape)} {name}"


def node(op, inputs, like, **attributes):
    """A custom node whose result has the dtype and shape of `like`."""
    return op, inputs, like, attributes


def write_nodes(workspace, inputs, nodes):
    outputs, lines = [], []
    for name, (op, operands, like, attributes) in nodes.items():
        attributes = {"data_type": like.dtype.name, "shape": list(like.shape), **attributes}
        text = ", ".join(f"{key} = {value!r}" for key, value in attributes.items()).replace("'", '"')
        outputs.append(declare(name, like.dtype, like.shape))
        lines.append(f"{name} = mydomain.{op}<{text}>({operands})")
    declared = ", ".join(declare(name, value.dtype, value.shape) for name, value in inputs.items())
    workspace.write_model(MODEL, f"g({declared}) => ({', '.join(outputs)}) {{ {' '.join(lines)} }}")


def run_nodes(workspace, inputs, nodes, *options):
    write_nodes(workspace, inputs, nodes)
    return workspace.outputs_for(MODEL, inputs, *CONFIG, *options)


def expect_exactly(workspace, inputs, nodes, *options):
    """Each node must give the very bits of its `like`."""
    outputs = run_nodes(workspace, inputs, nodes, *options)
    for name, (_, _, like, _) in nodes.items():
        assert (outputs[name].dtype, outputs[name].shape) == (like.dtype, like.shape), name
        bits = f"u{like.itemsize}"
        np.testing.assert_array_equal(outputs[name].view(bits), like.view(bits), name)


def integers(low, high, *shape, dtype=np.float32):
    return np.random.default_rng(shape).integers(low, high, shape).astype(dtype)


def test_every_dtype_passes_through_a_kernel(workspace):
    names = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
    noise = integers(0, 256, 512, dtype=np.uint8)
    inputs = {f"x_{name}": noise.view(name) for name in [*names, "float16", "float32", "float64"]}
    inputs["x_bool"] = noise > 100
    configure(workspace, "spread/spread.yaml", enable_f32_to_bf16_conversion=False)
    copies = {f"y{name}": node("spread", name, value, kernel="copy") for name, value in inputs.items()}
    expect_exactly(workspace, inputs, copies)


def test_floats_arrive_as_bfloat16_and_every_bit_pattern_leaves_unchanged(workspace):
    floats = np.random.default_rng(0).standard_normal(256, np.float32)
    patterns = np.arange(1 << 16, dtype=np.uint16)
    widened = (patterns.astype(np.uint32) << 16).view(np.float32)
    inputs = {"floats": floats, "low": patterns[: 1 << 15], "high": patterns[1 << 15 :]}
    nodes = {
        "rounded": node("spread", "floats", to_bf16(floats), kernel="copy"),
        "positive": node("spread", "low", widened[: 1 << 15], kernel="as_bits"),
        "negative": node("spread", "high", widened[1 << 15 :], kernel="as_bits"),
    }
    configure(workspace, "spread/spread.yaml")
    expect_exactly(workspace, inputs, nodes)


@pytest.mark.parametrize(
    ("stamps", "settings"),
    [
        (1, {}),
        (3, {"tp_size": 3}),
        (6, {"overlay": "aie2_6x4x4.yaml"}),
        (6, {"overlay": "aie2_6x4x4_performant.yaml"}),
        (2, {"overlay": "rai_2x4x4.json", "tp_size": 2}),
        (1, {"overlay": "rai_1x4x4", "device": "stx"}),
    ],
)
def test_each_overlay_gives_its_cores_absolute_ids(workspace, stamps, settings):
    x = integers(0, 1000, 4 * stamps, 4, 6, dtype=np.int32)
    col, row, _ = np.indices(x.shape, np.int32)
    configure(workspace, "spread/spread.yaml", **settings)
    expect_exactly(workspace, {"x": x}, {"y": node("spread", "x", x * 1000 + col * 10 + row, kernel="sign")})


def test_layouts_and_auto_pad_add_zeros_to_inputs_and_crop_outputs(workspace):
    cube, rows = random_bf16(2, 4, 13), random_bf16(16, 7)
    blocked = np.pad(cube, [(0, 0), (0, 0), (0, 3)]).reshape(2, 4, 2, 8).transpose(1, 2, 0, 3)
    nodes = {
        "blocked": node("block", "cube", blocked, kernel="copy"),
        "restored": node("unblock", "blocked", cube, kernel="copy"),
        "padded": node("spread", "rows", np.pad(rows, [(0, 0), (0, 1)]), kernel="copy"),
        "cropped": node("spread", "padded", rows, kernel="copy"),
    }
    configure(workspace, "spread/spread.yaml", "spread/block.yaml", "spread/unblock.yaml")
    expect_exactly(workspace, {"cube": cube, "rows": rows}, nodes)


def folded(x, gain, bias):
    return np.pad(x.sum(axis=1), [(0, 0), (0, 0), (0, 4)]) * gain + bias


@pytest.mark.parametrize("options", [["--threads", 1], ["--threads", 2], ["--memcheck"]])
def test_held_buffers_and_statics_outlive_calls_on_any_number_of_threads(workspace, options):
    inputs = {"x": integers(-9, 10, 3, 5, 16, 12), "gain": integers(1, 5, 16), "bias": integers(1, 30, 16)}
    configure(workspace, "fold/fold.yaml")
    expect_exactly(workspace, inputs, {"y": node("fold", "x, gain, bias", folded(**inputs))}, *options)


def test_modes_stay_set_across_calls_and_phases(workspace):
    x, matrix = integers(-128, 128, 192, 8, dtype=np.int8), integers(-9, 10, 8, 8, dtype=np.int8)
    limits = {0: (None, None), 1: (-128, 127), 3: (-127, 127)}
    nodes = {}
    for mode, (low, high) in limits.items():
        y = x
        for shift in (3, 4):
            y = np.rint(y.astype(int) @ matrix / 2**shift).astype(int).clip(low, high).astype(np.int8)
        nodes[f"y{mode}"] = node("twice", "x, matrix", y, shifts=[3, 4], saturation=mode)
    configure(workspace, "twice/twice.yaml")
    expect_exactly(workspace, {"x": x, "matrix": matrix}, nodes)


@pytest.mark.parametrize(("device", "least", "most"), [("ve2", 0, 0.008), ("stx", 0.05, 0.065)])
def test_the_device_chooses_how_coarse_exp2_is(workspace, device, least, most):
    x = -np.arange(256, dtype=np.float32) / 256
    configure(workspace, "spread/spread.yaml", device=device)
    y = run_nodes(workspace, {"x": x}, {"y": node("spread", "x", x, kernel="power_of_two")})["y"]
    assert least < np.abs(y / np.exp2(x) - 1).max() < most


def test_aie2p_refuses_float16(workspace):
    x = np.zeros(64, np.float16)
    configure(workspace, "spread/spread.yaml", device="stx")
    write_nodes(workspace, {"x": x}, {"y": node("spread", "x", x, kernel="copy")})
    assert "aie2p has no float16" in workspace.run("check", "--model", MODEL, *CONFIG).only("KER001")["what"]


LEAKY = """g(float[256] x) => (float[256] claimed, float[256] left) {
  claimed = LeakyRelu<alpha = 0.375>(x)
  left = LeakyRelu<alpha = 0.75>(x)
}"""


def test_a_pattern_claims_only_the_stock_nodes_that_it_describes(workspace):
    x = random_bf16(256)
    workspace.write_model(MODEL, LEAKY)
    configure(workspace, "spread/leaky.yaml")
    outputs = workspace.outputs_for(MODEL, {"x": x}, *CONFIG)
    # The kernel rounds up, which cuts the low bits of a negative product.
    cut = ((0.375 * x).view(np.uint32) & 0xFFFF0000).view(np.float32)
    np.testing.assert_array_equal(outputs["claimed"], np.where(x > 0, x, cut))
    np.testing.assert_array_equal(outputs["left"], np.where(x > 0, x, 0.75 * x))

    printed = workspace.ok(
        "run", "--model", MODEL, *CONFIG, "--input-dir", "in", "--print-core", "0,0"
    ).stderr
    assert "first lanes: " + " ".join(f"{value:f}" for value in outputs["claimed"][:8]) in printed


def test_other_pdll_is_refused_by_name(workspace):
    workspace.copy_in("tests/operators/spread")
    workspace.edit("tests/operators/spread/leaky.pdll", "isTopLevel(node);", "erase node;")
    workspace.write_model(MODEL, LEAKY)
    configure(workspace, workspace / "tests/operators/spread/leaky.yaml")
    error = workspace.run("check", "--model", MODEL, *CONFIG).only("TIL008", status=2)
    assert "erase" in error["what"]
    assert "leaky.pdll:5" in error["where"]


FOLD = """g(float[3,5,16,12] x, float[16] gain, float[16] bias) => (float[3,16,16] y) {
  axes = Constant<value = int64[1] {1}>()
  pads = Constant<value = int64[6] {0, 0, 0, 0, 0, 4}>()
  sums = ReduceSum<keepdims = 0>(x, axes)
  padded = Pad(sums, pads)
  scaled = Mul(padded, gain)
  y = Add(scaled, bias)
}"""


def test_an_adopted_operator_is_validated_and_released(workspace):
    workspace.write_model(MODEL, FOLD)
    selection = ("--model", MODEL, "--nodes", "sums,padded,scaled,y")
    workspace.ok("new-op", "fold", "--from", OPERATORS / "fold", *selection)
    assert (workspace / "ops/fold/fold.cpp").read_text() == (OPERATORS / "fold/fold.cpp").read_text()
    workspace.ok("validate", "fold")
    workspace.ok("release", "--model", "model")

    inputs = {
        "x": random_bf16(3, 5, 16, 12),
        "gain": random_bf16(16, seed=1),
        "bias": random_bf16(16, seed=2),
    }
    session = release_session(workspace / "build/release/model")
    for _ in range(2):
        (y,) = session.run(None, inputs)
        np.testing.assert_array_equal(y, to_bf16(y))
        np.testing.assert_allclose(y, folded(**inputs), rtol=2**-8, atol=1e-5)

    workspace.edit("ops/fold/fold.cpp", "aie::mac", "aie::msc")
    assert workspace.run("validate", "fold").status == 1


def test_op_yaml_gives_an_adopted_tiler_its_attributes(workspace):
    spec = workspace.write_model("spec.onnxtxt", "g(float[256] x) => (float[256] y) { y = Identity(x) }")
    workspace.ok("new-op", "same", "--from", OPERATORS / "spread/spread.yaml", "--spec", spec)
    attributes = "attributes: {kernel: copy, alpha: 2.0, axes: [-1, 2], label: '7'}\n"
    workspace.edit("ops/same/op.yaml", "targets:", attributes + "targets:")
    wanted = "{'kernel': 'copy', 'alpha': 2.0, 'axes': [-1, 2], 'label': '7'}"
    check = f"assert all(repr(opInterface.attributes[k]) == repr(v) for k, v in {wanted}.items())"
    workspace.edit("ops/same/spread_tiling.py", "x, y = opInterface", f"x, y = opInterface; {check}")
    workspace.ok("validate", "same", "--case", "typical", "--no-memcheck")

    workspace.edit("ops/same/op.yaml", "label:", "shape:")
    assert "shape" in workspace.run("validate", "same").only("CFG002", status=2)["what"]
