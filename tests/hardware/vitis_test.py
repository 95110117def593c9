"""AMD's compiler and x86sim, against a stand-in that replays what its documents describe."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import random_bf16
from vendor_tools import TOOLS, StandIn, add_product_model, forget_user_settings


@pytest.fixture(scope="module")
def project(module_workspace):
    add_product_model(module_workspace)
    return module_workspace


@pytest.fixture
def vitis(tmp_path, shared_cache, monkeypatch):
    forget_user_settings(monkeypatch)
    shutil.rmtree(shared_cache / "vitis", ignore_errors=True)
    stand_in = StandIn(tmp_path / "Vitis AI's", shared_cache)
    stand_in.x86sim = ["--runner", "x86sim", "--vitis-env", stand_in.activate]
    return stand_in


def test_all_cases_share_one_compile_and_x86sim_runs_once_from_a_config_copy(project, vitis):
    compiled = project.ok("compile", "scale", *vitis.x86sim)
    assert "cases of mydomain.scale as one model with Vitis AI" in compiled.stderr
    result = project.ok(
        "validate", "scale", "--no-memcheck", *vitis.x86sim, "--case", "model", "size_33", "size_4099"
    ).json

    assert (result["runner"], result["validated_on_hardware"]) == ("x86sim", False)
    assert [case["status"] for case in result["cases"]] == ["passed"] * 3
    compile_call, load, _ = vitis.calls("compile", "load", "infer")
    assert compile_call["registered"] == {"mydomain.scale": [2, 1]}
    assert "runner_type" not in compile_call["settings"]
    assert "--compile-for-x86sim=true" in compile_call["settings"]["aiecompiler_args"]
    assert load["settings"] == {**compile_call["settings"], "runner_type": "x86sim"}


def test_a_compile_is_reused_only_for_the_same_contents_and_tools(project, vitis):
    def compiles():
        project.ok("compile", "scale", *vitis.x86sim)
        return len(vitis.calls("compile"))

    assert [compiles(), compiles()] == [1, 1]
    project.edit("ops/scale/scale.yaml", "auto_pad", "# edited\nauto_pad")
    assert compiles() == 2
    vitis.activate.write_text(vitis.activate.read_text() + "export STAND_IN_VERSION=1+stand-in\n")
    assert compiles() == 3


def test_a_damaged_compile_is_made_again(project, vitis, shared_cache):
    project.ok("compile", "scale", *vitis.x86sim)
    stored = next(path for path in (shared_cache / "vitis").glob("*/files/cache/**/*") if path.is_file())
    whole = stored.read_bytes()
    stored.write_bytes(whole + b"damage")
    project.ok("compile", "scale", *vitis.x86sim)
    assert len(vitis.calls("compile")) == 2 and stored.read_bytes() == whole


@pytest.mark.parametrize(
    ("fault", "rule", "words"),
    [
        ("reshape", "VAI003", "not finished Reshape"),
        ("sizes", "VAI003", "Reshape sizes invalid"),
        ("repeat", "VAI003", "RepeatToMatch shape mismatch"),
        ("no_tiling", "VAI003", "gen_tg_adf/ is empty"),
        ("on_cpu", "VAI004", "mydomain.scale fell back"),
        ("unlisted", "VAI004", "none of the NPU's partitions"),
        ("silent", "VAI004", "1 subgraph failed"),
        ("backend_line", "VAI002", "buffers overlap"),
        ("backend_count", "VAI002", "ERROR:2"),
        ("no_summary", "VAI002", "did not finish"),
        ("crash", "VAI002", "ended early"),
        ("licence", "VAI002", "no licence"),
        ("no_shape", "VAI007", "shape infer"),
        ("unregistered", "VAI007", "not a registered"),
    ],
)
def test_a_failure_behind_a_report_of_success_is_found_and_not_cached(project, vitis, fault, rule, words):
    vitis.behave(compile=fault)
    error = project.run("compile", "scale", *vitis.x86sim).only(rule)
    assert words in error["what"]
    assert "opsmith-driver" in (project / error["where"]).read_text() or fault == "crash"
    assert not list((project / "build/cache").glob("vitis/*"))


@pytest.mark.parametrize(
    ("fault", "severity", "rule"),
    [("layout", "warning", "VAI006"), ("partial", "warning", "VAI005"), ("no_xrt", "note", "VAI008")],
)
def test_what_leaves_a_compile_usable_is_told_and_passes(project, vitis, fault, severity, rule):
    vitis.behave(compile=fault)
    result = project.run("compile", "scale", *vitis.x86sim)
    assert (result.status, [each for each in result.rules(severity) if each != "VAI015"]) == (0, [rule])


def test_a_run_that_goes_wrong_fails_its_cases(project, vitis):
    rules = {"on_cpu": "VAI004", "repeated": "VAI009", "no_library": "VAI009", "other_runner": "VAI009"}
    for fault, rule in {**rules, "zeros": "VAL001"}.items():
        vitis.behave(run=fault)
        result = project.run("validate", "scale", "--no-memcheck", *vitis.x86sim, "--case", "model")
        result.only(rule)
        assert result.json["cases"][0]["status"] == ("failed" if fault == "zeros" else "error")


def test_a_release_says_what_verified_it_and_runs_from_the_users_own_cache(project, vitis):
    project.ok("release", "--model", "product", "--no-memcheck", *vitis.x86sim)
    release = project / "build/release/product"
    manifest = json.loads((release / "manifest.json").read_text())
    assert (manifest["verified_by"], manifest["ran_on_hardware"]) == ("x86sim", False)
    assert manifest["operators"][0]["verified_by"] == "x86sim"
    assert "x86sim" not in (release / "vitisai_config.json").read_text()

    model = (release / "model.onnx").read_bytes()
    (entry,) = [
        each
        for each in (project / "build/cache").glob("vitis/*/files/model.onnx")
        if each.read_bytes() == model
    ]
    own = Path(shutil.copytree(entry.parent / "cache/cache", project / "mine/my_key"))
    vitis.behave()
    inputs = {"a": random_bf16(4, 8), "b": np.full((4, 8), 2, np.float32)}
    outputs = project.outputs_for(release / "model.onnx", inputs, *vitis.x86sim, "--vitis-cache", "mine")
    assert np.array_equal(outputs["y"], np.maximum(2 * inputs["a"], 0))
    assert [each["call"] for each in vitis.calls("compile", "infer")] == ["infer"]

    (own / "vaiml_par_0/0/libx86_sim.so").unlink()
    check = ["check", "--model", release / "model.onnx", *vitis.x86sim, "--vitis-cache"]
    assert "libx86_sim.so" in project.run(*check, own).only("VAI010", 2)["what"]
    assert "0 finished compiles" in project.run(*check, "ops").only("VAI010", 2)["what"]

    replay = project.ok("verify", release, *vitis.x86sim).json
    assert replay["replayed"] and replay["run"]["runner"] == "x86sim"


def test_a_model_that_is_right_only_on_the_simulator_is_not_released(project, vitis):
    vitis.behave(run="zeros", good_runs=1)
    project.run("release", "--model", "product", "--no-memcheck", "--output", "wrong", *vitis.x86sim).only(
        "VAI012"
    )
    assert not (project / "wrong").exists()


def test_a_model_that_only_the_vendor_knows_still_reaches_its_compiler(workspace, vitis):
    workspace.write_model("m.onnxtxt", "m (float[4] x) => (float[4] y) { y = mydomain.unknown(x) }")
    result = workspace.run("check", "--model", "m.onnxtxt", *vitis.x86sim)
    assert (result.rules("warning"), result.rules()) == (["REF002"], ["VAI007"])


def test_doctor_finds_vitis_ai_behind_a_command_prefix_and_says_what_to_do_without_it(project, vitis):
    prefix = shlex.join(["env", *[f"{name}={value}" for name, value in vitis.variables.items()]])
    found = project.ok("doctor", "--vitis-env", prefix)
    assert [part["present"] for part in found.json["parts"]] == [True, True, False, False]
    assert "flexml 0+stand-in" in found.json["parts"][1]["detail"]
    assert found.rules("note") == ["BRD001", "PKG005"]

    bare = shlex.join(["env", f"PATH={TOOLS}"])
    assert "--vitis-env" in project.run("doctor", "--vitis-env", bare).only("VAI001")["fix"]
    missing = project.run(
        "validate", "scale", "--no-memcheck", "--runner", "x86sim", "--vitis-env", bare, "--case", "model"
    )
    assert "flexml" in missing.only("VAI001", 2)["what"]


def test_scan_shows_the_compilers_reasons_beside_its_prediction(workspace):
    workspace.write_model(
        "m.onnxtxt",
        """m (float[4,8] x) => (float[4,8] y, int64[2,N] z) {
          [act] r = Relu(x)
          [root] y = Sqrt(r)
          [find] z = NonZero(r)
        }""",
    )
    workspace.write("cache/compile.log", 'Partition 0 breaks at: CpuBecause("act")\rCpuBecause("fused_7")\n')
    workspace.write(
        "cache/par/m.chained_kernel.tosa.mlir",
        '%1 = xten_nn.subgraph attributes {LayerName = "act", Message = "a \\"wide\\" tensor", Op = "Relu", '
        'Reason = "CpuBecause"} {\n',
    )
    workspace.write(
        "cache/aie_unsupported_original_ops_with_reasons.json", '[{"op_type": "Sqrt", "reason": "type"}]'
    )

    rows = workspace.run("scan", "--model", "m.onnxtxt", "--compiler-log", "cache").json["compiler"]
    assert [(row["name"], row["cpu_because"], row["predicted"]) for row in rows] == [
        ("act", 'a "wide" tensor', "npu"),
        ("root", "type", "npu"),
        ("fused_7", "no reason given", None),
        ("find", "", "cpu"),
    ]
    assert "SCN002" in workspace.run("scan", "--model", "m.onnxtxt", "--compiler-log", "m.onnxtxt").rules(
        "warning"
    )


def test_a_compile_gives_the_kernels_true_size_and_the_post_compile_findings(project, vitis):
    vitis.behave(compile="division")
    found = {
        each["rule"]: each["what"]
        for each in project.run("compile", "scale", *vitis.x86sim).json["diagnostics"]
    }
    assert (
        "scale 1520 B; 6720 B in all" in found["VAI015"] and "divides floats in software" in found["VAI014"]
    )
    (call,) = vitis.calls("compile")
    assert call["settings"]["experiment_features"] == ["KeepOrphanNodes"]
    assert call["settings"]["fe_args"] == "small-tensor-threshold-unwrapping=0"


def test_a_releases_operators_compile_side_by_side_and_once(workspace, vitis):
    workspace.write_model(
        "m.onnxtxt", "g (float[64] x) => (float[64] y) { [a] n = Neg (x)  [b] y = Abs (n) }"
    )
    for name, node in [("negate", "a"), ("absolute", "b")]:
        workspace.ok("new-op", name, "--model", "m.onnxtxt", "--nodes", node)
        workspace.write_cases(name, [[64]])
    vitis.behave(side_by_side=2)
    assert workspace.ok("release", "--model", "m", "--no-memcheck", *vitis.x86sim).json["runner"] == "x86sim"
    assert len(vitis.calls("compile")) == 3


def test_probes_name_the_operators_that_rest_on_what_fails(workspace, vitis):
    workspace.write_model("m.onnxtxt", "g (float[4,64] x) => (float[4,64] y) { [a] y = Softmax (x) }")
    workspace.ok("new-op", "shares", "--model", "m.onnxtxt", "--nodes", "a")
    workspace.write_cases("shares", [[4, 64]])
    vitis.behave(refuses=["[0xFFFFFFFF] * 159", "create_l3_scratch"])
    result = workspace.run("doctor", "--probe", "--vitis-env", vitis.activate)
    assert "not finished Reshape" in result.only("VAI016")["what"]
    assumptions = result.json["assumptions"]
    assert {each["name"]: each["operators"] for each in assumptions if each["failure"]} == {
        "two scratch tensors": [],
        "160 parameters": ["shares"],
    }
    assert len(assumptions) == len(vitis.calls("compile")) == 10

    vitis.behave(run="zeros")
    (plain,) = workspace.run("doctor", "--probe", "--vitis-env", vitis.activate).json["assumptions"]
    assert "does not copy" in plain["failure"]
