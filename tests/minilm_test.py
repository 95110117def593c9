"""The main job on a real model."""

import shutil
from collections import Counter

import numpy as np
import onnx
import pytest
from support import ROOT, cosine, original_session, release_session

pytestmark = pytest.mark.models

OPERATORS = {"minilm_gelu": 6, "minilm_layer_norm": 13, "softmax": 6}


def test_the_release_has_every_gelu_layer_norm_and_softmax_replaced(workspace):
    workspace.copy_model("minilm")
    shutil.copy(ROOT / "models/minilm/release.yaml", workspace / "models/minilm")
    for name in OPERATORS:
        workspace.copy_in(f"ops/{name}")
    workspace.ok("release", "--model", "minilm", "--no-memcheck")
    cases = workspace.ok("validate", "minilm_gelu", "--no-memcheck").json["cases"]
    assert [case["shape"] for case in cases if case["name"].startswith("minilm #")] == [[1, 128, 1536]] * 6

    release = workspace / "build/release/minilm"
    types = Counter(node.op_type for node in onnx.load(release / "model.onnx").graph.node)
    assert {name: types[name] for name in OPERATORS} == OPERATORS
    assert not types.keys() & {"Erf", "ReduceMean", "Sqrt", "Softmax"}

    # A padded sentence, which the release has not seen.
    mask = (np.arange(128) < 40).astype(np.int64)[None]
    tokens = np.random.default_rng(1).integers(1000, 30000, (1, 128)) * mask
    inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": 0 * mask}
    original = original_session(next((workspace / "build/downloads/").glob("759c3cd2*/model.onnx")))
    assert cosine(release_session(release).run(None, inputs)[0], original.run(None, inputs)[0]) > 0.999
