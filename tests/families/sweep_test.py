"""A sample of the sweep of `make conformance`, and proof that it can fail."""

import json
import subprocess

import pytest
from sweep import chosen_specs, promised_types, specs_by_type, sweep_type
from trials import TRIAL

SAMPLE = {
    "aie": ["Elu", "OneHot", "ReduceL2", "Transpose"],
    "ascend": [
        "Dropout",
        "Gather",
        "GlobalLpPool",
        "LpNormalization",
        "LpPool",
        "MeanVarianceNormalization",
        "ReduceProd",
    ],
}


@pytest.mark.parametrize(("target", "op_type"), [(key, each) for key in SAMPLE for each in SAMPLE[key]])
def test_a_generated_operator_passes_its_own_cases(workspace, target, op_type):
    outcome = sweep_type(workspace, op_type, target, chosen_specs(op_type, seed=0))
    assert outcome.name == "passed", outcome.reason


def test_the_classes_of_a_weighted_loss_all_have_weights(workspace):
    outcome = sweep_type(workspace, "NegativeLogLikelihoodLoss", "aie", ["test_nllloss_NCd1_weight_ii"])
    assert outcome.name == "passed", outcome.reason


def test_the_sweep_must_run_every_type_that_has_a_lowering_rule():
    with_rules = json.loads(subprocess.run([TRIAL, "--operators"], capture_output=True, check=True).stdout)
    assert {"Abs", "Conv"} <= set(with_rules) <= promised_types("aie") <= set(specs_by_type())


def test_the_seed_picks_among_a_types_specs():
    assert chosen_specs("Conv", seed=1) == chosen_specs("Conv", seed=1)
    assert len({chosen_specs("Conv", seed)[0] for seed in range(8)}) > 1


def test_a_refusal_fails_only_a_type_that_the_manual_promises(workspace, monkeypatch):
    specs = chosen_specs("Det", seed=0)
    assert sweep_type(workspace, "Det", "ascend", specs).name == "refused"
    monkeypatch.setattr("sweep.promised_types", lambda target: {"Det"})
    assert sweep_type(workspace, "Det", "ascend", specs).name == "failed"


def test_a_wrong_kernel_fails_the_sweep(workspace, monkeypatch):
    run = workspace.run

    def run_with_a_wrong_sign(verb, *words):
        if verb == "validate":
            workspace.edit("ops/tried/ascend/op_kernel/tried_custom_kernel.h", "-1.0f", "1.0f")
            workspace.write_cases("tried", [[8]])
        return run(verb, *words)

    monkeypatch.setattr(workspace, "run", run_with_a_wrong_sign)
    outcome = sweep_type(workspace, "Neg", "ascend", ["test_neg"])
    assert outcome.name == "failed"
    assert "MARE" in outcome.reason
