"""What is released or cached follows the contents of the spec and of the model."""

import hashlib
import json
import os
import shutil

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

MODEL = """<ir_version: 8, opset_import: ["" : 13]>
g (float[64] x) => (float[64] y) <float k = {1.702}> { [n] y = Mul (x, k) }"""
GELU = """<ir_version: 8, opset_import: ["" : 13]>
g (float[64] x) => (float[64] y) <float root = {1.4142135}, float one = {1}, float half = {0.5}> {
    [d] d = Div (x, root)  [e] e = Erf (d)  [a] a = Add (e, one)  [m] m = Mul (x, a)  [n] y = Mul (m, half)
}"""
KERNELS = {"aie": "ops/gain/gain.cpp", "ascend": "ops/gain/ascend/op_kernel/gain_custom_kernel.h"}
RELEASE = ("release", "--model", "m", "--no-memcheck")


def make_gain(workspace, target):
    workspace.write("m.onnxtxt", MODEL)
    workspace.ok("new-op", "gain", "--model", "m.onnxtxt", "--nodes", "n", "--target", target)
    workspace.write_cases("gain", [[64]])
    return (*RELEASE, "--target", target)


@pytest.mark.parametrize("target", KERNELS)
def test_a_kernel_of_an_earlier_spec_does_not_ship_unless_it_is_the_users(workspace, target):
    release = make_gain(workspace, target)
    # Too small a change for any case to notice.
    for file in ("m.onnxtxt", "ops/gain/spec.onnxtxt"):
        workspace.edit(file, "1.702", "1.70201")
    other = ("offload", "--model", "m") if target == "aie" else ("export-op", "gain")
    for command in (release, (*release, "--force"), other):
        error = workspace.run(*command).only("REL010", 2)
        assert error["where"] == KERNELS[target] and "make generate OP=gain" in error["fix"]
    assert not (workspace / "build/release").exists()

    stale = (workspace / KERNELS[target]).read_text()
    workspace.write(KERNELS[target], stale + "// Close enough.\n")
    workspace.ok(*release)
    workspace.write(KERNELS[target], stale)
    workspace.ok("generate", "gain")
    workspace.ok(*release)


@pytest.mark.parametrize("target", KERNELS)
def test_a_kernel_for_another_float_type_does_not_ship(workspace, target):
    workspace.write("m.onnxtxt", MODEL.replace("Mul (x, k)", "Neg (x)"))
    workspace.ok("new-op", "flip", "--model", "m.onnxtxt", "--nodes", "n", "--target", target)
    for file in ("m.onnxtxt", "ops/flip/spec.onnxtxt"):
        workspace.edit(file, "float[", "float16[")
    workspace.run(*RELEASE, "--target", target).only("REL010", 2)


def test_an_ascend_kernel_with_an_earlier_generators_maths_does_not_ship(workspace):
    release = make_gain(workspace, "ascend")
    kernel = workspace / KERNELS["ascend"]
    now = hashlib.sha256(kernel.read_bytes()).hexdigest()
    kernel.write_text(kernel.read_text() + "constexpr int kSteps = 1;\n")
    workspace.edit("ops/gain/op.yaml", now, hashlib.sha256(kernel.read_bytes()).hexdigest())
    assert "corrected" in workspace.run(*release).only("REL010", 2)["what"]
    workspace.ok("generate", "gain")
    workspace.ok(*release)


def test_an_ascend_kernel_with_other_line_breaks_is_not_stale(workspace):
    release = make_gain(workspace, "ascend")
    kernel = workspace / KERNELS["ascend"]
    now = hashlib.sha256(kernel.read_bytes()).hexdigest()
    workspace.edit(KERNELS["ascend"], "void Run(", "void Run(\n        ")
    workspace.edit("ops/gain/op.yaml", now, hashlib.sha256(kernel.read_bytes()).hexdigest())
    result = workspace.run(*release)
    assert (result.status, result.rules("warning")) == (0, ["REL011"])


def test_a_kernel_of_an_earlier_generator_ships_with_a_warning(workspace):
    release = make_gain(workspace, "aie")
    kernel = workspace / KERNELS["aie"]
    now = hashlib.sha256(kernel.read_bytes()).hexdigest()
    kernel.write_text(kernel.read_text() + "// As it was generated then.\n")
    workspace.edit("ops/gain/op.yaml", now, hashlib.sha256(kernel.read_bytes()).hexdigest())
    result = workspace.run(*release)
    assert (result.status, result.rules("warning")) == (0, ["REL011"])
    workspace.ok("generate", "gain")
    workspace.ok(*release)


def test_a_stored_gelu_ships_under_either_of_its_names(workspace):
    workspace.write("m.onnxtxt", GELU)
    workspace.ok("new-op", "act", "--model", "m.onnxtxt", "--nodes", "d,e,a,m,n")
    workspace.write_cases("act", [[64]])
    kernel = workspace / "ops/act/act.cpp"
    now = hashlib.sha256(kernel.read_bytes()).hexdigest()
    assert "//   y = gelu(x)" in kernel.read_text()
    kernel.write_text(kernel.read_text().replace("gelu", "gelu_halved_last"))
    workspace.edit("ops/act/op.yaml", now, hashlib.sha256(kernel.read_bytes()).hexdigest())
    result = workspace.run(*RELEASE)
    assert (result.status, result.rules("warning")) == (0, ["REL011"])


def test_activations_and_the_source_hash_cover_external_weights(workspace):
    weight = numpy_helper.from_array(np.full(1024, 2, np.float32), "w")
    ends = [[helper.make_tensor_value_info(name, 1, [1024])] for name in "xy"]
    graph = helper.make_graph([helper.make_node("Sub", ["x", "w"], ["y"], "n")], "g", *ends, [weight])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    (workspace / "net/weights").mkdir(parents=True)
    file, data = workspace / "net/m.onnx", workspace / "net/weights/w.bin"
    onnx.save(model, file, save_as_external_data=True, location="weights/w.bin")
    workspace.ok("new-op", "minus", "--model", file, "--nodes", "n")
    workspace.write_cases("minus", [[1024], [1024]])

    def runs_the_model():
        return "Running m " in workspace.ok("validate", "minus", "--no-memcheck").stderr

    def assert_release_is_of(folder):
        workspace.ok("release", "--model", folder / "m.onnx", "--ops", "minus", "--no-memcheck")
        stated = json.loads((workspace / "build/release/m/manifest.json").read_text())["model"]
        contents = (folder / "m.onnx").read_bytes() + (folder / "weights/w.bin").read_bytes()
        assert stated["source_sha256"] == hashlib.sha256(contents).hexdigest()

    assert runs_the_model()
    os.utime(file, (1e9, 1e9))
    assert not runs_the_model()
    twin = shutil.copytree(file.parent, workspace / "twin")
    before = data.stat()
    np.full(1024, 3, np.float32).tofile(data)
    os.utime(data, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert runs_the_model()
    assert_release_is_of(file.parent)
    # The same .onnx file with other weights is another model.
    assert_release_is_of(twin)
