"""Compiles and runs a model with AMD's ONNX Runtime, in the user's environment or on a board.

usage: vitis_driver.py probe|probe-runtime|compile|run

It works in its own folder, on the job.json there. It judges nothing: opsmith reads its output.
"""

import contextlib
import importlib
import json
import os
import resource
import sys
import time
import traceback
import zipfile
from pathlib import Path
from typing import Any

Job = dict[str, Any]


def say(line: str) -> None:
    print(f"\nopsmith-driver: {line}", flush=True)


def probe(*names: str) -> None:
    """Says which packages there are. Sizes and dates tell apart builds that share a version."""
    modules = [importlib.import_module(name) for name in (*names, "onnxruntime")]
    if "VitisAIExecutionProvider" not in modules[-1].get_available_providers():
        raise RuntimeError("this onnxruntime has no VitisAIExecutionProvider")
    versions = [f"{each.__name__} {getattr(each, '__version__', 'of unknown version')}" for each in modules]
    files = [os.stat(each.__file__) for each in modules if each.__file__]
    say(f"versions: {', '.join(versions)}")
    say(f"files: {[(each.st_size, each.st_mtime) for each in files]}")


def open_session(job: Job) -> Any:
    """Compiles the model, unless the cache already holds it."""
    onnxruntime = importlib.import_module("onnxruntime")
    if job["operators"]:
        registry = importlib.import_module("onnxruntime_custom_ops")
        schemas = [registry.vaiml_custom_op_schema(**each, nb_outputs=1) for each in job["operators"]]
        registry.register_dynamic_custom_ops_to_onnxruntime(schemas)
    options = {
        "target": "VAIML",
        "config_file": "vitisai_config.json",
        "cache_dir": "cache",
        "cache_key": job["cache_key"],
        "ai_analyzer_visualization": 1,
        "ai_analyzer_profiling": 1,
    }
    return onnxruntime.InferenceSession(
        "model.onnx", providers=["VitisAIExecutionProvider"], provider_options=[options]
    )


def run(job: Job) -> None:
    numpy = importlib.import_module("numpy")
    session = open_session(job)
    inputs = dict(numpy.load("inputs.npz"))
    microseconds = []
    for _ in range(job["runs"]):
        start = time.perf_counter()
        outputs = session.run(None, inputs)
        microseconds.append((time.perf_counter() - start) * 1e6)
    Path("out").mkdir(exist_ok=True)
    Path("out/wall_us.json").write_text(json.dumps(microseconds))
    # numpy.savez takes names as keywords, and a tensor may be called "file".
    with zipfile.ZipFile("out/outputs.npz", "w") as archive:
        for output, values in zip(session.get_outputs(), outputs, strict=True):
            with archive.open(f"{output.name}.npy", "w", force_zip64=True) as member:
                numpy.lib.format.write_array(member, numpy.asarray(values))


def prepare() -> None:
    os.chdir(Path(__file__).parent)
    # Without these, the tools keep their errors to themselves.
    os.environ.update(DEBUG_VAIML_PARTITION="1", FLEXML_PRINT_VITISTOOLS_OUTPUT="1")
    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_STACK, (most, most))


def main(action: str) -> int:
    prepare()
    try:
        if action == "probe":
            probe("flexml", "onnx")
        elif action == "probe-runtime":
            probe("numpy")
        else:
            {"compile": open_session, "run": run}[action](json.loads(Path("job.json").read_text()))
    except Exception as error:
        traceback.print_exc()
        say(f"failed: {type(error).__name__}: {error}".replace("\n", " "))
        return 1
    say("done")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
