"""The simulator beside ONNX Runtime's CPU kernels, through a release's library, float32 in and out."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from figures import Figure, opsmith, scratch_workspace, seconds

ELEMENTS = 4 * 1024 * 1024
ROUNDS = 5
RUNS_PER_ROUND = 6

# The five-node GELU is what exporters write; ONNX Runtime fuses it into its own Gelu kernel.
GRAPHS = {
    "Mul": "g (float[N] a, float[N] b) => (float[N] y) { [n1] y = Mul (a, b) }",
    "GELU": "g (float[N] x) => (float[N] y) { [n1] y = Gelu (x) }",
    "five-node GELU": """g (float[N] x) => (float[N] y)
        <float root = {1.4142135}, float one = {1}, float half = {0.5}> {
        [n1] d = Div (x, root)  [n2] e = Erf (d)  [n3] a = Add (e, one)
        [n4] m = Mul (x, a)  [n5] y = Mul (m, half) }""",
}
# With their targets.
ROW_GRAPHS = {
    "Softmax": ("g (float[4096,1024] x) => (float[4096,1024] y) { [n1] y = Softmax (x) }", 8),
    "LayerNormalization": (
        """g (float[4096,1024] x, float[1024] scale, float[1024] bias) => (float[4096,1024] y) {
        [n1] y = LayerNormalization (x, scale, bias) }""",
        10,
    ),
}


def make_release(workspace: Path, graph: str, elements: int) -> tuple[Path, Path]:
    """The original model and its release's folder."""
    name = f"op{len(list(workspace.glob('*.onnx')))}"
    model = workspace / f"{name}.onnx"
    text = '<ir_version: 10, opset_import: ["" : 21]>' + graph.replace("[N]", f"[{elements}]")
    onnx.save(onnx.parser.parse_model(text), model)
    nodes = [node.name for node in onnx.load(model).graph.node]
    opsmith(workspace, "new-op", name, "--model", model, "--nodes", *nodes)
    opsmith(workspace, "release", "--model", name, "--no-memcheck")
    return model, workspace / "build/release" / name


def open_session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    """`path` is a model, or a release's folder."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    if path.is_dir():
        options.register_custom_ops_library(str(path / "lib/libopsmith_ops.so"))
    return onnxruntime.InferenceSession(path / "model.onnx" if path.is_dir() else path, options)


def inputs_for(session: onnxruntime.InferenceSession) -> dict[str, np.typing.NDArray[np.float32]]:
    random = np.random.default_rng(0)
    return {each.name: random.standard_normal(each.shape, np.float32) for each in session.get_inputs()}


def best_of_round(path: Path, threads: int) -> float:
    # A session of its own each time: the threads of an idle one spin, and would slow the other side.
    session = open_session(path, threads)
    inputs = inputs_for(session)
    return min(seconds(lambda: session.run(None, inputs)) for _ in range(RUNS_PER_ROUND))


def best_times(first: Path, second: Path, threads: int) -> tuple[float, float]:
    """Each side's best run. The sides take turns, so that a busy spell does not fall on one of them."""
    rounds = [(best_of_round(first, threads), best_of_round(second, threads)) for _ in range(ROUNDS)]
    return min(one for one, _ in rounds), min(other for _, other in rounds)


def peak_bytes_of_run(release: Path) -> int:
    """The peak resident size of this process after one run: Python, ONNX Runtime and the tensors included."""
    session = open_session(release, 0)
    session.run(None, inputs_for(session))
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def memory_figure(release: Path, elements: int) -> Figure:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
        peak = fresh_process.submit(peak_bytes_of_run, release).result()
    tensors = 3 * 4 * elements
    name = f"Mul of {elements >> 20}M elements, peak memory"
    return Figure(
        name, peak / 1e6, "MB", round((3 * tensors + 100e6) / 1e6), f"tensors {tensors / 1e6:.0f} MB"
    )


def run() -> list[Figure]:
    figures = []
    cores = len(os.sched_getaffinity(0))
    with scratch_workspace() as workspace:
        releases = {}
        for name, (graph, target) in (
            {name: (graph, 5) for name, graph in GRAPHS.items()} | ROW_GRAPHS
        ).items():
            model, releases[name] = make_release(workspace, graph, ELEMENTS)
            for threads in sorted({1, cores}):
                ours, peer = best_times(releases[name], model, threads)
                label = f"{name}, 4M elements, {threads} thread{'s' * (threads > 1)}, over ONNX Runtime"
                figures.append(
                    Figure(label, ours / peer, "x", target, f"{ours * 1e3:.1f} ms and {peer * 1e3:.1f} ms")
                )

        _, tenfold = make_release(workspace, GRAPHS["Mul"], 10 * ELEMENTS)
        large, small = best_times(tenfold, releases["Mul"], cores)
        detail = f"{large * 1e3:.1f} ms and {small * 1e3:.1f} ms"
        figures.append(Figure("Mul of 40M elements over 4M", large / small, "x", 11, detail))
        figures += [memory_figure(releases["Mul"], ELEMENTS), memory_figure(tenfold, 10 * ELEMENTS)]
    return figures
