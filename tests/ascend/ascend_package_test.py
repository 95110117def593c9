"""What CANN and PyTorch ask of Ascend packages, beyond their form."""

import json
import re
import shutil

import pytest
import yaml
from ascend_tools import ASCEND, add_operator_by_hand, add_operator_in_parts, run
from support import ROOT, files_of


@pytest.fixture(scope="module")
def made(module_workspace):
    workspace = module_workspace
    workspace.ok("new-op", "gate", "--expr", "y = executor * w", *ASCEND)
    workspace.write_cases("gate", {"name": "small", "shapes": [[3, 70], [3, 70]]})
    add_operator_by_hand(workspace)
    workspace.ok("export-op", "all")
    return workspace


def configured(made, tmp_path, *options, file=".", old="", new=""):
    project = shutil.copytree(made / "build/export/cann", tmp_path / "cann")
    # Looking for compilers would take most of the time.
    for path, before, after in (("CMakeLists.txt", "LANGUAGES C CXX", "NONE"), (file, old, new)):
        if before:
            made.edit(project / path, before, after)
    return run(project, "cmake", "--preset=default", *options)


@pytest.mark.parametrize("kind", ["RUN", "SHARED", "STATIC"])
def test_each_type_of_package_has_what_it_needs_once_installed(made, tmp_path, kind):
    done = configured(made, tmp_path, f"-DPACKAGE_TYPE={kind}")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "file, old, new, complaint",
    [
        ("op_kernel/CMakeLists.txt", "KERNEL_DIR . ", "", "lacks gate_custom_kernel.h"),
        ("op_host/CMakeLists.txt", "GRAPH ${host_sources}", "GRAPH", "no inference for"),
        ("op_host/gate_custom.cpp", "executor0", "executor", "two parameters executor"),
        ("CMakePresets.json", "ascend910b", "ascend910_93", "HeadCustom has no config"),
    ],
)
def test_the_stand_in_refuses_what_cann_could_not_use(made, tmp_path, file, old, new, complaint):
    assert complaint in configured(made, tmp_path, file=file, old=old, new=new).stderr


def test_new_operators_are_for_a3_chips_too(made, workspace):
    workspace.ok("new-op", "copy", "--by-hand", *ASCEND)
    for place, name in ((made, "gate"), (workspace, "copy")):
        project = place.ok("compile", name, "--compute-unit", "ascend910_93").json["files"][-1]
        done = run(shutil.copytree(place / project, workspace / name), "cmake", "--preset=default")
        assert done.returncode == 0, done.stderr


def test_an_input_with_a_name_that_cann_takes_is_refused(workspace):
    workspace.ok("new-op", "copy", "--by-hand", "--expr", "y = executor", *ASCEND)
    assert "executor" in workspace.run("compile", "copy").only("PKG010", 2)["what"]


INFERENCE = """
#include <bits/stdc++.h>
#include "contexts.h"
#include "gate_custom.cpp"
void show(gert::Shape x, gert::Shape w) {
  gert::InferShapeContext inference;
  inference.inputs = {{{x}}, {{w}}};
  inference.outputs.resize(1);
  const bool infers = gert::registered.inferShape(&inference) == ge::GRAPH_SUCCESS;
  gert::TilingContext tiling{{inference, {48, 196608}}};
  const bool tiles = gert::registered.Tile(tiling) == ge::GRAPH_SUCCESS;
  std::cout << (infers ? oplib::Text(inference.outputs[0].shape.Extents()) : "refused") << tiles << " ";
}
int main() {
  show({2, 128}, {128});
  show({-1, 128}, {128});
  show({-1, -1, 1}, {7, -1});
  show({-2}, {128});
  show({-1, 128}, {64});
}
"""


def test_inference_passes_on_what_a_dynamic_graph_leaves_unknown_and_tiling_refuses_it(made, tmp_path):
    for header in ("register/op_def_registry.h", "tiling/platform/platform_ascendc.h"):
        made.write(tmp_path / header, "")
    made.write(tmp_path / "main.cpp", INFERENCE)
    folders = (".", made / "build/export/cann/op_host", made / "build/export/torch/csrc/ops/head/op_host")
    done = run(tmp_path, "g++", "-std=c++17", "main.cpp", *(f"-I{each}" for each in folders))
    assert done.returncode == 0, done.stderr
    shown = run(tmp_path, "./a.out").stdout.split()
    assert shown == ["[2,128]1", "[-1,128]0", "[-1,7,-1]0", "[-2]0", "refused0"]


@pytest.mark.parametrize("version, standard", [("2.9.1+cpu", 17), ("2.14.0", 20)])
def test_the_pytorch_project_takes_the_standard_that_its_pytorch_needs(made, tmp_path, version, standard):
    made.write(tmp_path / "torch_npu/__init__.py", "")
    made.write(tmp_path / "torch/utils/cpp_extension.py", "include_paths = list")
    made.write(tmp_path / "torch/__init__.py", f"__version__ = '{version}'\ncompiled_with_cxx11_abi = bool")
    project = shutil.copytree(made / "build/export/torch", tmp_path / "project")
    done = run(project, "cmake", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=1", PYTHONPATH=str(tmp_path))
    assert done.returncode == 0, done.stderr
    commands = json.loads((project / "build/compile_commands.json").read_text())
    command = next(each["command"] for each in commands if each["file"].endswith("op_host/gate.cpp"))
    assert f"-std=gnu++{standard}" in command


def test_an_operator_written_by_hand_gets_a_binding_tests_and_a_readme(made):
    schema = (
        "head(Tensor x, int count=3, float gain=2, bool negate=False, str mode='multiply', "
        "int[] factors=[1, 1]) -> Tensor"
    )
    made.ok("docs", "head")
    project = made / "build/export/torch"
    for path in (
        project / "csrc/register.cpp",
        project / "csrc/ops/head/README.md",
        made / "ops/head/README.md",
    ):
        assert schema in path.read_text()
    assert (project / "tests/test_head.py").exists() and (
        project / "csrc/ops/head/test/signature1_0.npz"
    ).exists()


def test_a_template_entry_gets_a_binding_that_lists_its_instances_and_may_wait_for_all_cores(made, workspace):
    add_operator_in_parts(workspace)
    workspace.ok("export-op", "multiple")
    entry = (workspace / "build/export/torch/csrc/ops/multiple/op_kernel/multiple_0.cpp").read_text()
    instances = re.findall(r"tilingKey == (\d+)ULL\)\s+\w+::multiple<(.*)>", entry)
    assert instances == [("256", "float, 2"), ("257", "half, 2"), ("512", "float, 3"), ("513", "half, 3")]
    assert "(KERNEL_TYPE_MIX_AIV_1_0)" in entry
    assert (
        "(KERNEL_TYPE_AIV_ONLY)"
        in (made / "build/export/torch/csrc/ops/head/op_kernel/head_0.cpp").read_text()
    )

    workspace.edit("ops/multiple/ascend/op_kernel/multiple_keys.h", "MIX_AIV_1_0", "AIV_ONLY")
    assert set(workspace.run("validate", "multiple").rules()) == {"ASC010"}


def test_an_operator_that_needs_more_of_cann_is_left_out_with_the_reason(workspace):
    add_operator_by_hand(workspace)
    workspace.edit("ops/head/ascend/op_host/head_custom.cpp", "return ge::", "return ::ge::")
    result = workspace.run("export-op", "head")
    assert (result.status, result.rules("warning")) == (0, ["PKG007"])
    assert "op_host/head_custom.cpp:" in result.json["diagnostics"][0]["what"]
    assert [path.name for path in (workspace / "build/export").iterdir()] == ["cann"]


def test_an_axis_that_the_spec_counts_from_the_front_is_not_moved_by_another_rank(workspace):
    for name, formula, shapes in [
        ("first", "Softmax(x, axis=0)", [[3]]),
        ("scaled", "Softmax(a, axis=0) * b", [[3], [3]]),
        ("halves", "a, b = Split(x, axis=-1, num_outputs=2); y = a * b", [[4]]),
    ]:
        workspace.ok("new-op", name, "--expr", formula, *ASCEND)
        workspace.write_cases(name, {"name": "small", "shapes": shapes})
    workspace.ok("export-op", "all")
    sources = workspace / "build/export/torch/csrc"
    for path in (sources / "register.cpp", workspace / "ops/first/README.md"):
        assert "first(Tensor x, int dim=0)" in path.read_text()
    checks = [
        re.findall(r"\w+.dim\(\) == \d", (sources / f"ops/{name}/op_host/{name}.cpp").read_text())
        for name in ("scaled", "halves")
    ]
    assert checks == [["a.dim() == 1"], []]

    # Only `rank_free` lets a case of another rank reach the CANN project's tiling.
    for name, shapes in [("first", [[3, 4]]), ("scaled", [[3, 4], [4]]), ("halves", [[3, 4]])]:
        config = yaml.safe_load((workspace / f"ops/{name}/op.yaml").read_text())
        workspace.write(f"ops/{name}/op.yaml", yaml.safe_dump({**config, "rank_free": True}))
        workspace.write_cases(name, shapes)
    assert workspace.ok("validate", "halves").json["cases"]
    for name in ("first", "scaled"):
        assert "input 0 must have rank 1" in workspace.run("validate", name).json["diagnostics"][0]["what"]


def test_a_kernel_with_a_constant_in_place_of_an_attribute_gets_no_such_argument(workspace):
    workspace.ok("new-op", "topk", "--spec", ROOT / "ops/topk/spec.onnxtxt", *ASCEND)
    workspace.write_cases("topk", {"name": "small", "shapes": [[3, 70]]})
    assert "topk(Tensor x, int k=5, int dim=-1)" in (workspace / "ops/topk/README.md").read_text()
    workspace.edit("ops/topk/ascend/op_kernel/topk_custom_kernel.h", "tiling.k", "5")
    workspace.ok("export-op", "topk")
    assert "topk(Tensor x, int dim=-1)" in (workspace / "build/export/torch/csrc/register.cpp").read_text()


@pytest.mark.parametrize(
    "line, is_refused",
    [
        ("ascendc_compile_options(no_workspace_kernel PRIVATE\n  --cce-auto-sync=off)", True),
        ('set(KERNEL_FLAGS "--cce-auto-sync=off")', True),
        ("ascendc_compile_options(other_kernel PRIVATE --cce-auto-sync=off)\n# --cce-auto-sync=off", False),
    ],
)
def test_a_tree_without_automatic_synchronisation_is_noticed(made, tmp_path, line, is_refused):
    tree = shutil.copytree(made / "build/export/torch", tmp_path / "tree")
    made.write(tree / "cmake/options.cmake", f"# Ours.\n{line}\n")
    (tree / "tests/test_gate.py").unlink()
    before = files_of(tree)
    result = made.run("export-op", "gate", "--into", tree)
    assert (files_of(tree) == before) == is_refused
    if is_refused:
        assert "options.cmake:" in result.only("PKG009")["where"]
        result = made.run("export-op", "gate", "--into", tree, "--force")
    assert (result.status, result.rules("warning")) == (0, ["PKG009"] * is_refused)


def test_an_operator_that_an_earlier_release_stored_is_exported(workspace):
    shutil.copytree(ROOT / "tests/formats/v1/ops/scale_shift", workspace / "ops/scale_shift")
    workspace.write_cases("scale_shift", {"name": "small", "shapes": [[3, 70], [70]]})
    result = workspace.run("export-op", "scale_shift")
    assert (result.status, result.rules("warning")) == (0, ["REL011"])
    assert (
        "scale_shift(Tensor x, Tensor w)" in (workspace / "build/export/torch/csrc/register.cpp").read_text()
    )
