"""What ten times the nodes, operators or elements costs, in CPU time of a command and its children."""

import resource
import shutil
from collections.abc import Iterator
from pathlib import Path

import graphs
import numpy as np
import onnx.parser
from figures import ROOT, Figure, opsmith, scratch_workspace

TARGET = 12
PAIRS = 5
HEADER = '<ir_version: 10, opset_import: ["" : 21]>\n'


def cpu_seconds(workspace: Path, command: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    opsmith(workspace, *command.split())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def growth(name: str, workspace: Path, command: str, size: int) -> Figure:
    """`command` has {} for the size. The sizes take turns, since a shared machine's speed drifts."""
    small_command, large_command = command.format(size), command.format(10 * size)
    # The first run fills the cache.
    cpu_seconds(workspace, small_command)
    pairs = [
        (cpu_seconds(workspace, small_command), cpu_seconds(workspace, large_command)) for _ in range(PAIRS)
    ]
    small, large = sorted(pairs, key=lambda pair: pair[1] / pair[0])[PAIRS // 2]
    detail = f"{small:.2f} s for {size:,}, {large:.2f} s for {10 * size:,}"
    return Figure(name, large / small, "x", TARGET, detail)


def by_nodes(workspace: Path) -> Iterator[Figure]:
    commands = {
        "scan": ("scan", 5_000),
        "cut": ("cut --nodes first..last --output out.onnx", 5_000),
        "stitch an operator": ("stitch --op negate --output out.onnx", 5_000),
        "stitch a selection": ("stitch --nodes TYPE --output out.onnx", 5_000),
        "release": ("release --ops negate", 500),
    }
    for shape, write in graphs.SHAPES.items():
        for nodes in (500, 5_000, 50_000):
            write(workspace / f"m{nodes}.onnx", nodes)
        for verb, (command, nodes) in commands.items():
            command = command.replace("TYPE", "Min" if write is graphs.distinct_constants else "Neg")
            yield growth(f"10x nodes: {verb}, {shape}", workspace, command + " --model m{}.onnx", nodes)


def by_elements(workspace: Path) -> Iterator[Figure]:
    elements = 2_000_000
    cases = "cases:\n"
    for size in (elements, 10 * elements):
        cases += f"  - {{name: n{size}, shapes: [[{size}]]}}\n"
        text = f"{HEADER}g (float[{size}] x) => (float[{size}] y) {{ y = Neg (x) }}"
        onnx.save(onnx.parser.parse_model(text), workspace / f"e{size}.onnx")
        opsmith(workspace, "release", "--model", f"e{size}.onnx", "--ops", "negate")
        (workspace / f"in{size}").mkdir()
        np.save(workspace / f"in{size}/x.npy", np.ones(size, np.float32))
    (workspace / "ops/negate/test/cases.yaml").write_text(cases)
    yield growth("10x elements: validate", workspace, "validate negate --force --case n{}", elements)
    command = "run --model build/release/e{0}/model.onnx --input-dir in{0} --output-dir out"
    yield growth("10x elements: run", workspace, command, elements)


def by_operators(workspace: Path) -> Iterator[Figure]:
    """Each workspace holds operators y = x * k, and a model that applies them all."""
    release = "release --model w{0}/m.onnxtxt --ops all"
    for count in (3, 30):
        folder = workspace / f"w{count}"
        folder.mkdir()
        for factor in range(2, count + 2):
            opsmith(folder, "new-op", f"times_{factor}", "--expr", f"y = x * {factor}")
            (folder / f"ops/times_{factor}/test/cases.yaml").write_text(
                "cases: [{name: one, shapes: [[64]]}]"
            )
        constants = ", ".join(f"float k{k} = {{{k}}}" for k in range(2, count + 2))
        outputs = ", ".join(f"float[64] y{k}" for k in range(2, count + 2))
        nodes = " ".join(f"y{k} = Mul (x, k{k})" for k in range(2, count + 2))
        (folder / "m.onnxtxt").write_text(
            f"{HEADER}g (float[64] x) => ({outputs}) <{constants}> {{ {nodes} }}"
        )
        cpu_seconds(workspace, f"{release} -C w{{0}}".format(count))
    for verb, command in {
        "release": release,
        "validate": "validate all --force",
        "status": "status all",
    }.items():
        yield growth(f"10x operators: {verb}, kernels cached", workspace, command + " -C w{0}", 3)


def run() -> Iterator[Figure]:
    for measure in (by_nodes, by_elements, by_operators):
        with scratch_workspace() as workspace:
            shutil.copytree(ROOT / "ops/negate", workspace / "ops/negate")
            yield from measure(workspace)
