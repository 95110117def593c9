"""scan and offload on real models."""

from collections import Counter

import numpy as np
import onnx
import pytest
from support import cosine, original_session, release_session

pytestmark = pytest.mark.models


def custom_and_stock_types(release):
    nodes = onnx.load(release / "model.onnx").graph.node
    return [
        Counter(node.op_type for node in nodes if bool(node.domain) == custom) for custom in (True, False)
    ]


def released_instances(result):
    assert {op["status"] for op in result.json["operators"]} == {"released"}
    return {op["name"]: op["instances"] for op in result.json["operators"]}


def test_minilm_is_released_with_its_fusions(workspace):
    workspace.copy_model("minilm")
    workspace.ok("scan", "--model", "minilm")
    result = workspace.run("offload", "--model", "minilm", "--fuse")
    assert result.status == 0 and [group["by_choice"] for group in result.json["left_on_cpu"]] == [True]

    release = workspace / "build/release/minilm"
    custom, stock = custom_and_stock_types(release)
    assert custom == released_instances(result) and stock["Erf"] == 0
    # The layer norms lose a bias to the feed-forward blocks, and are fused all the same.
    assert (custom["attention"], custom["feed_forward"]) == (6, 6)
    # But for the one whose region has the embeddings' look-ups, which would lose.
    nodes = onnx.load(release / "model.onnx").graph.node
    assert all(node.name.startswith("/embeddings/") for node in nodes if node.op_type == "ReduceMean")
    assert result.json["estimate"]["after_us"] < result.json["estimate"]["before_us"]
    mask = (np.arange(128) < 40).astype(np.int64)[None]
    tokens = np.random.default_rng(1).integers(1000, 30000, (1, 128)) * mask
    inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": 0 * mask}
    original = original_session(next((workspace / "build/downloads/").glob("759c3cd2*/model.onnx")))
    assert cosine(release_session(release).run(None, inputs)[0], original.run(None, inputs)[0]) > 0.999


def test_the_piper_voices_data_dependent_shapes_are_explained(workspace):
    workspace.copy_model("piper")
    scan = workspace.run("scan", "--model", "piper")
    assert (scan.status, set(scan.rules("warning"))) == (0, {"SCN001"})

    result = workspace.run("offload", "--model", "piper")
    assert result.status == 1 and "OFF002" in result.rules() and "SCN001" in result.rules("warning")
    largest = result.json["left_on_cpu"][0]
    assert "not static" in largest["reason"] and largest["nodes"] > 100
    assert len(result.json["diagnostics"]) < 20

    # Its static part can be offloaded, but a waveform's phase does not survive a text encoder in bfloat16.
    words = ["offload", "--model", "piper", "--ops", "/dp/convs/Div../dp/convs/Mul_2:dp_gelu"]
    assert "as deployed" in workspace.run(*words).only("REL013")["what"]
    result = workspace.run(*words, "--cosine", "0.5")
    assert (result.status, result.rules("warning")) == (0, ["REL016"])
    assert result.json["release"]["outputs"][0]["similarity"] > 0.999
    assert released_instances(result)["dp_gelu"] >= 12
    assert custom_and_stock_types(workspace / "build/release/piper")[0] == released_instances(result)
