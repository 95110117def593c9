"""The main job on a real model, by the README's commands."""

import shutil
from collections import Counter

import manual
import numpy as np
import onnx
import pytest
from support import ROOT, cosine, original_session, release_session

pytestmark = pytest.mark.models

OPERATORS = {"minilm_attention": 6, "minilm_feed_forward": 6, "minilm_layer_norm": 13}


def copy_with_operators(workspace):
    workspace.copy_model("minilm")
    shutil.copy(ROOT / "models/minilm/release.yaml", workspace / "models/minilm")
    for name in OPERATORS:
        workspace.copy_in(f"ops/{name}")


def test_a_look_up_stays_by_choice_though_it_would_gain_over_a_hundredth_of_the_faster_release(workspace):
    copy_with_operators(workspace)
    left = workspace.ok("offload", "--model", "minilm", "--no-tune").json["left_on_cpu"]
    assert [(group["op_types"], group["by_choice"]) for group in left] == [({"Cast": 1, "Gather": 2}, True)]


def test_the_release_has_one_node_for_each_attention_feed_forward_block_and_layer_norm(workspace):
    copy_with_operators(workspace)
    workspace.ok("init")
    manual.follow(manual.readme_commands(downloading=True), workspace)
    cases = workspace.ok("validate", "minilm_attention", "--no-memcheck").json["cases"]
    assert [case["shape"] for case in cases if case["name"].startswith("minilm #")] == [[1, 128, 384]] * 6

    release = workspace / "build/release/minilm"
    types = Counter(node.op_type for node in onnx.load(release / "model.onnx").graph.node)
    assert {name: types[name] for name in OPERATORS} == OPERATORS
    # The words and the token types are looked up alike.
    assert types["lookup"] == 2
    assert not types.keys() & {"Erf", "ReduceMean", "Sqrt", "Softmax", "Transpose"}
    # Only the projections into and out of each attention are left.
    assert types["MatMul"] == 6 * 4

    # Padded sentences, which the release has not seen.
    original = original_session(next((workspace / "build/downloads/").glob("759c3cd2*/model.onnx")))
    released = release_session(release)
    positions = np.arange(128)
    for is_token in (positions < 2, positions < 40, positions < 127, positions >= 90):
        mask = is_token.astype(np.int64)[None]
        tokens = np.random.default_rng(1).integers(1000, 30000, (1, 128)) * mask
        inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": 0 * mask}
        assert cosine(released.run(None, inputs)[0], original.run(None, inputs)[0]) > 0.999
