"""No child gets a secret of the environment, and no release holds a value of the user's inputs."""

import json
import shutil
import subprocess
import tarfile

import numpy as np
import pytest
from support import ROOT, files_of
from vendor_tools import StandIn, forget_user_settings

SECRETS = ("BOARD_PASSWORD", "HF_TOKEN", "AWS_SECRET_ACCESS_KEY", "CONDA_TOKEN", "DATABASE_URL")
ASCEND = ("--target", "ascend")
MODEL = """<ir_version: 8, opset_import: ["" : 13]>
g (float[64] a, float[64] b) => (float[64] y) { [n] y = Sub (b, a) }"""


@pytest.fixture(scope="module")
def project(module_workspace):
    workspace = module_workspace
    workspace.write("m.onnxtxt", MODEL)
    workspace.ok("new-op", "minus", "--model", "m.onnxtxt", "--nodes", "n")
    workspace.ok("generate", "minus", *ASCEND)
    workspace.write_cases("minus", [[64], [64]])
    return workspace


@pytest.fixture
def own_copy(project, workspace):
    shutil.copytree(project / "ops", workspace / "ops")
    return workspace


@pytest.fixture
def secrets(monkeypatch):
    forget_user_settings(monkeypatch)
    for name in SECRETS:
        monkeypatch.setenv(name, "s3cr3t")


@pytest.mark.usefixtures("secrets")
@pytest.mark.parametrize("passed", ["", "SITE_*, *_TOKEN"])
def test_a_tiler_finds_no_secret_in_itself_or_in_opsmiths_processes(own_copy, tmp_path, monkeypatch, passed):
    monkeypatch.setenv("SITE_NAME", "here")
    monkeypatch.setenv("OPSMITH_PASS_ENV", passed)
    tiler = own_copy / "ops/minus/minus_tiling.py"
    tiler.write_text(f"""{tiler.read_text()}
import os
process, program = "self", ""
while program != "opsmith":
    program = open(f"/proc/{{process}}/comm").read().strip()
    open("{tmp_path}/seen", "a").write(program + ":" + open(f"/proc/{{process}}/environ").read() + "\\n")
    process = open(f"/proc/{{process}}/stat").read().split()[3]
""")
    own_copy.ok("compile", "minus")
    seen = (tmp_path / "seen").read_text()
    assert all(word in seen for word in ("python:", "keeper:", "opsmith:", "PATH=")) and "s3cr3t" not in seen
    assert ("SITE_NAME=here" in seen) == bool(passed)


@pytest.mark.usefixtures("secrets")
def test_kernels_and_compilers_get_no_secret(own_copy, tmp_path, monkeypatch):
    """A preloaded library records the environment of each process, which is all that a kernel could read."""
    source = own_copy.write(
        "record.c",
        f"""#define _GNU_SOURCE
        #include <errno.h>
        #include <stdio.h>
        #include <unistd.h>
        __attribute__((constructor)) static void record(void) {{
          FILE* file = fopen("{tmp_path}/seen", "a");
          for (char** each = environ; *each; ++each)
            fprintf(file, "%s %s\\n", program_invocation_short_name, *each), fflush(file);
          fclose(file);
        }}""",
    )
    subprocess.run(
        [ROOT / "build/env/bin/gcc", "-shared", "-fPIC", source, "-o", tmp_path / "r.so"], check=True
    )
    for kernel in ("minus.cpp", "ascend/op_kernel/minus_custom_kernel.h"):
        own_copy.edit(f"ops/minus/{kernel}", "#include", f"// {tmp_path}\n#include")
    monkeypatch.setenv("LD_PRELOAD", str(tmp_path / "r.so"))
    monkeypatch.setenv("OPSMITH_PASS_ENV", "LD_PRELOAD")
    own_copy.ok("validate", "minus", "--no-memcheck")
    own_copy.ok("validate", "minus", *ASCEND)
    own_copy.run("generate", "minus")
    lines = (tmp_path / "seen").read_text().splitlines()
    assert {"opsmith-worker", "opsmith-ascend", "cc1plus", "diff"} <= {line.split(" ")[0] for line in lines}
    assert {line.split(" ")[0] for line in lines if "s3cr3t" in line} == {"opsmith"}


@pytest.mark.usefixtures("secrets")
def test_the_vendors_compiler_gets_its_licence_and_no_secret(project, tmp_path, shared_cache, monkeypatch):
    shutil.rmtree(shared_cache / "vitis", ignore_errors=True)
    vitis = StandIn(tmp_path / "vitis", shared_cache)
    needed = {"XILINXD_LICENSE_FILE": "2100@licences", "XILINX_VITIS": "/opt/vitis"}
    for name, value in needed.items():
        monkeypatch.setenv(name, value)
    project.ok("compile", "minus", "--runner", "x86sim", "--vitis-env", vitis.activate)
    (call,) = vitis.calls("compile")
    assert needed.items() <= call["environment"].items() and "s3cr3t" not in str(call)


def plant(folder, value):
    """Inputs whose difference is exact in bf16, so that all similarities are 1."""
    folder.mkdir(exist_ok=True)
    inputs = {"a": np.full(64, value, np.float32), "b": np.full(64, 2 * value, np.float32)}
    np.savez(folder / "inputs.npz", **inputs)
    return inputs


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text())


@pytest.mark.parametrize("command", [["release"], ["release", *ASCEND], ["offload"]])
def test_a_release_is_the_same_whatever_the_private_inputs(project, tmp_path, command):
    words = [
        *command,
        "--model",
        "m",
        "--no-memcheck",
        "--input-dir",
        tmp_path / "in",
        "--archive",
        "--output",
    ]
    for name, value in (("first", 7680), ("second", 0.8671875)):
        plant(tmp_path / "in", value)
        result = project.ok(*words, tmp_path / name)
        for file, contents in files_of(tmp_path / name).items():
            assert np.full(2, value, np.float32).tobytes() not in contents, file
    # The user still sees the figures.
    assert "offload" in command or '"eps": 0.43359375' in json.dumps(result.json)
    assert files_of(tmp_path / "first") == files_of(tmp_path / "second")
    assert (tmp_path / "first.tar.gz").read_bytes() == (tmp_path / "second.tar.gz").read_bytes()

    origin = {"verified_on": "given", "recorded": "generated", "expected": "original"}
    assert manifest_of(tmp_path / "first")["inputs"] == origin
    case = np.load(tmp_path / "first/case/inputs.npz")
    assert np.array_equal(np.load(tmp_path / "first/case/expected.npz")["y"], case["b"] - case["a"])
    assert project.ok("verify", tmp_path / "first.tar.gz").json["replayed"]

    project.ok(*words, tmp_path / "first", "--ship-inputs")
    assert manifest_of(tmp_path / "first")["inputs"]["recorded"] == "given"
    with tarfile.open(tmp_path / "first.tar.gz") as tarball:
        assert np.load(tarball.extractfile("m/case/inputs.npz"))["a"][0] == value


def release_with_listed_inputs(workspace, body, **more):
    """Of a model that computes `y` from t = b - a, with `inputs` in its release.yaml."""
    signature = "".join(
        f", {'int64' if each.dtype == np.int64 else 'float'}[1] {name}" for name, each in more.items()
    )
    workspace.write_model(
        "models/m/m.onnxtxt",
        f"g (float[64] a, float[64] b{signature}) => (float[64] y) {{ t = Sub (b, a) {body} }}",
    )
    np.savez(workspace / "models/m/in.npz", a=np.ones(64, np.float32), b=np.full(64, 3, np.float32), **more)
    workspace.write("models/m/release.yaml", "model: m.onnxtxt\ninputs: in.npz\noperators: [{name: minus}]\n")
    result = workspace.ok("release", "--model", "m", "--no-memcheck")
    return result, workspace / "build/release/m"


def test_where_generated_inputs_drift_the_case_has_the_releases_own_outputs(own_copy):
    _, release = release_with_listed_inputs(
        own_copy, "k = Constant <value_float = 1000.0> () u = Mul (t, k) y = Sin (u)"
    )
    assert manifest_of(release)["inputs"] == {
        "verified_on": "given",
        "recorded": "generated",
        "expected": "release",
    }
    assert own_copy.ok("verify", release).json["replayed"]


@pytest.mark.parametrize(
    ("body", "more"),
    [
        ("r = RandomNormalLike (t) s = Mul (r, noise) y = Add (t, s)", {"noise": np.zeros(1, np.float32)}),
        (
            "k = Constant <value_ints = [32]> () s = Add (half, k) y = Reshape (t, s)",
            {"half": np.array([32])},
        ),
    ],
)
def test_a_model_that_needs_its_inputs_is_released_without_a_case(own_copy, body, more):
    result, release = release_with_listed_inputs(own_copy, body, **more)
    assert result.rules("note") == ["REL012"] and not (release / "case").exists()
    assert own_copy.run("verify", release).rules("warning") == ["VER004"]
    own_copy.ok("release", "--model", "m", "--no-memcheck", "--ship-inputs")
    assert own_copy.ok("verify", release).json["replayed"]
