"""`offload` on pretrained models, each from an empty cache. It writes its table into the manual.

The models are exported once into build/zoo, or $OPSMITH_ZOO, which takes PyTorch, espeak-ng and 5 GB.
With $OPSMITH_BASELINE, another checkout's `opsmith`, the first run's time is also held against that one's.
"""

import json
import os
import resource
import statistics
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from figures import OPSMITH, ROOT, Figure, scratch_workspace, write_table
from greedy_decoding import FIRST_POSITIONS, wrong_tokens

ZOO = Path(os.environ.get("OPSMITH_ZOO", ROOT / "build/zoo"))
HEADER = [
    *("Model", "Before, ms", "After, ms", "NPU partitions", "Operators", "CPU nodes"),
    *("Cosine, unseen inputs", "CPU s", "Again"),
]
QUARK_PRESETS = ["xint8", "vint8", "a8w8", "bf16", "bfp16", "mx6"]
BASELINE_MODELS = [
    *("resnet18", "resnet18_qdq", "dinov2_small", "vit_base", "wav2vec2", "whisper_encoder"),
    *("minilm", "minilm_ort", "distilbert", "distilbert_fp16", "gpt2_decode", "smollm2_decode"),
]
MODELS = [
    *BASELINE_MODELS,
    *("minilm_int8", "minilm_q4", "smollm2_q4"),
    "mamba_block",
    "deformable_block",
    *(f"{model}_{preset}" for model in ("resnet18", "minilm") for preset in QUARK_PRESETS),
]
# Any rounding gives these fresh quantisation noise, so their yardstick is the model that they were made from.
FLOAT_MODELS = {"minilm_int8": "minilm"}
DECODERS = ["smollm2_decode", "smollm2_q4"]


@dataclass
class Run:
    result: dict
    cpu_seconds: float


@dataclass
class Row:
    name: str
    first: Run
    second: Run
    holdout: float
    is_right: bool
    wrong_tokens: int

    all_taken: Run
    baseline: Run | None

    def is_whole(self) -> bool:
        result = self.first.result
        return (
            result["ok"]
            and result["release"]["placement"]["npu_partitions"] == 1
            and len(result["operators"]) <= 4
            and result["estimate"]["after_us"] <= result["estimate"]["before_us"]
            and self.is_right
        )

    def cells(self) -> list[str]:
        result = self.first.result
        if not result["ok"]:
            return [self.name, *(each["rule"] for each in result["diagnostics"][:1]), *[""] * 7]
        placement = result["release"]["placement"]
        return [
            f"`{self.name}`",
            *(f"{result['estimate'][key] / 1000:.1f}" for key in ("before_us", "after_us")),
            *map(str, [placement["npu_partitions"], len(result["operators"]), placement["cpu_nodes"]]),
            f"{self.holdout:.6f}",
            *(f"{run.cpu_seconds:.1f}" for run in (self.first, self.second)),
        ]


def export_missing() -> None:
    missing = [name for name in MODELS if not (ZOO / name / "holdout_outputs.npz").exists()]
    if not missing:
        return
    sources, env = ROOT / "bench/zoo_models", ROOT / "build/zoo-env"
    if not (env / "bin/python").exists():
        subprocess.run([ROOT / "scripts/setup.sh", env, sources / "environment.yml"], check=True)
    subprocess.run([env / "bin/python", sources / "export.py", ZOO, *missing], check=True)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def offload(program: Path | str, workspace: Path, name: str, *options: str) -> Run:
    words = ["--model", ZOO / name / "model.onnx", "--input-dir", ZOO / name / "inputs", *options]
    start = children_seconds()
    done = subprocess.run([program, "offload", *words, "--json"], cwd=workspace, capture_output=True)
    return Run(json.loads(done.stdout), children_seconds() - start)


def least_cosine(left: Sequence[np.ndarray], right: Sequence[np.ndarray]) -> float:
    pairs = [[each.astype(float).ravel() for each in pair] for pair in zip(left, right, strict=True)]
    return min(a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs)


def holdout_outputs(name: str) -> list[np.ndarray]:
    return list(np.load(ZOO / name / "holdout_outputs.npz").values())


def judge_release(name: str, release: Path) -> tuple[float, bool, int]:
    """In stock ONNX Runtime: the least cosine of any output, whether that will do, and the wrong tokens."""
    options = ort.SessionOptions()
    options.register_custom_ops_library(str(release / "lib/libopsmith_ops.so"))
    # Its fused kernels round otherwise, which moves the original's codes too. The holdout has none.
    nodes = onnx.load(release / "model.onnx", load_external_data=False).graph.node
    if any(node.op_type == "QuantizeLinear" for node in nodes):
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = ort.InferenceSession(release / "model.onnx", options)
    inputs = dict(np.load(ZOO / name / "holdout/inputs.npz"))
    actual, expected = session.run(None, inputs), holdout_outputs(name)
    cosine = least_cosine(actual, expected)
    is_right = cosine >= 0.999
    if name in FLOAT_MODELS:
        ours, theirs = (
            1 - least_cosine(each, holdout_outputs(FLOAT_MODELS[name])) for each in (actual, expected)
        )
        is_right = ours**0.5 <= 1.1 * theirs**0.5
    if name not in DECODERS:
        return cosine, is_right, 0
    original = ort.InferenceSession(ZOO / name / "model.onnx")
    return cosine, is_right, sum(wrong_tokens(original, session, inputs, start) for start in FIRST_POSITIONS)


def measure(name: str) -> Row:
    baseline = None
    if (program := os.environ.get("OPSMITH_BASELINE")) and name in BASELINE_MODELS:
        with scratch_workspace() as workspace:
            baseline = offload(program, workspace, name)
    with scratch_workspace() as workspace:
        first, second = (offload(OPSMITH, workspace, name) for _ in range(2))
        verdict = (
            judge_release(name, workspace / "build/release/model") if first.result["ok"] else (0, False, 0)
        )
        leaves_nodes = first.result.get("left_on_cpu")
        all_taken = offload(OPSMITH, workspace, name, "--take-all", "--no-tune") if leaves_nodes else first
    return Row(name, first, second, *verdict, all_taken, baseline)


def models_that_miss(name: str, misses: list[Row]) -> Figure:
    return Figure(name, len(misses), "", 0, ", ".join(row.name for row in misses))


def run() -> list[Figure]:
    export_missing()
    rows = [measure(name) for name in MODELS]
    write_table("zoo", HEADER, [row.cells() for row in rows])
    not_taken = [row for row in rows if not row.all_taken.result["ok"] or row.all_taken.result["left_on_cpu"]]
    again = statistics.median(row.second.cpu_seconds / row.first.cpu_seconds for row in rows)
    figures = [
        models_that_miss(
            "models that are not whole, faster and right", [r for r in rows if not r.is_whole()]
        ),
        models_that_miss("models with a CPU node after --take-all", not_taken),
        models_that_miss("decoders that pick another token", [row for row in rows if row.wrong_tokens]),
        Figure("a second offload over the first, median", again, "x", 0.3),
    ]
    if ratios := [row.first.cpu_seconds / row.baseline.cpu_seconds for row in rows if row.baseline]:
        figures.append(Figure("offload over the baseline's, median", statistics.median(ratios), "x", 0.4))
    return figures
