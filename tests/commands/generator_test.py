"""Generated pointwise operators pass the gate."""

import subprocess

import numpy as np
import pytest
from support import OPSMITH, random_bf16, to_bf16


@pytest.mark.parametrize(
    "settings",
    [
        {"device": "stx"},
        {"overlay": "aie2_6x4x4.yaml", "tp_size": 6},
    ],
)
def test_gelu_passes_on_other_hardware_from_a_hostile_starting_mode(workspace, settings):
    workspace.copy_in("ops/gelu")
    config = workspace.write_config(**settings)
    modes = ["--rounding", "symmetric_ceil", "--saturation", "symmetric"]
    result = workspace.ok("validate", "gelu", "--vitisai-config", config, "--no-memcheck", *modes)
    assert result.json["device"].startswith("aie2p, 1 stamp" if "device" in settings else "aie2ps, 6 stamps")


def test_weights_become_operands_and_four_million_elements_are_exact_on_any_thread_count(workspace):
    graph = """g (float[1024,1024,4] x) => (float[1024,1024,4] y)
        <float[4] w = {1, -2, 0.5, 3}> { [n] y = Mul (w, x) }"""
    workspace.write_model("m.onnxtxt", graph)
    workspace.ok("new-op", "scale", "--model", "m.onnxtxt", "--nodes", "n")
    workspace.ok("release", "--model", "m", "--no-memcheck")
    x = random_bf16(1024, 1024, 4)
    for threads in (1, 2):
        y = workspace.outputs_for("build/release/m/model.onnx", {"x": x}, "--threads", threads)["y"]
        assert np.array_equal(y, to_bf16(x * np.float32([1, -2, 0.5, 3])))


def test_a_constant_of_one_element_may_raise_the_results_rank(workspace):
    graph = "g (float[5] x) => (float[1,1,5] y) <float[1,1,1] c = {2}> { [n] y = Mul (x, c) }"
    workspace.write_model("m.onnxtxt", graph)
    workspace.ok("new-op", "twice", "--model", "m.onnxtxt", "--nodes", "n")
    workspace.ok("release", "--model", "m", "--no-memcheck")
    x = random_bf16(5)
    y = workspace.outputs_for("build/release/m/model.onnx", {"x": x})["y"]
    assert np.array_equal(y, 2 * x.reshape(1, 1, 5))


def test_with_no_spec_new_op_gives_a_working_identity(workspace):
    workspace.ok("new-op", "mine")
    assert all(case["verdict"]["exact"] for case in workspace.ok("validate", "mine").json["cases"])


def test_what_cannot_be_generated_gets_a_scaffold_that_runs_and_then_passes(workspace):
    workspace.write_model("spec.onnxtxt", "g (float[4,6] x) => (float[6,4] y) { y = Transpose (x) }")
    workspace.ok("new-op", "flip", "--spec", "spec.onnxtxt", "--by-hand")
    assert set(workspace.run("validate", "flip", "--no-memcheck").rules()) == {"VAL001"}
    workspace.edit(
        "ops/flip/flip.cpp", "result[index] = 0", "result[index] = x_data[index % 4 * 6 + index / 4]"
    )
    workspace.ok("validate", "flip", "--no-memcheck")


def test_a_scaffold_brings_inputs_of_two_types(workspace):
    graph = "g (float[4,8] a, bool[4,8] c, float[4,8] b) => (float[4,8] y) { y = Where (c, a, b) }"
    workspace.ok("new-op", "pick", "--spec", workspace.write_model("spec.onnxtxt", graph), "--by-hand")
    workspace.write("ops/pick/test/cases.yaml", "cases: [{name: only, shapes: [[4, 8], [4, 8], [4, 8]]}]")
    workspace.edit("ops/pick/pick.cpp", "] = 0;", "] = c_data[index] ? a_data[index] : b_data[index];")
    workspace.ok("validate", "pick")


def test_a_scaffold_names_the_inputs_that_it_has_no_port_for(workspace):
    graph = """g (float[8] a, bool[8] c, int32[8] n) => (float[8] y) {
        b = Cast <to = 1> (n)
        y = Where (c, a, b)
    }"""
    workspace.ok("new-op", "pick", "--spec", workspace.write_model("spec.onnxtxt", graph), "--by-hand")
    assert "not brought yet: n." in (workspace / "ops/pick/pick_tiling.py").read_text()
    assert set(workspace.run("validate", "pick", "--no-memcheck").rules("error")) == {"VAL001"}


def test_the_checkouts_operators_are_what_the_generator_writes_today(workspace):
    workspace.copy_in("ops")
    before = workspace.snapshot()
    workspace.ok("generate", "all", "--force")
    workspace.ok("docs", "all")
    assert [path for path, contents in workspace.snapshot().items() if contents != before[path]] == []


def test_a_validation_is_reused_unless_its_kernel_printed(workspace):
    graph = "g (float[8] x) => (float[8] y) { y = Sub (x, x) }"
    workspace.ok("new-op", "mine", "--spec", workspace.write_model("spec.onnxtxt", graph), "--by-hand")
    workspace.write_cases("mine", [[8]])
    workspace.edit(
        "ops/mine/mine.cpp", "Out* result", "// cout is the number of output channels\n  Out* result"
    )
    workspace.ok("validate", "mine", "--no-memcheck")
    again = subprocess.check_output(
        [OPSMITH, "validate", "mine", "--no-memcheck"], cwd=workspace.root, text=True
    )
    assert "nothing changed since that run" in again
    workspace.edit(
        "ops/mine/mine.cpp", "  Out* result", '#ifdef __X86SIM__\nprintf("here");\n#endif\nOut* result'
    )
    workspace.write(
        "ops/mine/mine.cpp", "#include <cstdio>\n" + (workspace / "ops/mine/mine.cpp").read_text()
    )
    assert all("here" in workspace.ok("validate", "mine", "--no-memcheck").stderr for _ in range(2))
