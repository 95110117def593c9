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

SHAPE = [6, 37, 50]
# Quark compiles its library when it is first imported.
PROGRAM = """
import pathlib, torch, numpy, onnxruntime, quark.onnx
options = onnxruntime.SessionOptions()
options.register_custom_ops_library(quark.onnx.get_library_path())
for model in pathlib.Path().glob("*.onnx"):
    inputs = dict(numpy.load(model.with_suffix(".npz")))
    numpy.savez(f"{model.stem}_quark.npz", *onnxruntime.InferenceSession(model, options).run(None, inputs))
"""


def normal(shape, dtype=np.float32):
    return np.random.default_rng(0).standard_normal(shape).astype(dtype)


def hard_values():
    """Six slices: ordinary, full of ties, of all magnitudes, huge, tiny, and with special values."""
    random = np.random.default_rng(0)
    values = normal(SHAPE)
    values[1] = to_bf16(values[1])
    values[2] *= np.exp2(random.integers(-40, 40, SHAPE[1:]))
    values[3] = random.uniform(-3.4e38, 3.4e38, SHAPE[1:])
    values[4] *= 2.0**-110
    special = random.choice([0, np.inf, -np.inf, np.nan, 1e-40, 2 - 2**-22, -2], SHAPE[1:])
    values[5] = np.where(random.random(SHAPE[1:]) < 0.05, special, values[5])
    values[5, :, :16] = 0
    return values


def side_by_side(nodes, dtype="float", shape=SHAPE):
    outputs = ", ".join(f"{dtype}{shape} y{number}" for number in range(len(nodes)))
    body = "\n".join(f"y{number} = {node} (x)" for number, node in enumerate(nodes))
    return f"({dtype}{shape} x) => ({outputs}) {{ {body} }}"


def linear_pairs(codes):
    scales = ", ".join(map(str, np.geomspace(1e-9, 3, SHAPE[1])))
    # ONNX text gives a 16-bit float as its bits.
    zeros = ", ".join([str(0x3C00 if "float" in codes else 3)] * SHAPE[1])
    return f"""(float{SHAPE} x) => (float{SHAPE} y, float{SHAPE} each)
        <float s = {{0.0123}}, {codes} z = {{0}},
         float[37] scales = {{{scales}}}, {codes}[37] zeros = {{{zeros}}}> {{
        q = com.amd.quark.ExtendedQuantizeLinear (x, s, z)
        y = com.amd.quark.ExtendedDequantizeLinear (q, s, z)
        r = com.vai.quantize.VitisQuantizeLinear <axis = -2> (x, scales, zeros)
        each = com.vai.quantize.VitisDequantizeLinear <axis = -2> (r, scales, zeros) }}"""


def models():
    """By name, each with its opset and its inputs."""
    formats = [[rounding(name, axis, ties) for axis in (0, 1, -1)] for name in FORMATS for ties in range(3)]
    unusual = [
        BFP,
        f"{BFP} <block_size = 5, bit_width = 20>",
        *(f"{BFP} <use_compiler_version_cpu_kernel = 1, rounding_mode = {ties}>" for ties in range(3)),
        'com.vai.quantize.BFPFixNeuron <bfp_method = "to_bfp_prime">',
        'com.vai.quantize.MXFixNeuron <element_dtype = "fp4_e2m1">',
    ]
    plain, narrowing = f"{BFP} <bit_width = 17>", f"{BFP} <bit_width = 17, convert_to_bfloat_before_bfp = 1>"
    norm = f"""(float{SHAPE} x, float[37] g, float[37] b) => (float{SHAPE} y) {{
        y = com.amd.quark.ExtendedInstanceNormalization <epsilon = 0.01> (x, g, b) }}"""
    return {
        **{
            f"format{number}": (side_by_side(nodes), 21, {"x": hard_values()})
            for number, nodes in enumerate(formats)
        },
        "mixed": (side_by_side(unusual), 11, {"x": hard_values()}),
        "vector": (side_by_side([plain], shape=[45]), 17, {"x": normal(45)}),
        "single": (side_by_side([plain], shape=[1, 1]), 17, {"x": normal([1, 1])}),
        "narrowing": (side_by_side([narrowing]), 17, {"x": normal(SHAPE)}),
        "half": (side_by_side([plain], "float16"), 17, {"x": normal(SHAPE, np.float16)}),
        "norm": (norm, 17, {"x": to_bf16(normal(SHAPE)), "g": normal(37), "b": normal(37)}),
        **{
            codes: (linear_pairs(codes), 21, {"x": 5 * normal(SHAPE)})
            for codes in ["int8", "uint8", "int16", "uint16", "int32", "uint32", "float16", "bfloat16"]
        },
    }


def test_a_stock_onnx_runtime_gives_quarks_results(workspace):
    for name, (graph, opset, inputs) in models().items():
        onnx.save(onnx.parser.parse_model(model_text(graph, opset)), workspace / f"{name}.onnx")
        np.savez(workspace / f"{name}.npz", **inputs)
    programs = ROOT / "build/torch-env/bin"
    environment = {
        "PATH": f"{programs}:{os.environ['PATH']}",
        "TORCH_EXTENSIONS_DIR": programs.parent / "built",
    }
    subprocess.run(
        [programs / "python", "-c", PROGRAM], cwd=workspace.root, env=os.environ | environment, check=True
    )

    for name, (_, _, inputs) in models().items():
        workspace.ok(
            "rewrite", "--model", f"{name}.onnx", "--input-dir", f"{name}.npz", "--output", f"out/{name}.onnx"
        )
        ours = onnxruntime.InferenceSession(workspace / f"out/{name}.onnx").run(None, inputs)
        theirs = np.load(workspace / f"{name}_quark.npz").values()
        for number, (own, quarks) in enumerate(zip(ours, theirs, strict=True)):
            if name == "norm":
                np.testing.assert_allclose(own, quarks, rtol=2**-6, atol=2**-5)
            else:
                np.testing.assert_array_equal(own, quarks, f"{name}, output {number}", strict=True)
