"""What the end-to-end tests share. They use opsmith as a user does, through build/bin/opsmith."""

import json
import resource
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import yaml

ROOT = Path(__file__).resolve().parents[2]
OPSMITH = ROOT / "build/bin/opsmith"
HEADER = '<ir_version: 10, opset_import: ["" : 21, "mydomain" : 1]>\n'


@dataclass
class Result:
    status: int
    json: dict
    stderr: str

    def rules(self, severity="error"):
        return [each["rule"] for each in self.json["diagnostics"] if each["severity"] == severity]

    def only(self, rule, status=1):
        """The command's one error, which must be `rule`."""
        assert (self.status, self.rules()) == (status, [rule]), self.json["diagnostics"]
        return next(each for each in self.json["diagnostics"] if each["severity"] == "error")


class Workspace:
    def __init__(self, root, cache, timeout=300):
        self.root = root
        self.timeout = timeout
        (root / "build").mkdir(parents=True)
        (root / "build/cache").symlink_to(cache)

    def __truediv__(self, name):
        return self.root / name

    def run(self, *words):
        command = [OPSMITH, *map(str, words), "--json"]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, timeout=self.timeout)
        return Result(done.returncode, json.loads(done.stdout), done.stderr)

    def ok(self, *words):
        """Runs a command that must pass with no warning."""
        result = self.run(*words)
        assert (result.status, result.rules(), result.rules("warning")) == (0, [], []), result.json[
            "diagnostics"
        ]
        return result

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def write_cases(self, op, *cases):
        """A dict is a case as cases.yaml has it, which may lack its name. A list is a case's shapes."""
        cases = [case if isinstance(case, dict) else {"shapes": case} for case in cases]
        cases = [{"name": f"case{number}", **case} for number, case in enumerate(cases)]
        self.write(f"ops/{op}/test/cases.yaml", yaml.safe_dump({"cases": cases}))

    def copy_in(self, name):
        """Copies a folder of the checkout, such as ops/mul."""
        shutil.copytree(ROOT / name, self.root / name)

    def copy_model(self, name):
        """Copies a folder of models/ without its operators, and shares the checkout's downloads."""
        self.copy_in(f"models/{name}")
        path = self.root / "models" / name / "release.yaml"
        path.write_text(yaml.safe_dump({**yaml.safe_load(path.read_text()), "operators": []}))
        (ROOT / "build/downloads").mkdir(exist_ok=True)
        (self.root / "build/downloads").symlink_to(ROOT / "build/downloads")

    def write_model(self, name, graph):
        return self.write(name, HEADER + graph)

    def write_config(self, name="vitisai_config.json", **settings):
        vaiml = {"device": "ve2", "enable_f32_to_bf16_conversion": True, **settings}
        partition = {"name": "vaiml_partition", "plugin": "vaip-pass_vaiml_partition", "vaiml_config": vaiml}
        targets = [{"name": "VAIML", "pass": ["vaiml_partition"]}]
        return self.write(name, json.dumps({"passes": [partition], "target": "VAIML", "targets": targets}))

    def outputs_for(self, model, inputs, *options):
        """What `opsmith run` makes of `inputs`."""
        (self.root / "in").mkdir(exist_ok=True)
        np.savez(self.root / "in/inputs.npz", **inputs)
        self.ok("run", "--model", model, "--input-dir", "in", "--output-dir", "out", *options)
        return dict(np.load(self.root / "out/outputs.npz"))

    def snapshot(self):
        """Every path outside build/, with the contents of the files."""
        paths = [path for path in self.root.rglob("*") if path.relative_to(self.root).parts[0] != "build"]
        return {path: path.is_file() and path.read_bytes() for path in paths}


def files_of(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


def refusal_under_cap(folder, command):
    """The one diagnostic of a command that must refuse its input within 2 GiB of memory."""
    done = subprocess.run(
        [OPSMITH, *command.split(), "--json"],
        cwd=folder,
        capture_output=True,
        timeout=60,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
    )
    assert done.returncode == 2, (command[:80], done.stdout[:500], done.stderr[:500])
    (diagnostic,) = json.loads(done.stdout)["diagnostics"]
    return diagnostic


def to_bf16(values):
    """Rounds float32 to the nearest bfloat16, ties to even."""
    bits = np.asarray(values, np.float32).view(np.uint32)
    return ((bits + 0x7FFF + ((bits >> 16) & 1)) & 0xFFFF0000).view(np.float32)


def random_bf16(*shape, seed=0):
    return to_bf16(np.random.default_rng(seed).standard_normal(shape))


def cosine(left, right):
    left, right = left.ravel().astype(np.float64), right.ravel().astype(np.float64)
    return left @ right / np.linalg.norm(left) / np.linalg.norm(right)


def original_session(path):
    return onnxruntime.InferenceSession(onnx.load(path).SerializeToString())


def release_session(folder):
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(str(folder / "lib/libopsmith_ops.so"))
    return onnxruntime.InferenceSession(folder / "model.onnx", options)
