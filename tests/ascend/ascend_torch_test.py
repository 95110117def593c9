"""The PyTorch project, built against the real PyTorch. Its kernels run on the host model."""

import shutil

import pytest
from ascend_tools import ASCEND, TOOLS, add_operator_by_hand, add_operator_in_parts, run
from support import ROOT

pytestmark = pytest.mark.models
PROGRAMS = ROOT / "build/torch-env/bin"


def test_the_project_passes_its_own_tests_and_does_what_pytorchs_users_expect(workspace, tmp_path):
    workspace.write_model(
        "total.onnxtxt",
        "g (float[M,N] x) => (float[N] y) <int64[1] axes = {0}> { y = ReduceSum <keepdims = 0> (x, axes) }",
    )
    for name, spec, shapes in [
        ("topk", ROOT / "ops/topk/spec.onnxtxt", [[3, 70]]),
        ("rms_norm", ROOT / "ops/rms_norm/spec.onnxtxt", [[3, 70], [70]]),
        ("total", "total.onnxtxt", [[3, 70]]),
    ]:
        workspace.ok("new-op", name, "--spec", spec, *ASCEND)
        workspace.write_cases(name, {"name": "small", "shapes": shapes})
    shutil.copytree(ROOT / "tests/formats/v1/ops/scale_shift", workspace / "ops/scale_shift")
    workspace.write_cases("scale_shift", {"name": "small", "shapes": [[3, 70], [70]]})
    add_operator_by_hand(workspace)
    add_operator_in_parts(workspace)
    exported = workspace.run("export-op", "all")
    # The stored operator is as an earlier release generated it.
    assert (exported.status, exported.rules("warning")) == (0, ["REL011"])

    project = shutil.copytree(workspace / "build/export/torch", tmp_path / "torch")
    python = PROGRAMS / "python3"
    configure = ("-S", ".", "-B", "build", "-G", "Ninja", f"-DPYTHON_EXECUTABLE={python}")
    for command in (configure, ("--build", "build", "--parallel", "2")):
        done = run(project, "cmake", *command)
        assert done.returncode == 0, done.stdout + done.stderr
    shutil.copy(ROOT / "tests/ascend/torch_calls.py", project / "test_calls.py")
    path = f"{TOOLS['PYTHONPATH']}:{project}/python/ascend_kernel"
    for tests, outcome in (("tests", "16 passed"), ("test_calls.py", " passed")):
        done = run(project, python, "-m", "pytest", "-q", tests, PYTHONPATH=path)
        assert done.returncode == 0 and outcome in done.stdout, done.stdout + done.stderr
