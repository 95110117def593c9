"""One model through generate, simulate, the gate and the memory check, by way of opsmith-trial."""

import json
import subprocess
from dataclasses import dataclass

import ml_dtypes
import numpy as np
import onnx
from support import ROOT

TRIAL = ROOT / "build/tests/opsmith-trial"


@dataclass
class Outcome:
    name: str
    reason: str = ""


def save_tensors(path, tensors):
    """NumPy's files have no bfloat16."""
    np.savez(
        path,
        **{
            name: values.astype(np.float32) if values.dtype == ml_dtypes.bfloat16 else values
            for name, values in tensors.items()
        },
    )


def stage_trial(folder, model, inputs):
    folder.mkdir(parents=True)
    onnx.save(model, folder / "model.onnx")
    save_tensors(folder / "inputs.npz", inputs)


def run_trial(workspace, folder, target="aie"):
    done = subprocess.run(
        [TRIAL, workspace, folder, target], capture_output=True, text=True, errors="replace"
    )
    if done.returncode != 0:
        return Outcome("failed", f"crashed with status {done.returncode}: {done.stderr}")
    answer = json.loads(done.stdout)
    return Outcome(answer["outcome"], answer["reason"])
