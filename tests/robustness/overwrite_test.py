"""A command replaces only what opsmith wrote, or the file that the user named, and never what it reads."""

import json
import os
import shutil
import subprocess
import tarfile

import numpy as np
import onnx
import pytest
from mishaps import start
from onnx import helper, numpy_helper
from support import OPSMITH, ROOT, files_of

MODEL = "g (float[7] a, float[7] b) => (float[7] y) { [n] y = Sub (b, a) }"
RELEASE = ("release", "--model", "m", "--no-memcheck")
OFFLOAD = ("offload", "--model", "m", "--no-memcheck")
ASCEND = ("--target", "ascend")


@pytest.fixture(scope="module")
def project(module_workspace):
    workspace = module_workspace
    workspace.write_model("m.onnxtxt", MODEL)
    workspace.ok("new-op", "minus", "--model", "m.onnxtxt", "--nodes", "n")
    workspace.ok("generate", "minus", *ASCEND)
    workspace.write_cases("minus", [[7], [7]])
    workspace.ok(*RELEASE, "--archive")
    return workspace


@pytest.fixture
def earlier(project, tmp_path):
    return shutil.copytree(project / "build/release/m", tmp_path / "out")


def refusal(project, watched, rule, *words):
    """The message of a command that must refuse before any work."""
    before = files_of(watched)
    result = project.run(*words)
    error = result.only(rule, 2)
    assert files_of(watched) == before and "Stitching" not in result.stderr
    return error["what"]


def edit_manifest(folder):
    path = folder / "manifest.json"
    path.write_text(path.read_text().replace('"sim"', '"board"'))


def link_in_place(folder):
    (folder / "report.md").rename(folder.parent / "kept.md")
    (folder / "report.md").symlink_to(folder.parent / "kept.md")


CHANGES = {
    "notes.txt": lambda folder: (folder / "notes.txt").write_text("mine"),
    "lib/.hidden": lambda folder: (folder / "lib/.hidden").write_text(""),
    "minus.cpp": lambda folder: (folder / "custom_ops/minus/minus.cpp").write_text("// better"),
    "manifest.json": edit_manifest,
    "report.md": link_in_place,
    "dangling": lambda folder: (folder / "dangling").symlink_to("nowhere"),
    "model.onnx": lambda folder: (folder / "manifest.json").unlink(),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_changed_release_is_replaced_only_by_force(project, earlier, name):
    CHANGES[name](earlier)
    for command in (RELEASE, OFFLOAD, (*RELEASE, *ASCEND)):
        assert name in refusal(project, earlier, "REL004", *command, "--output", earlier)
    project.ok(*RELEASE, "--output", earlier, "--force")
    assert files_of(earlier) == files_of(project / "build/release/m")


@pytest.mark.parametrize("target", ["aie", "ascend"])
def test_a_release_of_the_first_format_is_ours(project, tmp_path, target):
    frozen = ROOT / "tests/formats/v1/releases" / target
    with tarfile.open(frozen / "replayed.tar.gz") as tarball:
        tarball.extractall(tmp_path, filter="data")
    manifest = json.loads((frozen / "manifest.json").read_text())
    command = (*RELEASE, "--target", target, "--output", tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps({**manifest, "approved": True}))
    assert "manifest.json" in refusal(project, tmp_path, "REL004", *command)
    shutil.copy(frozen / "manifest.json", tmp_path)
    assert project.run(*command).status == 0


def test_a_release_for_the_other_target_is_replaced_only_by_force(project, earlier):
    assert "aie" in refusal(project, earlier, "REL004", *RELEASE, *ASCEND, "--output", earlier)
    assert project.run(*RELEASE, *ASCEND, "--output", earlier, "--force").status == 0


def test_force_replaces_nothing_that_a_release_reads(project, earlier, tmp_path):
    model = shutil.copy(project / "m.onnxtxt", earlier)
    config = project.write_config(earlier / "mine.json")
    (tmp_path / "alias").symlink_to(earlier / "case")
    (earlier / "through").symlink_to(project / "build/release/m/case")
    os.link(earlier / "case/inputs.npz", tmp_path / "hard.npz")
    for name, *options in [
        ("m.onnxtxt", "--model", model),
        ("mine.json", "--model", "m", "--vitisai-config", config),
        ("inputs.npz", "--model", "m", "--input-dir", earlier / "lib/../case"),
        ("inputs.npz", "--model", "m", "--input-dir", tmp_path / "alias"),
        ("inputs.npz", "--model", "m", "--input-dir", tmp_path / "hard.npz"),
        ("through", "--model", "m", "--input-dir", earlier / "through"),
    ]:
        what = refusal(project, earlier, "REL004", "release", *options, "--output", earlier, "--force")
        assert "reads" in what and name in what
    for folder in ("ops", "models/m"):
        assert "reads" in refusal(
            project, project / folder, "REL004", *RELEASE, "--output", folder, "--force"
        )


def test_a_file_that_appears_during_a_release_stays(project, earlier, tmp_path):
    os.mkfifo(tmp_path / "gate")
    tiler = project / "ops/minus/minus_tiling.py"
    text = tiler.read_text()
    wait = f"import os\nif os.path.exists('{tmp_path}/gate'):\n    open('{tmp_path}/gate').read()\n"
    tiler.write_text(text + wait)
    try:
        process = start(project, f"{' '.join(RELEASE)} --time-limit 100 --output {earlier}")
        with open(tmp_path / "gate", "w"):
            (earlier / "notes.txt").write_text("mine")
            (tmp_path / "gate").unlink()
        messages = process.communicate(timeout=300)[1]
    finally:
        tiler.write_text(text)
    assert process.returncode == 2 and "Stitching" in messages and "notes.txt" in messages
    assert (earlier / "notes.txt").exists()


@pytest.mark.parametrize("kind", ["unrelated", "added", "damaged", "link", "folder"])
def test_only_an_intact_tarball_is_replaced(project, earlier, tmp_path, kind):
    tarball, ours = tmp_path / "out.tar.gz", project / "build/release/m.tar.gz"
    if kind == "damaged":
        tarball.write_bytes(ours.read_bytes()[:1000])
    elif kind == "link":
        tarball.symlink_to(project.write(tmp_path / "kept", "mine"))
    elif kind == "folder":
        project.write(tarball / "notes.txt", "mine")
    else:
        with tarfile.open(tarball, "w:gz") as tar:
            tar.add(project / "m.onnxtxt", "notes.txt")
            if kind == "added":
                tar.add(earlier, "m")
    command = (*RELEASE, "--archive", "--output", earlier)
    assert "out.tar.gz" in refusal(project, tmp_path, "REL004", *command)
    project.ok(*command, "--force")
    project.ok(*command)
    assert tarball.read_bytes() == ours.read_bytes()
    assert kind != "link" or (tmp_path / "kept").read_text() == "mine"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("compile minus", "build/ops/minus/bundle/minus.cpp"),
        ("offload --model m --no-memcheck", "build/ops/minus/bundle/notes.txt"),
        ("compile minus --target ascend", "build/ops/minus/ascend/bundle/notes.txt"),
        ("compile minus --target ascend", "build/ops/minus/ascend/cann/CMakePresets.json"),
        ("profile minus --target ascend", "build/ops/minus/ascend/device/profile_npu.py"),
        ("export-op minus", "build/export/torch/dist/mine.whl"),
        ("run --model m --output-dir results", "results/outputs.npz"),
        ("cut --model m --nodes n --output pieces", "pieces/model_a.onnx"),
        ("stitch --model m --op minus --output pieces", "pieces/stitched_model.onnx"),
    ],
)
def test_an_output_that_opsmith_names_replaces_only_its_own(project, command, name):
    words = command.split()
    project.ok(*words)
    project.ok(*words)
    mine = project.write(name, "mine")
    assert name in refusal(project, mine.parent, "IO006", *words)
    project.ok(*words, "--force")
    assert not mine.exists() or mine.read_bytes() != b"mine"


def test_make_passes_force_on(project):
    project.write("Makefile", f"ROOT := {ROOT}\nWORKSPACE := .\ninclude {ROOT}/common/verbs.mk\nbuild:")
    verbs = "release offload run check verify cut stitch compile profile export-op"
    for verb in verbs.split():
        variables = [f"{name}=x" for name in ("MODEL", "OP", "NODES", "OUTPUT", "RELEASE")]
        command = ["make", "--dry-run", verb, "FORCE=1", *variables]
        assert " --force " in subprocess.check_output(command, cwd=project.root, text=True)
        assert "--force" in subprocess.check_output([OPSMITH, verb, "--help"], text=True)


def test_run_writes_beside_its_inputs_but_not_over_them(workspace):
    workspace.write_model("m.onnxtxt", "g (float[2] x) => (float[2] y) { y = Neg (x) }")
    (workspace / "data").mkdir()
    np.savez(workspace / "data/inputs.npz", x=np.ones(2, np.float32))
    command = ("run", "--model", "m.onnxtxt", "--output-dir", "data", "--input-dir")
    workspace.ok(*command, "data")
    (workspace / "data/outputs.npz").chmod(0o600)
    workspace.ok(*command, "data")
    assert (workspace / "data/outputs.npz").stat().st_mode & 0o777 == 0o600
    assert "reads" in refusal(workspace, workspace / "data", "IO006", *command, "data/outputs.npz", "--force")


def test_a_named_output_is_no_input(project, tmp_path):
    weight = numpy_helper.from_array(np.ones(1024, np.float32), "w")
    ends = [[helper.make_tensor_value_info(name, 1, [1024])] for name in "xy"]
    graph = helper.make_graph([helper.make_node("Sub", ["x", "w"], ["y"], "n")], "g", *ends, [weight])
    onnx.save(helper.make_model(graph), tmp_path / "a.onnx", save_as_external_data=True, location="w.onnx")
    (tmp_path / "link.onnx").symlink_to("a.onnx")
    for verb in ("cut", "stitch"):
        for name in ("w.onnx", "link.onnx"):
            words = (verb, "--model", tmp_path / "a.onnx", "--nodes", "n", "--force", "--output")
            refusal(project, tmp_path, "USE001", *words, tmp_path / name)
    copy = shutil.copy(project / "m.onnxtxt", tmp_path)
    refusal(project, tmp_path, "USE001", "cut", "--model", copy, "--nodes", "n", "--output", copy)
    folder = project / "ops/minus"
    refusal(
        project,
        folder,
        "USE001",
        "stitch",
        "--model",
        "m",
        "--op",
        "minus",
        "--output",
        folder / "spec.onnxtxt",
    )
    for name in ("ops/minus/minus.cpp", "m.onnxtxt"):
        assert name in refusal(project, folder, "USE001", "profile", "minus", "--trace", name)
    project.ok("profile", "minus", "--trace", project.write(tmp_path / "trace.json", "named, so replaced"))


def test_export_into_a_tree_names_every_file_and_spares_its_sources(project, tmp_path):
    project.ok("export-op", "minus", "--force")
    tree = shutil.copytree(project / "build/export/torch", tmp_path / "tree")
    command = ("export-op", "minus", "--into", tree)
    for name in ("tests/test_minus.py", "csrc/ops/minus/README.md"):
        project.write(tree / name, "mine")
    what = refusal(project, tree, "PKG004", *command)
    assert "test_minus.py" in what and "README.md" in what
    (tree / "csrc/ops/minus/README.md").unlink()
    os.link(project / "ops/minus/README.md", tree / "csrc/ops/minus/README.md")
    assert "reads" in refusal(project, tree, "PKG004", *command, "--force")


def test_comments_outlast_a_rewrite_of_op_yaml_and_tuning_yaml(workspace):
    workspace.ok("new-op", "flip", "--expr", "y = -x")
    workspace.edit("ops/flip/op.yaml", "rank_free: true", "rank_free: true  # reviewed")
    workspace.edit("ops/flip/op.yaml", "[bfloat16]", "[float16]")
    workspace.ok("generate", "flip")
    config = (workspace / "ops/flip/op.yaml").read_text()
    assert "# reviewed" in config and "[bfloat16]" in config

    workspace.write_cases("flip", [[16384]])
    device = "{architecture: aie2ps, overlay: aie2_6x4x4.yaml, stamps: 1}"
    entry = f"{{shapes: [[16384]], device: {device}, knobs: {{unknown: 1}}}}"
    tuning = workspace.write(
        "ops/flip/tuning.yaml", f"# Measured in March.\nformat: 1\ninstances: [{entry}]\n"
    )
    assert workspace.run("tune", "flip").status == 0
    assert "# Measured in March." in tuning.read_text() and "unknown" not in tuning.read_text()
    workspace.ok("validate", "flip", "--no-memcheck")
