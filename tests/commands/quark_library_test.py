"""The bodies that opsmith gives Quark's nodes, against the kernels of amd-quark itself."""

import os
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
from quark_formats import BFP, FORMATS, model_text, rounding
from support import ROOT, to_bf16

pytestmark = pytest.mark.models

SHAPE = (6, 37, 50)
DECLARED = "float[6,37,50] x"


def session(path, library=None):
    options = onnxruntime.SessionOptions()
    if library:
        options.register_custom_ops_library(library)
    return onnxruntime.InferenceSession(path, options)


@pytest.fixture(scope="module")
def library():
    """Quark compiles it when it is first imported."""
    programs = ROOT / "build/torch-env/bin"
    done = subprocess.run(
        ["flock", programs, "python", "-c", "import quark.onnx; print(quark.onnx.get_library_path())"],
        env={**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


def both_results(workspace, library, graph, inputs, opset=21):
    """Of the model in Quark's library, and of what `rewrite` writes in a stock ONNX Runtime."""
    onnx.save(onnx.parser.parse_model(model_text(graph, opset)), workspace / "m.onnx")
    np.savez(workspace / "in.npz", **inputs)
    workspace.ok("rewrite", "--model", "m.onnx", "--input-dir", "in.npz", "--output", "bodies.onnx")
    theirs = session(workspace / "m.onnx", library).run(None, inputs)
    return zip(session(workspace / "bodies.onnx").run(None, inputs), theirs, strict=True)


def hard_values():
    """Six slices: ordinary, full of ties, of all magnitudes, huge, tiny, and with special values."""
    random = np.random.default_rng(0)
    values = random.standard_normal(SHAPE)
    values[1] = to_bf16(values[1])
    values[2] *= np.exp2(random.integers(-40, 40, SHAPE[1:]))
    values[3] = random.uniform(-3.4e38, 3.4e38, SHAPE[1:])
    values[4] *= 2.0**-110
    special = random.choice([0, np.inf, -np.inf, np.nan, 1e-40, 2 - 2**-22, -2], SHAPE[1:])
    values[5] = np.where(random.random(SHAPE[1:]) < 0.05, special, values[5])
    values[5, :, :16] = 0
    return values.astype(np.float32)


@pytest.mark.parametrize("opset", [11, 21])
def test_block_formats_equal_quarks(workspace, library, opset):
    nodes = [
        rounding(name, axis, ties) for name in FORMATS for axis, ties in [(1, 0), (-1, 1), (0, 2), (2, 2)]
    ]
    nodes += [
        BFP,
        f"{BFP} <block_size = 5, bit_width = 20>",
        *(f"{BFP} <use_compiler_version_cpu_kernel = 1, rounding_mode = {ties}>" for ties in range(3)),
        'com.vai.quantize.BFPFixNeuron <bfp_method = "to_bfp_prime">',
        'com.vai.quantize.MXFixNeuron <element_dtype = "fp4_e2m1">',
    ]
    outputs = ", ".join(f"float[6,37,50] y{number}" for number in range(len(nodes)))
    body = "\n".join(f"y{number} = {node} (x)" for number, node in enumerate(nodes))
    results = both_results(
        workspace, library, f"({DECLARED}) => ({outputs}) {{ {body} }}", {"x": hard_values()}, opset
    )
    for node, (ours, theirs) in zip(nodes, results, strict=True):
        np.testing.assert_array_equal(ours, theirs, err_msg=node)


@pytest.mark.parametrize(("dtype", "shape"), [("float", [45]), ("float", [1, 1]), ("float16", [3, 20])])
@pytest.mark.parametrize("narrows", [0, 1])
def test_vectors_single_values_and_16_bit_floats_equal_quarks(workspace, library, dtype, shape, narrows):
    graph = f"""({dtype}{shape} x) => ({dtype}{shape} y) {{
        y = {BFP} <bit_width = 17, convert_to_bfloat_before_bfp = {narrows}> (x) }}"""
    x = np.random.default_rng(1).standard_normal(shape).astype("float32" if dtype == "float" else dtype)
    ((ours, theirs),) = both_results(workspace, library, graph, {"x": x})
    np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize(
    "codes", ["int8", "uint8", "int16", "uint16", "int32", "uint32", "float16", "bfloat16"]
)
def test_extended_quantisers_equal_quarks(workspace, library, codes):
    scales = ", ".join(map(str, np.geomspace(1e-9, 3, SHAPE[1])))
    # ONNX text gives a 16-bit float as its bits.
    zero = 0x3C00 if "float" in codes else 3
    graph = f"""({DECLARED}) => (float[6,37,50] y, float[6,37,50] each) <float s = {{0.0123}}, {codes} z = {{0}},
        float[37] scales = {{{scales}}}, {codes}[37] zeros = {{{", ".join([str(zero)] * SHAPE[1])}}}> {{
        q = com.amd.quark.ExtendedQuantizeLinear (x, s, z)
        y = com.amd.quark.ExtendedDequantizeLinear (q, s, z)
        r = com.vai.quantize.VitisQuantizeLinear <axis = -2> (x, scales, zeros)
        each = com.vai.quantize.VitisDequantizeLinear <axis = -2> (r, scales, zeros) }}"""
    x = np.random.default_rng(2).normal(0, 5, SHAPE).astype(np.float32)
    for ours, theirs in both_results(workspace, library, graph, {"x": x}):
        np.testing.assert_array_equal(ours, theirs)


def test_instance_normalisation_is_within_a_rounding_of_quarks(workspace, library):
    graph = f"""({DECLARED}, float[37] g, float[37] b) => (float[6,37,50] y) {{
        y = com.amd.quark.ExtendedInstanceNormalization <epsilon = 0.01> (x, g, b) }}"""
    random = np.random.default_rng(3)
    inputs = {
        name: to_bf16(random.standard_normal(shape)) for name, shape in [("x", SHAPE), ("g", 37), ("b", 37)]
    }
    ((ours, theirs),) = both_results(workspace, library, graph, inputs)
    np.testing.assert_allclose(ours, theirs, rtol=2**-6, atol=2**-5)
