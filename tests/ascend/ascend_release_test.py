"""Ascend releases and exports, and their projects built against a stand-in for CANN."""

import json
import shutil
import signal
from pathlib import Path

import mishaps
import numpy as np
import onnx
import pytest
from ascend_tools import ASCEND, TOOLS, run
from support import ROOT, files_of, original_session

POINTS = ["csrc/CMakeLists.txt", "csrc/ops.h", "csrc/register.cpp"]
MODEL = """<ir_version: 8, opset_import: ["" : 13]>
net (float[5,4] x) => (float[5,2] best, int64[5,2] places, float[5,4] g2)
<float[4] w = {0.5, -1.5, 2.0, 1.0}, int64[1] k = {2}> {
  [gate] s1 = Abs (x)
  [scale] g1 = Mul (s1, w)
  h = Sub (g1, x)
  s2 = Abs (h)
  g2 = Mul (s2, w)
  t = Neg (g2)
  [top] best, places = TopK (t, k)
}"""


@pytest.fixture(scope="module")
def made(module_workspace):
    workspace = module_workspace
    workspace.write("net.onnxtxt", MODEL)
    for name, nodes in (("gate", "gate,scale"), ("best2", "top")):
        workspace.ok("new-op", name, "--model", "net.onnxtxt", "--nodes", nodes, *ASCEND)
        cases = workspace / f"ops/{name}/test/cases.yaml"
        lines = cases.read_text().splitlines(keepends=True)
        first = next(index for index, line in enumerate(lines) if line.lstrip().startswith("- "))
        cases.write_text("".join(lines[: first + 3]))
    workspace.ok("release", "--model", "net", "--archive", *ASCEND)
    return workspace


@pytest.fixture
def release(made):
    return made / "build/release/net-ascend"


def test_the_model_has_one_opset_and_nodes_that_the_plugins_name(release):
    model = onnx.load(release / "model.onnx")
    assert [(each.domain, each.version) for each in model.opset_import] == [("", 13)]
    assert [node.op_type for node in model.graph.node] == [
        "GateCustom",
        "Sub",
        "GateCustom",
        "Neg",
        "Best2Custom",
    ]
    assert list(model.graph.node[-1].output) == ["best", "places"]
    plugin = release / "cann/framework/onnx_plugin/best2_custom_plugin.cc"
    assert '"ai.onnx::13::Best2Custom"' in plugin.read_text()
    done = run(release, "g++", "-fsyntax-only", f"-I{ROOT}/common/ascend/device", plugin)
    assert done.returncode == 0, done.stderr


def test_each_instance_and_output_is_judged_and_the_report_claims_no_more(release):
    report = json.loads((release / "report.json").read_text())
    statuses = [
        [[each["status"] for each in one["results"]] for one in op["instances"]] for op in report["operators"]
    ]
    assert statuses == [[["passed"], ["passed"]], [["passed", "passed"]]]
    assert [output["passed"] for output in report["outputs"]] == [True] * 3
    assert "not built with CANN" in (release / "report.md").read_text()


def test_a_release_runs_in_float32_and_is_verified_from_its_tarball(made, release, tmp_path):
    inputs = {"x": np.linspace(-3, 3, 20, dtype=np.float32).reshape(5, 4)}
    outputs = made.outputs_for(release / "model.onnx", inputs)
    onnx.save(onnx.parser.parse_model(MODEL), tmp_path / "net.onnx")
    for name, expected in zip(
        ("best", "places", "g2"), original_session(tmp_path / "net.onnx").run(None, inputs), strict=True
    ):
        np.testing.assert_allclose(outputs[name], expected, rtol=1e-5)
    assert made.ok("verify", f"{release}.tar.gz").json["replayed"]
    copy = shutil.copytree(release, tmp_path / "copy")
    (copy / "cann/op_kernel/gate_custom.cpp").write_text("")
    made.run("verify", copy).only("VER002")


def test_a_failed_release_leaves_the_earlier_one(made, release):
    before = files_of(release)
    made.run("release", "--model", "net", "--cosine", "1.5", *ASCEND).only("REL003")
    made.run("release", "--model", "net", "--compute-unit", "ascend310p", *ASCEND).only("PKG002", 2)
    made.run("release", "--model", "net", "--type", "run", *ASCEND).only("USE001", 2)
    assert files_of(release) == before
    made.write("aie/manifest.json", "{}")
    made.write("aie/lib/catalog.json", "{}")
    made.run("release", "--model", "net", "--output", "aie", *ASCEND).only("REL004", 2)


def test_a_kernel_that_is_wrong_only_on_the_models_tensors_is_not_released(made, workspace):
    shutil.copytree(made / "ops/gate", workspace / "ops/gate")
    workspace.edit("ops/gate/test/cases.yaml", "normal 0 1", "uniform 1 2")
    workspace.edit("ops/gate/ascend/op_kernel/gate_custom_kernel.h", "Abs(", "Relu(")
    result = workspace.run(
        "release", "--model", workspace.write("net.onnxtxt", MODEL), "--ops", "gate", *ASCEND
    )
    assert (result.status, result.rules()) == (1, ["VAL001"] * 2) and result.json["operators"][0][
        "validation"
    ]["ok"]
    assert list((workspace / "build/release").iterdir()) == []


@pytest.mark.parametrize("opset, unit", [(19, "ascend910b"), (18, "ascend910_93")])
def test_an_opset_or_chip_that_atc_is_not_documented_for_is_warned_of(made, opset, unit):
    model = made.write(f"later{opset}.onnxtxt", MODEL.replace('"" : 13', f'"" : {opset}'))
    result = made.run("release", "--model", model, "--ops", "gate", "--compute-unit", unit, *ASCEND)
    assert (result.status, result.rules("warning")) == (0, ["REL008"])
    plugin = Path(result.json["folder"]) / "cann/framework/onnx_plugin/gate_custom_plugin.cc"
    assert f'"ai.onnx::{opset}::GateCustom"' in plugin.read_text()


@pytest.mark.parametrize(
    "kind, product, plugin",
    [
        ("RUN", "custom_opp.run", " ONNX_PLUGIN"),
        ("SHARED", "lib/libacme.so", ""),
        ("STATIC", "lib/libacme.a", ""),
    ],
)
def test_compile_builds_each_type_of_package_with_cann(made, monkeypatch, kind, product, plugin):
    for name, value in TOOLS.items():
        monkeypatch.setenv(name, value)
    files = made.ok("compile", "gate", "--type", kind, "--vendor-name", "acme").json["files"]
    assert files[-1].endswith(f"build_out/{product}")
    assert (made / files[-1]).read_text() == f"acme {kind} ascend910b{plugin} ACLNN GRAPH TILING KERNEL"


def test_doctor_and_compile_say_what_is_wrong_with_cann(made, monkeypatch, tmp_path):
    for name, value in TOOLS.items():
        monkeypatch.setenv(name, value)
    assert made.ok("doctor").json["parts"][-1]["present"]
    monkeypatch.setenv("ASCEND_HOME_PATH", str(tmp_path))
    made.run("doctor").only("PKG005")
    package = tmp_path / "compiler/tikcpp/ascendc_kernel_cmake"
    package.mkdir(parents=True)
    (package / "ASCConfig.cmake").write_text('message(FATAL_ERROR "half installed")')
    assert "half installed" in made.run("compile", "gate").only("PKG006")["what"]


@pytest.mark.parametrize(
    "file, old, new, complaint",
    [
        (".", "", "", None),
        (".", "add_subdirectory(op_host)\n", "", "npu_op_code_gen must come first"),
        (".", "INSTALL_PATH", "ENABLE_SOURCE_PKG True INSTALL_PATH", "unknown arguments ENABLE_SOURCE_PKG"),
        ("op_host", "cust_opapi ACLNN", "cust_opapi TYPE ACLNN", "unknown kind TYPE"),
        ("op_kernel", "npu_op_kernel_library", "npu_op_kernels", "Unknown CMake command"),
        ("op_kernel", "OP_TYPE GateCustom", "OP_TYPE Gate", "no definition of Gate"),
        ("op_kernel", "LIBRARY cust_optiling", "LIBRARY cust_opapi", "no tiling library"),
    ],
)
def test_the_stand_in_takes_the_release_and_refuses_wrong_calls(release, tmp_path, file, old, new, complaint):
    project = shutil.copytree(release / "cann", tmp_path / "cann")
    # Looking for compilers would take most of the time.
    for folder, before, after in ((".", "LANGUAGES C CXX", "NONE"), (file, old, new)):
        path = project / folder / "CMakeLists.txt"
        path.write_text(path.read_text().replace(before, after))
    done = run(project, "cmake", "--preset=default")
    assert (done.returncode != 0 and complaint in done.stderr) if complaint else done.returncode == 0, (
        done.stderr
    )


@pytest.fixture
def tree(tmp_path):
    texts = [
        "# ascendc_library(no_workspace_kernel STATIC old.cpp)\nFILE(GLOB OP_SRCS # ours\n  a.cpp)\n"
        "ascendc_library(no_workspace_kernel STATIC b.cpp)\n",
        "\ufeff// namespace ascend_kernel {\nnamespace ascend_kernel\n{\nint other();\n}\n",
        'TORCH_LIBRARY_FRAGMENT(npu, lib)\n{\n  // lib.def("gate(int a) -> int");\n}\n'
        "/* TORCH_LIBRARY_IMPL(npu, PrivateUse1, m) { */\nTORCH_LIBRARY_IMPL(npu, PrivateUse1, lib) {\n}\n",
    ]
    for name, text in [*zip(POINTS, texts, strict=True), ("csrc/utils/helper.h", "ours\n")]:
        (tmp_path / "tree" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "tree" / name).write_text(text, newline="\r\n")
    return tmp_path / "tree"


def test_adding_to_a_tree_edits_three_files_once(made, tree):
    before = files_of(tree)
    made.ok("export-op", "gate", "--into", tree)
    after = files_of(tree)
    assert sorted(name for name in before if after[name] != before[name]) == POINTS
    assert all(name.startswith(("csrc/ops/gate/", "tests/test_gate.py")) for name in set(after) - set(before))
    base = "    ${PROJECT_OP_SRC_BASE}/ops/gate"
    for name, line in [
        (POINTS[0], f"# ours\n{base}/op_host/gate.cpp\n  a.cpp)"),
        (POINTS[0], f"STATIC\n{base}/op_kernel/gate.cpp\n b.cpp)"),
        (POINTS[1], "\n{\nat::Tensor gate(const at::Tensor& x, const at::Tensor& w);\nint"),
        (POINTS[2], '{\n    lib.def("gate(Tensor x, Tensor w) -> Tensor");\n'),
        (POINTS[2], 'lib) {\n    lib.impl("gate", TORCH_FN(ascend_kernel::gate));\n}'),
    ]:
        assert line.replace("\n", "\r\n").encode() in after[name]
    assert made.ok("export-op", "gate", "--into", tree).json["files"] == []
    assert files_of(tree) == after


def test_adding_to_a_tree_is_completed_after_a_kill(made, tree, tmp_path):
    library, before = mishaps.build_library(tmp_path), files_of(tree)

    def export(killed_at):
        copy = shutil.copytree(tree, tmp_path / f"copy{killed_at}")
        command = f"export-op gate --into {copy}"
        return copy, *mishaps.run_into(made, library, command, "kill", killed_at, "opsmith", str(copy))

    whole, status, messages, changes = export(killed_at=10**9)
    assert status == 0, messages
    after = files_of(whole)
    for change in (changes // 2, changes):
        copy, status, *_ = export(killed_at=change)
        assert status == -signal.SIGKILL
        assert all(files_of(copy)[name] in (before[name], after[name]) for name in before)
        made.ok("export-op", "gate", "--into", copy)
        assert files_of(copy) == after


def test_a_tree_that_cannot_take_the_operator_stays_as_it_was(made, tree):
    def refusal():
        before = files_of(tree)
        result = made.run("export-op", "all", "--into", tree)
        assert result.status == 2 and files_of(tree) == before
        return result.rules()

    made.write(tree / "tests/test_gate.py", "mine")
    assert refusal() == ["PKG004"]
    made.ok("export-op", "gate", "--into", tree, "--force")
    made.edit(tree / POINTS[2], "Tensor w", "float w")
    assert refusal() == ["PKG004"]
    made.edit(tree / POINTS[0], "OP_SRCS", "SOURCES")
    assert refusal() == ["PKG003"]
