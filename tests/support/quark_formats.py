"""Quark's block formats as ONNX text."""

IMPORTS = '"com.amd.quark" : 1, "com.vai.quantize" : 1, "com.microsoft" : 1'
BFP = "com.amd.quark.BFPQuantizeDequantize"
OCP = "com.amd.quark.MXQuantizeDequantize"
MICROEXPONENTS = 'bfp_method = "to_bfp_prime", block_size = 16'
SMALL_FLOATS = ["fp4_e2m1", "fp6_e2m3", "fp6_e3m2", "fp8_e4m3", "fp8_e5m2"]

FORMATS = {
    "bfp16": (BFP, "bit_width = 16"),
    "mx4": (BFP, f"{MICROEXPONENTS}, bit_width = 11"),
    "mx6": (BFP, f"{MICROEXPONENTS}, bit_width = 13"),
    "mx9": (BFP, f"{MICROEXPONENTS}, bit_width = 16"),
    "deep_shifts": (BFP, f"{MICROEXPONENTS}, sub_block_size = 4, sub_block_shift_bits = 2"),
    "mxint8": (OCP, 'element_dtype = "int8"'),
    **{name: (OCP, f'element_dtype = "{name}"') for name in SMALL_FLOATS},
}


def rounding(name, axis=1, ties=2):
    """A node's type and attributes."""
    operator, attributes = FORMATS[name]
    return f"{operator} <{attributes}, axis = {axis}, rounding_mode = {ties}>"


def model_text(graph, opset=21):
    return f'<ir_version: 10, opset_import: ["" : {opset}, {IMPORTS}]>\ng {graph}'
