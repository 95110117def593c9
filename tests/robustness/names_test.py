"""A model's names are text wherever they go: each comes back from a real parser, and none is run."""

import json
import os
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
import yaml
from onnx import helper
from support import OPSMITH, ROOT
from vendor_tools import Board, StandIn, forget_user_settings

ODD = (
    ' "\'\n#error 1\r../$(touch marker)`touch marker`*/"""{{ 1 }}{% if %}'
    "<script>1</script>]]>|&amp;\t\x7f\x85\u2028é層; \\"
)
NODE, INPUT, INNER, OUTPUT, BATCH = (name + ODD for name in ("neg", "x", "t", "../y", "n"))
MODEL = "m" + ODD.replace("/", "_")
X = np.arange(16, dtype=np.float32).reshape(2, 8)


def model_bytes(source=INPUT, inner=INNER, batch=BATCH):
    nodes = [helper.make_node("Neg", [source], [inner], NODE), helper.make_node("Abs", [inner], [OUTPUT])]
    ends = [[helper.make_tensor_value_info(name, 1, [batch, 8])] for name in (source, OUTPUT)]
    graph = helper.make_graph(nodes, "g" + ODD, *ends)
    return helper.make_model(
        graph, ir_version=8, opset_imports=[helper.make_opsetid("", 15)]
    ).SerializeToString()


@pytest.fixture(scope="module")
def odd(module_workspace):
    """The operator `flip` for the first node, made through Make, with one case that has an odd name too."""
    workspace = module_workspace
    (workspace / f"{MODEL}.onnx").write_bytes(model_bytes())
    workspace.write("Makefile", f"ROOT := {ROOT}\nWORKSPACE := .\ninclude {ROOT}/common/verbs.mk\nbuild:")
    variables = ["NAME=flip", f"MODEL={MODEL}.onnx", f"NODES={NODE}", f"DIMS={BATCH}=2"]
    subprocess.run(["make", "new-op", *variables], cwd=workspace.root, check=True)
    cases = {"cases": [{"name": "case" + ODD, "shapes": [[2, 8]]}]}
    workspace.write("ops/flip/test/cases.yaml", json.dumps(cases))
    yield workspace
    # Other tests' folders lie beside this one.
    assert not [*workspace.root.rglob("marker"), *workspace.root.parent.glob("marker")]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(path.read_text())
        assert "script" not in self.tags

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def shown(name):
    """In a report, as people can read it."""
    return name.replace("\x7f\x85\u2028", r"\u007f\u0085\u2028")


def assert_markdown_is_inert(path):
    lines = path.read_text().split("\n")
    assert not [line for line in lines if line.startswith("#error")]
    prose = "\n".join(line for line in lines if not line.startswith("    "))
    assert prose.count("<script>") == prose.count(r"\<script>") > 0
    assert prose.count("&amp;") == prose.count(r"\|\&amp;") > 0


def test_release_yaml_holds_the_names(odd):
    stored = yaml.safe_load((odd / "models" / MODEL / "release.yaml").read_text())
    assert (stored["model"], stored["dims"]) == (f"../../{MODEL}.onnx", {BATCH: 2})
    assert stored["operators"][0]["nodes"] == [NODE]


@pytest.mark.parametrize("target", ["aie", "ascend"])
def test_a_release_holds_the_names_and_verifies(odd, target):
    odd.ok("generate", "flip", "--target", target)
    folder = odd / "build" / (target + MODEL)
    odd.ok("release", "--model", MODEL, "--target", target, "--output", folder, "--archive", "--no-memcheck")
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["model"]["name"], manifest["model"]["dims"]) == (MODEL, {BATCH: 2})
    assert manifest["operators"][0]["instances"][0]["nodes"] == [NODE]
    assert list(np.load(folder / "case/inputs.npz")) == [INPUT]
    assert [each.name for each in onnx.load(folder / "model.onnx").graph.output] == [OUTPUT]
    assert all(shown(name) in Page(folder / "report.html").text for name in (MODEL, NODE, OUTPUT))
    assert_markdown_is_inert(folder / "report.md")
    code = [
        path for path in folder.rglob("*.*") if path.suffix in {".cpp", ".cc", ".h", ".py", ".txt", ".sh"}
    ]
    assert code and not [path for path in code if "touch marker" in path.read_text()]
    assert [each["name"] for each in odd.ok("verify", f"{folder}.tar.gz").json["outputs"]] == [OUTPUT]


def test_junit_holds_a_case_name(odd):
    odd.ok("validate", "flip", "--no-memcheck")
    (report,) = (odd / "build/ops/flip").glob("*.xml")
    names = {case.get("name") for case in ElementTree.parse(report).iter("testcase")}
    assert shown("case" + ODD) in names


def test_a_scan_page_shows_the_names_and_the_terminal_gets_no_control_character(odd):
    scan = [OPSMITH, "scan", "--model", MODEL, "--all"]
    printed = subprocess.check_output(scan, cwd=odd.root).decode()
    assert r"#error 1\r" in printed and not {"\r", "\x7f", "\x85"} & set(printed)
    page = Page(odd / "build/scan" / MODEL / "report.html")
    assert "svg" in page.tags and "<script>1<_script>" in page.text


HOSTILE = b"\x1b]0;x\x07\x9b\xc2\x9b\xe2\x80\xae\r"


@pytest.mark.parametrize("place", ["op_type", "domain", "node", "missing", "symbol", "file"])
def test_no_byte_of_a_damaged_model_reaches_the_terminal_raw(workspace, place):
    mark = "Q" * len(HOSTILE)

    def name(of, plain):
        return mark if place == of else plain

    node = helper.make_node(
        name("op_type", "Neg"), [name("missing", "x")], ["y"], name("node", "n"), domain=name("domain", "")
    )
    node.attribute.append(helper.make_attribute("unknown", 1))
    ends = [[helper.make_tensor_value_info(each, 1, [name("symbol", 2)])] for each in "xy"]
    model = helper.make_model(
        helper.make_graph([node], "g", *ends), ir_version=8, opset_imports=[helper.make_opsetid("", 15)]
    )
    file = os.fsdecode(name("file", "m").encode().replace(mark.encode(), HOSTILE)) + ".onnx"
    (workspace / file).write_bytes(model.SerializeToString().replace(mark.encode(), HOSTILE))

    printed = b""
    for command in ("scan --all", "run", "run --json", "new-op a --nodes y", "offload --ops y"):
        words = [OPSMITH, *command.split(), "--model", file]
        done = subprocess.run(words, cwd=workspace.root, capture_output=True)
        printed += done.stdout + done.stderr
    assert rb"\u001b]0;x\u0007\x9b\u009b\u202e\r" in printed
    assert not set(printed.decode()) & set("\x1b\x07\x9b\u202e\r")


def test_onnx_text_holds_the_names(odd):
    odd.ok("cut", "--model", MODEL, "--nodes", NODE, "--output", "cut.onnxtxt")
    graph = onnx.parser.parse_model((odd / "cut.onnxtxt").read_bytes().decode()).graph
    assert (graph.node[0].name, graph.input[0].name, graph.output[0].name) == (NODE, INPUT, INNER)


def test_a_spec_edited_to_have_the_names_gives_the_same_code(workspace):
    workspace.ok("new-op", "flip", "--expr", "y = -x")
    kernel = (workspace / "ops/flip/flip.cpp").read_text()
    x, n = ('"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"' for name in (INPUT, BATCH))
    workspace.write_model(
        "ops/flip/spec.onnxtxt", f"{x} (float[{n}] {x}) => (float[{n}] y) {{ y = Neg ({x}) }}"
    )
    workspace.ok("generate", "flip")
    workspace.ok("docs", "flip")
    assert (workspace / "ops/flip/flip.cpp").read_text() == kernel
    assert_markdown_is_inert(workspace / "ops/flip/README.md")


def test_bytes_that_are_not_utf8_pass_inside_a_model_and_are_refused_at_its_inputs(odd):
    for place in ("inner", "source"):
        (odd / f"{place}.onnx").write_bytes(
            model_bytes(batch=2, **{place: "QQQ"}).replace(b"QQQ", b"\xe9t\xe9")
        )
    release = ["release", "--ops", "flip", "--no-memcheck", "--model"]
    odd.ok(*release, "inner.onnx")
    assert "\ufffdt\ufffd" in (odd / "build/release/inner/report.md").read_text()
    assert "not UTF-8" in odd.run(*release, "source.onnx").only("IO004", 2)["what"]


def test_a_model_file_named_with_dots_stays_in_its_folder(workspace):
    (workspace / "...onnx").write_bytes(model_bytes(batch=2))
    workspace.ok("new-op", "flip", "--model", "...onnx", "--nodes", "Neg", "--by-hand")
    assert list(workspace.root.rglob("release.yaml")) == [workspace / "models/onnx/release.yaml"]


def test_the_names_reach_a_board_and_come_back(odd, tmp_path, shared_cache, monkeypatch):
    for name in ("vitis", "board"):
        (tmp_path / name).mkdir()
    vitis = StandIn(tmp_path / "vitis", shared_cache)
    forget_user_settings(monkeypatch)
    monkeypatch.setenv("OPSMITH_VITIS_ENV", str(vitis.activate))
    vitis.behave()
    board = Board(tmp_path / "board", vitis)
    try:
        options = board.options(folder=board.home / MODEL)
        assert np.array_equal(odd.outputs_for(MODEL, {INPUT: X}, *options)[OUTPUT], X)
    finally:
        board.stop()
    assert (board.home / MODEL / "opsmith-amd-edf/store").is_dir()
