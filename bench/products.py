"""Matrix products and convolutions: their estimates against the floor, untuned, and the simulator's speed."""

import os
from pathlib import Path

import numpy as np
import onnx
from figures import ROOT, Figure, opsmith, scratch_workspace
from floors import worst_ratio
from simulator import best_times

ROWS, DEPTH, COLUMNS = 512, 768, 3072
HEADER = '<ir_version: 10, opset_import: ["" : 21]>\n'
MATMUL = "g (float[M,K] x, float[K,N] w) => (float[M,N] y) { y = MatMul(x, w) }"
INT8_MATMUL = """g (int8[M,K] x, float x_scale, int8 x_zero, int8[K,N] w, float w_scale, int8 w_zero,
    float y_scale, int8 y_zero) => (int8[M,N] y) {
    y = QLinearMatMul(x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero) }"""
PACKED_MATMUL = """<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>
g (float[M,K] x, uint8[N,?,16] w1, float[?,?] w2) => (float[M,N] y) {
    y = com.microsoft.MatMulNBits <bits = 4, block_size = 32> (x, w1, w2) }"""


def against_floor(
    workspace: Path, name: str, spec: str, label: str, shapes: list[list[int]], target: float
) -> Figure:
    (workspace / "spec.onnxtxt").write_text(spec)
    opsmith(workspace, "new-op", name, "--spec", workspace / "spec.onnxtxt")
    return worst_ratio(workspace, name, label, [shapes], 1, target)


def language_model_products(workspace: Path) -> list[Figure]:
    """One token, and MiniLM's 64. The floor counts the weights as they are stored."""

    def packed(rows: int, depth: int, columns: int) -> list[list[int]]:
        return [[rows, depth], [columns, depth // 32, 16], [columns, depth // 32]]

    layers = [packed(64, 384, 384), packed(64, 384, 1536), packed(64, 1536, 384)]
    vector = [[1, 4096], [4096, 4096]]
    return [
        against_floor(workspace, "matvec", HEADER + MATMUL, "bf16, one row", vector, 1.25),
        against_floor(
            workspace, "matmul_nbits", PACKED_MATMUL, "4 bits, one row", packed(1, 4096, 4096), 1.5
        ),
        worst_ratio(workspace, "matmul_nbits", "4 bits, MiniLM's layers", layers, 1, 1.5),
    ]


def simulated_matmul(workspace: Path) -> list[Figure]:
    """With constant weights, which both sides lay out once."""
    graph = f"g (float[{ROWS},{DEPTH}] x) => (float[{ROWS},{COLUMNS}] y) {{ [product] y = MatMul(x, w) }}"
    model = onnx.parser.parse_model(HEADER + graph)
    weights = np.random.default_rng(0).normal(0, DEPTH**-0.5, (DEPTH, COLUMNS)).astype(np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    path = workspace / "layer.onnx"
    onnx.save(model, path)
    opsmith(workspace, "new-op", "layer", "--model", path, "--nodes", "product")
    opsmith(workspace, "release", "--model", "layer", "--no-memcheck")

    figures = []
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        ours, peer = best_times(workspace / "build/release/layer", path, threads)
        label = f"matmul, {threads} thread{'s' * (threads > 1)}, over ONNX Runtime"
        figures.append(Figure(label, ours / peer, "x", 8, f"{ours * 1e3:.1f} ms and {peer * 1e3:.1f} ms"))
    return figures


def run() -> list[Figure]:
    left, right = [ROWS, DEPTH], [DEPTH, COLUMNS]
    convolution = (ROOT / "ops/conv2d/spec.onnxtxt").read_text()
    with scratch_workspace() as workspace:
        return [
            against_floor(workspace, "matmul", HEADER + MATMUL, "bf16", [left, right], 1.25),
            against_floor(
                workspace, "qmatmul", HEADER + INT8_MATMUL, "int8", [left, [], [], right, *[[]] * 4], 1.25
            ),
            against_floor(
                workspace, "conv2d", convolution, "3x3", [[1, 64, 56, 56], [64, 64, 3, 3], [64]], 1.5
            ),
            *language_model_products(workspace),
            *simulated_matmul(workspace),
        ]
