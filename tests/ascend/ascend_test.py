"""The life cycle of an operator for the Ascend target."""

import json
import subprocess
import sys

import pytest
from onnx_node_tests import node_tests, run_node_test

ASCEND = ("--target", "ascend")
DTYPES = ["float16", "bfloat16", "float32"]
COLUMNS = "OP Type,Core Type,Count,Total Time(us),Ratio(%)"


def states(workspace, name, *options):
    return {each["name"]: each["state"] for each in workspace.ok("status", name, *options).json["stages"]}


@pytest.fixture
def square(workspace):
    workspace.ok("new-op", "square", "--expr", "y = x * x", *ASCEND)
    workspace.write_cases("square", {"name": "odd", "shapes": [[4099]]})
    return workspace


def test_a_new_operator_goes_through_every_stage(square):
    assert not (square / "ops/square/square.cpp").exists()
    cases = square.ok("validate", "square").json["cases"]
    assert [(case["dtype"], case["verdict"]["threshold"]) for case in cases] == list(
        zip(DTYPES, [2**-10, 2**-7, 2**-13], strict=True)
    )
    for verb in ("compile", "profile", "docs", "review"):
        square.ok(verb, "square")
    assert set(states(square, "square").values()) == {"done"}
    assert "strict MERE" in (square / "build/ops/square/ascend/precision.md").read_text()
    assert "bufferCoefficient" in (square / "ops/square/design.md").read_text()
    assert "square(Tensor x) -> Tensor" in (square / "ops/square/README.md").read_text()


def test_float16_passes_at_both_ends_of_its_range_and_the_strict_verdict_stays(square):
    square.write_cases(
        "square",
        {"name": "tiny", "shapes": [[512]], "values": ["uniform 0.0002 0.001"]},
        {"name": "huge", "shapes": [[512]], "values": ["uniform 200 400"]},
    )
    tiny, huge = (case["verdict"] for case in square.ok("validate", "square").json["cases"][:2])
    assert tiny["at_range_limit"] > 0 and huge["at_range_limit"] > 0
    assert not tiny["strict"]["passed"]
    assert square.run("validate", "square", "--strict").status == 1
    # The kernel still squares, which is off by a few of float16's smallest steps.
    square.write_model(
        "ops/square/spec.onnxtxt", "g (float[N] x) => (float[N] y) { s = Mul (x, x) y = Add (s, s) }"
    )
    assert square.run("validate", "square", "--case", "tiny").json["cases"][0]["status"] == "failed"


def test_adding_the_target_leaves_the_first_one_as_it_was(workspace):
    workspace.ok("new-op", "square", "--expr", "y = x * x")
    workspace.write_cases("square", {"name": "odd", "shapes": [[4099]]})
    workspace.edit("ops/square/op.yaml", "domain:", "# Ours.\ndomain:")
    workspace.ok("review", "square")
    assert "TARGET=ascend" in workspace.run("validate", "square", *ASCEND).only("USE001", 2)["fix"]
    workspace.run("status", "all", *ASCEND).only("USE001", 2)

    workspace.ok("generate", "square", *ASCEND)
    assert (
        "# Ours.\ndomain: mydomain\ntargets: [aie, ascend]" in (workspace / "ops/square/op.yaml").read_text()
    )
    assert states(workspace, "square")["review"] == "done"
    assert states(workspace, "square", *ASCEND)["review"] == "missing"
    for options in ((), ASCEND):
        workspace.ok("docs", "square", *options)
    assert states(workspace, "square")["docs"] == states(workspace, "square", *ASCEND)["docs"] == "done"

    kernel = workspace / "ops/square/ascend/op_kernel/square_custom.cpp"
    kernel.unlink()
    workspace.ok("generate", "square")
    assert kernel.exists()


def test_a_skeleton_runs_and_can_be_adopted_for_a_spec_that_it_gets_wrong(workspace):
    workspace.ok("new-op", "same", "--by-hand", *ASCEND)
    workspace.ok("validate", "same", "--case", "boundary")
    workspace.ok("new-op", "minus", "--expr", "y = -x", "--from", "ops/same/ascend", *ASCEND)
    assert set(workspace.run("validate", "minus", "--case", "ones").rules()) == {"VAL001"}
    workspace.ok("new-op", "plus", "--expr", "y = a + b", "--from", "ops/same/ascend", *ASCEND)
    workspace.run("validate", "plus").only("VAL002")
    workspace.write_model("sum.onnxtxt", "g (float[4, 8] x) => (float[1, 1] y) { y = ReduceSum (x) }")
    workspace.ok("new-op", "total", "--spec", "sum.onnxtxt", "--from", "ops/same/ascend", *ASCEND)
    workspace.run("validate", "total", "--case", "ones").only("VAL003")
    workspace.run("new-op", "none", "--expr", "y = x", "--from", "ops", *ASCEND).only("GEN002", 2)


@pytest.mark.parametrize(
    "words",
    [("profile", "square", "--trace", "trace.json"), ("validate", "square", "--runner", "board")],
)
def test_what_only_the_aie_has_is_refused_by_name(square, words):
    assert "ascend" in square.run(*words).only("USE001", 2)["what"]


def write_statistic(workspace, dtype, path, text):
    name = f"measured/odd_{dtype}/{path}/host_ascend_pt/ASCEND_PROFILER_OUTPUT/op_statistic.csv"
    workspace.write(name, text)


def test_a_devices_measurements_give_the_two_path_report(square):
    measured = ("profile", "square", "--measured", "measured")
    square.run(*measured).only("PRF002", 2)
    for dtype in DTYPES:
        write_statistic(square, dtype, "custom", f"Device_id,{COLUMNS}\n0,Square,AI_VECTOR_CORE,5,20.0,100\n")
        rows = f'\ufeff{COLUMNS}\r\n"Mul,v2",AI_VECTOR_CORE,5,35,70\r\nCast,AI_VECTOR_CORE,5,15,30\r\n\r\n'
        write_statistic(square, dtype, "baseline", rows)
    cases = square.ok(*measured).json["cases"]
    assert {(case["measured_us"], case["baseline_us"], case["speedup"]) for case in cases} == {(4, 10, 2.5)}
    assert all(case["estimate_us"] > case["floor_us"] > 0 for case in cases)

    for row in ("Square,AI_VECTOR_CORE,5,N/A,100", "Total,,5,20.0,100"):
        write_statistic(square, "float16", "custom", f"{COLUMNS}\n{row}\n")
        assert square.run(*measured).only("PRF002", 2)["where"].endswith("op_statistic.csv:2")


STAND_INS = """
import runpy, sys
from unittest.mock import MagicMock
torch, torch_npu = MagicMock(), MagicMock()
sys.modules.update(torch=torch, torch_npu=torch_npu, ascend_kernel=MagicMock())
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
torch_npu.profiler.schedule.assert_called_with(wait=0, warmup=5, active=5, repeat=1)
print(torch.ops.npu.square.call_count, torch.mul.call_count)
"""


def test_the_device_script_runs_both_paths_of_each_case_ten_times(workspace):
    workspace.ok("new-op", "square", "--expr", "y = x * x", *ASCEND)
    workspace.write_cases("square", *({"name": f"n{size}", "shapes": [[size]]} for size in (1, 99, 5000)))
    workspace.ok("profile", "square")
    folder = workspace / "build/ops/square/ascend/device"
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    assert len(cases) == 9 and {case["inputs"][0]["dtype"] for case in cases} == set(DTYPES)
    command = [sys.executable, "-c", STAND_INS, folder / "profile_npu.py", workspace / "measured"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "90 90\n"


def test_conformance_takes_the_node_tests_with_float_inputs(workspace):
    wanted = {"test_add_bcast": "passed", "test_add_uint8": "out of scope", "test_det_2d": "refused"}
    tests = [test for test in node_tests() if test.name in wanted]
    outcomes = {
        test.name: run_node_test(test, workspace.root, workspace / test.name, "ascend") for test in tests
    }
    assert {name: outcome.name for name, outcome in outcomes.items()} == wanted
