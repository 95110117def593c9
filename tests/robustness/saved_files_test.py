"""Files as editors, Git and NumPy really save them give the clean files' results."""

import codecs
import json
import subprocess

import numpy as np
import pytest
import yaml
from support import HEADER, ROOT, Workspace

CONFIG = """// for the second board
{"passes": [{"name": "init", "plugin": "vaip-pass_init", "own": [1, {"é": null}]},
            {"name": "vaiml_partition", "plugin": "vaip-pass_vaiml_partition", /* ours */
             "vaiml_config": {"device": "ve2", "optimize_level": 3}}],
 "target": "VAIML", "targets": [{"name": "VAIML", "pass": ["init", "vaiml_partition"]}], "team": "vision"}
"""
X = np.arange(24, dtype=np.float32).reshape(4, 6)


@pytest.fixture(scope="module")
def windows(tmp_path_factory, shared_cache):
    """Every file has a byte order mark and CRLF, and the folder has a space and accents."""
    workspace = Workspace(tmp_path_factory.mktemp("saved") / "l'été 2 (copy)", shared_cache)
    workspace.copy_in("ops/gelu")
    workspace.write("ops/gelu/test/cases.yaml", "cases:\n  - {name: small, shapes: [[4, 6]]}\n")
    workspace.edit("ops/gelu/gelu.yaml", "tiling:", "reviewed_by: {team: vision}\ntiling:")
    graph = "g (float[4,6] x) => (float[4,6] y) {\n y = Gelu (x)\n}\n"
    workspace.write("models/modèle 1/le modèle.onnxtxt", HEADER + graph)
    workspace.write("models/modèle 1/release.yaml", "model: le modèle.onnxtxt\noperators:\n  - gelu\n")
    workspace.write("models/modèle 1/vitisai_config.json", CONFIG)
    workspace.write("Makefile", f"ROOT := {ROOT}\nWORKSPACE := .\ninclude {ROOT}/common/verbs.mk\nbuild:\n")
    for path, contents in workspace.snapshot().items():
        if contents:
            path.write_bytes(codecs.BOM_UTF8 + contents.replace(b"\n", b"\r\n"))
    return workspace


def test_a_release_through_make_keeps_the_vendors_unknown_keys(windows):
    subprocess.run(
        ["make", "release", "MODEL=modèle 1", "MEMCHECK=0", "ARCHIVE=1"], cwd=windows.root, check=True
    )
    release = windows / "build/release/modèle 1"
    config = json.loads((release / "vitisai_config.json").read_text())
    assert (config["team"], config["passes"][0]["own"]) == ("vision", [1, {"é": None}])
    assert config["passes"][1]["vaiml_config"]["optimize_level"] == 3
    shipped = yaml.safe_load((release / "custom_ops/gelu/gelu.yaml").read_text())
    assert shipped["reviewed_by"] == {"team": "vision"}
    assert windows.ok("verify", f"{release}.tar.gz").json["replayed"]


def test_converted_files_do_not_count_as_edited(windows):
    warnings = windows.run("generate", "gelu").json["diagnostics"]
    assert [(each["rule"], each["where"]) for each in warnings] == [("GEN003", "ops/gelu/gelu.yaml")]


@pytest.mark.parametrize("name", ["negate.cpp", "negate_tiling.py"])
def test_a_source_with_cr_alone_is_read_and_one_in_utf16_is_named(workspace, name):
    workspace.copy_in("ops/negate")
    path = workspace / "ops/negate" / name
    text = path.read_text()
    path.write_text(text, newline="\r")
    workspace.ok("compile", "negate")
    path.write_text(text, encoding="utf-16")
    refusal = workspace.run("compile", "negate").only("IO001", status=2)
    assert refusal["where"] == f"ops/negate/{name}" and "UTF-16" in refusal["what"]


def test_a_picture_may_lie_beside_an_ascend_kernel(workspace):
    workspace.ok("new-op", "copy", "--by-hand", "--target", "ascend")
    (workspace / "ops/copy/ascend/op_kernel/plan.png").write_bytes(b"\x89PNG\0\0")
    workspace.ok("compile", "copy")


@pytest.mark.parametrize("saved", [np.asfortranarray(X), X.astype(">f4"), np.asfortranarray(X.astype(">f8"))])
@pytest.mark.parametrize("compressed", [False, True])
def test_inputs_in_any_order_and_width_give_the_same_result(workspace, saved, compressed):
    workspace.write_model("m.onnxtxt", "g (float[4,6] x) => (float[4,6] y) { y = Neg (x) }")
    (workspace / "in").mkdir()
    if compressed:
        np.savez_compressed(workspace / "in/inputs.npz", x=saved)
    else:
        np.save(workspace / "in/x.npy", saved)
    workspace.ok("run", "--model", "m.onnxtxt", "--input-dir", "in", "--output-dir", "out")
    y = np.load(workspace / "out/outputs.npz")["y"]
    assert y.dtype == np.float32 and np.array_equal(y, -X)
