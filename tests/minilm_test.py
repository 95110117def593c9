"""The main job on a real model."""

from collections import Counter

import numpy as np
import onnx
import pytest
from support import cosine, original_session, release_session

pytestmark = pytest.mark.models

GELU = "/encoder/layer.0/intermediate/intermediate_act_fn"


def test_one_operator_replaces_the_gelu_of_all_six_layers(workspace):
    workspace.copy_model("minilm")
    nodes = [f"{GELU}/{node}" for node in ("Div", "Erf", "Add", "Mul", "Mul_1")]
    workspace.ok("new-op", "minilm_gelu", "--model", "minilm", "--nodes", *nodes)
    cases = workspace.ok("validate", "minilm_gelu").json["cases"]
    assert [case["shape"] for case in cases if case["name"].startswith("minilm #")] == [[1, 128, 1536]] * 6
    workspace.ok("release", "--model", "minilm")

    release = workspace / "build/release/minilm"
    types = Counter(node.op_type for node in onnx.load(release / "model.onnx").graph.node)
    assert (types["minilm_gelu"], types["Erf"]) == (6, 0)

    # A padded sentence, which the release has not seen.
    mask = (np.arange(128) < 40).astype(np.int64)[None]
    tokens = np.random.default_rng(1).integers(1000, 30000, (1, 128)) * mask
    inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": 0 * mask}
    original = original_session(next((workspace / "build/downloads/").glob("759c3cd2*/model.onnx")))
    assert cosine(release_session(release).run(None, inputs)[0], original.run(None, inputs)[0]) > 0.9999
