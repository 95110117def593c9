"""How a region is split into phases: `new-op --dry-run`, and the record in design.md."""

import re

import pytest

MODEL = """g (float[64,96] x, float[64] gain) => (float[96,64] y) <int64 last = {1}> {
    [soft] a = Softmax (x)
    [turn] b = Transpose (a)
    [scale] c = Mul (b, gain)
    [sums] y = CumSum (c, last)
}"""


def test_a_dry_run_writes_nothing_and_its_steps_add_up_to_the_profile(workspace):
    workspace.write_model("m.onnxtxt", MODEL)
    words = ["new-op", "region", "--model", "m.onnxtxt", "--nodes", "soft..sums"]
    before = workspace.snapshot()
    split = workspace.ok(*words, "--dry-run").json
    assert workspace.snapshot() == before

    steps = split["steps"]
    assert split["inputs"] == ["float32[64,96] a", "float32[64] b"]
    assert [step["family"] for step in steps[:2]] == ["rowwise", "layout"]
    assert (steps[0]["reads"], steps[1]["reads"]) == (["a"], [steps[0]["writes"]])
    assert "exp" in steps[0]["computes"][0]
    assert (steps[1]["phases"], steps[1]["estimate_us"]) == (0, 0)
    assert sum(step["estimate_us"] for step in steps) == pytest.approx(split["estimate_us"])

    workspace.ok(*words)
    (profile,) = workspace.ok("profile", "region", "--case", "model").json["cases"]
    for figure in ("estimate_us", "floor_us", "nodes_us"):
        assert split[figure] == pytest.approx(profile[figure])
    assert sum(step["phases"] for step in steps) == len(profile["phases"])

    design = (workspace / "ops/region/design.md").read_text()
    rows = re.findall(r"^\| \d+ \| (\w+) \|.* (\d+) \| (\d+) \| ([\d.]+) \|$", design, re.MULTILINE)
    assert [row[:3] for row in rows] == [
        (step["family"], str(step["phases"]), str(step["ddr_bytes"])) for step in steps
    ]
    assert 0 < sum(float(row[3]) for row in rows) < split["estimate_us"]


def test_a_dry_run_refuses_what_new_op_would(workspace):
    spec = workspace.write_model("spec.onnxtxt", "g (float[4,4] x) => (float y) { y = Det (x) }")
    workspace.run("new-op", "det", "--spec", spec, "--dry-run").only("GEN001", status=2)
    workspace.run("new-op", "det", "--spec", spec, "--dry-run", "--by-hand").only("USE001", status=2)
